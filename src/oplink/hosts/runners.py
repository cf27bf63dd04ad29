"""Starting each kind of host."""

import os
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from oplink import files
from oplink.cache import conda
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.hosts.cores import core_from_pin
from oplink.hosts.java_natives import class_path_entry
from oplink.hosts.plan import Runner
from oplink.hosts.python_packages import python_of, requirements_of
from oplink.process import Finished
from oplink.toolchains import jdk, zig
from oplink.toolchains.machine import Machine

_JAVA = Path(__file__).with_name("java")
_QUIET = {"TF_CPP_MIN_LOG_LEVEL": "2"}
# Unless it is offline, DJL reports its use to its makers and may download another core.
JAVA_ENV = _QUIET | {"DJL_OFFLINE": "true", "OPT_OUT_TRACKING": "true"}


def is_java(host: Host) -> bool:
    return host.traits.java_main is not None


def runner_pins(host: Host, platform: Platform) -> list[Pin]:
    """What a run in `host` downloads, besides the host's core."""
    pins = [*host.jars, *(tools().vc_runtime if platform == WINDOWS else ())]
    if host.traits.is_python:
        return [*pins, *tools().python_of(python_of(host)), *requirements_of(host)]
    return pins + (jdk.pins(platform) if is_java(host) and not jdk.installed(platform) else [])


def class_path(host: Host, platform: Platform, cache: Cache) -> list[Path]:
    jars = list(map(cache.fetch, host.jars))
    if host.natives and platform == WINDOWS:
        return [*jars, class_path_entry(host, host.natives, cache)]
    return jars if host.traits.core_by_property else [*jars, cache.fetch(host.archives[platform])]


def _unpacked(host: Host, machine: Machine, cache: Cache) -> Path:
    return cache.root / "java" / f"{host.name}-{machine.platform}"


def java_options(host: Host, machine: Machine, temporary: Path, cache: Cache) -> list[str]:
    """Options that keep a Java host's files inside the cache."""
    unpacked = _unpacked(host, machine, cache)
    return [
        # JDK 17 would hand TensorFlow its paths in the ANSI code page.
        "-Dfile.encoding=UTF-8",
        "-XX:TieredStopAtLevel=1",
        f"-Djava.io.tmpdir={machine.path(temporary)}",
        f"-Dorg.bytedeco.javacpp.cachedir={machine.path(unpacked)}",
        *(_djl_options(host, machine, unpacked, cache) if host.traits.core_by_property else ()),
    ]


def _djl_options(host: Host, machine: Machine, unpacked: Path, cache: Cache) -> list[str]:
    # DJL's CPU jar for Windows calls itself a CUDA build, so DJL passes it over on the class path.
    core = core_from_pin(host.archives[machine.platform], cache)
    return [
        "-Dai.djl.offline=true",
        f"-DDJL_CACHE_DIR={machine.path(unpacked)}",
        f"-DTENSORFLOW_LIBRARY_PATH={machine.path(core.path.parent)}",
    ]


def compile_java(
    sources: Sequence[Path], jars: Sequence[Path], machine: Machine, cache: Cache
) -> Path:
    """A folder of classes, compiled once by the JDK that will run them."""
    home = jdk.java_home(machine.platform, cache)

    def make(folder: Path) -> None:
        flags = ["-proc:none", "-encoding", "UTF-8", "-cp", machine.path_list(jars), "-d", "."]
        jdk.javac(home, machine, sources, flags, folder, "Set OPLINK_JAVA_HOME to a JDK.")

    key = files.key(home, *jars, *map(files.sha256, sources))
    return cache.folder("classes", key, make)


def java_runner(host: Host, machine: Machine, cache: Cache) -> Runner:
    jars = class_path(host, machine.platform, cache)
    main = str(host.traits.java_main)
    classes = compile_java([_JAVA / "Runner.java", _JAVA / f"{main}.java"], jars, machine, cache)
    java = jdk.program(jdk.java_home(machine.platform, cache), "java", machine.platform)

    def start(folder: Path, timeout: float) -> Finished:
        args = [*java_options(host, machine, folder, cache), "-XX:-CreateCoredumpOnCrash", "-cp"]
        args += [machine.path_list([classes, *jars]), main]
        # The host unpacks its core on first use, and Wine's file locks do not guard that.
        used = _unpacked(host, machine, cache) / "used"
        with nullcontext() if used.exists() else cache.lock("java", host.name, machine.platform):
            finished = machine.run(java, args, cwd=folder, env=JAVA_ENV, timeout=timeout)
        if finished.code == 0 and used.parent.is_dir():
            used.touch()
        return finished

    return Runner(host.name, machine, start)


def c_runner(name: str, core: Path, machine: Machine, cache: Cache) -> Runner:
    """A client of the C API, in a process that holds nothing else."""
    program = zig.build("runner.c", "runner.exe", cache)
    env = dict(_QUIET)
    if machine.name == "native":  # for a Windows that has no VC runtime installed
        runtime = conda.unpacked(tools().vc_runtime, cache)
        env["PATH"] = os.pathsep.join([os.environ.get("PATH", ""), str(runtime)])

    def start(folder: Path, timeout: float) -> Finished:
        (folder / "core.txt").write_bytes(machine.path(core).encode())
        return machine.run(program, cwd=folder, env=env, timeout=timeout)

    return Runner(name, machine, start)
