"""The Windows DLLs of a TF Java that upstream released without them. See docs/dev/tf-java.md."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from oplink import files
from oplink.binary.pe import open_image
from oplink.binary.pe_edit import hide_exports, overwrite_name
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.fingerprints import JAVA_BINDING
from oplink.catalog.hosts import WINDOWS, Host, Natives
from oplink.hosts import cut_core
from oplink.hosts.cores import Core, read_core
from oplink.toolchains import zig

FOLDER = f"org/tensorflow/internal/c_api/{WINDOWS}"
"""Where JavaCPP looks on the class path."""
HELPER_FILE = "mklml.dll"
"""JavaCPP unpacks and loads only the DLLs that TF Java names, and this one has no other use."""
PURPOSES = {
    JAVA_BINDING: "it has the native methods that are as in an earlier TF Java",
    HELPER_FILE: "it has the other native methods and std::mutex, and stands in for Python",
}
_RUNTIME = "msvcp140.dll"
_OWN_FUNCTIONS = ("_Mtx_", "_Cnd_")
_STRINGS_HEADER = "tensorflow/include/tsl/platform/ctstring_internal.h"
_SOURCES = [*sorted(zig.NATIVE.glob("tfjava/*.[ch]")), zig.NATIVE / "no_python.c"]


def class_path_entry(host: Host, natives: Natives, cache: Cache) -> Path:
    """A folder that is laid out like the native jar."""
    wheel = host.archives[WINDOWS]

    def make(root: Path) -> None:
        cut_core.cut(cache.fetch(wheel), root / FOLDER, cache)
        _complete(root / FOLDER, cache.fetch(wheel), cache.fetch(natives.binding), cache)

    key = files.key(wheel.digest, natives.binding.digest, *map(zig.build_key, _SOURCES))
    return cache.folder("cores", key, make)


def made_core(host: Host, natives: Natives, cache: Cache) -> Core:
    path = class_path_entry(host, natives, cache) / FOLDER / cut_core.CORE_FILE
    return replace(read_core(path), known_sha256=cache.known_sha256(path))


def _complete(folder: Path, wheel: Path, binding: Path, cache: Cache) -> None:
    """Point the cut core at the helper, and put the helper and the binding beside the core."""
    exports: list[str] = []
    with open_image(folder / cut_core.CORE_FILE, write=True) as core:
        for imported in core.imports:
            names = [symbol.name for symbol in imported.symbols]
            if imported.dll == cut_core.STUB_FILE:
                exports += map(cut_core.stand_in, names)
            elif imported.dll.lower() == _RUNTIME:
                exports += (f'"{n}"="msvcp140.{n}"' for n in names if n[:5] not in _OWN_FUNCTIONS)
            else:
                continue
            overwrite_name(core, imported.name_offset, imported.dll, HELPER_FILE)
    files.remove(folder / cut_core.STUB_FILE)
    files.link_or_copy(_helper(exports, wheel, cache), folder / HELPER_FILE)
    with archives.open_zip(binding) as jar:
        path = archives.extract(jar, f"{FOLDER}/{JAVA_BINDING}", folder / JAVA_BINDING)
    # The JVM searches its DLLs in no fixed order, so only one may export a method.
    with open_image(folder / HELPER_FILE) as helper, open_image(path, write=True) as image:
        hide_exports(image, helper.exports)


def _helper(exports: Iterable[str], wheel: Path, cache: Cache) -> Path:
    texts = {path.name: path.read_text("utf-8") for path in (*_SOURCES, zig.NATIVE / "win32.h")}
    imports = zig.declared_imports("\n".join(texts.values()))
    with archives.open_zip(wheel) as archive:
        texts["ctstring_internal.h"] = archive.read(_STRINGS_HEADER).decode()
    texts |= {"stdlib.h": "", "string.h": ""}  # runtime.h declares what that header needs of them
    objects = [zig.compile_object(n, texts, cache, ()) for n in texts if n.endswith(".c")]
    definitions = {"exports.def": zig.definition(HELPER_FILE, exports)}
    return zig.link(HELPER_FILE, objects, imports, cache, definitions, entry=True)
