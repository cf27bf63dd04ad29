"""The values of tensors, and where two tensors differ."""

import math
import struct
from collections.abc import Iterator, Sequence
from itertools import chain, islice, product, repeat
from operator import sub, truediv
from typing import Any

from oplink.binary.protos import TYPE_NAMES
from oplink.compare.report import OutputDifference, Side, shown

Element = bool | int | float | bytes
Dims = tuple[int, ...]

# struct's letter for each type. A complex number counts as two floats in one more dimension.
_LETTERS = {
    "string": "", "bool": "?", "half": "e", "bfloat16": "f", "float": "f", "double": "d",
    "complex64": "f", "complex128": "d", "int8": "b", "int16": "h", "int32": "i", "int64": "q",
    "uint8": "B", "uint16": "H", "uint32": "I", "uint64": "Q",
    "qint8": "b", "qint16": "h", "qint32": "i", "quint8": "B", "quint16": "H",
}  # fmt: skip
_TINY = 1e-30  # one side may flush denormal numbers to zero


def type_name(dtype: int) -> str:
    return TYPE_NAMES.get(dtype, f"type {dtype}")


def letter_of(dtype: int) -> str | None:
    """Empty for strings, and None for a type that has no values to compare."""
    return _LETTERS.get(type_name(dtype))


def shape_of(tensor: Any) -> Dims:
    pairs = (2,) if type_name(tensor.dtype).startswith("complex") else ()
    return (*(dim.size for dim in tensor.tensor_shape.dim), *pairs)


def _row_length(shape: Dims) -> int:
    """A row is what one example gives. If that is one number, the whole tensor is a row."""
    length = math.prod(shape[1:])
    return length if length > 1 else max(1, math.prod(shape))


def _rows(tensor: Any) -> Iterator[tuple[Any, ...]]:
    letter, data = letter_of(tensor.dtype), tensor.tensor_content
    if not letter:
        return iter([tuple(tensor.string_val)])
    if type_name(tensor.dtype) == "bfloat16":  # the upper half of a float
        wide = bytearray(2 * len(data))
        wide[2::4], wide[3::4] = data[::2], data[1::2]
        data = wide
    return struct.iter_unpack(f"<{_row_length(shape_of(tensor))}{letter}", data)


def is_nan(tensor: Any) -> bool:
    """Whether every value is."""
    return all(isinstance(v, float) and math.isnan(v) for row in _rows(tensor) for v in row)


def _gaps(ours: Sequence[Any], theirs: Sequence[Any]) -> Iterator[float]:
    """For each place of a row, the least tolerance under which its two values agree.

    Floats are measured against the larger of the two, and small ones against the row's largest.
    That counts as 1 at most, so that a mask of -1e9 hides nothing.
    """
    both = (*ours, *theirs)
    all_finite = set(map(type, both)) == {float} and math.isfinite(sum(both))
    finite = both if all_finite else [v for v in both if isinstance(v, float) and math.isfinite(v)]
    peak = max(_TINY, max(map(abs, finite), default=0))
    least = repeat(min(1.0, peak))
    if all_finite:  # as `_gap` does, and several times as fast
        sizes = least if peak <= 1 else map(max, map(abs, ours), map(abs, theirs), least)
        return map(truediv, map(abs, map(sub, ours, theirs)), sizes)
    return map(_gap, ours, theirs, least)


def _gap(one: Element | None, other: Element | None, least: float) -> float:
    if isinstance(one, float) and isinstance(other, float):
        if math.isfinite(one - other):
            return abs(one - other) / max(abs(one), abs(other), least)
        if math.isnan(one) and math.isnan(other):
            return 0
    return 0 if one == other else math.inf


def gap(one: Any, other: Any) -> float:
    """The least tolerance under which two tensors agree. Infinite if there is none."""
    if (one.dtype, shape_of(one)) != (other.dtype, shape_of(other)):
        return math.inf
    pairs = zip(_rows(one), _rows(other), strict=True)
    return max((max(_gaps(ours, theirs)) for ours, theirs in pairs if ours != theirs), default=0)


def _padded(tensor: Any, spans: list[range]) -> Iterator[Element | None]:
    """The value at each index within the spans, or None where the tensor has ended."""
    shape, values = shape_of(tensor), chain.from_iterable(_rows(tensor))
    for index in product(*spans):
        inside = all(place < size for place, size in zip(index, shape, strict=True))
        yield next(values) if inside else None


def difference(key: str, one: Any, other: Any, tolerance: float) -> OutputDifference:
    """Where and by how much two tensors differ."""
    shapes = shape_of(one), shape_of(other)
    same_rank = len(shapes[0]) == len(shapes[1])
    spans = [range(max(sizes)) for sizes in zip(*shapes, strict=True)] if same_rank else [range(0)]
    places = zip(product(*spans), _padded(one, spans), _padded(other, spans), strict=True)
    first: Any = (None, None, None)
    count, largest, widest = 0, 0.0, math.inf if shapes[0] != shapes[1] else 0.0
    while row := list(islice(places, _row_length(tuple(map(len, spans))))):
        _, ours, theirs = zip(*row, strict=True)
        for (index, a, b), size in zip(row, _gaps(ours, theirs), strict=True):
            if size > tolerance:
                first = first if count else (index, a, b)
                count, widest = count + 1, max(widest, size)
                if isinstance(a, int | float) and isinstance(b, int | float):
                    largest = max(largest, abs(a - b) if math.isfinite(a - b) else 0)
    index, a, b = first
    sides = Side(shapes[0], shown(a)), Side(shapes[1], shown(b))
    forgiving = widest if math.isfinite(widest) else None
    return OutputDifference(key, index, *sides, count, largest or None, forgiving)
