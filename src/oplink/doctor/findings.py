"""What the doctor reports."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TypeVar, get_args

from msgspec import Struct

from oplink.binary.demangle import demangle
from oplink.models.prescription import Command

# In the order of the report: a cause stands before those that it would hide or bring about.
Code = Literal[
    "no-windows-build",
    "no-wheel",
    "no-gpu",
    "no-artifact",
    "missing-header",
    "blocked",
    "java-not-64-bit",
    "wrong-format",
    "damaged",
    "no-avx",
    "no-cpp-api",
    "other-version",
    "python-core",
    "python-extension",
    "other-core",
    "two-cores",
    "missing-cuda",
    "missing-dll",
    "missing-symbols",
    "missing-entry-point",
    "old-runtime",
    "path",
    "two-copies",
    "known-broken",
    "op-not-registered",
    "no-kernel",
    "no-shape-function",
    "other-runtime",
    "newer-model",
    "not-a-model",
    "empty-op-list",
    "no-native-jar",
    "crash",
    "not-found",
    "unknown-message",
    "notice",
]
_SHOWN = 8
T = TypeVar("T")


class Finding(Struct, frozen=True):
    """A cause and its fix. `command`, if there is one, carries out the fix or finds it."""

    code: Code
    cause: str
    fix: str
    command: Command | None = None
    details: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()
    warning: bool = False
    """Whether it explains a line of a log that stops no program."""
    inferred: bool = False
    """Whether it rests on a name in a message whose wording oplink does not know."""


def ordered(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: get_args(Code).index(finding.code))


def distinct(items: Iterable[T]) -> tuple[T, ...]:
    return tuple(dict.fromkeys(items))


def grouped(items: Iterable[T], key: Callable[[T], object]) -> Iterable[list[T]]:
    """Unlike `itertools.groupby`, it also joins items that are apart."""
    groups: dict[object, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups.values()


def some(lines: Sequence[str]) -> tuple[str, ...]:
    rest = len(lines) - _SHOWN
    return (*lines[:_SHOWN], *([f"and {rest} more"] if rest > 0 else []))


def readable(symbols: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(map(demangle, set(symbols))))
