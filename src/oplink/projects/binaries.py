"""The cores and host packages in a jar, a DLL, or a folder of them."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile

from oplink.binary.identify import is_archive
from oplink.cache import archives
from oplink.catalog import fingerprints
from oplink.catalog.fingerprints import JAVA_BINDING, Fingerprint, HostPrint
from oplink.catalog.packages import JAVA_HOST, of_artifact, package
from oplink.catalog.rules import rules
from oplink.errors import InputError
from oplink.hosts.cores import find_core
from oplink.projects.found import Clue, CoreFile, Dependency, NamedPackage, Place
from oplink.projects.text_file import search

_DEEPEST = 6
"""Enough for bin/Release/net8.0/runtimes/win-x64/native."""
_OF_ANOTHER = re.compile(r"pom\.xml|build\.(gradle(\.kts)?|sbt)|.*\.(cs|fs|vb)proj|pyvenv\.cfg")
_NOT_BUILT = {"src", "node_modules", "site-packages", "packages"}
_SMALL = 16 << 20
_PROPERTIES = re.compile(r"META-INF/maven/([^/]+)/([^/]+)/pom\.properties")
_BUNDLES = "oplink-bundles/"
_OURS = re.compile(rf"{_BUNDLES}[^/]+/manifest\.json$|{JAVA_HOST}[^/]*\.jar$")
_DJL = "tensorflow-engine.properties"
_JAR = re.compile(r"(.+?)-([0-9][\w.]*(?:-rc\.?[0-9]+|-SNAPSHOT)?)(?:-(.+))?\.jar")
_NATIVE_FOLDER = re.compile(r"org/tensorflow/internal/c_api/([^/]+)/")


def read(path: Path) -> list[Clue]:
    return [clue for one in _files(path) for clue in _of_file(one)]


def beside(folder: Path, deepest: int = _DEEPEST) -> list[Clue]:
    """What has been built or deployed in a project's folder, but not in those of its modules."""
    found = []
    for path in search(folder, _patterns(), _is_anothers, deepest):
        with suppress(InputError, OSError):  # a damaged jar is not what runs
            # Most jars are other libraries, and a search is quicker than reading their directory.
            sought = path.stat().st_size > _SMALL or b"tensorflow" in path.read_bytes()
            found += _of_file(path) if sought or "tensorflow" in path.name else []
    return found


def packages(path: Path) -> Iterator[NamedPackage]:
    """The jars that are oplink's, or that hold its jars or what is in them."""
    for file in filter(is_archive, _files(path)):
        with suppress(InputError), archives.open_zip(file) as archive:
            if any(map(_OURS.search, archive.namelist())):
                yield NamedPackage(file.name, Place(file), (file,))


def _of_file(path: Path) -> list[Clue]:
    return _of_archive(path) if is_archive(path) else _of_dll(path)


def _patterns() -> tuple[str, ...]:
    return ("*.jar", "*.war", *rules().standalone_cores)


def _files(path: Path) -> list[Path]:
    return search(path, _patterns(), lambda *_: False, _DEEPEST) if path.is_dir() else [path]


def _is_anothers(folder: Path, names: list[str]) -> bool:
    return folder.name in _NOT_BUILT or any(map(_OF_ANOTHER.fullmatch, names))


def _of_dll(path: Path) -> list[Clue]:
    if path.name.lower() not in rules().standalone_cores:
        return []
    binding = path.with_name(JAVA_BINDING)
    beside = fingerprints.of_file(binding) if binding.is_file() else None
    return [CoreFile(Place(path), HostPrint(fingerprints.of_file(path), beside))]


def _of_archive(path: Path) -> list[Clue]:
    with archives.open_zip(path) as archive:
        members = archives.member_names(archive)
        found: list[Clue] = [*_packed(archive, members, path), *_nested(members, path)]
        # A bundle for legacy TF Java brings a second core, which is not the host's.
        if core := find_core([one for one in members if not one.startswith(_BUNDLES)]):
            binding = posixpath.join(posixpath.dirname(core), JAVA_BINDING)
            beside = _of_member(archive, binding) if binding in members else None
            prints = HostPrint(_of_member(archive, core), beside)
            found.append(CoreFile(Place(path, member=core), prints))
    return found or [replace(one, place=Place(path)) for one in _nested([path.name], path)]


def _of_member(archive: ZipFile, member: str) -> Fingerprint:
    entry = archive.getinfo(member)
    return Fingerprint(entry.file_size, entry.CRC)


def _packed(archive: ZipFile, members: list[str], path: Path) -> Iterator[Dependency]:
    """The packages that a jar is, or that were merged into it."""
    folders: set[str] = {match[1] for match in map(_NATIVE_FOLDER.match, members) if match}
    for member in members:
        if match := _PROPERTIES.fullmatch(member):
            name, key = f"{match[1]}:{match[2]}", "version"
        elif member == _DJL:
            name, key = "ai.djl.tensorflow:tensorflow-engine", "djl_version"
        else:
            continue
        rule = package(name)
        if rule and rule.family:
            stated = re.search(rf"(?m)^{key}=(\S+)", archive.read(member).decode("latin-1"))
            for classifier in sorted(folders) or [""]:
                place = Place(path, member=member)
                yield Dependency(name, stated[1] if stated else None, place, classifier)


def _nested(members: list[str], path: Path) -> Iterator[Dependency]:
    """Spring Boot, a war and a distribution hold jars whole, under their own names."""
    for member in members:
        match = _JAR.fullmatch(posixpath.basename(member))
        if match and (name := of_artifact(match[1])):
            yield Dependency(name, match[2], Place(path, member=member), match[3] or "")
