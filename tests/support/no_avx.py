"""A processor without AVX."""

import shutil
from dataclasses import replace
from pathlib import Path

from support.tools import require


def nehalem(windows):
    """The machine `windows`, under QEMU."""
    qemu = require(windows.name == "wine" and shutil.which("qemu-x86_64"), "needs qemu-user")
    wine = Path(windows.launcher[0])
    require(wine.read_bytes().startswith(b"\x7fELF"), "needs OPLINK_WINE to name wine64 itself")
    return replace(
        windows,
        launcher=(qemu, "-cpu", "Nehalem", str(wine)),
        env={**windows.env, "WINELOADERNOEXEC": "1"},
    )
