"""DLLs from oplink's C++, with MSVC's names and layouts and nothing of MSVC installed."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from oplink.cache.store import Cache
from oplink.catalog import records
from oplink.toolchains import zig

FLAGS = (
    "-std=c++20",
    "-fexceptions",
    "-fno-rtti",
    "-fno-strict-aliasing",
    "-fno-threadsafe-statics",
    "-ffunction-sections",
    "-Wglobal-constructors",  # there is no start-up code that would run them
    "-Wexit-time-destructors",
    "-Wno-unused-private-field",  # mirrored classes have them for their layout
    "-Wno-invalid-offsetof",
)
RUNTIME = "base/runtime.cc"
ENTRY = "base/entry.cc"
"""When its DLL loads, it runs `RegisterOps`, which another unit defines."""


def sources(folders: Iterable[str]) -> dict[str, str]:
    """The C++ in these folders of native/, by the names with which it is included."""
    return {
        path.relative_to(zig.NATIVE).as_posix(): path.read_text("utf-8")
        for folder in folders
        for path in sorted((zig.NATIVE / folder).rglob("*"), key=Path.as_posix)
        if path.suffix in (".h", ".cc")
    }


def compile_units(
    units: Sequence[str], cache: Cache, generated: Mapping[str, str] | None = None
) -> Path:
    """One object from `units`, which are paths in native/. It suits every core."""
    texts = sources(dict.fromkeys(["base", *(unit.partition("/")[0] for unit in units)]))
    texts |= generated or {}
    texts["all.cc"] = "".join(f'#include "{unit}"\n' for unit in units)
    return zig.compile_object("all.cc", texts, cache, FLAGS)


def link(output: str, objects: Sequence[Path], core: str, cache: Cache, *, registers: bool) -> Path:
    """Link objects to the DLL named `core`. One has `RUNTIME`, and if it `registers`, `ENTRY`."""
    declared = "".join(sources(["base", "guest"]).values())  # a DLL imports only what it calls
    imports = zig.declared_imports(declared) | {
        core: re.findall(r"^CORE [^(]*?(\w+)\(", declared, re.MULTILINE),
        "ntdll.dll": ["__chkstk"],
        # Only what the oldest runtime that a host may carry has.
        **{dll: sorted(records.old_runtime()[dll]) for dll in ("msvcp140.dll", "vcruntime140.dll")},
    }
    return zig.link(output, objects, imports, cache, {}, entry=registers)
