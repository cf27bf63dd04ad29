"""Compiling the Java loader."""

import shutil
from pathlib import Path
from typing import cast

from oplink import files
from oplink.catalog.hosts import Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.errors import ToolError
from oplink.inputs.cache import Cache
from oplink.steps.packages.parts import HERE
from oplink.tools import jdk
from oplink.tools.machine import Machine, native_platform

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
    sources = sorted((HERE / "java").glob("*.java"))

    def make(folder: Path) -> None:
        for source in sources:
            shutil.copyfile(source, folder / source.name)
        javac = jdk.program(home, "javac", platform)
        args = [*_FLAGS, "-cp", ".", *(source.name for source in sources)]
        with cache.progress.step("Compile the Java loader"):
            finished = machine.run(javac, args, cwd=folder, timeout=600)
        if finished.code != 0:
            raise ToolError(f"{javac} failed:\n{finished.tail()}", "Leave jar out of --format.")

    return cache.folder("classes", files.key(home, _FLAGS, *map(files.sha256, sources)), make)
