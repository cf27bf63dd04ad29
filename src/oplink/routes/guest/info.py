"""What a manifest says of its guest."""

from msgspec import Struct

from oplink.catalog.hosts import Version


class OmittedOps(Struct, frozen=True):
    library: str
    ops: tuple[str, ...]
    reason: str


class GuestInfo(Struct, frozen=True):
    """A second core in the bundle, on which op libraries of an earlier TensorFlow run."""

    tensorflow: Version
    needs_avx: bool
    files: tuple[str, ...]
    """The core and then its libraries. They are loaded when first needed, and not imported."""
    left_out: tuple[OmittedOps, ...]
