"""A requirements file with the files that it includes, or a list that conda has exported."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

from packaging.requirements import Requirement
from requirements.requirement import Requirement as Line

from oplink.errors import UsageError
from oplink.projects.found import Place
from oplink.projects.python.wants import (
    CONDA_BUILD,
    GIVE_ENVIRONMENT,
    Install,
    Known,
    Want,
    conda_ranges,
    pythons_of,
    unreadable,
)
from oplink.projects.text_file import at_most, existing, read_text

_INCLUDE = re.compile(r"(?:-[rc]|--(?:requirement|constraint)=?)\s*(.+)")
_COMMENT = re.compile(r"(?:^|\s)#.*")
_OPTIONS = re.compile(r"\s--[a-z].*")
_NAME = re.compile(r"[\w.-]*")
_WHEEL = re.compile(r"(?<![\w.])([\w.]+)-([0-9][\w.+]*)-[\w.-]+\.whl\b")
_EXPORTED = re.compile(r"[\w.-]+=[0-9][^=]*(?:=\S+)?")
_CONDA_FILE = re.compile(r"\S*/([\w-]+)-([0-9][\w.]*)-(\w+)\.(?:conda|tar\.bz2)(?:#\w+)?")
_LONGEST = 2000


def read(path: Path, known: Known) -> list[Install]:
    return [follow(_lines(path), path, known)]


def follow(lines: Iterable[tuple[str, Place]], path: Path, known: Known) -> list[Want]:
    """A constraint counts as a requirement, since another package may bring TensorFlow."""
    found: list[Want] = []
    paths, seen = [path], {path.resolve()}
    for file in paths:  # which grows
        for line, place in lines if file is path else _lines(file):
            if not (include := _INCLUDE.fullmatch(line)):
                exported = _EXPORTED.fullmatch(line) or _CONDA_FILE.fullmatch(line[:_LONGEST])
                more = (of_conda if exported else wanted)(line, place, known)
                found = at_most([*found, *more], path) if more else found
                continue
            other = file.parent / include[1].strip("\"'").replace("\\", "/")
            if not existing([other]):
                cause = f"{place} includes {include[1]}, which is not a file here."
                raise UsageError(cause, GIVE_ENVIRONMENT)
            if other.resolve() not in seen:
                seen.add(other.resolve())
                paths.append(other)
    return found


def name_in(line: str) -> str:
    return str(_NAME.findall(line.strip())[0])


def of_conda(line: str, place: Place, known: Known) -> list[Want]:
    if address := _CONDA_FILE.fullmatch(line[:_LONGEST]):
        line = "=".join(address.groups())
    if not known(name_in(line.rpartition("::")[2])):
        return []
    name, ranges = conda_ranges(line, place)
    note = "" if line.endswith("=pypi_0") else CONDA_BUILD
    return [Want(known(name) or name, ranges, place, note=note)]


def _lines(path: Path) -> Iterator[tuple[str, Place]]:
    """Without comments and hashes, and joined where they end in a backslash."""
    parts: list[str] = []
    for number, line in enumerate([*read_text(path).split("\n"), ""], 1):
        parts.append(_COMMENT.sub("", line).rstrip())
        if not parts[-1].endswith("\\"):
            whole = "".join(part.removesuffix("\\") for part in parts).strip()
            yield _OPTIONS.sub("", whole), Place(path, number - len(parts) + 1)
            parts = []


def wanted(line: str, place: Place, known: Known) -> list[Want]:
    """What one requirement wants of TensorFlow, by name or by the address of a file."""
    text, _, marker = line.partition(";")
    text = text.strip()[:_LONGEST]
    starts_with = known(name_in(text))
    wheel = _WHEEL.search(unquote(text))
    if not (starts_with or wheel or "#egg=" in text):
        return []
    try:
        if wheel:
            name, versions = wheel[1], f"=={wheel[2]}"
        else:
            parsed = Line.parse(text)
            name = parsed.name or ""
            versions = str(Requirement(text).specifier) if parsed.specifier else ""
    except (ValueError, AssertionError):  # the parser asserts that an address has a path
        if starts_with:
            raise unreadable(place, line) from None
        return []
    usual = known(name.partition("[")[0])
    return [Want(usual, (versions,), place, pythons_of(marker, place))] if usual else []
