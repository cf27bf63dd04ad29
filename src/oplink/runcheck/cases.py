"""Turning a case into a step of a plan, and judging what came back."""

import gzip
import math
import shutil
import struct
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

from google.protobuf.message import DecodeError

from oplink.binary.protos import DTYPES, message
from oplink.catalog.answers import Case, Tensor, TypeAttr, Value
from oplink.errors import InputError
from oplink.hosts.plan import Step, StepResult
from oplink.models import graphs
from oplink.models.read import read_model


def as_step(case: Case, source: Path, destination: Path) -> Step:
    """Write the case's files at `destination`, which is in the host's working folder."""
    title = f"case '{case.name}'"
    if case.model:
        if not (source / case.model).is_dir():
            raise _unreadable(case, source / case.model, "a SavedModel folder")
        shutil.copytree(source / case.model, destination)
        (feed,) = case.inputs
        names = ",".join(str(output.tensor) for output in case.outputs)
        texts = (f"x{str(text).encode().hex()}" for text in feed.values)
        return Step(title, ("model", destination.name, "serve", str(feed.tensor), names, *texts))
    graph = _graph(case, source)
    # Hosts differ in how they hand over strings, so each result leaves the graph as plain bytes.
    fetches = []
    for index, output in enumerate(case.outputs):
        name = f"oplink_output_{index}"
        tensor = output.tensor or f"op:{index}"
        add_node(graph, f"{name}_proto", "SerializeTensor", [tensor], {"T": TypeAttr(output.dtype)})
        add_node(graph, name, "DecodeRaw", [f"{name}_proto"], {"out_type": TypeAttr("uint8")})
        fetches.append(f"{name}:0")
    destination.write_bytes(graph.SerializeToString())
    return Step(title, ("graph", destination.name, ",".join(case.init), ",".join(fetches)))


def ops_of(case: Case, source: Path) -> set[str]:
    """The ops that a case runs. In a graph, a node that leads to no output does not count."""
    if case.model:
        return set(read_model(source / case.model).graph.ops)
    if case.op:
        return {case.op}
    graph = _graph(case, source)
    inputs = {node.name: list(node.input) for node in graph.node}
    queue, reached = [*case.init, *(str(output.tensor) for output in case.outputs)], set()
    while queue:
        name = queue.pop().lstrip("^").partition(":")[0]
        reached.add(name)
        queue += inputs.pop(name, [])
    for index in reversed(range(len(graph.node))):
        if graph.node[index].name not in reached:
            del graph.node[index]
    used = graphs.from_binary(graph.SerializeToString())
    return set(used.ops if used else ())


def _unreadable(case: Case, path: Path, wanted: str) -> InputError:
    what = f"is not {wanted}" if path.exists() else "does not exist"
    return InputError(f"Case '{case.name}' names {path}, which {what}.", "Correct the case.")


def _graph(case: Case, source: Path) -> Any:
    if case.graph:
        path = source / case.graph
        if path.is_file():
            data = path.read_bytes()
            with suppress(DecodeError, gzip.BadGzipFile, EOFError, zlib.error):
                return message("GraphDef", gzip.decompress(data) if path.suffix == ".gz" else data)
        raise _unreadable(case, path, "a binary GraphDef")
    graph = message("GraphDef")
    names = [f"input_{index}" for index in range(len(case.inputs))]
    for name, tensor in zip(names, case.inputs, strict=True):
        add_constant(graph, name, tensor)
    add_node(graph, "op", str(case.op), names, case.attrs)
    return graph


def add_constant(graph: Any, name: str, tensor: Tensor) -> None:
    node = add_node(graph, name, "Const", [], {"dtype": TypeAttr(tensor.dtype)})
    _fill(node.attr.add(key="value").value.tensor, tensor)


def add_node(graph: Any, name: str, op: str, inputs: list[str], attrs: dict[str, Any]) -> Any:
    node = graph.node.add(name=name, op=op, input=inputs)
    for key, value in attrs.items():
        attr = node.attr.add(key=key).value
        if isinstance(value, tuple):
            attr.list.SetInParent()
            for field, item in map(_attr_field, value):
                getattr(attr.list, field).append(item)
        else:
            setattr(attr, *_attr_field(value))
    return node


def _attr_field(value: Value | TypeAttr) -> tuple[str, object]:
    if isinstance(value, TypeAttr):
        return "type", DTYPES[value.type][0]
    if isinstance(value, str):
        return "s", value.encode()
    return {bool: "b", int: "i", float: "f"}[type(value)], value


def _fill(proto: Any, tensor: Tensor) -> None:
    proto.dtype, letter = DTYPES[tensor.dtype]
    proto.tensor_shape.SetInParent()
    for size in tensor.dimensions:
        proto.tensor_shape.dim.add(size=size)
    if letter:
        proto.tensor_content = struct.pack(f"<{len(tensor.values)}{letter}", *tensor.values)
    else:
        proto.string_val.extend(str(value).encode() for value in tensor.values)


def fault(case: Case, outcome: StepResult) -> str | None:
    """What is wrong with the outcome, or None if it is the case's answer."""
    if case.error is not None:
        if case.error in (outcome.error or ""):
            return None
        return f"should fail with {case.error!r}, but gave: {outcome.error or 'no error'}"
    if outcome.error is not None:
        return f"failed: {outcome.error}"
    for index, (expected, data) in enumerate(zip(case.outputs, outcome.outputs, strict=True)):
        shape, values = _read(expected, data, raw=case.model is not None)
        if shape != expected.dimensions:
            return f"gave output {index} the shape {list(shape)}, not {list(expected.dimensions)}"
        for position, (got, wanted) in enumerate(zip(values, expected.values, strict=True)):
            if not _same(got, wanted, case.tolerance):
                return f"gave {got!r}, not {wanted!r}, at position {position} of output {index}"
    return None


def _read(expected: Tensor, data: bytes, *, raw: bool) -> tuple[tuple[int, ...], list[Value]]:
    letter = DTYPES[expected.dtype][1]
    if raw:
        numbers = _numbers(letter, data)
        fits = len(numbers) == len(expected.values)
        return expected.dimensions if fits else (len(numbers),), numbers
    proto = message("TensorProto", data)
    shape = tuple(dim.size for dim in proto.tensor_shape.dim)
    if letter:
        return shape, _numbers(letter, proto.tensor_content)
    return shape, [text.decode(errors="surrogateescape") for text in proto.string_val]


def _numbers(letter: str, data: bytes) -> list[Value]:
    return list(struct.unpack_from(f"<{len(data) // struct.calcsize(letter)}{letter}", data))


def _same(got: Value, wanted: Value, tolerance: float) -> bool:
    if isinstance(got, float) and not isinstance(wanted, str):
        close = math.isclose(got, wanted, rel_tol=tolerance, abs_tol=tolerance)
        return close or (math.isnan(got) and math.isnan(wanted))
    return got == wanted
