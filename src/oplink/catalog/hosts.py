"""Hosts: the runtimes that load op libraries."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal, get_args

from msgspec import Meta, field
from packaging.version import InvalidVersion
from packaging.version import Version as Parsed

from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict
from oplink.catalog.traits import TRAITS, Traits
from oplink.catalog.traits import Kind as Kind

Platform = Literal["windows-x86_64", "linux-x86_64", "linux-arm64", "macosx-x86_64", "macosx-arm64"]
PLATFORMS: tuple[Platform, ...] = get_args(Platform)
WINDOWS: Platform = "windows-x86_64"

Name = Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9._-]*\Z", max_length=64)]
Version = Annotated[str, Meta(pattern=r"^[0-9]+(\.[0-9]+)*[a-z0-9.]*\Z", max_length=32)]


def parse_version(version: str) -> Parsed:
    """Sorts 2.9 before 2.10, and 1.0.0-rc.1 before 1.0.0. An unknown suffix is skipped."""
    try:
        return Parsed(version)
    except InvalidVersion:
        numbers = re.match(r"[0-9]+(\.[0-9]+)*", version)
        return Parsed(numbers[0] if numbers else "0")


def version_key(version: str) -> tuple[int, ...]:
    """The numbers of a version, without any suffix."""
    return parse_version(version).release


def minor(version: str) -> str:
    """2.10.1 -> 2.10. An op library fits the cores of one minor version only."""
    return ".".join(version.split(".")[:2])


def span(versions: Iterable[str], between: str = " or ") -> str:
    """Versions in a few words: two by name, and more as a range."""
    found = sorted(set(versions), key=parse_version)
    return between.join(found) if len(found) < 3 else f"{found[0]} to {found[-1]}"


class Natives(Strict, frozen=True):
    """How oplink makes the Windows DLLs of a TF Java that has none. A wheel gives the core."""

    binding: Pin
    """The jar of an earlier release, whose JNI DLL has most of the native methods."""
    absent: dict[str, str] = {}
    """Patterns for the native methods that no DLL exports, each with what a caller loses."""


class Host(Strict, frozen=True):
    name: Name
    kind: Kind
    """`core` is cut from a wheel by oplink, and `file` is a core given with --core."""
    tensorflow: Version
    archives: dict[Platform, Pin]
    """The jar or wheel that holds the core."""
    jars: tuple[Pin, ...] = ()
    """The rest of a Java host's class path."""
    natives: Natives | None = None
    note: str | None = None
    """What limits a run in it. Its manifests say so."""
    c_headers: Name | None = None
    """For a core whose wheel lacks the C API's headers, the core that lends them."""
    default: bool = False
    """Built when no host is named."""
    serves: tuple[Name, ...] = ()
    """Other releases of its family that take its bundles, as their TensorFlow has its minor."""

    @property
    def version(self) -> str:
        """The release of its family, such as 0.5.0."""
        return self.name.removeprefix(f"{self.kind}-")

    @property
    def minor(self) -> str:
        return minor(self.tensorflow)

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]


def rank(host: Host) -> tuple[bool, int, Parsed, str, Parsed]:
    """The one order of hosts: the one that most people use sorts last."""
    tensorflow, own = parse_version(host.tensorflow), parse_version(host.version)
    return host.default, host.traits.popularity, tensorflow, host.kind, own


class HostFile(Strict, frozen=True):
    format: Literal[1]
    hosts: tuple[Host, ...] = field(name="host")
