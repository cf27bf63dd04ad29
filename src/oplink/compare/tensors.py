"""The values of tensors, and where two tensors differ."""

import math
import struct
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any

from oplink.binary.protos import TYPE_NAMES

Element = bool | int | float | bytes
Dims = tuple[int, ...]

# struct's letter for each type. A complex number counts as two floats in one more dimension.
_LETTERS = {
    "string": "", "bool": "?", "half": "e", "bfloat16": "f", "float": "f", "double": "d",
    "complex64": "f", "complex128": "d", "int8": "b", "int16": "h", "int32": "i", "int64": "q",
    "uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q",
    "qint8": "b", "qint16": "h", "qint32": "i", "quint8": "B", "quint16": "H",
}  # fmt: skip
_STRETCH = 256


def type_name(dtype: int) -> str:
    return TYPE_NAMES.get(dtype, f"type {dtype}")


def letter_of(dtype: int) -> str | None:
    """Empty for strings, and None for a type that has no values to compare."""
    return _LETTERS.get(type_name(dtype))


def shape_of(tensor: Any) -> Dims:
    pairs = (2,) if type_name(tensor.dtype).startswith("complex") else ()
    return (*(dim.size for dim in tensor.tensor_shape.dim), *pairs)


def _values(tensor: Any) -> Sequence[Element]:
    letter, data = letter_of(tensor.dtype), tensor.tensor_content
    if not letter:
        return list(tensor.string_val)
    if type_name(tensor.dtype) == "bfloat16":  # the upper half of a float
        wide = bytearray(2 * len(data))
        wide[2::4], wide[3::4] = data[::2], data[1::2]
        data = wide
    return struct.unpack(f"<{len(data) // struct.calcsize(letter)}{letter}", data)


def _same(one: Element | None, other: Element | None, tolerance: float) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        close = math.isclose(one, other, rel_tol=tolerance, abs_tol=tolerance)
        return close or (math.isnan(one) and math.isnan(other))
    return one == other


def agree(one: Any, other: Any, tolerance: float) -> bool:
    if (one.dtype, shape_of(one)) != (other.dtype, shape_of(other)):
        return False
    ours: Sequence[Any] = _values(one)
    theirs: Sequence[Any] = _values(other)
    if not (ours and isinstance(ours[0], float) and len(ours) == len(theirs)):
        return ours == theirs
    stretches = (slice(start, start + _STRETCH) for start in range(0, len(ours), _STRETCH))
    # The distance bounds each difference, and is far quicker than a look at each.
    return all(
        math.dist(ours[part], theirs[part]) <= tolerance
        or all(_same(a, b, tolerance) for a, b in zip(ours[part], theirs[part], strict=True))
        for part in stretches
    )


def _at(indices: Iterator[Dims], tensor: Any) -> Iterator[Element | None]:
    """The value at each of some indices, which run in order over at least the tensor's shape."""
    shape, values = shape_of(tensor), iter(_values(tensor))
    for index in indices:
        inside = all(place < size for place, size in zip(index, shape, strict=True))
        yield next(values, None) if inside else None


def first_difference(
    one: Any, other: Any, tolerance: float
) -> tuple[Dims, Element | None, Element | None] | None:
    """A value is None where its tensor has ended. None if only the shapes can be told apart."""
    shapes = shape_of(one), shape_of(other)
    if len(shapes[0]) != len(shapes[1]):
        return None
    spans = [range(max(sizes)) for sizes in zip(*shapes, strict=True)]
    places = zip(
        product(*spans), _at(product(*spans), one), _at(product(*spans), other), strict=True
    )
    return next((place for place in places if not _same(*place[1:], tolerance)), None)
