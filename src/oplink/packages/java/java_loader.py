"""Compiling the Java loader."""

from pathlib import Path
from typing import cast

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog.hosts import Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.toolchains import jdk
from oplink.toolchains.machine import Machine, native_platform

_FLAGS = ("--release", "8", "-proc:none", "-encoding", "UTF-8", "-d", ".")


def this_machine() -> Machine:
    return Machine(cast(Platform, native_platform()))


def pins(machine: Machine) -> list[Pin]:
    """What `compile_loader` downloads."""
    return jdk.pins(machine.platform) if machine.platform in tools().jdk else []


def compile_loader(machine: Machine, cache: Cache) -> Path:
    """A folder of classes. The pinned JDK comes first, since another may give other bytes."""
    platform = machine.platform
    home = jdk.pinned(platform, cache) if pins(machine) else jdk.java_home(platform, cache)
    sources = sorted(Path(__file__).parent.glob("*.java"))

    def make(folder: Path) -> None:
        with cache.progress.step("Compile the Java loader"):
            flags = [*_FLAGS, "-cp", "."]
            jdk.javac(home, machine, sources, flags, folder, "Leave jar out of --format.")

    return cache.folder("classes", files.key(home, _FLAGS, *map(files.sha256, sources)), make)
