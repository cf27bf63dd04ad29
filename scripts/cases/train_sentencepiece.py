"""Train a tiny SentencePiece model and write it to standard output."""

import string
import sys
from pathlib import Path

import sentencepiece

CORPUS = [
    "grüße aus dem café am fluss",
    "viele grüße aus der großen stadt",
    "das café ist heute geschlossen",
    "the weather is fine today 🙂",
    "the tokens are the same on windows",
    "this is a fine little model 🙂",
    "東京の天気は晴れです",
    "京都の天気は雨です",
    "東京の café is fine",
]


def main() -> None:
    """Train a unigram model whose normalizer only lowers A to Z; the stock one adds 230 KB."""
    # The model keeps the name of this file, which is therefore relative.
    rules = Path("lower_case.tsv")
    rules.write_text("".join(f"{ord(c):X}\t{ord(c.lower()):X}\n" for c in string.ascii_uppercase))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(CORPUS),
        model_writer=sys.stdout.buffer,
        vocab_size=60,
        character_coverage=1.0,
        normalization_rule_tsv=str(rules),
        num_threads=1,
        minloglevel=2,
    )


if __name__ == "__main__":
    main()
