"""The DLL that moves legacy TF Java's C API onto another core. native/redirect.c explains it."""

import zlib
from collections import Counter
from pathlib import Path

from oplink.cache.store import Cache
from oplink.errors import LinkError
from oplink.hosts.cores import Core
from oplink.toolchains import zig

REDIRECT_FILE = "oplink_redirect.dll"
_ALIGNMENT = 16  # functions this far apart have room for the 12-byte jump


def build_redirect(jni: Core, core: Core, cache: Cache) -> Path:
    with jni.open() as old, core.open() as new:
        api = {n: at for n, at in old.exports.items() if n.startswith(("TF_", "TFE_"))}
        unfit = [n for n, at in api.items() if n not in new.exports or at % _ALIGNMENT]
        size, crc = len(old.data), zlib.crc32(old.data)
    if unfit:
        raise LinkError(f"{jni.name} cannot be redirected: {', '.join(unfit)} do not fit.")
    # The linker folded functions with identical code into one. That code does the same in both
    # cores and may serve unrelated callers too, so it stays.
    sharers = Counter(api.values())
    functions = {name: address for name, address in api.items() if sharers[address] == 1}
    listed = " ".join(f"X({name}, {address:#x})" for name, address in functions.items())
    defines = {
        "JNI_VERSION": f'"{jni.tensorflow}"',
        "JNI_SIZE": f"{size}u",
        "JNI_CRC32": f"{crc:#x}u",
        "FUNCTIONS(X)": listed,
    }
    table = "".join(f"#define {name} {value}\n" for name, value in defines.items())
    return zig.build(
        "redirect.c",
        REDIRECT_FILE,
        cache,
        generated={"table.h": table},
        imports={core.name: functions},
    )
