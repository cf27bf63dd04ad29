"""The cases of a run check, each with the answer that it must give."""

import math
import re
import struct
from typing import Literal

from oplink.catalog.hosts import Version
from oplink.catalog.strict import Strict

CORE = "tensorflow"
"""The `library` of a case whose ops are in the core."""
DType = Literal["string", "bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64"]
Value = bool | int | float | str
_ATTR_TYPES: dict[type, DType] = {int: "int64", float: "float32"}


class Tensor(Strict, frozen=True):
    dtype: DType
    values: tuple[Value, ...] = ()
    """Flat, in row-major order."""
    shape: tuple[int, ...] | None = None
    """None means a vector."""
    tensor: str | None = None
    """Its name in a recorded graph or model."""

    def __post_init__(self) -> None:
        if math.prod(self.dimensions) != len(self.values) or not all(
            0 <= size < 1 << 63 for size in self.dimensions
        ):
            raise ValueError(
                f"Shape {list(self.dimensions)} does not fit {len(self.values)} values"
            )
        for value in self.values:
            if not _holds(self.dtype, value):
                raise ValueError(f"{value!r} is not of type {self.dtype}, or is out of its range")

    @property
    def dimensions(self) -> tuple[int, ...]:
        return (len(self.values),) if self.shape is None else self.shape


def _holds(dtype: DType, value: Value) -> bool:
    if "int" in dtype:
        span = 1 << int(dtype.rpartition("int")[2])
        lowest = 0 if dtype.startswith("u") else -span // 2
        return type(value) is int and lowest <= value < lowest + span
    if "float" in dtype and type(value) in (int, float):
        try:
            return bool(struct.pack("<f" if dtype == "float32" else "<d", value))
        except (OverflowError, struct.error):
            return False
    return type(value) is {"string": str, "bool": bool}.get(dtype)


class TypeAttr(Strict, frozen=True):
    type: DType


class Case(Strict, frozen=True):
    """One of: a single `op` on constant inputs, a recorded `graph`, or a saved `model`."""

    name: str
    library: str
    outputs: tuple[Tensor, ...]
    op: str | None = None
    attrs: dict[str, Value | TypeAttr | tuple[Value | TypeAttr, ...]] = {}
    graph: str | None = None
    init: tuple[str, ...] = ()
    model: str | None = None
    inputs: tuple[Tensor, ...] = ()
    tolerance: float = 1e-5
    """For floats, both absolute and relative."""
    error: str | None = None
    """If set, the case must fail with a message that contains this."""
    tensorflow: Version | None = None
    """The oldest TensorFlow on which it can pass. On earlier ones it is skipped."""
    since: Version | None = None
    """The first oplink whose bundles can pass it."""

    def __post_init__(self) -> None:
        if [self.op, self.graph, self.model].count(None) != 2:
            raise ValueError("Give one of `op`, `graph` and `model`")
        if not self.outputs:
            raise ValueError("A case needs `outputs`")
        if not self.op and not all(tensor.tensor for tensor in self.inputs + self.outputs):
            raise ValueError("Each input and output of a graph or model needs a `tensor` name")
        if self.model and [tensor.dtype for tensor in self.inputs] != ["string"]:
            raise ValueError("A model takes one input, of type string")
        if self.model and any(tensor.dtype == "string" for tensor in self.outputs):
            raise ValueError("A model's `outputs` must be numbers; a `graph` can give strings")
        if not 0 <= self.tolerance < math.inf:
            raise ValueError("The `tolerance` must be a finite number, 0 or more")
        if self.error == "":
            raise ValueError("An empty `error` would match any outcome")
        for name in (*self.init, *(tensor.tensor or "" for tensor in self.inputs + self.outputs)):
            if re.search(r"[,\x00-\x1f]", name):
                raise ValueError(f"{name!r} is not the name of a node or a tensor")
        for key, attr in self.attrs.items():
            for value in attr if isinstance(attr, tuple) else (attr,):
                dtype = _ATTR_TYPES.get(type(value))
                if dtype and not isinstance(value, TypeAttr) and not _holds(dtype, value):
                    raise ValueError(f"The attribute `{key}` is out of the range of {dtype}")


class Answers(Strict, frozen=True):
    format: Literal[1]
    cases: tuple[Case, ...]
    recorded_with: tuple[str, ...] = ()
    ops: dict[str, tuple[str, ...]] = {}
    """What each library of the Linux wheel registers."""
