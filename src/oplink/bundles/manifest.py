"""`manifest.json`, the description at the top of every bundle."""

from collections.abc import Collection, Iterable
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from oplink.catalog.hosts import Kind, Name, Platform, Version, parse_version
from oplink.catalog.provenance import PYTHON_EXTENSION, Input, Kernels, Omission, Sha256
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import Route, Target
from oplink.catalog.traits import TRAITS, Traits
from oplink.errors import InputError
from oplink.routes.guest.info import GuestInfo

FILE = "manifest.json"
FIRST_RELEASE = "0.1.0"
"""Its manifests do not state it."""
REBUILD = "Build or download the bundle again."
Check = Literal["run", "loaded", "link-checked"]
Status = Literal["run-checked", "loaded, not run", "link-checked, not run"]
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


class KnownBroken(Struct, frozen=True):
    library: str
    reason: str
    works_on: str


class HostInfo(Struct, frozen=True, omit_defaults=True):
    name: Name
    kind: Kind
    tensorflow: str
    core: str
    core_sha256: Sha256
    needs_avx: bool | None
    note: str | None = None
    """What limits a run in it."""

    @property
    def traits(self) -> Traits:
        return TRAITS[self.kind]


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
    guest: GuestInfo | None = None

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


def known_faults(
    target: Target, broken: Iterable[Broken], present: Collection[str]
) -> tuple[KnownBroken, ...]:
    """What a manifest must admit of the libraries that are `present`."""
    every = [KnownBroken(item.library, item.reason, item.works_on) for item in broken]
    every += [KnownBroken(one.library, one.symptom, one.works_on) for one in target.unpatched]
    return tuple(item for item in every if item.library in present)


def missing_libraries(manifest: Manifest) -> list[Omission]:
    """The files that a bundle leaves out and that a user could miss."""
    return [item for item in manifest.left_out if item.reason != PYTHON_EXTENSION]
