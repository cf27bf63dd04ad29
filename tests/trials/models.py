"""The tokenizer models that the trials use."""

import gzip
import io
from functools import cache
from pathlib import Path
from typing import Any

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from oplink.packages.python.pybinds import pywrap_model_converter as converter
from oplink.packages.python.pybinds.pywrap_fast_wordpiece_tokenizer_model_builder import (
    build_fast_wordpiece_model,
)
from oplink.packages.python.pybinds.pywrap_phrase_tokenizer_model_builder import build_phrase_model
from trials.dice import MARKS, WORDS, entry
from trials.graphs import Tensor, recorded_constant, vector

ANSWERS = Path(__file__).resolve().parents[2] / "recipes/tensorflow-text/answers/2.18.1"

SENTENCEPIECE: dict[str, dict[str, Any]] = {
    "unigram": {"model_type": "unigram"},
    "bytes": {"model_type": "bpe", "byte_fallback": True, "normalization_rule_name": "identity"},
    "characters": {"model_type": "char", "bos_id": -1, "normalization_rule_name": "identity"},
}
"""The options with which each kind is trained."""
_PAIRS = (f"{one} {other}" for one in WORDS[:30] for other in (*WORDS[:30], *MARKS[:4]))
PHRASES = [text.encode() for text in dict.fromkeys([*WORDS[:45], *MARKS[:3], "'t", *_PAIRS])]


def filled(pieces: list[bytes], size: int) -> list[bytes]:
    return [*pieces, *map(entry, range(len(pieces), size))]


@cache
def phrases(size: int, percent_short: int, *, splits_endings: bool) -> Tensor:
    vocabulary = filled(PHRASES, size)
    model = build_phrase_model(vocabulary, vocabulary[3], True, percent_short, splits_endings)
    return vector("uint8", model)


@cache
def large(op: str, size: int) -> Tensor:
    """A model of that many entries for a fast tokenizer, as the wheel builds it."""
    if "Wordpiece" in op:
        pieces = filled([b"[UNK]"], size)
        return vector("uint8", build_fast_wordpiece_model(pieces, 100, "##", "[UNK]", False, True))
    convert = converter.convert_sentencepiece_model
    if "Detokenize" in op:
        convert = converter.convert_sentencepiece_model_for_decoder
    return vector("uint8", convert(trained("unigram", size)))


@cache
def recorded(case: str, op: str, argument: int) -> Tensor:
    """A model that only the Linux wheel's Python can build, from the graph of a recorded case."""
    (path,) = ANSWERS.glob(f"{case}.pb*")
    data = path.read_bytes()
    return recorded_constant(gzip.decompress(data) if path.suffix == ".gz" else data, op, argument)


@cache
def trained(kind: str, size: int = 0) -> bytes:
    if size:
        proto = ModelProto.FromString(trained("unigram"))
        for number in range(len(proto.pieces), size):
            proto.pieces.add(piece="▁".encode() + entry(number), score=-1)
        return bytes(proto.SerializeToString())
    words = [word for word in (*WORDS[::2], *WORDS[:8], *MARKS[:6]) if word.isprintable()]
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(" ".join(words[start : start + 6]) for start in range(len(words))),
        model_writer=model,
        vocab_size=500,
        hard_vocab_limit=False,
        num_threads=1,
        minloglevel=2,
        **SENTENCEPIECE[kind],
    )
    return model.getvalue()
