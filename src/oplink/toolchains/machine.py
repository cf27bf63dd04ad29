"""Running a platform's programs here: natively, or Windows' under Wine."""

import os
import platform as this
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from oplink import files, process
from oplink.cache import conda
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Platform
from oplink.catalog.rules import rules, tools
from oplink.errors import ToolError

_CACHE_DRIVE = "O:"
_INSTALL_WINE = "apt install wine wine64 wine64-preloader"


@dataclass(frozen=True)
class Machine:
    """Runs programs natively."""

    platform: Platform
    launcher: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)

    @property
    def name(self) -> Literal["native", "wine"]:
        return "wine" if self.launcher else "native"

    def path(self, path: Path) -> str:
        """A path as the programs spell it."""
        return str(path.absolute())

    def path_list(self, paths: Sequence[Path]) -> str:
        return (";" if self.platform == WINDOWS else ":").join(map(self.path, paths))

    def run(
        self,
        program: Path,
        args: Sequence[str] = (),
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> process.Finished:
        argv = [*self.launcher, self.path(program), *args]
        env = {**self.env, **(env or {})}
        return process.run(argv, cwd=cwd, env=env, timeout=timeout)


@dataclass(frozen=True)
class Wine(Machine):
    """Runs Windows programs in oplink's own prefix."""

    cache_root: Path = Path()

    def path(self, path: Path) -> str:
        # A drive of its own hides a long or non-ASCII cache path, from which no JDK starts.
        path = path.absolute()
        if path.is_relative_to(self.cache_root):
            return "\\".join((_CACHE_DRIVE, *path.relative_to(self.cache_root).parts))
        return "Z:" + str(path).replace("/", "\\")


def native_platform() -> str:
    system = {"win32": "windows", "darwin": "macosx"}.get(sys.platform, sys.platform)
    processor = this.machine().lower()
    if sys.platform == "win32" and sysconfig.get_platform() == "win-amd64":
        processor = "amd64"  # Windows for ARM, which runs this x64 Python, runs the hosts too
    return system + "-" + {"amd64": "x86_64", "aarch64": "arm64"}.get(processor, processor)


def find_wine() -> str | None:
    named = os.environ.get("OPLINK_WINE") or os.environ.get("WINE")
    if native_platform() != "linux-x86_64" or named == "none":
        return None
    if named and not shutil.which(named):
        raise ToolError(f"OPLINK_WINE or WINE names {named}, which is not a program.", "Unset it.")
    return shutil.which(named) if named else shutil.which("wine64") or shutil.which("wine")


def why_not(platform: Platform) -> str | None:
    """How to get a run on `platform`, or None if its programs can run here."""
    if native_platform() == platform or (platform == WINDOWS and find_wine()):
        return None
    if platform == WINDOWS and sys.platform == "win32":
        return "with a Python for x64, which Windows for ARM runs too"
    if platform == WINDOWS:
        return f"on Windows, or under Wine.\nOn x86-64 Linux, install Wine with `{_INSTALL_WINE}`"
    return f"on a {platform} machine"


def machine_for(platform: Platform, cache: Cache) -> Machine:
    if native_platform() == platform:
        return Machine(platform)
    if reason := why_not(platform):
        raise ToolError(f"Programs for {platform} cannot run here.", f"Run this {reason}.")
    wine = str(find_wine())
    key = files.key(wine, cache.root, *(pin.digest for pin in tools().vc_runtime))
    prefix = cache.folder("wine", key, lambda to: _make_prefix(wine, to, cache), changes=True)
    return Wine(WINDOWS, (wine,), _wine_settings(prefix), cache.root)


def runtime_dlls(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.lower() in rules().vc_runtime)


def _wine_settings(prefix: Path, disabled: str = "") -> dict[str, str]:
    runtime = ",".join(sorted(name.removesuffix(".dll") for name in rules().vc_runtime))
    return {
        "WINEPREFIX": str(prefix),
        "WINEARCH": "win64",
        "WINEDEBUG": os.environ.get("WINEDEBUG", "-all"),
        # Microsoft's runtime, not Wine's; and no debugger, which would turn a crash into a hang.
        "WINEDLLOVERRIDES": f"{runtime}=n,b;{disabled}winedbg.exe,winemenubuilder.exe=d",
        "LC_ALL": "C.UTF-8",
        "DISPLAY": "",
    }


def _make_prefix(wine: str, prefix: Path, cache: Cache) -> None:
    runtime = conda.unpacked(tools().vc_runtime, cache)
    files.require_space(prefix, 1 << 30, "A Wine prefix")
    with cache.progress.step("Set up a Wine prefix"):
        # Without mscoree and mshtml, Wine does not offer to install Mono and Gecko.
        settings = _wine_settings(prefix, disabled="mscoree,mshtml,")
        for args in (["wineboot", "-i"], ["winecfg", "-v", "win10"]):
            finished = process.run([wine, *args], env=settings, timeout=600)
            if finished.code != 0:
                raise ToolError(
                    f"Wine failed to set up its prefix:\n{finished.tail()}",
                    "Install 64-bit Wine 8 or later, or skip the run check with --no-verify.",
                )
        for dll in runtime_dlls(runtime):
            files.write_whole(prefix / "drive_c/windows/system32" / dll.name, dll.read_bytes())
        (prefix / "dosdevices" / _CACHE_DRIVE.lower()).symlink_to(cache.root)
