"""How a release is built from source."""

from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from oplink.catalog.hosts import Version
from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict, require_plain_text

Label = Annotated[str, Meta(pattern=r"^(@[\w.-]*)?//\S+\Z")]
Flag = Annotated[str, Meta(pattern=r"^--?\w")]
# No root, drive or `..`, so that it stays inside the folder that it is relative to.
Inside = Annotated[str, Meta(pattern=r"^(?!/)(?!(.*/)?\.\.(/|\Z))[^\\:]+\Z")]
Repository = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_.-]*\Z", max_length=32)]
Minors = tuple[Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9]+(-[0-9]+\.[0-9]{1,3})?\Z")], ...]
"""Minor versions of TensorFlow, one by one or as ranges."""
_LICENCES = ("LICEN[CS]E*", "COPYING*", "NOTICE*")
_TAKEN = ("oplink", "oplink_tf", "bazel_tools")


def spelled_out(minors: Iterable[str]) -> tuple[str, ...]:
    """`2.16-2.18` stands for 2.16, 2.17 and 2.18."""
    found = []
    for text in minors:
        first, _, last = text.partition("-")
        (major, start), (last_major, end) = first.split("."), (last or first).split(".")
        if major != last_major or int(start) > int(end):
            raise ValueError(f"The range {text} must run upwards, within one major version")
        found += [f"{major}.{minor}" for minor in range(int(start), int(end) + 1)]
    return tuple(dict.fromkeys(found))


class Source(Strict, frozen=True):
    targets: Annotated[tuple[Label, ...], Meta(min_length=1)]
    """Bazel labels whose outputs are the op libraries."""
    archive: Pin | None = None
    """None means that the sources are in the recipe's own folder."""
    keep: tuple[Inside, ...] = ("*",)
    """Patterns for the files of the archive to unpack."""
    patches: tuple[Inside, ...] = ()
    """Applied in order; relative to the recipe's `patches/`, or else to oplink's."""
    bazel: Annotated[str, Meta(pattern=r"^[0-9]+\.[0-9]+\.[0-9]+\Z")] | None = None
    """The Bazel version that the workspace needs, if it needs a certain one."""
    flags: tuple[Flag, ...] = ()
    licences: tuple[Inside, ...] = _LICENCES
    """Patterns for the files of the sources that go into the bundle's `licences/`."""

    def __post_init__(self) -> None:
        require_plain_text(self)
        if self.keep != ("*",) and not self.archive:
            raise ValueError("`keep` needs an `archive`")


class SourceDependency(Strict, frozen=True):
    """A library or a generator that a recipe's sources need. Bazel sees it as `@name`."""

    name: Repository
    archive: Pin
    licence: Annotated[str, Meta(min_length=1)]
    """An SPDX expression."""
    root: Inside | None = None
    """The folder of the archive that becomes the repository."""
    keep: tuple[Inside, ...] = ("*",)
    build: Inside | None = None
    """A BUILD file to use in place of the archive's own. It is looked for like a patch."""
    patches: tuple[Inside, ...] = ()
    licences: tuple[Inside, ...] = _LICENCES
    tensorflow: Minors = ()
    """The minor versions that it is for, if not for all."""
    releases: tuple[Version, ...] = ()
    """The recipe's releases that it is for, if not for all."""

    def __post_init__(self) -> None:
        require_plain_text(self)
        force_setattr(self, "tensorflow", spelled_out(self.tensorflow))
        if self.name in _TAKEN:
            raise ValueError(f"The `name` {self.name} is taken by oplink or Bazel")

    def serves(self, release: str, minor: str) -> bool:
        return release in (self.releases or [release]) and minor in (self.tensorflow or [minor])

    def rivals(self, other: "SourceDependency") -> bool:
        """Whether one build could get both, under one name."""
        limits = (self.releases, other.releases), (self.tensorflow, other.tensorflow)
        meet = all(not (ours and theirs) or set(ours) & set(theirs) for ours, theirs in limits)
        return meet and self.name.lower() == other.name.lower()
