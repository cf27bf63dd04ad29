"""Record I/O's cases, also those that Linux cannot hold in a graph or that need a server."""

from pathlib import Path
from typing import Any, Dict, List

import tensorflow as tf
from answers_file import describe_tensor, write_graph
from guest_recording import GuestRecorder
from recording import Case, build_graph

OUTSIDE = "outside"
"""The folder of the cases that need something outside their graph. No run check reads it."""


class StandIns:
    """A library's functions, of which those with no result add an `IdentityN` for the time being.

    Several of these ops have a shape function that throws, which ends the process on Linux. A guest
    never calls it, as the op has no result to give a shape.
    """

    def __init__(self, functions: Any, definitions: List[Any]) -> None:
        """Start with no stand-in made."""
        self._functions = functions
        self._ops = {op.name.replace(">", "").lower(): op for op in definitions}
        self._made: Dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        """Return the function, or its stand-in."""
        op = self._ops[name.replace("_", "")]

        def stand_in(*inputs: Any, **texts: str) -> tf.Operation:
            typed = [tf.convert_to_tensor(one, arg.type) for one, arg in zip(inputs, op.input_arg)]
            node = tf.identity_n(typed, name=name)[0].op
            self._made[node.name] = op.name, texts
            return node

        return getattr(self._functions, name) if op.output_arg else stand_in

    def replaced(self, graph: tf.Graph) -> Any:
        """Return the GraphDef with the real ops."""
        graph_def = graph.as_graph_def()
        for node in graph_def.node:
            if node.name in self._made:
                node.op, texts = self._made[node.name]
                node.ClearField("attr")
                for key, text in texts.items():
                    node.attr[key].s = text.encode()
        return graph_def


class IoRecorder(GuestRecorder):
    """A case with `eagerly` gets its answer from Linux's eager mode, which infers no shapes."""

    def outside(self) -> "IoRecorder":
        """Return a recorder for the folder `OUTSIDE`. The ops that it runs are shipped too."""
        other = IoRecorder(self._libraries)
        other.folder, other._run = Path(self.folder, OUTSIDE), self._run
        other.folder.mkdir()
        return other

    def _graph(self, case: Case, functions: Any) -> None:
        if not case.more.get("eagerly"):
            super()._graph(case, functions)
            return
        stand_ins = StandIns(functions, self._libraries[case.library].definitions)
        graph_def = stand_ins.replaced(build_graph(case.build, stand_ins))
        file = write_graph(self.folder, case.name, graph_def.SerializeToString(deterministic=True))
        values = enumerate(case.build(functions))
        outputs = [describe_tensor(f"out{index}:0", value.numpy()) for index, value in values]
        self._entries.append(
            {"name": case.name, "library": case.library, "graph": file, "outputs": outputs}
        )
        self._run.update(node.op for node in graph_def.node)
