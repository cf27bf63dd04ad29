"""Record what every release of tensorflow-text for Windows must do, though its Linux wheel may not.

A large input is made in the graph, and a large output is summed there, so the files stay small.
"""

import importlib
from typing import Any

import op_libraries
import tensorflow as tf
from recording import INIT, Cases, Recorder
from tensorflow.python.ops import gen_lookup_ops
from text_samples import TEXTS, VOCABULARY, WORDS, byte_tensor, sentencepiece_model

cases = Cases()
FIXED, PATCHED = "0.2.0", "0.3.0"
MANY = 70_000
FLAGS = {"end_to_end": 10, "support_detokenization": 11}
"""Their places among the fields of a fast wordpiece model."""


def _builder(name: str) -> Any:
    return importlib.import_module(f"tensorflow_text.core.pybinds.pywrap_{name}")


def _digest(numbers: tf.Tensor) -> tf.Tensor:
    """How many there are, and a sum in which each counts by its place."""
    count = tf.size(numbers, tf.int64)
    return tf.stack([count, tf.reduce_sum(tf.cast(numbers, tf.int64) * tf.range(1, count + 1))])


def _there_and_back(ops: Any, texts: tf.Tensor) -> Any:
    converter = _builder("model_converter")
    encoder = byte_tensor(converter.convert_sentencepiece_model(sentencepiece_model()))
    decoder = byte_tensor(converter.convert_sentencepiece_model_for_decoder(sentencepiece_model()))
    ids, splits = ops.tf_text_fast_sentencepiece_tokenize(
        encoder, texts, 0, 0.0, add_bos=False, add_eos=False, reverse=False
    )
    back = ops.tf_text_fast_sentencepiece_detokenize(decoder, ids, splits)
    return _digest(ids), _digest(splits), _digest(tf.strings.to_hash_bucket_fast(back, 1 << 20))


@cases.of("fast_sentencepiece_tokenizer", since=FIXED)
def fast_sentencepiece_many_rows(ops: Any) -> Any:
    return _there_and_back(ops, tf.tile(["Café", "is fine"], [MANY // 2]))


@cases.of("fast_sentencepiece_tokenizer", since=FIXED)
def fast_sentencepiece_long_row(ops: Any) -> Any:
    long_row = tf.strings.reduce_join(tf.tile(TEXTS, [MANY // 10]), separator=" ")
    return _there_and_back(ops, tf.reshape(long_row, [1]))


@cases.of("wordpiece_tokenizer", since=FIXED, tensorflow="2.7")
def wordpiece_anonymous_table(ops: Any) -> Any:
    table = gen_lookup_ops.anonymous_hash_table(tf.string, tf.int64)
    ids = tf.range(len(VOCABULARY), dtype=tf.int64)
    with tf.control_dependencies([gen_lookup_ops.initialize_table_v2(table, VOCABULARY, ids)]):
        return ops.wordpiece_tokenize_with_offsets(WORDS, table, "##", 100, True, VOCABULARY[0])


@cases.of("wordpiece_tokenizer", since=FIXED)
def wordpiece_among_many_tables(ops: Any) -> Any:
    """The tables fill several containers, and share their names between those."""
    found, fills = [], []
    for number in range(40):
        place = {"container": f"box{number % 3}", "shared_name": f"words{number // 3}"}
        table = gen_lookup_ops.hash_table_v2(tf.string, tf.int64, **place)
        fills.append(
            gen_lookup_ops.initialize_table_v2(table, [str(number)], [tf.constant(0, "int64")])
        )
        if number % 13 == 0:
            words = ["0", "13", "26", "39"]
            found.append(ops.wordpiece_tokenize_with_offsets(words, table, "##", 9, True, "?")[0])
    tf.compat.v1.add_to_collection(INIT, tf.group(fills, name="fill_tables"))
    return found


@cases.of("phrase_tokenizer", since=FIXED)
def phrase_with_endings(ops: Any) -> Any:
    phrases = ["<UNK>", "it", "'s", "it 's fine", "!", "東京", "東京 の"]
    detokenizes, percent_short, splits_endings = True, 0, True
    build = _builder("phrase_tokenizer_model_builder").build_phrase_model
    model = byte_tensor(build(phrases, phrases[0], detokenizes, percent_short, splits_endings))
    results = ops.phrase_tokenize(["it's fine!  it's", "", "東京 の\t東京都 東京"], model)
    ids = tf.cast(results[1], tf.int32)
    return (*results, ops.tf_text_phrase_detokenize(ids, results[2], model))


def _fast_wordpiece(ops: Any, texts: Any, model: bytes) -> Any:
    return ops.fast_wordpiece_tokenize_with_offsets(texts, byte_tensor(model))


def _wordpiece_model(most_bytes: int) -> bytes:
    build = _builder("fast_wordpiece_tokenizer_model_builder").build_fast_wordpiece_model
    return bytes(build(["a", "##a", "b", "##b", "[UNK]"], most_bytes, "##", "[UNK]", False, False))


@cases.of("fast_wordpiece_tokenizer", since=PATCHED)
def fast_wordpiece_long_marks(ops: Any) -> Any:
    texts = ["a.b", "。b", "a\u3000b", "a。。b", "b。", "éa 東"]
    return _fast_wordpiece(ops, texts, _wordpiece_model(1))


@cases.of("fast_wordpiece_tokenizer", since=PATCHED)
def fast_wordpiece_unknown_marks(ops: Any) -> Any:
    """A model for text that is split already lacks the marks. Here it is told to split text."""
    build = _builder("fast_wordpiece_tokenizer_model_builder").build_fast_wordpiece_model
    model = bytearray(build(["a", "##a", "b", "##b", "[UNK]"], 100, "##", "[UNK]", True, True))
    table = int.from_bytes(model[:4], "little")
    fields = table - int.from_bytes(model[table : table + 4], "little", signed=True)
    flags = {name: fields + 4 + 2 * index for name, index in FLAGS.items()}
    model[flags["end_to_end"]] = model[flags["support_detokenization"]]
    return _fast_wordpiece(ops, ["a.b", "。b", "ab ba。。b", "b!"], bytes(model))


@cases.of("regex_split_ops", since=PATCHED, tensorflow="2.14")
def regex_unicode_15(ops: Any) -> Any:
    texts = ["the\U00011b00weather", "a\U00011f04\U00011f43\U0001e4f0\U0001fa75\U00031350b"]
    return ops.regex_split_with_offsets(texts, r"\p{P}|\p{Kawi}|\p{Nd}|\p{So}|\p{Han}", ".")


@cases.of("regex_split_ops", since=PATCHED, tensorflow="2.22")
def regex_unicode_15_1(ops: Any) -> Any:
    return ops.regex_split_with_offsets(["a\U0002ebf0b\u2ffcc"], r"\p{Han}|\p{So}", ".")


@cases.of("normalize_ops", since=PATCHED, tensorflow="2.20")
def normalize_unicode_16(ops: Any) -> Any:
    texts = ["\U0001fbf1\ua7c0\U00010781", "\U00011935\U00011930 \U000113c2\U000113c5\u1ac3\u0301"]
    forms = [ops.normalize_utf8(texts, form) for form in ("NFC", "NFD", "NFKC", "NFKD")]
    return (*forms, ops.case_fold_utf8(texts))


@cases.of("normalize_ops", since=PATCHED, tensorflow="2.20")
def decompose_invalid_bytes(ops: Any) -> Any:
    texts = [b"a\xff\xc3\xa9b", b"\xe3\x81\xef\xac\x81"]
    kept = [tf.io.encode_base64(ops.normalize_utf8(texts, form)) for form in ("NFD", "NFKD")]
    _, offsets_map = ops.normalize_utf8_with_offsets_map(texts[:1], "NFD")
    places, splits = tf.range(7, dtype=tf.int64), tf.constant([0, 7], tf.int64)
    return (*kept, ops.find_source_offsets(offsets_map, places, splits))


@cases.of("unicode_script_tokenizer", since=PATCHED, tensorflow="2.20")
def scripts_unicode_16(ops: Any) -> Any:
    points = [ord(letter) for letter in "a🙂\U0001fae0!\U00011f04\U00010d50\U00030000東"]
    splits = tf.constant([0, len(points)], tf.int64)
    return ops.unicode_script_tokenize_with_offsets(points, splits, keep_whitespace=False)


@cases.of("fast_wordpiece_tokenizer", since=PATCHED, tensorflow="2.20")
def fast_wordpiece_unicode_16(ops: Any) -> Any:
    return _fast_wordpiece(ops, ["a\U00011b00b", "ab\u2e53\u061dba"], _wordpiece_model(100))


def main() -> None:
    """Record the installed version."""
    files = op_libraries.package_folder("tensorflow_text").rglob("*.so")
    recorder = Recorder(op_libraries.load(files))
    recorder.graphs(cases)
    recorder.finish(list_ops=False, whole=False)


if __name__ == "__main__":
    main()
