"""Cutting a standalone core out of a TensorFlow wheel."""

import posixpath
import re
from pathlib import Path

from oplink import files
from oplink.binary.pe import open_image
from oplink.binary.pe_edit import overwrite_name
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.rules import rules
from oplink.hosts.cores import Core, cached_core, python_core_of
from oplink.toolchains import zig

CORE_FILE = "tensorflow.dll"
STUB_FILE = "tf_nopy.dll"  # no longer than python3.dll, so that it fits in that name's place
_STUB_SOURCE = "no_python.c"
_PYTHON_DATA = re.compile(r"PyExc_|.*(_Type|Struct|Flag)$|_PyRuntime$|_PyThreadState_Current$")


def cut_core(wheel: Pin, cache: Cache) -> Core:
    """The wheel's core, with every DLL that it needs beside it."""
    key = files.key(wheel.digest, zig.build_key(_STUB_SOURCE))
    folder = cache.folder("cores", key, lambda folder: cut(cache.fetch(wheel), folder, cache))
    return cached_core(folder, cache)


def companions(core: Core) -> dict[Path, str]:
    """The DLLs beside a cut core, each with its purpose."""
    return {
        path: "it stands in for Python" if path.name == STUB_FILE else "the core imports it"
        for path in sorted(core.path.parent.iterdir())
        if path != core.path and path.suffix.lower() in (".dll", ".pyd")
    }


def cut(wheel: Path, folder: Path, cache: Cache) -> None:
    """Stream the core out of the wheel, then edit it in place: it is never whole in memory."""
    with archives.open_zip(wheel) as archive:
        members = {
            posixpath.basename(name).lower(): name for name in archives.member_names(archive)
        }
        sizes = {name: archive.getinfo(name).file_size for name in members.values()}
        queue = {CORE_FILE: python_core_of(sizes, wheel.name)}
        files.require_space(folder, sizes[queue[CORE_FILE]], f"Unpacking {wheel.name}")
        python: set[str] = set()
        names: dict[str, str] = {}
        while queue:
            name, member = queue.popitem()
            with open_image(archives.extract(archive, member, folder / name), write=True) as image:
                for imported in image.imports:
                    dll = imported.dll
                    if rules().is_python(dll):
                        python.update(symbol.name for symbol in imported.symbols)
                        overwrite_name(image, imported.name_offset, dll, STUB_FILE)
                    elif not rules().is_system(dll) and dll.lower() in members:
                        if dll not in names:
                            # The cores of 2.13 and 2.14 import a DLL that is misnamed .so.
                            names[dll] = f"tf_dep{len(names)}.dll" if dll.endswith(".so") else dll
                            queue[names[dll]] = members[dll.lower()]
                        overwrite_name(image, imported.name_offset, dll, names[dll])
    if python:
        exports = zig.definition(STUB_FILE, map(stand_in, sorted(python)))
        stub = zig.build(_STUB_SOURCE, STUB_FILE, cache, generated={"exports.def": exports})
        files.link_or_copy(stub, folder / STUB_FILE)


def stand_in(symbol: str) -> str:
    """The line of a .def file that maps one of Python's symbols to no_python.c."""
    if _PYTHON_DATA.match(symbol):
        return f"{symbol}=python_data DATA"
    return f"{symbol}={'python_is_absent' if symbol == 'Py_IsInitialized' else 'python_was_called'}"
