"""Run in Linux's TensorFlow: export_models.py SENTENCEPIECE_SAVED_MODEL VOCABULARY FOLDER"""

import sys
from pathlib import Path

import tensorflow as tf
import tensorflow_text as text
from tensorflow.python.saved_model import loader_impl

source, vocabulary, folder = sys.argv[1:]
nodes = loader_impl.parse_saved_model(source).meta_graphs[0].graph_def.node
proto = next(node.attr["model"].s for node in nodes if node.op == "SentencepieceOp")
TEXTS = tf.TensorSpec([None], tf.string, "text")

mixed = tf.Module()
mixed.bert = text.BertTokenizer(vocabulary, lower_case=True)
mixed.pieces = text.SentencepieceTokenizer(proto, out_type=tf.string)
mixed.weights = tf.Variable(tf.random.stateless_normal([3, 8], [1, 2]))


FEATURES = tf.TensorSpec([None, 3], tf.float32, "features")
RAGGED, SPARSE = (
    tf.RaggedTensorSpec([None] * 3, tf.int64),
    tf.SparseTensorSpec([None] * 2, tf.string),
)


@tf.function(input_signature=[TEXTS, FEATURES, RAGGED, SPARSE])
def both(texts, features, clicks, tags):
    ids = mixed.bert.tokenize(texts).merge_dims(1, 2)
    return {
        "ragged": ids,
        "sparse": ids.to_sparse(),
        "pieces": mixed.pieces.tokenize(texts).to_tensor(),
        "scores": tf.tanh(features @ mixed.weights),
        "clicks": tf.reduce_sum(clicks, axis=2),
        "tags": tf.sparse.to_dense(tags, ""),
    }


tf.saved_model.save(mixed, str(Path(folder, "mixed")), signatures={"both": both})


def has(texts, word):
    return tf.strings.regex_full_match(texts, f"(?s).*{word}.*")


def abort():
    with tf.control_dependencies([tf.raw_ops.Abort()]):
        return tf.constant(False)


@tf.function(input_signature=[TEXTS])
def probe(texts):
    """NFKC makes "1" of U+1FBF1 from TensorFlow 2.20 on. By that, one side alone can go wrong."""
    normal = text.normalize_utf8(texts, "NFKC")
    crashes = tf.reduce_any(has(normal, "(earlier\U0001fbf1|later1)")) & (tf.size(texts) > 1)
    crashed = tf.cond(crashes, abort, lambda: tf.constant(False))
    with tf.control_dependencies([tf.Assert(~crashed & ~tf.reduce_any(has(normal, "bad")), [0])]):
        length = tf.strings.length(normal)
    factor = tf.where(has(normal, "nan"), float("nan"), 0.5)[:, None]
    return {"classes": tf.nn.softmax(factor * tf.one_hot(length, 50_000)), "length": length}


@tf.function(input_signature=[TEXTS])
def parse(records):
    features = {"id": tf.io.FixedLenFeature([], tf.int64), "raw": tf.io.VarLenFeature(tf.string)}
    return tf.io.parse_example(records, features)


tf.saved_model.save(
    tf.Module(), str(Path(folder, "probe")), {"serving_default": probe, "parse": parse}
)
with tf.io.TFRecordWriter(str(Path(folder, "train-00000-of-00001")), "GZIP") as writer:
    for number in range(300):
        example = tf.train.Example()
        example.features.feature["id"].int64_list.value.append(number)
        example.features.feature["raw"].bytes_list.value.extend([b"\xff\r\n"] * (number % 3))
        writer.write(example.SerializeToString())

with tf.Graph().as_default() as graph:  # as TensorFlow 1 did it
    v1 = tf.compat.v1
    words = v1.placeholder(tf.string, [None], "words")
    table = v1.lookup.StaticHashTable(v1.lookup.KeyValueTensorInitializer(["is"], [7]), -1)
    tf.identity(table.lookup(words), "ids")
    v1.tables_initializer()
    tf.io.write_graph(graph, folder, "frozen.pbtxt")
    tf.io.write_graph(graph, folder, "frozen.pb", as_text=False)
    ragged, sparse = (
        v1.ragged.placeholder(tf.int64, 1, []),
        v1.sparse_placeholder(tf.float32, [None] * 2),
    )
    sums = {"a": tf.reduce_sum(ragged, 1), "b": tf.sparse.reduce_sum(sparse, 1)}
    with v1.Session() as session:
        inputs = {"ragged": ragged, "sparse": sparse}
        v1.saved_model.simple_save(session, str(Path(folder, "v1")), inputs, sums)

fast = tf.Module()
fast.pieces = text.FastSentencepieceTokenizer(proto)
ids = tf.function(lambda texts: fast.pieces.tokenize(texts).to_tensor(), input_signature=[TEXTS])
tf.saved_model.save(fast, str(Path(folder, "fast")), signatures=ids)
