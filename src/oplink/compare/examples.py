"""A user's file of examples, read as a stream of calls."""

import hashlib
import io
import json
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from oplink.binary.protos import message
from oplink.compare.tensors import Dims, letter_of, type_name
from oplink.errors import InputError
from oplink.models.signatures import Port, Signature
from oplink.runcheck.serving import packed

LONGEST_LINE = 1 << 24
_BATCH_CHARACTERS = 1 << 22
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")


class Piece(NamedTuple):
    """What one example gives to one input, without the dimension of the batch."""

    shape: Dims
    items: tuple[bytes, ...]
    """Each string, or else all the numbers as one."""


class Example(NamedTuple):
    line: int
    text: str
    inputs: tuple[Piece, ...]


@dataclass(frozen=True)
class Survey:
    count: int
    sha256: str
    """Of the values."""
    samples: list[Example] = field(compare=False)
    """The first example and the longest."""


@dataclass(frozen=True)
class Examples:
    """Files of answers depend on how this makes batches, calls and hashes."""

    path: Path
    signature: Signature

    @cached_property
    def _batched(self) -> bool:
        """Whether each input's first dimension counts examples."""
        return all(p.shape is None or p.shape[:1] in ((-1,), (1,)) for p in self.signature.inputs)

    @cached_property
    def _shapes(self) -> list[Dims | None]:
        """What the signature asks of one example."""
        return [port.shape and port.shape[self._batched :] for port in self.signature.inputs]

    @cached_property
    def _text_input(self) -> Dims | None:
        """The shape of the one string that the signature takes, if that is all that it takes."""
        (port, *others), shape = self.signature.inputs, self._shapes[0] or ()
        takes_text = not others and letter_of(port.dtype) == "" and set(shape) <= {-1, 1}
        return (1,) * len(shape) if takes_text else None

    def __iter__(self) -> Iterator[Example]:
        text_shape = self._text_input
        is_json = text_shape is None or self.path.suffix.lower() in _JSON_SUFFIXES
        for number, line in self._lines():
            try:
                if text_shape is not None and not (is_json and line.strip()):
                    text = b"" if is_json else line.encode()
                    yield Example(number, line, (Piece(text_shape, (text,)),))
                elif line.strip():
                    line.encode()
                    yield Example(number, line, self._from_json(line, number))
            except UnicodeEncodeError:
                raise self._not_unicode(number) from None

    def _lines(self) -> Iterator[tuple[int, str]]:
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file.", "It is read twice, so save it as one.")
        number = 0
        with self.path.open("rb") as file:
            encoding = json.detect_encoding(file.peek(4))
            text = io.TextIOWrapper(file, encoding, "surrogateescape")
            try:
                for line in iter(partial(text.readline, LONGEST_LINE + 1), ""):
                    number, line = number + 1, line.removesuffix("\n")
                    if len(line) > LONGEST_LINE:
                        cause = f"has more than {LONGEST_LINE:,} characters"
                        raise self._refusal(number, cause, "Put one example on each line.")
                    yield number, line
            except UnicodeDecodeError:
                raise self._not_unicode(number + 1) from None

    def _refusal(self, number: int, cause: str, fix: str = "") -> InputError:
        keys = ", ".join(f"{json.dumps(port.key)}: ..." for port in self.signature.inputs)
        fix = fix or f"Write each example as one line of JSON: {{{keys}}}"
        return InputError(f"{self.path}: line {number} {cause}.", fix)

    def _not_unicode(self, number: int) -> InputError:
        return self._refusal(number, "is not UTF-8", "Save the file as UTF-8.")

    def _from_json(self, line: str, number: int) -> tuple[Piece, ...]:
        ports = self.signature.inputs
        try:
            given = json.loads(line)
        except json.JSONDecodeError as error:
            raise self._refusal(number, f"is not JSON, at column {error.colno}") from None
        except (ValueError, RecursionError):
            raise self._refusal(number, "is nested too deeply, or has too long a number") from None
        if not isinstance(given, dict):
            if ports[1:]:
                raise self._refusal(number, "is not an object, and the model has several inputs")
            given = {ports[0].key: given}
        keys = [port.key for port in ports]
        if absent := [key for key in keys if key not in given]:
            raise self._refusal(number, f"lacks the input {absent[0]!r}")
        inputs = []
        for port, shape in zip(ports, self._shapes, strict=True):
            try:
                inputs.append(_input(given[port.key], port, shape))
            except ValueError as error:
                cause = f"gives {port.key!r} {error}"
                raise self._refusal(number, cause, "Each line is one example.") from None
        return tuple(inputs)

    def survey(self) -> Survey:
        """Read and check the whole file."""
        count, digest, samples = 0, hashlib.sha256(), list[Example]()
        for example in self:
            count += 1
            if not samples or len(example.text) > len(samples[-1].text):
                samples[1:] = [example]
            for shape, items in example.inputs:
                sizes = (len(shape), *shape, *map(len, items))
                digest.update(struct.pack(f"<{len(sizes)}q", *sizes) + b"".join(items))
        if not count:
            raise InputError(f"{self.path} holds no example.", "Put one on each line.")
        return Survey(count, digest.hexdigest(), samples)

    def batches(self, size: int) -> Iterator[list[Example]]:
        """A batch also ends where the shapes change, since only the user knows how to pad."""
        if not self._batched or any(p.shape and p.shape[0] == 1 for p in self.signature.inputs):
            size = 1
        batch: list[Example] = []
        shapes: list[Dims] = []
        characters = 0
        for example in self:
            before, shapes = shapes, [one.shape for one in example.inputs]
            if batch and (len(batch) == size or characters > _BATCH_CHARACTERS or shapes != before):
                yield batch
                batch, characters = [], 0
            batch.append(example)
            characters += len(example.text)
        if batch:
            yield batch

    def request(self, batch: Sequence[Example]) -> bytes:
        tensors = []
        for place, port in enumerate(self.signature.inputs):
            tensor, shape = message("TensorProto"), batch[0].inputs[place].shape
            tensor.dtype = port.dtype
            for size in (len(batch), *shape) if self._batched else shape:
                tensor.tensor_shape.dim.add(size=size)
            items = chain.from_iterable(example.inputs[place].items for example in batch)
            if letter_of(port.dtype):
                tensor.tensor_content = b"".join(items)
            else:
                tensor.string_val.extend(items)
            tensors.append(tensor.SerializeToString())
        return packed(tensors)


def _input(value: Any, port: Port, wanted: Dims | None) -> Piece:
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
        if len(shape) != len(wanted) or any(
            w not in (-1, n) for n, w in zip(shape, wanted, strict=True)
        ):
            spelt = ", ".join("any" if size < 0 else str(size) for size in wanted)
            raise ValueError(f"the shape {list(shape)}, where the model takes [{spelt}]")
    letter = str(letter_of(port.dtype))
    if letter not in ("", "?", "e", "f", "d"):  # spreadsheets and pandas write 3 as 3.0
        values = [int(v) if isinstance(v, float) and _is_exact(v) else v for v in values]
    kinds = {"": (str,), "?": (bool,), **dict.fromkeys("efd", (int, float))}.get(letter, (int,))
    for one in values:
        if type(one) not in kinds:
            shown = "a list or an object" if isinstance(one, list | dict) else json.dumps(one)[:40]
            raise ValueError(f"{shown}, where the model takes {type_name(port.dtype)}")
    try:
        if not letter:
            return Piece(shape, tuple(one.encode() for one in values))
        return Piece(shape, (struct.pack(f"<{len(values)}{letter}", *values),))
    except (struct.error, OverflowError):
        raise ValueError(f"a number that {type_name(port.dtype)} cannot hold") from None
    except UnicodeEncodeError:
        raise ValueError("half of a surrogate pair") from None


def _is_exact(number: float) -> bool:
    return number.is_integer() and abs(number) < 1 << 53
