"""Small Windows binaries from C, and import libraries, with the compiler that pip brings."""

import re
import shutil
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from pathlib import Path

from oplink import files, process
from oplink.binary.pe import Image
from oplink.errors import CompileError, ToolError
from oplink.inputs.cache import Cache
from oplink.resources import PACKAGE

NATIVE = PACKAGE / "native"
# No C library: zig would first spend minutes building one. native/win32.h declares what is used.
_FLAGS = ("-target", "x86_64-windows-gnu", "-O2", "-s", "-nostdlib", "-ffreestanding",
          "-fno-stack-protector", "-mno-stack-arg-probe", "-Wall", "-Werror")  # fmt: skip


def _zig(args: list[str], folder: Path, cache: Cache) -> None:
    spec = find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise ToolError("The package ziglang is missing.", "Install oplink with its dependencies.")
    zig = Path(spec.origin).with_name("zig.exe" if sys.platform == "win32" else "zig")
    store = str(cache.root / "zig")
    env = {"ZIG_GLOBAL_CACHE_DIR": store, "ZIG_LOCAL_CACHE_DIR": store}
    finished = process.run([zig, *args], cwd=folder, env=env, timeout=600)
    if finished.code != 0:
        raise CompileError(f"zig {args[0]} failed:\n{finished.tail()}")


def definition(dll: str, exports: Iterable[str]) -> str:
    """A module-definition file. Each export is a line of one."""
    return "".join(f"{line}\n" for line in (f'LIBRARY "{dll}"', "EXPORTS", *exports))


def _import_library(dll: str, exports: Iterable[str], output: Path, cache: Cache) -> None:
    with cache.scratch() as folder:
        (folder / "exports.def").write_bytes(definition(dll, exports).encode("latin-1"))
        _zig(["dlltool", "-m", "i386:x86-64", "-d", "exports.def", "-l", "out.lib"], folder, cache)
        shutil.move(folder / "out.lib", output)


def import_library(image: Image, dll: str, output: Path, cache: Cache) -> None:
    """Write an import library, for MSVC or any other linker, from a DLL's own export table."""
    exports = (
        f'"{name}"' + ("" if image.is_code(address) or name in image.forwarders else " DATA")
        for name, address in image.exports.items()
    )
    _import_library(dll, exports, output, cache)


def build(
    source: str | Path,
    output: str,
    cache: Cache,
    *,
    generated: Mapping[str, str] | None = None,
    imports: Mapping[str, Iterable[str]] | None = None,
) -> Path:
    """Compile a C file, by default one of native/, to a DLL or program that begins at `start`.

    `generated` holds headers and .def files to compile with it, and `imports` the functions
    that it takes from DLLs other than Windows' own.
    """
    texts = {path.name: path.read_text("utf-8") for path in (NATIVE / source, NATIVE / "win32.h")}
    texts |= generated or {}
    needed = {dll: list(names) for dll, names in (imports or {}).items()}
    for dll, name in re.findall(r"^FROM\((\w+)\).*?(\w+)\(", texts["win32.h"], re.MULTILINE):
        needed.setdefault(f"{dll}.dll", []).append(name)

    def make(folder: Path) -> None:
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode())
        for dll, names in needed.items():
            _import_library(dll, names, folder / f"{dll}.lib", cache)
        inputs = [name for name in texts if not name.endswith(".h")]
        inputs += [f"{dll}.lib" for dll in needed]
        kind = "-shared" if output.endswith(".dll") else "-Wl,--subsystem,console"
        _zig(["cc", *_FLAGS, kind, "-Wl,--entry,start", *inputs, "-o", output], folder, cache)
        _clear_timestamp(folder / output)

    return cache.folder("native", files.key(output, texts, needed, _FLAGS), make) / output


def _clear_timestamp(path: Path) -> None:
    data = bytearray(path.read_bytes())
    start = int.from_bytes(data[0x3C:0x40], "little") + 8
    data[start : start + 4] = bytes(4)
    path.write_bytes(data)
