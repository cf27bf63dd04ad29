"""The lock files of uv, Poetry, PDM and Pipenv, and pylock.toml."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from packaging.utils import canonicalize_name

from oplink.projects.found import Place
from oplink.projects.python.wants import PYTHONS, Install, Want, known, pythons_of
from oplink.projects.text_file import GENERATED, existing, parse, read_text

NAMES = ("uv.lock", "poetry.lock", "pdm.lock", "pipfile.lock", "pylock.toml", "pylock.*.toml")
# The rows of files and hashes are most of a lock, and TOML is slow to parse.
_FILE_ROW = re.compile(r'(?m)^ +\{ ?(?:url|file) = "[^\n]*\},$')


class _Edge(Struct):
    name: str = ""
    version: str = ""
    marker: str = ""


class _Package(Struct, rename="kebab"):
    name: str
    version: str = ""
    marker: str = ""
    markers: str | dict[str, str] = ""
    """Poetry's, perhaps for each group."""
    resolution_markers: list[str] = []


class _UvPackage(_Package):
    dependencies: list[_Edge] = []
    optional_dependencies: dict[str, list[_Edge]] = {}
    dev_dependencies: dict[str, list[_Edge]] = {}
    source: dict[str, Any] = {}

    def edges(self) -> list[_Edge]:
        groups = (*self.optional_dependencies.values(), *self.dev_dependencies.values())
        return [edge for group in (self.dependencies, *groups) for edge in group]


class _Lock(Struct):
    package: list[_Package] = []
    packages: list[_Package] = []


class _UvLock(Struct):
    package: list[_UvPackage] = []


def of_workspace(folder: Path) -> list[Path]:
    """The lock of the uv workspace that a folder is a member of."""
    above = existing(one / "uv.lock" for one in folder.resolve().parents)
    return [one for one in above if f'"{_member(one, folder)}" }}' in read_text(one, GENERATED)][:1]


def _member(lock: Path, folder: Path) -> str:
    """As the lock names the folder. Empty for any folder that is not below the lock."""
    own, top = folder.resolve(), lock.parent.resolve()
    return own.relative_to(top).as_posix() if top in own.parents else ""


def read(path: Path, folder: Path | None = None) -> list[Install]:
    """Of a workspace's lock, only what the member in `folder` needs."""
    text = _FILE_ROW.sub("", read_text(path, GENERATED))
    if path.name.lower() == "uv.lock":
        locked = _uv(text, path, _member(path, folder) if folder else "")
    else:
        locked = (_pipenv if path.name.lower() == "pipfile.lock" else _flat)(text, path)
    found = []
    for written, version, pythons in dict.fromkeys(locked):
        if name := known(written):
            exact = version.removeprefix("==")
            entry = text.find(f'name = "{written}"\nversion = "{exact}"')
            offset = entry if entry >= 0 else text.find(f'"{written}"')
            ranges = (f"=={exact}" if exact else "",)
            found.append(Want(name, ranges, Place.at(path, text, offset), pythons))
    own = [one for one in found if one.is_tensorflow and one.pythons]
    return [[one] for one in own or found]


def names_in(path: Path) -> set[str]:
    found = re.findall(r'(?m)^name = "(.+)"|"([\w.-]+)": *\{', read_text(path, GENERATED))
    return {canonicalize_name(toml or json) for toml, json in found}


_Locked = Iterator[tuple[str, str, frozenset[str]]]


def _pythons(one: _Package, path: Path) -> frozenset[str]:
    groups = one.markers.values() if isinstance(one.markers, dict) else [one.markers or one.marker]
    markers = one.resolution_markers or groups
    return frozenset(python for marker in markers for python in pythons_of(marker, Place(path)))


def _flat(text: str, path: Path) -> _Locked:
    lock = parse(text, path, _Lock)
    for one in (*lock.package, *lock.packages):
        if known(one.name):
            yield one.name, one.version, _pythons(one, path)


def _uv(text: str, path: Path, member: str) -> _Locked:
    """uv puts markers on the edges, so a package counts where the project leads to it."""
    packages = parse(text, path, _UvLock).package
    # An edge states a version only where the lock has several.
    nodes = {(one.name, key): n for n, one in enumerate(packages) for key in ("", one.version)}
    needed = {edge.name for one in packages for edge in one.edges()}
    reached: list[frozenset[str]] = [frozenset()] * len(packages)
    queue = [
        (nodes[one.name, one.version], frozenset(PYTHONS))
        for one in packages
        if one.name not in needed or one.source.keys() & {"editable", "virtual"}
        if not member or member in one.source.values()
    ]
    for index, pythons in queue:  # which grows
        if new := pythons - reached[index]:
            reached[index] |= new
            queue += [
                (nodes[edge.name, edge.version], new & pythons_of(edge.marker, Place(path)))
                for edge in packages[index].edges()
                if (edge.name, edge.version) in nodes
            ]
    for one in packages:
        pythons = reached[nodes[one.name, one.version]]
        if pythons or not member:
            yield one.name, one.version, pythons & _pythons(one, path)


def _pipenv(text: str, path: Path) -> _Locked:
    for group in parse(text, path, dict[str, dict[str, Any]], "JSON").values():
        for name, entry in group.items():
            if known(name) and isinstance(entry, dict):
                pythons = pythons_of(str(entry.get("markers", "")), Place(path))
                yield name, str(entry.get("version", "")), pythons
