"""Cases for the tensorflow-text libraries that are written as ordinary TensorFlow kernels."""

from typing import Any

import numpy as np
import tensorflow as tf
from lookup_tables import look_up, vocabulary_table
from recording import Cases
from text_samples import (
    TEXTS,
    VOCABULARY,
    WORDS,
    code_points,
    ragged,
    sentencepiece_model,
)

cases = Cases()


@cases.of("constrained_sequence_op")
def constrained_sequence(ops: Any) -> Any:
    def decode() -> Any:
        random = np.random.RandomState(1)
        return ops.constrained_sequence(
            scores=random.rand(2, 4, 3).astype(np.float32),
            sequence_lengths=[4, 3],
            allowed_transitions=~np.eye(4, dtype=bool),
            transition_weights=random.rand(4, 4).astype(np.float32),
            use_viterbi=True,
            use_log_space=True,
            use_start_and_end_states=True,
        )

    # The op has no shape function, so on every system the C API refuses to import it, except
    # inside a branch or loop.
    return tf.cond(tf.constant(True), decode, decode)


@cases.of("mst_ops")
def max_spanning_tree(ops: Any) -> Any:
    scores = np.random.RandomState(2).permutation(32).reshape(2, 4, 4).astype(np.int32)
    return ops.max_spanning_tree([4, 3], scores)


@cases.of("normalize_ops")
def normalize(ops: Any) -> Any:
    texts = tf.constant([*TEXTS, "\ufb01n \u2460 \uff76\uff9e A\u030a"])
    return (
        ops.case_fold_utf8(texts),
        ops.normalize_utf8(texts, "NFKC"),
        ops.normalize_utf8(texts, "NFD"),
    )


@cases.of("regex_split_ops")
def regex_split(ops: Any) -> Any:
    return ops.regex_split_with_offsets(TEXTS, r"(\s|\p{Hiragana})", r"(\p{Hiragana})")


@cases.of("sentence_breaking_ops")
def sentence_fragments(ops: Any) -> Any:
    words = ["Grüße", "!", "東京", "。", "Fine", "🙂"]
    lengths = np.array([len(word.encode()) for word in words], np.int64)
    ends = np.cumsum(lengths)
    return ops.sentence_fragments(
        row_lengths=[len(words)],
        token_start=ends - lengths,
        token_end=ends,
        token_word=words,
        token_properties=np.zeros_like(ends),
        input_encoding="UTF-8",
    )


@cases.of("sentencepiece_tokenizer")
def sentencepiece(ops: Any) -> Any:
    model = ops.sentencepiece_op(model=sentencepiece_model())
    markers = {"add_bos": True, "add_eos": True, "reverse": False}
    ids, splits = ops.sentencepiece_tokenize_op(model, TEXTS, 0, 1.0, **markers)
    pieces = ops.sentencepiece_id_to_string_op(model, ids)
    return ids, splits, pieces, ops.sentencepiece_detokenize_op(model, ids, splits, **markers)


@cases.of("split_merge_from_logits_tokenizer")
def split_merge_from_logits(ops: Any) -> Any:
    logits = np.random.RandomState(3).randn(len(TEXTS), max(map(len, TEXTS)), 2)
    return ops.tokenizer_from_logits(TEXTS, logits.astype(np.float32), True)


@cases.of("split_merge_tokenizer")
def split_merge(ops: Any) -> Any:
    labels = [int(index % 3 != 0) for text in TEXTS for index in range(len(text))]
    splits = np.cumsum([0, *map(len, TEXTS)]).astype(np.int32)
    return ops.split_merge_tokenize_with_offsets(TEXTS, labels, splits)


@cases.of("state_based_sentence_breaker_op")
def state_based_sentence_breaker(ops: Any) -> Any:
    return ops.sentence_fragments_v2(["Grüße! Wie geht es? (Gut.) 🙂", "東京です。 Fine."])


@cases.of("text_similarity_metric_ops")
def rouge_l(ops: Any) -> Any:
    hypotheses = [["das", "café", "ist", "zu"], ["東京", "🙂"]]
    references = [["café", "heute", "zu"], ["東京", "の", "天気", "は", "🙂"]]
    return ops.rouge_l(*ragged(hypotheses), *ragged(references), alpha=0.5)


@cases.of("unicode_script_tokenizer")
def unicode_script(ops: Any) -> Any:
    return ops.unicode_script_tokenize_with_offsets(*code_points(TEXTS))


@cases.of("whitespace_tokenizer")
def whitespace(ops: Any) -> Any:
    return ops.whitespace_tokenize_with_offsets(*code_points([*TEXTS, "東京\u3000都"]))


@cases.of("wordpiece_tokenizer")
def wordpiece(ops: Any) -> Any:
    table = vocabulary_table(VOCABULARY)
    results = ops.wordpiece_tokenize_with_offsets(
        WORDS,
        table,
        suffix_indicator="##",
        max_bytes_per_word=100,
        use_unknown_token=True,
        unknown_token=VOCABULARY[0],
    )
    return (*results, look_up(table, results[0]))
