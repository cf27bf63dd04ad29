"""Which ops and attributes a SavedModel, MetaGraphDef or GraphDef uses, in binary or text form."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain
from typing import Any

from google.protobuf import text_format
from google.protobuf.message import DecodeError

from oplink.binary.protos import TYPE_NAMES, attr_words, message
from oplink.models.signatures import Signature, signatures_of

Attrs = tuple[tuple[str, tuple[str, ...]], ...]
"""A node's attributes, each with the words of its value."""
_TYPE_NUMBERS = {f"DT_{name.upper()}": str(number) for number, name in TYPE_NAMES.items()}


@dataclass(frozen=True)
class Graph:
    form: str
    """`SavedModel`, `MetaGraphDef` or `GraphDef`."""
    ops: dict[str, int]
    """How many nodes use each op, in the graph and in all its functions."""
    tags: tuple[str, ...] = ()
    tensorflow: str | None = None
    """The version that saved it."""
    attrs: Mapping[str, Mapping[Attrs, int]] = field(default_factory=dict, compare=False)
    """For each op, how many nodes have each set of attributes."""
    signatures: Mapping[str, Signature] = field(default_factory=dict, compare=False)


def from_binary(data: bytes) -> Graph | None:
    """The wire format does not name its message, so try each."""
    for form in ("SavedModel", "GraphDef", "MetaGraphDef"):
        try:
            if graph := _graph(form, message(form, data)):
                return graph
        except (DecodeError, UnicodeDecodeError):
            continue
    return None


def from_text(text: str) -> Graph | None:
    """Raises ValueError, naming the line, if the text is not in protobuf's text format."""
    parsed = _from_text(text)
    if parsed.meta_graphs:
        return _graph("SavedModel", parsed)
    return _graph("MetaGraphDef" if parsed.HasField("graph_def") else "GraphDef", parsed)


def _from_text(text: str) -> Any:
    # The schema holds types as numbers, so that a type newer than oplink is no syntax error.
    text = re.sub(r"\bDT_[A-Z0-9_]+\b", lambda name: _TYPE_NUMBERS.get(name[0], "0"), text)
    try:
        return text_format.Parse(text, message("Text"), allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        raise ValueError(str(error)[:200]) from None


def parsed_graph(form: str, data: bytes, is_text: bool = False) -> Any:
    """The GraphDef inside a message of that form. Of text, only the fields that oplink knows."""
    parsed = _from_text(data.decode()) if is_text else message(form, data)
    return parsed if form == "GraphDef" else _meta_graph(form, parsed).graph_def


def _meta_graph(form: str, parsed: Any) -> Any:
    """The one that a host would serve, of the several that a SavedModel may hold."""
    graphs: Sequence[Any] = parsed.meta_graphs if form == "SavedModel" else [parsed]
    return min(
        graphs,
        key=lambda meta: (b"serve" not in meta.meta_info_def.tags, len(meta.meta_info_def.tags)),
        default=message("MetaGraphDef"),
    )


def _graph(form: str, parsed: Any) -> Graph | None:
    meta = message("MetaGraphDef") if form == "GraphDef" else _meta_graph(form, parsed)
    attrs = _attrs(parsed if form == "GraphDef" else meta.graph_def)
    if not attrs:
        return None
    ops = {op: sum(uses.values()) for op, uses in attrs.items()}
    info = meta.meta_info_def
    tags = tuple(tag.decode() for tag in info.tags)
    version = info.tensorflow_version.decode() or None
    return Graph(form, ops, tags, version, attrs, signatures_of(meta))


def _attrs(graph: Any) -> dict[str, Counter[Attrs]]:
    """Empty if the message is not a graph after all."""
    # The library is flat: a function that another function calls is listed beside it.
    functions = graph.library.function
    # Nodes mostly repeat each other, so each value is spelt out once.
    counts = Counter(
        (node.op, tuple(map(_stored, node.attr)))
        for node in chain(graph.node, *(function.node_def for function in functions))
    )
    if any(not isinstance(op, str) or not op or "\n" in op for op, _ in counts):
        return {}
    calls = {function.signature.name for function in functions}
    words = cache(lambda data: attr_words(message("AttrValue", data)))
    found: dict[str, Counter[Attrs]] = {}
    for (op, stored), nodes in counts.items():
        if op not in calls:
            attrs = tuple(sorted((key, words(data)) for key, data in stored if key))
            found.setdefault(op, Counter())[attrs] += nodes
    return dict(sorted(found.items()))


def _stored(attr: Any) -> tuple[str, bytes]:
    """No name for an attribute that starts with `_`: it is the runtime's, and no op defines it."""
    key = str(attr.key)
    if key.startswith("_"):
        return "", b""
    value = attr.value
    return key, b"" if value.HasField("tensor") else value.SerializeToString()
