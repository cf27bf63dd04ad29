"""Record tf.contrib, from the libraries that TensorFlow 1's own wheel carries."""

import importlib
from pathlib import Path

import contrib_forest
import contrib_kernels
import contrib_rnn
import op_libraries
import tensorflow as tf
from recording import CORE, Recorder

KERNELS_ONLY = {"lstm_ops": ["BlockLSTM", "LSTMBlockCell"], "gru_ops": ["GRUBlockCell"]}
"""Libraries that register no op, with the ops of the core for which they bring the kernels."""


def main() -> None:
    """Record the installed version."""
    cases = contrib_kernels.cases + contrib_forest.cases
    wanted = {case.library for case in cases}
    files = list(Path(tf.sysconfig.get_lib(), "contrib").rglob("_*.so"))
    libraries = op_libraries.load(f for f in files if op_libraries.library_name(f) in wanted)
    if any(file.name == "_lstm_ops.so" for file in files):
        for name, ops in KERNELS_ONLY.items():
            # Importing the package loads both libraries.
            functions = importlib.import_module(f"tensorflow.contrib.rnn.ops.gen_{name}")
            libraries[name] = op_libraries.OpLibrary(ops, functions)
        recorder = Recorder(libraries)
        recorder.graphs(contrib_rnn.cases)
    else:
        recorder = Recorder(libraries, importlib.import_module("tensorflow.python.ops.gen_rnn_ops"))
        recorder.graphs([case._replace(library=CORE) for case in contrib_rnn.cases])
    recorder.graphs(cases)
    recorder.finish(list_ops=False)


if __name__ == "__main__":
    main()
