"""How a release is built from source."""

from typing import Annotated

from msgspec import Meta

from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict

Label = Annotated[str, Meta(pattern=r"^(@[\w.-]*)?//\S+\Z")]
Flag = Annotated[str, Meta(pattern=r"^--?\w")]
# No root, drive or `..`, so that it stays inside the folder that it is relative to.
Inside = Annotated[str, Meta(pattern=r"^(?!/)(?!(.*/)?\.\.(/|\Z))[^\\:]+\Z")]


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
    licences: tuple[Inside, ...] = ("LICEN[CS]E*", "COPYING*", "NOTICE*")
    """Patterns for the files of the sources that go into the bundle's `licences/`."""

    def __post_init__(self) -> None:
        if self.keep != ("*",) and not self.archive:
            raise ValueError("`keep` needs an `archive`")
