"""Which ops a SavedModel, MetaGraphDef or GraphDef uses, in binary or text form."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from oplink.binary.protos import declare

_GRAPH = {"node": (1, "*NodeDef"), "library": (2, "FunctionDefLibrary")}
_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "NodeDef": {"op": (2, "bytes")},
    "OpDef": {"name": (1, "bytes")},
    "FunctionDef": {"signature": (1, "OpDef"), "node_def": (3, "*NodeDef")},
    "FunctionDefLibrary": {"function": (1, "*FunctionDef")},
    "GraphDef": _GRAPH,
    "MetaInfoDef": {"tags": (4, "*bytes"), "tensorflow_version": (5, "bytes")},
    "MetaGraphDef": {"meta_info_def": (1, "MetaInfoDef"), "graph_def": (2, "GraphDef")},
    "SavedModel": {"meta_graphs": (2, "*MetaGraphDef")},
    # Text names its fields, so one message can stand for all three.
    "Text": _GRAPH
    | {
        "meta_graphs": (3, "*MetaGraphDef"),
        "meta_info_def": (4, "MetaInfoDef"),
        "graph_def": (5, "GraphDef"),
    },
}


@dataclass(frozen=True)
class Graph:
    form: str
    """`SavedModel`, `MetaGraphDef` or `GraphDef`."""
    ops: dict[str, int]
    """How many nodes use each op, in the graph and in all its functions."""
    tags: tuple[str, ...] = ()
    tensorflow: str | None = None
    """The version that saved it."""


@cache
def _classes() -> dict[str, Any]:
    return declare("oplink_graphs", _MESSAGES)


def from_binary(data: bytes) -> Graph | None:
    """The wire format does not name its message, so try each."""
    for form in ("SavedModel", "GraphDef", "MetaGraphDef"):
        try:
            if graph := _graph(form, _classes()[form].FromString(data)):
                return graph
        except (DecodeError, UnicodeDecodeError):
            continue
    return None


def from_text(text: str) -> Graph | None:
    """Raises ValueError, naming the line, if the text is not in protobuf's text format."""
    try:
        parsed = text_format.Parse(text, _classes()["Text"](), allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        raise ValueError(str(error)[:200]) from None
    if parsed.meta_graphs:
        return _graph("SavedModel", parsed)
    return _graph("MetaGraphDef" if parsed.HasField("graph_def") else "GraphDef", parsed)


def graph_def(form: str, data: bytes) -> bytes:
    """The whole GraphDef inside a binary message of that form."""
    if form == "GraphDef":
        return data
    return bytes(_meta_graph(form, _classes()[form].FromString(data)).graph_def.SerializeToString())


def _meta_graph(form: str, parsed: Any) -> Any:
    """The one that a host would serve, of the several that a SavedModel may hold."""
    graphs: Sequence[Any] = parsed.meta_graphs if form == "SavedModel" else [parsed]
    return min(
        graphs,
        key=lambda meta: (b"serve" not in meta.meta_info_def.tags, len(meta.meta_info_def.tags)),
        default=_classes()["MetaGraphDef"](),
    )


def _graph(form: str, parsed: Any) -> Graph | None:
    if form == "GraphDef":
        ops = _ops(parsed)
        return Graph(form, ops) if ops else None
    meta = _meta_graph(form, parsed)
    info, ops = meta.meta_info_def, _ops(meta.graph_def)
    tags = tuple(tag.decode() for tag in info.tags)
    return Graph(form, ops, tags, info.tensorflow_version.decode() or None) if ops else None


def _ops(graph: Any) -> dict[str, int]:
    """Empty if the message is not a graph after all."""
    counts = Counter(node.op for node in graph.node)
    # The library is flat: a function that another function calls is listed beside it.
    for function in graph.library.function:
        counts.update(node.op for node in function.node_def)
    if any(not op or b"\n" in op for op in counts):
        return {}
    for function in graph.library.function:
        counts.pop(function.signature.name, None)
    return {op.decode(): counts[op] for op in sorted(counts)}
