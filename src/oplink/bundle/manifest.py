"""`manifest.json`, the description at the top of every bundle."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from oplink.catalog.addresses import redacted
from oplink.catalog.hosts import Kind, Name, Platform, Version, parse_version
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import Recipe
from oplink.catalog.targets import Route
from oplink.catalog.traits import TRAITS, Traits
from oplink.errors import InputError

FILE = "manifest.json"
FIRST_RELEASE = "0.1.0"
"""Its manifests do not state it."""
REBUILD = "Build or download the bundle again."
Check = Literal["run", "loaded", "link-checked"]
Status = Literal["run-checked", "loaded, not run", "link-checked, not run"]
Sha256 = Annotated[str, Meta(pattern="^[0-9a-f]{64}$")]
LibFile = Annotated[str, Meta(pattern=r"^lib/[^/\\:]+$")]


class Library(Struct, frozen=True):
    """A file that the user loads."""

    file: LibFile
    name: str
    ops: tuple[str, ...]
    check: Check
    sha256: Sha256
    origin: str
    rules: tuple[str, ...] = ()


class Support(Struct, frozen=True):
    """A file that stays beside the libraries, and that the user does not load."""

    file: LibFile
    purpose: str
    sha256: Sha256


class Omission(Struct, frozen=True):
    library: str
    reason: str


class KnownBroken(Struct, frozen=True):
    library: str
    reason: str
    works_on: str


class Input(Struct, frozen=True, omit_defaults=True):
    address: str
    sha256: Sha256 | None = None
    size: int | None = None
    commit: str | None = None
    sha512: Annotated[str, Meta(pattern="^[0-9a-f]{128}$")] | None = None
    name: str | None = None
    """Of a source recipe's dependency, with its SPDX `licence`."""
    licence: str | None = None

    @classmethod
    def of(cls, pin: Pin, name: str | None = None, licence: str | None = None) -> "Input":
        address = redacted(pin.url) if pin.url else pin.address
        return cls(address, pin.sha256, pin.size, pin.commit, pin.sha512, name, licence)


class HostInfo(Struct, frozen=True):
    name: Name
    kind: Kind
    tensorflow: str
    core: str
    core_sha256: Sha256
    needs_avx: bool | None

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]


class Kernels(Struct, frozen=True, omit_defaults=True):
    """Whose kernels a bundle of the adapter route holds."""

    version: Version
    note: str
    package: Name | None = None
    """If they are not of the bundle's own recipe."""

    @classmethod
    def of_recipe(cls, recipe: Recipe) -> "Kernels":
        assert recipe.adapter, "only a recipe with an adapter has such a bundle"
        version, borrows = recipe.adapter.release, recipe.adapter.borrows
        if recipe.adapter.kernels:
            return cls.of(recipe.name, version)
        note = f"The kernels are those of {recipe.kernels_package} {version}, and run through"
        only = f" It has only the ops of {recipe.name} that moved there." if borrows else ""
        return cls(version, f"{note} oplink's adapter.{only}", borrows.package if borrows else None)

    @classmethod
    def of(cls, recipe: str, version: str) -> "Kernels":
        note = (
            f"The kernels are those of {recipe} {version}, without upstream's later fixes, and run "
            "through oplink's adapter. The ops that were added since are oplink's own"
        )
        return cls(version, f"{note}.")


class Manifest(Struct, frozen=True):
    """An oplink bundle. Readers must ignore keys that they do not know."""

    format: Literal[1]
    name: Annotated[str, Meta(pattern=r"^[a-z0-9][a-z0-9._-]*$")]
    kind: Literal["ops", "core"]
    recipe: Name
    version: Version
    licence: str
    platform: Platform
    route: Route
    host: HostInfo
    status: Status
    ran_on: Literal["native", "wine"] | None
    cases: tuple[str, ...]
    libraries: tuple[Library, ...]
    support: tuple[Support, ...]
    left_out: tuple[Omission, ...]
    known_broken: tuple[KnownBroken, ...]
    inputs: tuple[Input, ...]
    kernels: Kernels | None = None
    oplink: Version = FIRST_RELEASE
    """The version that built it."""

    def built_before(self, release: str) -> bool:
        return parse_version(self.oplink) < parse_version(release)


def encode(value: object, *, sort: bool = False) -> bytes:
    text = msgspec.json.encode(value, order="sorted" if sort else None)
    return msgspec.json.format(text, indent=2) + b"\n"


def decode(data: bytes, label: str) -> Manifest:
    try:
        return msgspec.json.decode(data, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        newer = "$.format" in str(error)
        fix = "Upgrade oplink." if newer else REBUILD
        raise InputError(f"The manifest of {label} cannot be read: {error}.", fix) from None
