"""Unpacking pinned conda packages."""

from collections.abc import Sequence
from pathlib import Path

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.errors import DiskError


def unpack(pins: Sequence[Pin], folder: Path, cache: Cache) -> None:
    from rattler.package_streaming import extract

    for pin in pins:
        package = cache.fetch(pin)
        try:
            extract(package, folder)
        # The package matched its pin, so only writing can have failed.
        except Exception as error:
            raise DiskError(f"Cannot unpack {package.name}: {error}", "Free some space.") from None


def unpacked(pins: Sequence[Pin], cache: Cache) -> Path:
    key = files.key(*(pin.digest for pin in pins))
    return cache.folder("conda", key, lambda folder: unpack(pins, folder, cache))
