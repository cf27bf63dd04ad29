"""Record the cases of ops that run in a guest. Only an op that a case has run is shipped."""

from typing import Any, Callable, Dict, List, Set

import tensorflow as tf
from op_libraries import OpLibrary
from recording import INIT, Case, Recorder, build_graph, v1
from tensorflow.core.framework import op_def_pb2


class GuestRecorder(Recorder):
    """A case may use several libraries, if every model that has its own has the others too."""

    def __init__(self, libraries: Dict[str, OpLibrary]) -> None:
        """Start with no op run."""
        super().__init__(libraries)
        self._run: Set[str] = set()

    def _graph(self, case: Case, functions: Any) -> None:
        super()._graph(case, functions)
        if case.error is None:
            graph = build_graph(case.build, functions)
            ends = [tensor.op for tensor in graph.get_collection("outputs")]
            names = [node.name for node in ends + graph.get_collection(INIT)]
            reached = v1.graph_util.extract_sub_graph(graph.as_graph_def(), names)
            self._run.update(node.op for node in reached.node)

    def _check_ops(self, name: str, library: str, graph_def: Any) -> None:
        if {node.op for node in graph_def.node}.isdisjoint(self._libraries[library].ops):
            raise ValueError(f"{name} uses no op of {library}")

    def finish_with(self, definitions: List[Any]) -> None:
        """Write `answers.json`, and `definitions.pb` with the ops that have run."""
        for name, library in self._libraries.items():
            self._libraries[name] = library._replace(ops=sorted(self._run & set(library.ops)))
        self.finish()
        shipped = {op for library in self._libraries.values() for op in library.ops}
        by_name = {op.name: op for op in definitions}
        kept = op_def_pb2.OpList(op=[by_name[name] for name in sorted(shipped)])
        for op in kept.op:
            op.summary = op.description = ""
            for part in (*op.input_arg, *op.output_arg, *op.attr):
                part.description = ""
        (self.folder / "definitions.pb").write_bytes(kept.SerializeToString())


class InOrder:
    """Makes each op wait for the op before it, and keeps what they give."""

    def __init__(self) -> None:
        """Start with no op."""
        self.results: List[Any] = []
        self._last: List[Any] = []

    def __call__(self, function: Callable[..., Any], *args: Any, **options: Any) -> Any:
        """Add the op, and return its outputs."""
        with tf.control_dependencies(self._last):
            made = function(*args, **options)
        self._last = tf.nest.flatten(made)
        self.results += [one for one in self._last if isinstance(one, tf.Tensor)]
        return made

    def outputs(self) -> List[Any]:
        """Return every result but the handles, once the last op has run."""
        with tf.control_dependencies(self._last):
            return [as_numbers(one) for one in self.results if one.dtype != tf.resource]


def as_numbers(tensor: Any) -> Any:
    """Return strings as their bytes, since they need not be text."""
    if tensor.dtype != tf.string:
        return tf.identity(tensor)
    joined = tf.strings.reduce_join(tf.reshape(tensor, [-1]), 0, separator="|")
    return tf.io.decode_raw(joined + "|", tf.uint8)


def on_disk(name: str, contents: Any) -> Any:
    """Return the name of a file in the working folder, once the graph has written it."""
    with tf.control_dependencies([tf.io.write_file(name, contents)]):
        # A constant name would let the optimizer run a reader before the file exists.
        return tf.strings.substr(name + tf.io.read_file(name), 0, len(name))
