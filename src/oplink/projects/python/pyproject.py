"""The requirements of a pyproject.toml, also in the tables of uv and Poetry, and of a Pipfile."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from oplink.errors import InputError
from oplink.projects.found import Place
from oplink.projects.python import wants
from oplink.projects.python.requirements_file import wanted
from oplink.projects.python.wants import Install, Want
from oplink.projects.text_file import at_most, parse, read_text

_CLAUSE = re.compile(r"(\^|~=?|[<>!=]=?=?|)\s*v?([0-9*][^\s,]*)")
_STATED = re.compile(
    r"(?im)^[^#\n]{0,200}?(?<![\w./-])tensorflow(?:[-_](?:cpu|gpu|intel))?"
    r"""["']? *[=<>~!][ "'^~=<>]{0,5}\d"""
)


class _Project(Struct, rename="kebab"):
    requires_python: str = ""
    dependencies: list[str] = []
    optional_dependencies: dict[str, list[str]] = {}


class _Uv(Struct, rename="kebab"):
    dev_dependencies: list[str] = []
    constraint_dependencies: list[str] = []
    override_dependencies: list[str] = []


class _Group(Struct):
    dependencies: dict[str, Any] = {}


class _Poetry(_Group, rename="kebab"):
    dev_dependencies: dict[str, Any] = {}
    group: dict[str, _Group] = {}


class _Pdm(Struct, rename="kebab"):
    dev_dependencies: dict[str, list[str]] = {}


class _Tool(Struct):
    pdm: _Pdm | None = None
    uv: _Uv | None = None
    poetry: _Poetry | None = None


class PyProject(Struct, rename="kebab"):
    project: _Project = field(default_factory=_Project)
    dependency_groups: dict[str, list[str | dict[str, str]]] = {}
    tool: _Tool = field(default_factory=_Tool)
    packages: dict[str, Any] = {}
    requires: dict[str, Any] = {}
    """These two are a Pipfile's."""


def load(path: Path) -> PyProject:
    return parse(read_text(path), path, PyProject)


def pythons(path: Path) -> frozenset[str]:
    """The versions of Python that the project allows."""
    file = load(path)
    stated = (file.tool.poetry or _Poetry()).dependencies.get("python")
    stated = stated or file.requires.get("python_version")
    return _pythons(str(file.project.requires_python or stated or ""), Place(path))


def read(path: Path, known: wants.Known) -> list[Install]:
    """One way for the plain install, and one for each extra and group that has TensorFlow."""
    text, file = read_text(path), load(path)
    uv, poetry = file.tool.uv or _Uv(), file.tool.poetry or _Poetry()

    taken: dict[str, int] = {}

    def place(pattern: str) -> Place:
        """A requirement that is written twice is found at its next place the second time."""
        written = re.compile(pattern, re.MULTILINE).search(text, taken.get(pattern, 0))
        if written:
            taken[pattern] = written.end()
        return Place.at(path, text, written.end() if written else -1)

    def listed(lines: Iterable[object]) -> list[Want]:
        texts = (line for line in lines if isinstance(line, str))
        found = ((line, one) for line in texts for one in wanted(line, Place(path), known))
        return [
            replace(one, place=place(rf"""["']{re.escape(line.split(";")[0])}["';]"""))
            for line, one in at_most(found, path)
        ]

    def tabled(table: dict[str, Any]) -> Iterator[Want]:
        for written, value in table.items():
            if name := known(written):
                where = place(rf"""^["']?{re.escape(written)}["']? *=""")
                for entry in value if isinstance(value, list) else [value]:
                    yield _entry(name, entry, where)

    base = [
        *listed([*file.project.dependencies, *uv.constraint_dependencies]),
        *tabled(poetry.dependencies | file.packages),
    ]
    groups: list[Iterable[object]] = [uv.dev_dependencies, *file.dependency_groups.values()]
    groups += (
        *file.project.optional_dependencies.values(),
        *(file.tool.pdm or _Pdm()).dev_dependencies.values(),
    )
    tables = (poetry.dev_dependencies, *(group.dependencies for group in poetry.group.values()))
    more = [*map(listed, groups), *(list(tabled(one)) for one in tables)]
    overrides = listed(uv.override_dependencies)
    replaced = {one.name for one in overrides}
    stated = _STATED.search(text) if known("tensorflow") else None
    if stated and not (base or overrides or any(more)):
        where = Place.at(path, text, stated.end())
        cause = f"{where} names TensorFlow in a table that oplink does not read."
        raise InputError(cause, wants.GIVE_ENVIRONMENT)
    return [
        [*overrides, *(one for one in (*base, *extra) if one.name not in replaced)]
        for extra in ([], *filter(None, more))
    ]


def _entry(name: str, entry: object, place: Place) -> Want:
    table = entry if isinstance(entry, dict) else {"version": entry}
    version, markers, platform, system, python = (
        str(table.get(key, ""))
        for key in ("version", "markers", "platform", "sys_platform", "python")
    )
    conditions = [markers, platform and f"sys_platform == '{platform}'"]
    conditions.append(system and f"sys_platform {system}")
    marker = " and ".join(f"({one})" for one in conditions if one)
    holding = wants.pythons_of(marker, place) & _pythons(python, place)
    return Want(name, _ranges(version), place, holding)


def _pythons(constraint: str, place: Place) -> frozenset[str]:
    try:
        return wants.pythons_in(_ranges(constraint))
    except ValueError:
        raise wants.unreadable(place, constraint) from None


def _ranges(constraint: str) -> tuple[str, ...]:
    """Poetry's constraint in the syntax of PEP 440. What is neither stays, to be refused."""

    def clause(match: re.Match[str]) -> str:
        operator, version = match.groups()
        if operator in ("^", "~"):
            kept = version.split(".")[: 1 if operator == "^" else 2]
            return f">={version},=={'.'.join(kept)}.*,"
        return "" if version == "*" else f"{'==' if operator in '=' else operator}{version},"

    ranges = (_CLAUSE.sub(clause, one) for one in re.split(r"\|\|?", constraint))
    return tuple(",".join(one.replace(",", " ").split()) for one in ranges)
