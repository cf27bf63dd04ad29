"""Lookup tables made of the plainest core ops, which every host has."""

from typing import Any, List

import tensorflow as tf
from recording import INIT
from tensorflow.python.ops import gen_lookup_ops


def vocabulary_table(words: List[str]) -> tf.Tensor:
    """Return the handle of a table from each word to its index, filled by an `init` node."""
    table = _op("hash_table_v2")(tf.string, tf.int64, shared_name="vocabulary")
    indices = tf.constant(list(range(len(words))), tf.int64)
    fill = _op("initialize_table_v2")(table, tf.constant(words), indices, name="fill_table")
    fill.graph.add_to_collection(INIT, fill)
    return table


def look_up(table: tf.Tensor, words: tf.Tensor) -> tf.Tensor:
    """Return the index of each word, or -1."""
    return _op("lookup_table_find_v2")(table, words, tf.constant(-1, tf.int64))


def _op(name: str) -> Any:
    # TensorFlow 1.5 puts an underscore before the functions of ops that are not public.
    return getattr(gen_lookup_ops, name, None) or getattr(gen_lookup_ops, f"_{name}")
