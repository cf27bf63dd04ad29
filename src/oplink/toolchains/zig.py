"""Small Windows binaries and import libraries, with the clang and lld that pip brings in zig."""

import re
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from oplink import files, process
from oplink.binary.pe import Image
from oplink.cache.store import Cache
from oplink.errors import CompileError, ToolError
from oplink.resources import PACKAGE

NATIVE = PACKAGE / "native"
# No C library, and no header but the compiler's own: native/ declares what it uses of Windows.
# Unlike `zig cc`, `zig clang` and `zig lld-link` run under Wine too, with the same bytes.
COMPILE_FLAGS = ("--target=x86_64-pc-windows-msvc", "-O2", "-nostdinc", "-ffreestanding",
                 "-fno-stack-protector", "-fno-ident", "-Wall", "-Werror", "-I.")  # fmt: skip
_BUILD_FLAGS = ("-mno-stack-arg-probe",)
_LINK_FLAGS = ("/nodefaultlib", "/Brepro", "/opt:ref", "/noimplib")


def _home() -> Path:
    spec = find_spec("ziglang")
    if spec is None or spec.origin is None:
        raise ToolError("The package ziglang is missing.", "Install oplink with its dependencies.")
    return Path(spec.origin).parent


def _zig(args: list[str], folder: Path, cache: Cache) -> str:
    zig = _home() / ("zig.exe" if sys.platform == "win32" else "zig")
    store = str(cache.root / "zig")
    env = {"ZIG_GLOBAL_CACHE_DIR": store, "ZIG_LOCAL_CACHE_DIR": store}
    finished = process.run([zig, *args], cwd=folder, env=env, timeout=600)
    if finished.code != 0:
        raise CompileError(f"zig {args[0]} failed:\n{finished.tail(40)}")
    return finished.output


def clang(args: Sequence[str], folder: Path, cache: Cache) -> str:
    """Run the compiler in `folder`, and give what it printed."""
    headers = ["-isystem", str(_home() / "lib" / "include")]
    return _zig(["clang", *COMPILE_FLAGS, *headers, *args], folder, cache)


def definition(dll: str, exports: Iterable[str]) -> str:
    """A module-definition file. Each export is a line of one."""
    return "".join(f"{line}\n" for line in (f'LIBRARY "{dll}"', "EXPORTS", *exports))


def _import_library(dll: str, exports: Iterable[str], output: Path, cache: Cache) -> None:
    with cache.scratch() as folder:
        (folder / "exports.def").write_bytes(definition(dll, exports).encode("latin-1"))
        _zig(["dlltool", "-m", "i386:x86-64", "-d", "exports.def", "-l", "out.lib"], folder, cache)
        files.patiently(lambda: shutil.move(folder / "out.lib", output))


def _kept_import_library(dll: str, exports: Sequence[str], cache: Cache) -> Path:
    def make(folder: Path) -> None:
        _import_library(dll, exports, folder / "import.lib", cache)

    return cache.folder("imports", files.key(dll, *exports), make) / "import.lib"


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
    texts = {**_texts_of(source), **(generated or {})}
    needed = declared_imports(texts["win32.h"])
    for dll, names in (imports or {}).items():
        needed[dll] = [*names, *needed.get(dll, ())]
    definitions = {name: texts.pop(name) for name in list(texts) if name.endswith(".def")}
    code = compile_object(Path(source).name, texts, cache, _BUILD_FLAGS)
    return link(output, [code], needed, cache, definitions, entry=True)


def build_key(source: str | Path) -> str:
    """What `build` makes of a file depends on this. It belongs in the key of any kept copy."""
    return files.key(_texts_of(source), COMPILE_FLAGS, _BUILD_FLAGS, _LINK_FLAGS)


def _texts_of(source: str | Path) -> dict[str, str]:
    return {path.name: path.read_text("utf-8") for path in (NATIVE / source, NATIVE / "win32.h")}


def declared_imports(header: str) -> dict[str, list[str]]:
    """The functions of a header's `FROM(dll)` lines, by DLL."""
    found: dict[str, list[str]] = {}
    pattern = r"^FROM\(([\w-]+)\)\s(?:__declspec\(\w+\))?[^(]*?(\w+)\("
    for dll, name in re.findall(pattern, header, re.MULTILINE):
        found.setdefault(f"{dll}.dll", []).append(name)
    return found


def compile_object(
    source: str, texts: Mapping[str, str], cache: Cache, flags: Sequence[str]
) -> Path:
    """Compile `source`, one of the files in `texts`, once. The object's folder names its inputs."""

    def make(folder: Path) -> None:
        _write(texts, folder)
        clang([*flags, "-c", source, "-o", "code.obj"], folder, cache)

    key = files.key(source, texts, COMPILE_FLAGS, flags)
    return cache.folder("objects", key, make) / "code.obj"


def link(
    output: str,
    objects: Sequence[Path],
    imports: Mapping[str, Sequence[str]],
    cache: Cache,
    definitions: Mapping[str, str],
    *,
    entry: bool,
) -> Path:
    """Link what `compile_object` gave, once. With `entry`, the result begins at `start`.

    `definitions` holds the texts of .def files.
    """

    def make(folder: Path) -> None:
        _write(definitions, folder)
        libraries = [_kept_import_library(dll, names, cache) for dll, names in imports.items()]
        inputs = {f"{n}{path.suffix}": path for n, path in enumerate([*objects, *libraries])}
        for name, path in inputs.items():
            files.link_or_copy(path, folder / name)
        args = ["/dll" if output.endswith(".dll") else "/subsystem:console", f"/out:{output}"]
        args += ["/entry:start" if entry else "/noentry", *(f"/def:{n}" for n in definitions)]
        _zig(["lld-link", *_LINK_FLAGS, *args, *inputs], folder, cache)

    made_of = [path.parent.name for path in objects]
    key = files.key(output, made_of, imports, definitions, _LINK_FLAGS, entry)
    return cache.folder("native", key, make) / output


def _write(texts: Mapping[str, str], folder: Path) -> None:
    for name, text in texts.items():
        files.write_whole(folder / name, text.encode())
