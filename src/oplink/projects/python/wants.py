"""What a project wants of TensorFlow, and which minor versions that allows on Windows."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from packaging.markers import Marker
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from oplink.catalog.packages import package
from oplink.errors import InputError
from oplink.projects.found import Place
from oplink.projects.text_file import CORRECT_IT

PYTHONS = tuple(f"3.{number}" for number in range(7, 16))
_MINORS = (*(f"1.{number}" for number in range(16)), *(f"2.{number}" for number in range(40)))
_LONGEST = 200
GIVE_ENVIRONMENT = "Give --project the environment that has TensorFlow, or give --host."
CONDA_BUILD = (
    "conda built this TensorFlow, and oplink checks its wheels on PyPI's build only. If the import "
    "fails, install TensorFlow with pip."
)
_WINDOWS = {
    "os_name": "nt",
    "sys_platform": "win32",
    "platform_system": "Windows",
    "platform_machine": "AMD64",
    "platform_release": "10",
    "platform_version": "10.0.26100",
    "platform_python_implementation": "CPython",
    "implementation_name": "cpython",
}
# Which extras and groups are chosen is not in the files, so each may be.
_CHOSEN = re.compile(
    r"""\bextra\s*[=!]=\s*["'][^"']*["']"""
    r"""|["'][^"']*["']\s*(?:[=!]=\s*extra|(?:not\s+)?in\s+(?:extras|dependency_groups))\b"""
)


@dataclass(frozen=True)
class Want:
    name: str
    ranges: tuple[str, ...]
    """In the syntax of PEP 440. Any one of them will do."""
    place: Place
    pythons: frozenset[str] = frozenset(PYTHONS)
    """The versions of Python for which it holds on Windows."""
    note: str = ""

    def __str__(self) -> str:
        return f"{self.name}{' or '.join(self.ranges)} in {self.place}"

    @property
    def is_tensorflow(self) -> bool:
        """If not, it only follows TensorFlow's minor version, as tensorflow-text does."""
        rule = package(f"pypi:{self.name}")
        return bool(rule and not rule.names_core)

    def minors(self) -> set[str]:
        try:
            return {minor for one in self.ranges for minor in _minors(one)}
        except ValueError:
            raise unreadable(self.place, " or ".join(self.ranges)) from None


Install = Sequence[Want]
"""What holds together in one way to install a project, such as with one of its extras."""
Known = Callable[[str], str | None]
"""It chooses the packages that are read, and gives their usual spelling."""


def known(name: str) -> str | None:
    """The usual spelling of a package that bears on the host."""
    return canonicalize_name(name) if package(f"pypi:{canonicalize_name(name)}") else None


def unreadable(place: Place, text: str) -> InputError:
    return InputError(f"{place}: pip would not understand '{text[:_LONGEST]}'.", CORRECT_IT)


def conda_ranges(text: str, place: Place) -> tuple[str, tuple[str, ...]]:
    """The name in one of conda's specifications, and its versions in the syntax of PEP 440."""
    from rattler import MatchSpec  # slow to import

    try:
        spec = MatchSpec(text[:_LONGEST])
        ranges = [re.sub(r"(^|,)(?=\d)", r"\1==", one) for one in (spec.version or "*").split("|")]
        for one in ranges:
            SpecifierSet(one.strip("*") and one)
    except Exception:  # rattler's errors share no base
        raise InputError(f"{place}: cannot read '{text[:_LONGEST]}'.", CORRECT_IT) from None
    return spec.name.normalized, tuple(one.strip("*") and one for one in ranges)


def pythons_of(marker: str, place: Place) -> frozenset[str]:
    """The versions of Python for which a marker holds on Windows."""
    try:
        return _pythons_of(marker.strip())
    except (ValueError, KeyError, RecursionError):
        raise unreadable(place, marker) from None


def pythons_in(ranges: Iterable[str]) -> frozenset[str]:
    return frozenset(PYTHONS) & {minor for one in ranges for minor in _minors(one, PYTHONS)}


@lru_cache(maxsize=1024)
def _pythons_of(marker: str) -> frozenset[str]:
    parsed = Marker(_CHOSEN.sub('os_name == "nt"', marker) or 'os_name == "nt"')

    def holds(python: str, full: str) -> bool:
        versions = {"python_full_version": full, "implementation_version": full}
        return parsed.evaluate(_WINDOWS | versions | {"python_version": python})

    return frozenset(one for one in PYTHONS if holds(one, f"{one}.0") or holds(one, f"{one}.99"))


@lru_cache(maxsize=1024)
def _minors(text: str, among: tuple[str, ...] = _MINORS) -> frozenset[str]:
    """Those that have a release in a range: one of the first few, or one that it names."""
    if len(text) > _LONGEST:
        raise ValueError(text)
    allowed = SpecifierSet(text, prereleases=True)
    named = [one.version.removesuffix(".*") for one in allowed if one.operator != "==="]
    named += [one.version for one in allowed if re.fullmatch(r"===[0-9]+(\.[0-9]+)+", str(one))]
    releases = [*(f"{minor}.{patch}" for minor in among for patch in range(6)), *named]
    return frozenset(
        ".".join([*one.split("."), "0"][:2]) for one in releases if allowed.contains(one)
    )


def allowed(way: Install, pythons: Iterable[str]) -> set[str]:
    """The minor versions that a way allows, with any of these versions of Python."""
    found: set[str] = set()
    for holding in {tuple(one for one in way if python in one.pythons) for python in pythons}:
        own = [one.minors() for one in holding if one.is_tensorflow]
        following = [one.minors() for one in holding if not one.is_tensorflow]
        if own or following:
            # An old tensorflow-text beside a new TensorFlow is the very fault that oplink cures.
            found |= set.intersection(*own, *following) or set.intersection(*own or following)
    return found
