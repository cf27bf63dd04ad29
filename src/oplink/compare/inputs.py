"""A signature's inputs, dense, ragged or sparse: from an example's value to their tensors."""

import base64
import json
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, count, takewhile
from typing import Any, Literal, NamedTuple

from oplink.binary.protos import message
from oplink.compare.tensors import Dims, letter_of, type_name
from oplink.models.signatures import Port, Signature

_JSON_TYPES = {"": (str, bytes), "?": (bool,)} | dict.fromkeys("efd", (int, float))
"""What a value may be, by struct's letter. Every other letter is an integer's."""


class Piece(NamedTuple):
    """What one example gives to one input, without the dimension of the batch."""

    shape: Dims
    """For a ragged input, that of each value."""
    items: tuple[bytes, ...]
    """Each string, or else all the numbers as one."""
    levels: tuple[Dims, ...] = ()
    """The lengths of the lists at each level. If sparse, then whether each value is there."""


@dataclass(frozen=True)
class ModelInput:
    key: str
    ports: tuple[Port, ...]
    layout: Literal["dense", "ragged", "sparse"] = "dense"

    def piece(self, value: Any, batched: bool) -> Piece:
        """Raises ValueError, with what the value is that it should not be."""
        is_sparse = self.layout == "sparse"
        port = self.ports[is_sparse]
        if self.layout == "dense":
            return _dense(value, port, port.shape and port.shape[batched:])
        depth = (self.ports[2].shape or (2,))[0] if is_sparse else len(self.ports)
        values, levels = [value], []
        for _ in range(depth - 1):
            if not all(isinstance(one, list) for one in values):
                raise ValueError(f"too few levels of lists, where the model takes {depth - 1}")
            levels.append(tuple(map(len, values)))
            values = list(chain.from_iterable(values))
        if is_sparse:
            levels.append(tuple(int(one is not None) for one in values))
            values = list(compress(values, levels[-1]))
        wanted = port.shape or (-1,)
        empty = Piece(tuple(max(0, size) for size in wanted), ())
        shape, items, _ = _dense(values, port, wanted) if values else empty
        return Piece(shape[1:], items, tuple(levels))

    def tensors(self, pieces: Sequence[Piece], batched: bool) -> list[bytes]:
        """One for each port."""
        ports, shape = self.ports, pieces[0].shape
        items = chain.from_iterable(piece.items for piece in pieces)
        if self.layout == "dense":
            return [_tensor(ports[0], (len(pieces), *shape) if batched else shape, items)]
        levels = [list(chain(*level)) for level in zip(*(p.levels for p in pieces), strict=True)]
        values = _tensor(ports[self.layout == "sparse"], (sum(levels[-1]), *shape), items)
        if self.layout == "ragged":
            splits = ([0, *accumulate(level)] for level in levels)
            return [values, *map(_integers, ports[1:], splits)]
        places: list[Dims] = [(number,) for number in range(len(pieces))]
        for level in levels[:-1]:
            places = [(*p, n) for p, size in zip(places, level, strict=True) for n in range(size)]
        sizes = [len(pieces), *(max(level, default=0) for level in levels[:-1])]
        indices = _integers(ports[0], list(chain(*compress(places, levels[-1]))), len(sizes))
        return [indices, values, _integers(ports[2], sizes)]


def inputs_of(signature: Signature, is_named: Callable[[str], bool]) -> Iterator[ModelInput]:
    """TensorFlow 2 saves the parts of an input `x` as plain inputs `x`, `x_1` and so on.

    They count as one input, unless the user's file `is_named` for the second.
    """
    left = {port.key: port for port in signature.inputs}
    while left:
        first = next(iter(left.values()))
        later = takewhile(left.__contains__, (f"{first.key}_{n}" for n in count(1)))
        parts = [port for port in left.values() if port.part_of == (first.part_of or "")]
        ports = parts or [first, *(left[key] for key in later)]
        whole = ModelInput(first.key, (first,))
        if ports[1:] and not is_named(ports[1].key):
            ranks = [(letter_of(p.dtype) in ("i", "q"), len(p.shape or "?")) for p in ports]
            if ranks[::2] == [(True, 2), (True, 1)] and ports[2].shape != (-1,) and not ports[3:]:
                whole = ModelInput(first.part_of or first.key, tuple(ports), "sparse")
            elif set(ranks[1:]) == {(True, 1)}:
                whole = ModelInput(first.part_of or first.key, tuple(ports), "ragged")
        yield whole
        left = {key: port for key, port in left.items() if port not in whole.ports}


def _tensor(port: Port, shape: Dims, items: Iterable[bytes]) -> bytes:
    tensor = message("TensorProto")
    tensor.dtype = port.dtype
    for size in shape:
        tensor.tensor_shape.dim.add(size=size)
    if letter_of(port.dtype):
        tensor.tensor_content = b"".join(items)
    else:
        tensor.string_val.extend(items)
    return bytes(tensor.SerializeToString())


def _integers(port: Port, numbers: list[int], width: int = 0) -> bytes:
    shape = (len(numbers) // width, width) if width else (len(numbers),)
    return _tensor(port, shape, [struct.pack(f"<{len(numbers)}{letter_of(port.dtype)}", *numbers)])


def _dense(value: Any, port: Port, wanted: Dims | None) -> Piece:
    """Raises ValueError, with what the value is that it should not be."""
    shape: Dims = ()
    values = [value]
    while values and all(isinstance(one, list) for one in values):
        if len(set(map(len, values))) > 1:
            raise ValueError("rows of different lengths")
        shape, values = (*shape, len(values[0])), list(chain.from_iterable(values))
    if wanted is not None:
        if not shape and set(wanted) <= {-1, 1}:  # as Keras has it: a batch of columns
            shape = (1,) * len(wanted)
        fitting = (size in (-1, own) for own, size in zip(shape, wanted, strict=True))
        if len(shape) != len(wanted) or not all(fitting):
            spelt = ", ".join("any" if size < 0 else str(size) for size in wanted)
            raise ValueError(f"the shape {list(shape)}, where the model takes [{spelt}]")
    letter = str(letter_of(port.dtype))
    if letter not in _JSON_TYPES:  # spreadsheets and pandas write 3 as 3.0
        values = [int(v) if isinstance(v, float) and _is_exact(v) else v for v in values]
    if not letter:
        values = [_from_base64(one) if isinstance(one, dict) else one for one in values]
    for one in values:
        if type(one) not in _JSON_TYPES.get(letter, (int,)):
            shown = "a list or an object" if isinstance(one, list | dict) else json.dumps(one)[:40]
            raise ValueError(f"{shown}, where the model takes {type_name(port.dtype)}")
    try:
        if not letter:
            return Piece(shape, tuple(v if isinstance(v, bytes) else v.encode() for v in values))
        return Piece(shape, (struct.pack(f"<{len(values)}{letter}", *values),))
    except (struct.error, OverflowError):
        raise ValueError(f"a number that {type_name(port.dtype)} cannot hold") from None
    except UnicodeEncodeError:
        raise ValueError("half of a surrogate pair") from None


def _is_exact(number: float) -> bool:
    return number.is_integer() and abs(number) < 1 << 53


def _from_base64(value: dict[str, Any]) -> bytes:
    """As TensorFlow Serving writes bytes."""
    try:
        return base64.b64decode(value["b64"], validate=True)
    except (KeyError, TypeError, ValueError):
        raise ValueError('an object other than {"b64": BASE64}') from None
