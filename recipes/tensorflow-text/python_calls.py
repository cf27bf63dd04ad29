"""Calls the public API of tensorflow_text, with upstream's wheel on Linux or oplink's on Windows.

usage: python_calls.py ANSWERS FOLDER

A graph in ANSWERS holds a SentencePiece model. FOLDER gets calls.json, and a SavedModel in model/.
It also runs in Python 3.7, with tensorflow-text 2.11.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import tensorflow as tf
import tensorflow_text as text

SENTENCES = ["Grüße aus dem Café", "Unaffable, THE weather! Qwerty is ﬁne", "東京の天気 🙂", ""]
VOCABULARY = (
    "[UNK] [CLS] [SEP] un ##aff ##able the weather is fine , ! grüße aus dem cafe 東 京 ##e"
)
BATCH = tf.TensorSpec([len(SENTENCES)], tf.string)


class Tokenizers(tf.Module):  # type: ignore[misc]
    def __init__(self, sentencepiece_model: bytes) -> None:
        pieces = VOCABULARY.split()
        ids = tf.lookup.KeyValueTensorInitializer(pieces, tf.range(len(pieces), dtype=tf.int64))
        self.table = tf.lookup.StaticVocabularyTable(ids, num_oov_buckets=1)
        self.sentencepiece = text.SentencepieceTokenizer(sentencepiece_model)
        self.fast_sentencepiece = text.FastSentencepieceTokenizer(sentencepiece_model)
        self.bert = text.BertTokenizer(self.table, lower_case=True)
        self.wordpiece = text.WordpieceTokenizer(self.table, token_out_type=tf.string)
        self.whitespace = text.WhitespaceTokenizer()
        self.fast = text.FastWordpieceTokenizer(pieces, support_detokenization=True)
        self.fast_bert = text.FastBertTokenizer(pieces, lower_case_nfd_strip_accents=True)
        if hasattr(text, "PhraseTokenizer"):
            self.phrase = text.PhraseTokenizer(["<UNK>", "aus dem", "aus", "is ﬁne", "東京の天気"])

    def calls(self) -> dict[str, Callable[[Any], Any]]:
        def words(batch: Any) -> Any:
            return self.whitespace.tokenize(text.case_fold_utf8(batch))

        def segments(batch: Any) -> Any:
            return [self.fast.tokenize(batch), self.bert.tokenize(batch).merge_dims(1, 2)]

        def offsets(batch: Any) -> Any:
            normalized, changes = text.normalize_utf8_with_offsets_map(batch, "NFKC")
            return normalized, text.find_source_offsets(
                changes, tf.zeros([BATCH.shape[0], 1], "int64")
            )

        def tags(batch: Any) -> Any:
            _, starts, ends = self.whitespace.tokenize_with_offsets(batch)
            first, last = starts[:, :1], ends[:, :1]
            return text.offsets_to_boise_tags(starts, ends, first, last, tf.strings.as_string(last))

        calls = {
            "sentencepiece": self.sentencepiece.tokenize_with_offsets,
            "sentencepiece back": lambda s: self.sentencepiece.detokenize(
                self.sentencepiece.tokenize(s)
            ),
            "fast sentencepiece": self.fast_sentencepiece.tokenize,
            "bert": self.bert.tokenize_with_offsets,
            "wordpiece": self.wordpiece.tokenize,
            "wordpiece of words": lambda s: self.wordpiece.tokenize_with_offsets(words(s)),
            "whitespace": self.whitespace.tokenize_with_offsets,
            "fast wordpiece": self.fast.tokenize_with_offsets,
            "fast wordpiece back": lambda s: self.fast.detokenize(self.fast.tokenize(s)),
            "fast bert": self.fast_bert.tokenize_with_offsets,
            "phrase": lambda s: self.phrase.detokenize(self.phrase.tokenize(s)),
            "normalize": lambda s: text.normalize_utf8(s, "NFKC"),
            "offsets": offsets,
            "regex split": lambda s: text.regex_split_with_offsets(s, r"\s|,", ","),
            "scripts": text.UnicodeScriptTokenizer().tokenize,
            "sentences": text.StateBasedSentenceBreaker().break_sentences,
            "bytes": text.ByteSplitter().split,
            "ngrams": lambda s: text.ngrams(words(s), 2, reduction_type=text.Reduction.STRING_JOIN),
            "round robin": lambda s: text.RoundRobinTrimmer(5).trim(segments(s)),
            "combine": lambda s: text.combine_segments(segments(s), 1, 2),
            "pad": lambda s: text.pad_model_inputs(self.fast.tokenize(s), 6),
            "tags": tags,
        }
        return {name: calls[name] for name in calls if name != "phrase" or hasattr(self, "phrase")}


def plain(result: Any) -> Any:
    """Ragged tensors come apart into their values and splits."""
    arrays = (tensor.numpy() for tensor in tf.nest.flatten(result, expand_composites=True))
    return json.loads(json.dumps([array.tolist() for array in arrays], default=bytes.decode))


def bert_with_table(*, anonymous: bool) -> Any:
    pieces = VOCABULARY.split()
    ids = tf.lookup.KeyValueTensorInitializer(pieces, tf.range(len(pieces), dtype=tf.int64))
    table = tf.lookup.StaticHashTable(ids, -1, experimental_is_anonymous=anonymous)
    return text.BertTokenizer(table, lower_case=True).tokenize(SENTENCES)


def bert_in_a_session() -> Any:
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        ids = bert_with_table(anonymous=False)
        session.run(tf.compat.v1.tables_initializer())
        return session.run(ids).to_list()


def record(answers: Path, folder: Path) -> None:
    graph = answers / "sentencepiece.pb"
    nodes = tf.compat.v1.GraphDef.FromString(graph.read_bytes()).node
    tokenizers = Tokenizers(next(n.attr["model"].s for n in nodes if n.op == "SentencepieceOp"))
    calls, batch = tokenizers.calls(), tf.constant(SENTENCES)
    tokenizers.run = tf.function(
        lambda s: {name: call(s) for name, call in calls.items()}, [BATCH], autograph=False
    )
    static = tokenizers.run.get_concrete_function().structured_outputs
    tf.saved_model.save(tokenizers, str(folder / "model"))
    traced, loaded = tokenizers.run(batch), tf.saved_model.load(str(folder / "model"))
    reloaded = loaded.run(batch)
    found = {}
    for name, call in calls.items():
        parts = tf.nest.flatten(static[name], expand_composites=True)
        found[name] = {
            "eager": plain(call(batch)),
            "in a function": plain(traced[name]),
            "saved and loaded": plain(reloaded[name]),
            "static shapes": [str(part.shape) for part in parts],
        }
    found["bert"]["in a session"] = bert_in_a_session()
    found["bert"]["with an anonymous table"] = plain(bert_with_table(anonymous=True))
    (folder / "calls.json").write_text(json.dumps(found), "utf-8")


if __name__ == "__main__":
    record(*map(Path, sys.argv[1:]))
