"""Recipes: where the releases of an op package come from."""

from typing import Annotated, Literal

from msgspec import Meta, field

from oplink.catalog.hosts import Host, Name, Platform, Version
from oplink.catalog.pin import Pin
from oplink.catalog.source import Source
from oplink.catalog.strict import Strict

Minor = Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9]+\Z")]
LibraryName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*\Z")]


class LeftOut(Strict, frozen=True):
    library: LibraryName
    reason: str


class Broken(Strict, frozen=True):
    """A library that loads on Windows, and whose ops then fail with `error`."""

    library: LibraryName
    error: str
    reason: str
    works_on: Name


class Release(Strict, frozen=True):
    version: Version
    tensorflow: tuple[Minor, ...] = ()
    """The minor versions that it is made for. Sources that name none are tried on any."""
    wheels: dict[Platform, Pin] = {}
    source: Source | None = None
    tflite_shim: bool = False
    """Whether some of its Windows libraries need the bridge, in a core not cut from a wheel."""
    left_out: tuple[LeftOut, ...] = ()
    """Left out of Windows bundles."""
    broken: tuple[Broken, ...] = ()

    def __post_init__(self) -> None:
        if not self.wheels and not self.source:
            raise ValueError("A release needs `wheels` or a `source`")
        if self.wheels and not self.tensorflow:
            raise ValueError("A release with `wheels` needs `tensorflow`")

    def fits(self, host: Host) -> bool:
        return not self.tensorflow or host.minor in self.tensorflow


class Recipe(Strict, frozen=True):
    format: Literal[1]
    name: Name
    summary: str
    licence: str
    """An SPDX expression."""
    releases: Annotated[tuple[Release, ...], Meta(min_length=1)] = field(name="release")
    libraries: tuple[str, ...] = ("*.so", "*.dll", "*.dylib")
    """Patterns for the members of a wheel that may be op libraries."""

    def __post_init__(self) -> None:
        versions = [release.version for release in self.releases]
        if len(set(versions)) < len(versions):
            raise ValueError("Two releases have the same `version`")
