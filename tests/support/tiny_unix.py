"""Made-up Linux and macOS libraries of a few symbols, for edge cases."""

import functools
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from support.wine_python import skip_under_wine

_TARGETS = {
    "linux-x86_64": "x86_64-linux-gnu",
    "linux-arm64": "aarch64-linux-gnu",
    "macosx-x86_64": "x86_64-macos",
    "macosx-arm64": "aarch64-macos",
}


@functools.cache
def library(platform, name, *, exports=(), imports=(), weak=(), needs=()):
    """The bytes of a library whose soname or install name is `name`. `needs` holds others'."""
    skip_under_wine("zig cannot lock its cache")
    lines = [f"int {symbol}(void) {{ return 1; }}" for symbol in exports]
    lines += [f"int {symbol}(void);" for symbol in imports]
    lines += [f"__attribute__((weak)) int {symbol}(void);" for symbol in weak]
    calls = "".join(f" + {symbol}()" for symbol in (*imports, *weak))
    lines.append(
        f'__attribute__((visibility("hidden"), used)) int use(void) {{ return 0{calls}; }}'
    )
    if platform.startswith("macosx"):
        suffix, flags = "dylib", ["-install_name", name, "-undefined", "dynamic_lookup"]
    else:
        suffix, flags = "so", [f"-Wl,-soname,{name}", "-Wl,--no-as-needed", "-Wl,--no-gc-sections"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "tiny.c").write_text("\n".join(lines))
        inputs = {f"needed{index}.{suffix}": data for index, data in enumerate(needs)}
        for file, data in inputs.items():
            Path(folder, file).write_bytes(data)
        zig = [sys.executable, "-m", "ziglang", "cc", "-target", _TARGETS[platform], "-shared"]
        plain = ["-nostdlib", "-O1", "-g0", "-fno-builtin", "-fno-sanitize=all"]
        subprocess.run(
            [*zig, *plain, *flags, "tiny.c", *inputs, "-o", f"tiny.{suffix}"],
            cwd=folder,
            env=os.environ | {"ZIG_GLOBAL_CACHE_DIR": folder, "ZIG_LOCAL_CACHE_DIR": folder},
            check=True,
        )
        return Path(folder, f"tiny.{suffix}").read_bytes()


def core_name(platform):
    if platform.startswith("macosx"):
        return "@rpath/libtensorflow_framework.2.dylib"
    return "libtensorflow_framework.so.2"


def core(platform):
    return library(platform, core_name(platform), exports=("TF_Old", "TF_New"))


def op_library(platform):
    """It imports one symbol from the core, and one weakly."""
    symbols = {"exports": ("own",), "imports": ("TF_New",), "weak": ("optional",)}
    return library(platform, "op", **symbols, needs=(core(platform),))


def damaged(data, changes):
    """`changes` holds pairs of a position and a byte."""
    edited = bytearray(data)
    for position, value in changes:
        edited[position % len(edited)] = value
    return bytes(edited)
