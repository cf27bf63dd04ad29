"""Record graphs of core ops alone, which prove a core that has no op library."""

from typing import Any

import tensorflow as tf
from answers_file import write_graph
from lookup_tables import look_up, vocabulary_table
from numeric_samples import signed
from recording import CORE, Cases, Recorder, build_graph, serialize

cases = Cases()


@cases.of(CORE)
def matmul(ops: Any) -> Any:
    # Wide enough for Eigen's vectorized kernels, which are what a processor may lack.
    return ops.matmul(signed(8, 32), signed(32, 8))


@cases.of(CORE)
def conv2d(ops: Any) -> Any:
    return ops.nn.conv2d(signed(1, 6, 6, 4), signed(3, 3, 4, 8), [1, 2, 2, 1], "SAME")


@cases.of(CORE)
def strings(ops: Any) -> Any:
    words = ops.string_split(["Grüße aus dem Café", "東京 の 天気 🙂"])
    table = vocabulary_table(["🙂", "Café", "東京", "Grüße", "天気"])
    return words.indices, words.values, look_up(table, words.values)


def py_func(ops: Any) -> Any:
    """Call back into Python. There is no answer: a core without Python must refuse it."""
    return ops.py_func(abs, [tf.constant([-1.5, 2.0])], tf.float32)


def main() -> None:
    """Record with the installed TensorFlow."""
    recorder = Recorder({})
    recorder.graphs(cases)
    write_graph(recorder.folder, "py_func", serialize(build_graph(py_func, tf)))
    recorder.finish(list_ops=False)


if __name__ == "__main__":
    main()
