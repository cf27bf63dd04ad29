"""A JDK for a platform: the user's if there is one, else the pinned one."""

import locale
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from oplink import files
from oplink.cache import conda, place
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.errors import ToolError
from oplink.toolchains.machine import Machine, runtime_dlls

_OLDEST = 11


def program(home: Path, name: str, platform: Platform) -> Path:
    return home / "bin" / (f"{name}.exe" if platform == WINDOWS else name)


def installed(platform: Platform) -> Path | None:
    """The home of a 64-bit JDK that is new enough and runs on `platform`."""
    homes = [os.environ.get("OPLINK_JAVA_HOME"), os.environ.get("JAVA_HOME")]
    if javac := shutil.which("javac"):
        homes.append(str(Path(javac).resolve().parent.parent))
    processor = 'OS_ARCH="aarch64"' if platform.endswith("arm64") else 'OS_ARCH="(x86_64|amd64)"'
    for home in (Path(home) for home in homes if home and _can_spell(home)):
        if program(home, "javac", platform).is_file() and (home / "release").is_file():
            release = (home / "release").read_text("utf-8", errors="replace")
            version = re.search(r'JAVA_VERSION="(\d+)', release)
            if version and int(version[1]) >= _OLDEST and re.search(processor, release):
                return home
    return None


def _can_spell(path: str | Path) -> bool:
    """Java's launcher knows its own path and its arguments only in Windows' ANSI code page."""
    code_page = locale.getencoding()
    spelled = str(path).encode(code_page, "replace").decode(code_page)
    return not place.ON_WINDOWS or spelled == str(path)


def pins(platform: Platform) -> list[Pin]:
    """What `pinned` downloads."""
    if platform not in tools().jdk:
        raise ToolError(
            f"There is no JDK {_OLDEST} or later for {platform} here.",
            "Install one and set JAVA_HOME.",
        )
    return [tools().jdk[platform], *(tools().old_vc_runtime if platform == WINDOWS else ())]


def pinned(platform: Platform, cache: Cache) -> Path:
    """The pinned JDK's home. On Windows it carries VC runtime 14.29, as many users' JDKs do."""
    jdk, *runtime = pins(platform)
    home = "Library/lib/jvm" if platform == WINDOWS else "lib/jvm"

    def make(folder: Path) -> None:
        conda.unpack([jdk], folder, cache)
        for dll in runtime_dlls(conda.unpacked(runtime, cache)) if runtime else ():
            shutil.copyfile(dll, folder / home / "bin" / dll.name)

    return cache.folder("jdk", files.key(*(pin.digest for pin in pins(platform))), make) / home


def java_home(platform: Platform, cache: Cache) -> Path:
    return installed(platform) or pinned(platform, cache)


def javac(
    home: Path,
    machine: Machine,
    sources: Sequence[Path],
    flags: Sequence[str],
    folder: Path,
    fix: str,
) -> None:
    """Compile copies of `sources` in `folder`. `fix` is the advice if that fails."""
    if not _can_spell(folder):
        cause = f"Java cannot open {folder}: Windows' code page lacks one of its characters."
        raise ToolError(cause, place.SHORT_FOLDER)
    for source in sources:
        shutil.copyfile(source, folder / source.name)
    compiler = program(home, "javac", machine.platform)
    args = [*flags, *(source.name for source in sources)]
    finished = machine.run(compiler, args, cwd=folder, timeout=600)
    if finished.code != 0:
        raise ToolError(f"{compiler} failed:\n{finished.tail()}", fix)
