"""Finding oplink's jars in the folders from which Maven, Gradle and sbt take them."""

import re
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import unquote

from oplink.projects.found import Dependency
from oplink.projects.text_file import existing
from oplink.projects.xml_file import read_xml, text_of

_PLAIN = re.compile(r"\w[\w.-]*")


def path_of(name: str, version: str | None, ending: str) -> Path | None:
    """Where a Maven repository has a file of `group:artifact`."""
    group, _, artifact = name.partition(":")
    if not (version and all(map(_PLAIN.fullmatch, (group, artifact, version)))):
        return None
    return Path(*group.split("."), artifact, version, f"{artifact}-{version}{ending}")


def folder_of(address: str, base: Path) -> Path:
    """The folder that a path or a `file:` address names."""
    path = re.sub(r"^file:(?:/*(?=[A-Za-z]:)|/*(?=/))?", "", address)
    return base / (unquote(path) if path != address else path)


def jars_of(named: Dependency, folders: Sequence[Path]) -> list[Path]:
    """The jar, or those of the platforms that it depends on. Empty if any of them is missing."""
    wanted = [named]
    if not named.classifier and (pom := _file_of(named, ".pom", folders)):
        names = ("groupId", "artifactId", "version", "classifier")
        entries = read_xml(pom).iterfind("dependencies/dependency")
        rows = ([text_of(one, name) for name in names] for one in entries)
        needed = (Dependency(f"{g}:{a}", version, named.place, c) for g, a, version, c in rows)
        wanted = [one for one in needed if one.is_oplinks] or wanted
    jars = [_file_of(one, f"-{one.classifier}".rstrip("-") + ".jar", folders) for one in wanted]
    return list(filter(None, jars)) if all(jars) else []


def _file_of(named: Dependency, ending: str, folders: Sequence[Path]) -> Path | None:
    """A folder may be a repository, hold loose jars, or be Gradle's cache."""
    if not (path := path_of(named.package, named.version, ending)):
        return None
    cached = f"{named.package.replace(':', '/')}/{named.version}/*/{path.name}"
    for folder in folders:
        kept = folder.glob(cached) if folder.name == "files-2.1" else ()
        for found in existing([folder / path, folder / path.name, *kept]):
            return found
    return None
