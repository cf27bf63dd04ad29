"""What a comparison found."""

import math
from typing import Literal

from msgspec import Struct

from oplink.catalog.hosts import minor

Shown = bool | int | float | str | None
"""A float that JSON lacks is "nan", "inf" or "-inf". None means that the tensor has ended."""
_SHOWN_CHARACTERS = 300


def cut_short(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."


def shown(value: bool | int | float | bytes | None) -> Shown:
    if isinstance(value, bytes):
        return cut_short(value.decode(errors="backslashreplace"))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


class Side(Struct, frozen=True):
    """What one side gave: an output's shape and its value at the place, or else an error."""

    shape: tuple[int, ...] | None = None
    value: Shown = None
    error: str | None = None


class OutputDifference(Struct, frozen=True):
    output: str
    index: tuple[int, ...] | None
    """The first place that differs. None if there is none, or the ranks differ."""
    reference: Side
    windows: Side
    values: int
    """How many differ."""
    largest: float | None
    """The largest distance between two finite numbers that differ."""
    gap: float | None
    """The least tolerance that would forgive the output, if any would."""


class Difference(Struct, frozen=True):
    line: int
    last_line: int
    """After `line` if each line agrees alone, and only their batch does not."""
    text: str
    """The start of the line."""
    output: str | None
    """With the next three fields, the first of `outputs`. None if a side failed."""
    index: tuple[int, ...] | None
    reference: Side
    windows: Side
    outputs: tuple[OutputDifference, ...] = ()
    characters: tuple[str, ...] = ()
    """Always empty since oplink 0.3.0."""


class LinesToAdd(Struct, frozen=True):
    where: str
    text: str


class CompareReport(Struct, frozen=True):
    """What `oplink compare --json` prints. Readers must ignore keys that they do not know."""

    format: Literal[1]
    ok: bool
    model: str
    signature: str
    reference: tuple[str, ...]
    """Upstream's Linux packages, as pip names them."""
    lines: int
    """How many examples the file has."""
    host: str | None = None
    """None if the reference's answers were only recorded."""
    ran_on: Literal["native", "wine"] | None = None
    tolerance: float | None = None
    compared: int = 0
    """Fewer than `lines` if a side crashed too often."""
    differing: int = 0
    differences: tuple[Difference, ...] = ()
    """The first few."""
    unanswered: int = 0
    """Lines that are not known to agree, because the reference failed."""
    reference_failures: tuple[Difference, ...] = ()
    """The first few."""
    refused: int = 0
    """Lines on which the model fails with an error of one kind on both sides."""
    notes: tuple[str, ...] = ()
    answered: int = 0
    """Lines that the reference answered. They must be more than half."""
    forgiven: float = 0
    """The least tolerance under which the lines that agree would still do so."""
    forgiven_in: str | None = None
    only_nan: tuple[str, ...] = ()
    """The outputs in which every value that agreed was NaN."""
    reaches_library: bool | None = None
    """Whether the outputs depend on an op of an op library."""
    next_steps: tuple[str, ...] = ()
    packages: tuple[str, ...] | None = None
    """Those of --project that were loaded. Empty if the model needs some, and none was found."""
    lines_to_add: tuple[LinesToAdd, ...] = ()

    @property
    def reference_version(self) -> str:
        """TensorFlow's minor version."""
        return minor(self.reference[0].partition("==")[2])
