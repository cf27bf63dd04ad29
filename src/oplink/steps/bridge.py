"""Compiling the `tflite::shim` bridge. native/tflite_shim.cc explains it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from oplink import files
from oplink.binary.pe import Image
from oplink.catalog.hosts import WINDOWS, minor
from oplink.errors import CompileError
from oplink.inputs.cache import Cache
from oplink.inputs.cores import Core
from oplink.inputs.headers import headers_pin, tensorflow_headers
from oplink.steps.libraries import core_imports
from oplink.tools import zig
from oplink.tools.machine import machine_for
from oplink.tools.msvc import COMPILE_FLAGS, LINK_FLAGS, Msvc, compile_flags

BRIDGE_FILE = "oplink_tflite_shim.dll"
_SOURCE = zig.NATIVE / "tflite_shim.cc"


def build_bridge(libraries: Sequence[Image], core: Core, msvc: Msvc, cache: Cache) -> Path:
    """A DLL that exports all that `libraries` import from a core: its own, or the core's."""
    wanted = {name for library in libraries for name in core_imports(library)}

    def link(folder: Path) -> None:
        shutil.copyfile(_compile(minor(core.tensorflow), msvc, cache), folder / "bridge.obj")
        with core.open() as image:
            zig.import_library(image, core.name, folder / "core.lib", cache)
            exports = [
                f"{name}={core.path.stem}.{name}" if name in image.exports else name
                for name in sorted(wanted)
            ]
        (folder / "bridge.def").write_bytes(zig.definition(BRIDGE_FILE, exports).encode("latin-1"))
        args = [*LINK_FLAGS, "/DLL", "/DEF:bridge.def", f"/OUT:{BRIDGE_FILE}"]
        _run(msvc, "link.exe", [*args, "bridge.obj", "core.lib"], folder, cache)
        (folder / "core.lib").unlink()

    key = files.key(_key(msvc), core.sha256, core.name, *sorted(wanted))
    return cache.folder("native", key, link) / BRIDGE_FILE


def _key(msvc: Msvc) -> str:
    return files.key(files.sha256(_SOURCE), msvc.identity, COMPILE_FLAGS, LINK_FLAGS)


def _compile(tensorflow: str, msvc: Msvc, cache: Cache) -> Path:
    def make(folder: Path) -> None:
        headers = machine_for(WINDOWS, cache).path(tensorflow_headers(tensorflow, cache))
        # /d1trimfile keeps the cache's path out of __FILE__.
        flags = [*compile_flags(tensorflow), f"/I{headers}", f"/d1trimfile:{headers}"]
        shutil.copyfile(_SOURCE, folder / "bridge.cc")
        _run(msvc, "cl.exe", [*flags, "/c", "bridge.cc"], folder, cache)

    key = files.key(_key(msvc), headers_pin(tensorflow).digest)
    return cache.folder("native", key, make) / "bridge.obj"


def _run(msvc: Msvc, program: str, args: list[str], folder: Path, cache: Cache) -> None:
    machine = machine_for(WINDOWS, cache)
    finished = machine.run(msvc.bin / program, args, cwd=folder, env=msvc.env, timeout=1800)
    if finished.code != 0:
        errors = [line for line in finished.output.splitlines() if "error" in line]
        raise CompileError(
            f"{program} failed on the tflite::shim bridge:\n"
            + ("\n".join(errors[:10]) or finished.tail()),
            "Set OPLINK_MSVC=none to build without the libraries that need it.",
        )
