"""What the readers of projects find."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

from oplink.catalog.fingerprints import HostPrint
from oplink.catalog.packages import JAVA_HOST, package
from oplink.errors import UsageError

BuildTool = Literal[
    "maven",
    "gradle",
    "gradle-kotlin",
    "sbt",
    "dotnet",
    "cargo",
    "pip",
    "uv",
    "uv-pip",
    "poetry",
    "pdm",
    "pipenv",
]
"""`uv-pip` is an environment that uv made, which has no pip, outside a project of uv."""

_NUGET_HOST = r"\.[a-z-]+-(?:[0-9]+\.[0-9]|[0-9a-f]{8})"
"""What follows the recipe in the id of a package. A recipe's name may have dots too."""
OTHER_WAYS = (
    "Give --project what the build makes (a fat jar, or a folder of jars or DLLs), "
    "or name the host with --host."
)


class Unsure(UsageError):
    """The files do not tell, though the build tool can."""

    def __init__(self, cause: str, fix: str = OTHER_WAYS) -> None:
        super().__init__(cause, fix)


class NoHost(Unsure):
    """No dependency names a host, though another library may bring one."""


@dataclass(frozen=True)
class Place:
    file: Path
    line: int | None = None
    member: str | None = None
    """Where in an archive."""

    @classmethod
    def at(cls, file: Path, text: str, offset: int) -> "Place":
        """The offset may be the -1 of a search that found nothing."""
        return cls(file, bisect_left(_line_ends(text), offset) + 1 if offset >= 0 else None)

    def __str__(self) -> str:
        inside = f"line {self.line}" if self.line else self.member
        return f"{self.file}, {inside}" if inside else str(self.file)


@dataclass(frozen=True)
class Dependency:
    package: str
    """`group:artifact`, `nuget:id`, `crate:name` or `pypi:name`."""
    version: str | None
    """None if the files do not state it. It may be a range, or hold a variable."""
    place: Place
    classifier: str = ""
    note: str = ""
    """What the user should know if it names the host."""

    @property
    def name(self) -> str:
        """As its build tool spells it."""
        return self.package.removeprefix("nuget:").removeprefix("crate:")

    @property
    def bare_version(self) -> str:
        """Without the brackets that make it exact. Empty if it has none."""
        return (self.version or "").strip("[]")

    @property
    def may_be_a_host(self) -> bool:
        """Whether its name holds a variable, and may be filled in to that of a host's package."""
        open_name = r"(?:org\.tensorflow|ai\.djl\.tensorflow):.*\$.*|\$[^:]*:(?:lib)?tensorflow.*"
        return bool(re.fullmatch(open_name, self.package[:200]))

    @property
    def is_oplinks(self) -> bool:
        return self.package.startswith("nuget:oplink.") or bool(re.search(JAVA_HOST, self.package))

    def is_of(self, recipe: str) -> bool:
        """Whether it is oplink's package of a recipe, for any host. A jar's name may be cut."""
        if self.package.startswith("nuget:"):
            return re.split(_NUGET_HOST, self.name)[0] == f"oplink.{recipe}"
        stem = re.split(JAVA_HOST, self.package.partition(":")[2])[0]
        cut = re.fullmatch(r"(.+)-[0-9a-f]{6}", stem)
        return stem == recipe or bool(cut and recipe.removeprefix("tensorflow-").startswith(cut[1]))

    def __str__(self) -> str:
        parts = (self.name, self.version, self.classifier)
        return (" " if self.package.startswith("nuget:") else ":").join(filter(None, parts))


@dataclass(frozen=True)
class CoreFile:
    """A Windows core, on its own or in an archive."""

    place: Place
    fingerprint: HostPrint


Clue = Dependency | CoreFile


@dataclass(frozen=True)
class NamedPackage:
    """One of oplink's packages that a project depends on."""

    name: str
    place: Place
    files: tuple[Path, ...]
    """The jars or the NuGet package that the build tool would take. None may be on this machine."""


class BuildFiles:
    """The files of one build, each parsed once. There is a subclass for each build tool."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path.parent.resolve()

    def clues(self) -> Sequence[Clue]:
        raise NotImplementedError

    def parts(self) -> Iterable[Path]:
        """The build files below its folder that `clues` has read."""
        return ()

    def named(self) -> list[Dependency]:
        """oplink's packages, each at the line that names it."""
        return []

    def files_of(self, named: Dependency) -> list[Path]:
        return []


@lru_cache(maxsize=2)
def _line_ends(text: str) -> list[int]:
    return [match.start() for match in re.finditer("\n", text)]


def of_coordinates(coordinates: str, place: Place) -> Dependency:
    """From Gradle's `group:artifact:version:classifier@type`."""
    group, artifact, version, classifier, *_ = [*coordinates.split("@")[0].split(":"), "", "", ""]
    return Dependency(f"{group}:{artifact}", version.removesuffix("!!") or None, place, classifier)


def without_wrappers(dependencies: list[Dependency]) -> list[Dependency]:
    """Where the version of a package is settled, that of one which only wraps it does not count."""
    settled = {one.package for one in dependencies if one.version}
    return [
        one for one in dependencies if not (r := package(one.package)) or r.wraps not in settled
    ]
