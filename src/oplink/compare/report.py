"""What a comparison found."""

from typing import Literal

from msgspec import Struct

Shown = bool | int | float | str | None
"""A float that JSON lacks is "nan", "inf" or "-inf". None means that the tensor has ended."""


class Side(Struct, frozen=True):
    """What one side gave: an output's shape and its value at the place, or else an error."""

    shape: tuple[int, ...] | None = None
    value: Shown = None
    error: str | None = None


class Difference(Struct, frozen=True):
    line: int
    last_line: int
    """After `line` if each line agrees alone, and only their batch does not."""
    text: str
    """The start of the line."""
    output: str | None
    """None if a side failed."""
    index: tuple[int, ...] | None
    """The first place that differs. None if there is none, or the ranks differ."""
    reference: Side
    windows: Side
    characters: tuple[str, ...] = ()
    """Always empty since oplink 0.3.0."""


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
    """Lines that agree because the model fails with an error on both sides."""
    notes: tuple[str, ...] = ()
