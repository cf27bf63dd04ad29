"""A user's file of examples, read as a stream of calls."""

import hashlib
import json
import re
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from oplink.compare.defaults import FileKind
from oplink.compare.example_files import ExampleFile
from oplink.compare.inputs import ModelInput, Piece, inputs_of
from oplink.compare.tensors import Dims, letter_of
from oplink.errors import InputError, UsageError
from oplink.models.signatures import Signature
from oplink.runcheck.serving import packed

_BATCH_CHARACTERS = 1 << 22
_SPREADSHEET_WORDS = {"true": "true", "false": "false", "nan": "NaN", "inf": "Infinity"}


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
    columns: Sequence[str] = ()
    read_as: FileKind | None = None

    @cached_property
    def _inputs(self) -> list[ModelInput]:
        def is_named(key: str) -> bool:
            words = " ".join([*self.columns, ExampleFile(self.path, (), False).head])
            return bool(re.search(rf"\b{re.escape(key)}\b", words))

        return list(inputs_of(self.signature, is_named))

    @cached_property
    def _first_sizes(self) -> set[Dims]:
        dense = (one.ports[0].shape for one in self._inputs if one.layout == "dense")
        return {shape[:1] for shape in dense if shape is not None}

    @cached_property
    def _batched(self) -> bool:
        """Whether each input's first dimension counts examples."""
        return self._first_sizes <= {(-1,), (1,)}

    def _text_shape(self, one: ModelInput) -> Dims | None:
        """The shape of the one string that an example gives to this input, if it gives one."""
        (port, *parts), shape = one.ports, (one.ports[0].shape or ())[self._batched :]
        takes_text = not parts and letter_of(port.dtype) == "" and set(shape) <= {-1, 1}
        return (1,) * len(shape) if takes_text else None

    @cached_property
    def _file(self) -> ExampleFile:
        names = {one.key: one.key for one in self._inputs}
        for column in self.columns:
            key, equals, name = column.partition("=")
            if not (equals and key in names):
                (key, *others), name = names, column
                if others:
                    cause = f"--column {column} names none of the inputs: {', '.join(names)}."
                    raise UsageError(cause, "Give --column INPUT=NAME.")
            names[key] = name
        takes_text = len(names) == 1 and self._text_shape(self._inputs[0]) is not None
        return ExampleFile(
            self.path, [*names.values()], takes_text, self.read_as, bool(self.columns)
        )

    def __iter__(self) -> Iterator[Example]:
        takes_text, shape = self._file.takes_text, self._text_shape(self._inputs[0]) or ()
        for number, text, value in self._file:
            if isinstance(value, bytes):
                yield Example(number, text, (Piece(shape, (value,)),))
            elif takes_text and isinstance(value, tuple):
                yield Example(number, text, (Piece(shape, (text.encode(),)),))
            else:
                yield Example(number, text, tuple(self._pieces(number, value)))

    def _values(self, number: int, given: Any) -> Sequence[Any]:
        """One for each input."""
        names = self._file.names
        if isinstance(given, tuple):
            return list(map(self._from_cell, given, self._inputs))
        if not isinstance(given, dict) or (list(given) == ["b64"] and "b64" not in names):
            if names[1:]:
                raise self._file.refusal(
                    number, "is not an object, and the model has several inputs"
                )
            return [given]
        if absent := [name for name in names if name not in given]:
            fix = "If it has another key, name the key with --column."
            raise self._file.refusal(number, f"lacks the input {absent[0]!r}", fix)
        return [given[name] for name in names]

    def _from_cell(self, cell: str, one: ModelInput) -> Any:
        """A cell is JSON, unless its input takes one string."""
        if self._text_shape(one) is None:
            with suppress(ValueError, RecursionError):
                return json.loads(_SPREADSHEET_WORDS.get(cell.strip().lower(), cell))
        return cell

    def _pieces(self, number: int, given: Any) -> Iterator[Piece]:
        for one, value in zip(self._inputs, self._values(number, given), strict=True):
            try:
                yield one.piece(value, self._batched)
            except ValueError as error:
                fix = "Write each value as JSON does, such as 0.5 or [1, 2], for one example."
                raise self._file.refusal(number, f"gives {one.key!r} {error}", fix) from None

    def survey(self) -> Survey:
        """Read and check the whole file."""
        count, digest, samples = 0, hashlib.sha256(), list[Example]()
        for example in self:
            count += 1
            if not samples or len(example.text) > len(samples[-1].text):
                samples[1:] = [example]
            for shape, items, levels in example.inputs:
                sizes = (len(shape), *shape, *map(len, items), *chain(*levels))
                digest.update(struct.pack(f"<{len(sizes)}q", *sizes) + b"".join(items))
        if not count:
            raise InputError(f"{self.path} holds no example.", "Put one on each line.")
        return Survey(count, digest.hexdigest(), samples)

    def batches(self, size: int) -> Iterator[list[Example]]:
        """A batch also ends where the shapes change, since only the user knows how to pad."""
        if self._first_sizes - {(-1,)}:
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
        tensors: dict[str, bytes] = {}
        for place, one in enumerate(self._inputs):
            parts = one.tensors([example.inputs[place] for example in batch], self._batched)
            tensors.update(zip((port.key for port in one.ports), parts, strict=True))
        return packed([tensors[port.key] for port in self.signature.inputs])
