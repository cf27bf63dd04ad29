"""The bridge: the adapter, in a bundle of the wheel route whose core lacks `tflite::shim`."""

from collections.abc import Sequence
from pathlib import Path

from oplink.binary.pe import Image
from oplink.cache.store import Cache
from oplink.hosts.cores import Core
from oplink.routes.adapter.dlls import build_adapter, require_supplied
from oplink.toolchains.msvc import Msvc

BRIDGE_FILE = "oplink_tflite_shim.dll"


def build_bridge(libraries: Sequence[Image], core: Core, msvc: Msvc | None, cache: Cache) -> Path:
    """A DLL that exports all that `libraries` import from a core. `msvc` is not needed."""
    path = build_adapter(BRIDGE_FILE, core.name, cache)
    require_supplied(libraries, path)
    return path
