"""Recipes: where the releases of an op package come from."""

from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import force_setattr

from oplink.catalog.hosts import WINDOWS, Host, Name, Platform, Version, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.source import Inside, Minors, Source, SourceDependency, spelled_out
from oplink.catalog.strict import Strict, require_plain_text

ADAPTED_MINOR = "2.10"
"""The TensorFlow that the adapter stands in for."""
GUESTS_FROM = "2.11"
"""The first TensorFlow that can host a guest: it gives a C API kernel its whole node."""
ADAPTER_FILE = "oplink_adapter.dll"
Minor = Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9]+\Z")]
LibraryName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]*\Z")]
OpName = Annotated[str, Meta(pattern=r"^[A-Z][A-Za-z0-9>_]*\Z")]
Hex = Annotated[str, Meta(pattern=r"^([0-9a-f]{2} ?)+\Z")]
Replacements = Annotated[dict[Hex, Hex], Meta(min_length=1)]
"""Bytes that occur once in a library -> as many others."""


class LeftOut(Strict, frozen=True):
    library: LibraryName
    reason: str
    platform: Platform = WINDOWS

    def __post_init__(self) -> None:
        require_plain_text(self)


class Broken(Strict, frozen=True):
    """A library that loads on Windows, and whose ops then fail with `error`."""

    library: LibraryName
    error: str
    reason: str
    works_on: Name

    def __post_init__(self) -> None:
        require_plain_text(self)


class BinaryPatch(Strict, frozen=True):
    """Changes a few instructions of a library in a Windows wheel."""

    library: LibraryName
    replace: Replacements
    reason: str

    def __post_init__(self) -> None:
        require_plain_text(self)
        require_same_sizes(self.replace)


def require_same_sizes(replace: Replacements) -> None:
    if any(len(bytes.fromhex(old)) != len(bytes.fromhex(new)) for old, new in replace.items()):
        raise ValueError("A binary patch must replace bytes with as many others")


class LeftOutOps(Strict, frozen=True):
    library: LibraryName
    ops: tuple[OpName, ...]
    reason: str

    def __post_init__(self) -> None:
        require_plain_text(self)


class Guest(Strict, frozen=True):
    """How a release's libraries run on a private copy of their own core, in a later host."""

    core: Name
    """The `core-*` host that they were built for."""
    prefix: Annotated[str, Meta(pattern=r"^[a-z0-9_]*\Z")] = ""
    """Comes before the name of each library, to tell it from the adapter's."""
    left_out: tuple[LeftOutOps, ...] = ()
    own_kernels: dict[OpName, Literal["obtain_next", "scatter_add", "string_to_float"]] = {}
    """The ops that native/guest/own_kernels.cc runs in the host."""
    input_checks: dict[OpName, Literal["not_empty", "nv12_frame", "yuy2_frame"]] = {}
    """The ops whose inputs native/guest/input_checks.cc checks first."""
    without_references: tuple[LeftOut, ...] = ()
    """What is left out on a core whose C API gives a kernel no reference variable."""


class Release(Strict, frozen=True):
    version: Version
    tensorflow: Minors = ()
    """The minor versions that it is made for. Sources that name none are tried on any."""
    wheels: dict[Platform, Pin] = {}
    source: Source | None = None
    tflite_shim: bool = False
    """Whether some of its Windows libraries need the adapter, in a core not cut from a wheel."""
    left_out: tuple[LeftOut, ...] = ()
    """Left out of Windows bundles."""
    broken: tuple[Broken, ...] = ()
    adapter: bool = False
    """Whether the recipe's `adapter` makes it for Windows."""
    answers: Version | None = None
    """The version whose recorded answers it shares."""
    onward: bool = False
    """Whether it is also for every later minor version of TensorFlow."""
    binary_patches: tuple[BinaryPatch, ...] = field(name="mend", default=())
    adapter_from: Minor | None = None
    """The adapter also makes it for this and every later TensorFlow, outside Python."""
    unicode: tuple[LibraryName, ...] = ()
    """The sets of tables, in the recipe's `unicode` folder, that the adapter's libraries get."""
    python_from: Minor | None = None
    """It is also made for Python's TensorFlow, from this one on."""
    guest: Guest | None = None

    def __post_init__(self) -> None:
        force_setattr(self, "tensorflow", spelled_out(self.tensorflow))
        if not (self.wheels or self.source or self.adapter or self.guest):
            raise ValueError("A release needs `wheels` or a `source`")
        if self.wheels and not self.tensorflow:
            raise ValueError("A release with `wheels` needs `tensorflow`")
        if self.adapter and not self.tensorflow:
            raise ValueError("A release with `adapter` needs `tensorflow`")

    def fits(self, host: Host) -> bool:
        named = not self.tensorflow or host.minor in self.tensorflow
        return named or (self.onward and version_key(host.minor) > version_key(self.tensorflow[-1]))

    def patches_for(self, library: str) -> list[BinaryPatch]:
        return [patch for patch in self.binary_patches if patch.library == library]

    def adapts_to(self, host: Host) -> bool:
        later = self.adapter_from and version_key(host.minor) >= version_key(self.adapter_from)
        further = self.is_for_python(host) and not self.guest if host.traits.is_python else later
        return (self.adapter and self.fits(host)) or bool(further)

    def is_for_python(self, host: Host) -> bool:
        later = self.python_from and version_key(host.minor) >= version_key(self.python_from)
        return bool(later) and host.traits.is_python


class Borrowed(Strict, frozen=True):
    """Another package's libraries, whose kernels are this one's under other names."""

    package: Name
    wheel: Pin
    libraries: dict[LibraryName, LibraryName]
    """Their names here -> their names there."""
    ops: dict[OpName, OpName]
    """Their names here -> their names there. No other op of those libraries is registered."""


class Adapter(Strict, frozen=True):
    """How a recipe's libraries for TensorFlow 2.10 run on other cores."""

    release: Version
    """The release whose Windows wheel holds them."""
    kernels: tuple[LibraryName, ...] = ()
    """oplink's own libraries, in `native/kernels`, for the ops that were added since."""
    left_out: tuple[LeftOut, ...] = ()
    without_tables: tuple[Broken, ...] = ()
    """What is broken on a core of one's own that is unlike those that have been measured."""
    python_patches: tuple[Inside, ...] = ()
    """For the Python files of the Linux wheel, when they go into a wheel for Windows."""
    file: Annotated[str, Meta(pattern=r"^[a-z0-9_-]+\.dll\Z")] = ADAPTER_FILE
    """Windows loads one DLL of a name, so no two recipes may share this."""
    borrows: Borrowed | None = None
    """With it, `release` is a version of that package."""
    answers: Inside | None = None
    """The folder in `answers` with the cases of this route, if they are not the release's."""


class Recipe(Strict, frozen=True):
    format: Literal[1]
    name: Name
    summary: str
    licence: str
    """An SPDX expression."""
    releases: Annotated[tuple[Release, ...], Meta(min_length=1)] = field(name="release")
    libraries: tuple[str, ...] = ("*.so", "*.dll", "*.dylib")
    """Patterns for the members of a wheel that may be op libraries."""
    adapter: Adapter | None = None
    dependencies: tuple[SourceDependency, ...] = field(name="dependency", default=())
    homepage: Annotated[str, Meta(pattern=r"^https?://\S+\Z")] | None = None
    """Where upstream's sources are. It goes into POMs."""
    later_answers: Version | None = None
    """A version whose recorded answers hold more cases, for every release's wheel and adapter."""

    def __post_init__(self) -> None:
        require_plain_text(self)
        versions = [release.version for release in self.releases]
        if len(set(versions)) < len(versions):
            raise ValueError("Two releases have the same `version`")
        if any(one.adapter or one.adapter_from for one in self.releases) and not self.adapter:
            raise ValueError("A release with `adapter` needs the recipe's [adapter] table")
        if self.adapter and not self.adapted:
            raise ValueError("The adapter's `release` must be one with a Windows wheel")
        for one, other in combinations(self.dependencies, 2):
            if one.rivals(other):
                raise ValueError(f"Two dependencies named {one.name} are for the same build")
        with_source = {release.version for release in self.releases if release.source}
        for dependency in self.dependencies:
            if not with_source or not with_source.issuperset(dependency.releases):
                raise ValueError(f"The dependency {dependency.name} needs releases with a `source`")

    @property
    def kernels_package(self) -> str:
        """The package whose libraries the adapter runs."""
        return self.adapter.borrows.package if self.adapter and self.adapter.borrows else self.name

    @property
    def adapted(self) -> Release | None:
        """The release whose libraries the adapter runs."""
        if self.adapter and (borrows := self.adapter.borrows):
            return Release(self.adapter.release, (ADAPTED_MINOR,), {WINDOWS: borrows.wheel})
        named = (r for r in self.releases if self.adapter and r.version == self.adapter.release)
        return next((release for release in named if WINDOWS in release.wheels), None)
