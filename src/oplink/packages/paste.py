"""What the lines to paste have in common, whatever the build tool."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from oplink.packages.java.pom import Artifact
from oplink.projects.found import Dependency

Artifacts = Mapping[str, Artifact]
"""The package for each recipe."""


@dataclass(frozen=True)
class Paste:
    where: str
    """Such as "In pom.xml, under <dependencies>"."""
    text: str


def seen_from(path: Path, folder: Path | None) -> PurePath:
    """Relative to the project, so that the lines work in every colleague's checkout."""
    if folder:
        with suppress(ValueError):  # on another drive
            return PurePath(os.path.relpath(path.resolve(), folder.resolve()))
    return path.resolve()


def shown(path: Path, folder: Path | None) -> str:
    return seen_from(path, folder).as_posix()


def escaped(text: str, characters: str) -> str:
    return re.sub(f"[{re.escape(characters)}]", lambda found: quote(found[0], safe=""), text)


def missing(listed: Sequence[Dependency], wanted: Artifacts) -> list[Artifact]:
    return [new for recipe, new in wanted.items() if not any(one.is_of(recipe) for one in listed)]


def replacing(
    listed: Sequence[Dependency], wanted: Artifacts, spell: Callable[[Artifact], str], folder: Path
) -> Iterator[Paste]:
    """Leave one package of each recipe in a list of dependencies: a process can hold only one."""
    for recipe, new in wanted.items():
        for index, one in enumerate(one for one in listed if one.is_of(recipe)):
            where = f"In {shown(one.place.file, folder)}, line {one.place.line}"
            same = one.package.lower() == f"{new.group or 'nuget'}:{new.name}".lower()
            if index:
                yield Paste(f"{where}, delete", f"{one}\n")
            elif not same or one.bare_version not in ("", new.version):
                yield Paste(f"{where}, in place of {one}", spell(new))
