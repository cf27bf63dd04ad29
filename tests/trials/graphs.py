"""Small TensorFlow graphs around one op, written without TensorFlow."""

import math
import struct
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from oplink.binary.protos import DTYPES, MESSAGES, declare

# What the trials need beyond the fields that oplink itself reads and writes.
_MORE = {
    "Pair": {"key": (1, "string"), "value": (2, "string")},
    "FunctionDef": {"ret": (4, "*Pair")},
}
_PROTOS = declare(
    "trials", {name: MESSAGES.get(name, {}) | _MORE.get(name, {}) for name in MESSAGES | _MORE}
)

_NAMES = {number: name for name, (number, _) in DTYPES.items()}

Definitions = Mapping[str, Any]
"""The OpDef of each op, less its documentation."""
StaticShape = Sequence[int] | None
"""None for an unknown rank, and -1 for an unknown size."""


def read_definitions(op_list: bytes) -> dict[str, Any]:
    parsed = _PROTOS["OpList"].FromString(op_list)
    parsed.DiscardUnknownFields()
    return {op.name: op for op in parsed.op}


@dataclass(frozen=True)
class Type:
    """An attribute that names a type."""

    name: str


@dataclass(frozen=True)
class Tensor:
    dtype: str
    values: Sequence[Any]
    """Flat, in row-major order. Strings are bytes."""
    shape: tuple[int, ...]

    def __post_init__(self) -> None:
        if math.prod(self.shape) != len(self.values):
            raise ValueError(f"{len(self.values)} values do not fill {self.shape}")

    def __repr__(self) -> str:
        return f"{self.dtype}{list(self.shape)}={_brief(list(self.values))}"

    @classmethod
    def read(cls, proto: Any) -> "Tensor":
        dtype = _NAMES[proto.dtype]
        letter = DTYPES[dtype][1]
        numbers = struct.iter_unpack(f"<{letter}", proto.tensor_content) if letter else ()
        values = [number for (number,) in numbers] + list(proto.string_val)
        return cls(dtype, values, tuple(dim.size for dim in proto.tensor_shape.dim))

    @classmethod
    def parse(cls, serialized: bytes) -> "Tensor":
        return cls.read(_PROTOS["TensorProto"].FromString(serialized))

    def write(self, proto: Any) -> None:
        proto.dtype, letter = DTYPES[self.dtype]
        _write_shape(proto.tensor_shape, self.shape)
        if letter:
            proto.tensor_content = struct.pack(f"<{len(self.values)}{letter}", *self.values)
        else:
            proto.string_val.extend(self.values)


def scalar(dtype: str, value: Any) -> Tensor:
    return Tensor(dtype, [value], ())


def vector(dtype: str, values: Sequence[Any]) -> Tensor:
    return Tensor(dtype, values, (len(values),))


@dataclass(frozen=True)
class Output:
    node: "Node"
    index: int
    dtype: str

    def __repr__(self) -> str:
        return f"{self.node}:{self.index}"


Input = Tensor | Output


@dataclass(frozen=True)
class Node:
    """A text op's type and count attributes follow from its inputs. A core op states them all."""

    op: str
    inputs: Sequence[Input | list[Tensor]]
    attrs: Mapping[str, bool | int | bytes | Type | list[Type]] = field(default_factory=dict)
    after: "Node | None" = None
    """A node that must run first, such as one that fills a table."""

    def __repr__(self) -> str:
        attrs = [f"{key}={_brief(value)}" for key, value in self.attrs.items()]
        return f"{self.op}({', '.join([*map(repr, self.inputs), *attrs])})"

    @property
    def flat_inputs(self) -> list[Input]:
        return [one for item in self.inputs for one in (item if isinstance(item, list) else [item])]


def recorded_constant(graph: bytes, op: str, argument: int) -> Tensor:
    """The constant that a recorded graph gives to `op`."""
    nodes = {node.name: node for node in _PROTOS["GraphDef"].FromString(graph).node}
    user = next(node for node in nodes.values() if node.op == op)
    attrs = {attr.key: attr.value for attr in nodes[user.input[argument]].attr}
    return Tensor.read(attrs["value"].tensor)


class Graph:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._proto = _PROTOS["GraphDef"]()
        self._names: dict[int, str] = {}

    def serialized(self) -> bytes:
        return bytes(self._proto.SerializeToString())

    def run(self, node: Node, shapes: Sequence[StaticShape], *, in_branch: bool) -> list[str]:
        """Add the node, and return what to fetch: each output as a serialized TensorProto.

        `shapes` is all that shape inference gets to know of the inputs.
        """
        inputs = [self._hidden(*pair) for pair in zip(node.flat_inputs, shapes, strict=True)]
        name = self._branch(node, inputs) if in_branch else self._add(node, inputs)
        fetches = []
        for index, dtype in enumerate(self._output_types(node)):
            if dtype not in ("resource", "variant"):
                proto = self._raw("SerializeTensor", [f"{name}:{index}"], T=Type(dtype))
                fetches.append(self._raw("DecodeRaw", [proto], out_type=Type("uint8")) + ":0")
        return fetches

    def show_shapes(self, node: Node, shapes: Sequence[StaticShape]) -> None:
        """Make the import fail with a message that lists the static shapes of the outputs."""
        inputs = []
        for item, shape in zip(node.flat_inputs, shapes, strict=True):
            inputs.append(self._raw("Placeholder", [], dtype=Type(item.dtype)))
            _write_shape(self._proto.node[-1].attr.add(key="shape").value.shape, shape)
        name, types = self._add(node, inputs), self._output_types(node)
        # Its template has a place for none of them.
        self._raw("StringFormat", [f"{name}:{n}" for n in range(len(types))], template=b"")
        self._proto.node[-1].attr.add(key="T").value.list.type.extend(DTYPES[t][0] for t in types)

    def _input(self, item: Input) -> str:
        if isinstance(item, Output):
            return f"{self._source(item.node)}:{item.index}"
        name = self._raw("Const", [], dtype=Type(item.dtype))
        item.write(self._proto.node[-1].attr.add(key="value").value.tensor)
        return name

    def _hidden(self, item: Input, shape: StaticShape) -> str:
        name = self._input(item)
        if isinstance(item, Tensor) and shape != item.shape:
            name = self._raw("PlaceholderWithDefault", [name], dtype=Type(item.dtype))
            _write_shape(self._proto.node[-1].attr.add(key="shape").value.shape, shape)
        return name

    def _source(self, node: Node) -> str:
        if id(node) not in self._names:
            inputs = [self._input(item) for item in node.flat_inputs]
            self._names[id(node)] = self._add(node, inputs)
        return self._names[id(node)]

    def _add(self, node: Node, inputs: list[str]) -> str:
        first = [f"^{self._source(node.after)}"] if node.after else []
        return self._raw(node.op, inputs + first, **self._attrs(node))

    def _branch(self, node: Node, inputs: list[str]) -> str:
        function = self._proto.library.function.add()
        # Python keeps the functions of every graph in one place.
        function.signature.name = f"Wrapped{zlib.crc32(repr(node).encode())}"
        names = [f"input{index}" for index in range(len(inputs))]
        for name, item in zip(names, node.flat_inputs, strict=True):
            function.signature.input_arg.add(name=name, type=DTYPES[item.dtype][0])
        _write_attrs(function.node_def.add(name="op", op=node.op, input=names), self._attrs(node))
        outputs = self._definitions[node.op].output_arg
        for output, dtype in zip(outputs, self._output_types(node), strict=True):
            function.signature.output_arg.add(name=output.name, type=DTYPES[dtype][0])
            function.ret.add(key=output.name, value=f"op:{output.name}:0")
        name = self._raw("If", [self._input(scalar("bool", True)), *inputs], Tcond=Type("bool"))
        attrs = self._proto.node[-1].attr
        for key in ("then_branch", "else_branch"):
            attrs.add(key=key).value.func.name = function.signature.name
        for key, args in (
            ("Tin", function.signature.input_arg),
            ("Tout", function.signature.output_arg),
        ):
            attrs.add(key=key).value.list.type.extend(arg.type for arg in args)
        return name

    def _raw(self, op: str, inputs: list[str], /, **attrs: Any) -> str:
        name = f"node{len(self._proto.node)}"
        _write_attrs(self._proto.node.add(name=name, op=op, input=inputs), attrs)
        return name

    def _attrs(self, node: Node) -> dict[str, Any]:
        attrs = dict(node.attrs)
        if node.op in self._definitions:
            for arg, item in zip(self._definitions[node.op].input_arg, node.inputs, strict=True):
                items: Sequence[Input] = item if isinstance(item, list) else [item]
                if arg.number_attr:
                    attrs[arg.number_attr] = len(items)
                if arg.type_attr and items:
                    attrs[arg.type_attr] = Type(items[0].dtype)
        return attrs

    def _output_types(self, node: Node) -> list[str]:
        definition, attrs = self._definitions[node.op], self._attrs(node)
        defaults = {attr.name: attr.default_value.type for attr in definition.attr}
        types = []
        for arg in definition.output_arg:
            given = attrs.get(arg.type_attr)
            dtype = given.name if given else _NAMES[arg.type or defaults[arg.type_attr]]
            types += [dtype] * attrs.get(arg.number_attr, 1)
        return types


def _write_attrs(node: Any, attrs: Mapping[str, Any]) -> None:
    for key, value in attrs.items():
        attr = node.attr.add(key=key).value
        if isinstance(value, Type):
            attr.type = DTYPES[value.name][0]
        elif isinstance(value, list):
            attr.list.type.extend(DTYPES[each.name][0] for each in value)
        else:
            setattr(attr, {bool: "b", int: "i", bytes: "s"}[type(value)], value)


def _write_shape(proto: Any, shape: StaticShape) -> None:
    proto.unknown_rank = shape is None
    for size in shape or ():
        proto.dim.add(size=size)


def _brief(value: object, limit: int = 400) -> str:
    text = repr(value)
    return text if len(text) <= limit else f"{text[:limit]}..."
