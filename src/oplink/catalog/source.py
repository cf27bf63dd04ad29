"""How a release is built from source."""

from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict


class Source(Strict, frozen=True):
    targets: tuple[str, ...]
    """Bazel labels whose outputs are the op libraries."""
    archive: Pin | None = None
    """None means that the sources are in the recipe's own folder."""
    patches: tuple[str, ...] = ()
    """Applied in order; relative to the recipe's `patches/`, or else to oplink's."""
    bazel: str | None = None
    """The Bazel version that the workspace needs, if it needs a certain one."""
    flags: tuple[str, ...] = ()
    licences: tuple[str, ...] = ("LICENSE",)
