"""Java, Maven, Gradle and .NET, for the tests of packages."""

import os
import shutil
import tomllib
from pathlib import Path

import pytest

from oplink import process
from oplink.cache import conda
from oplink.catalog import lookup
from oplink.catalog.pin import Pin
from oplink.hosts import runners
from oplink.toolchains import jdk
from oplink.toolchains.machine import native_platform
from support.tools import require, unzip

LINUX = "linux-x86_64"
_QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"  # these builds end before a JIT pays off
_DOTNET_ENV = {
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "true",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "false",
    "DOTNET_NOLOGO": "1",
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_EnableDiagnostics": "0",
    "NuGetAudit": "false",
}


def succeeded(finished):
    assert finished.code == 0, finished.tail(40)
    return finished.output


def require_linux():
    if native_platform() != LINUX:
        pytest.skip("its tools are pinned for x86-64 Linux only")


def _pins(name):
    pins = tomllib.loads(Path(__file__).with_name("programs.toml").read_text("utf-8"))[name]
    return [Pin(**pin) for pin in pins]


def fetched(name, cache):
    """The folder of an entry of programs.toml."""
    return conda.unpacked(_pins(name), cache)


def java(host_name, class_path, args, machine, cache, *, cwd, options=(), home=None):
    """Run a class with a host's jars, and with the JDK's own default charset, as a user would."""
    host, platform = lookup.host(host_name), machine.platform
    settings = runners.java_options(host, machine, cwd, cache)
    settings = [item for item in settings if not item.startswith("-Dfile.encoding")]
    program = jdk.program(home or jdk.pinned(platform, cache), "java", platform)
    jars = machine.path_list([*class_path, *runners.class_path(host, platform, cache)])
    args = [*settings, f"-Duser.home={machine.path(cwd)}", *options, "-cp", jars, *args]
    return machine.run(program, args, cwd=cwd, env=runners.JAVA_ENV, timeout=600)


def javac(sources, class_path, folder, cache):
    """Compile for Java 8, with this machine's JDK since it starts sooner than one under Wine."""
    require_linux()
    folder.mkdir(exist_ok=True)
    program = jdk.program(jdk.pinned(LINUX, cache), "javac", LINUX)
    flags = ["--release", "8", "-proc:none", "-encoding", "UTF-8", "-d", folder]
    succeeded(process.run([program, *flags, "-cp", ":".join(map(str, class_path)), *sources]))
    return folder


def _maven_repository(cache):
    return f"-Dmaven.repo.local={cache.root / 'tests' / 'maven'}"


def forget_installed_jars(cache):
    shutil.rmtree(cache.root / "tests" / "maven" / "oplink", ignore_errors=True)


def mvn(args, cwd, cache, *, major=3):
    require_linux()
    env = {"JAVA_TOOL_OPTIONS": _QUICK_JVM, "LC_ALL": "C.UTF-8"}
    program = [require(shutil.which("mvn"), "needs Maven on PATH")]
    if major == 4:
        (pin,) = _pins("maven4")
        home = cache.folder("maven", pin.sha256[:16], lambda to: unzip(cache.fetch(pin), to))
        program = ["sh", *home.glob("*/bin/mvn")]
    argv = [*program, "-B", _maven_repository(cache), *args]
    return process.run(argv, cwd=cwd, env=env, timeout=900)


def gradle(args, cwd, cache, *, offline=True):
    require_linux()
    env = {
        "JAVA_HOME": str(jdk.pinned(LINUX, cache)),
        "GRADLE_USER_HOME": str(cwd / ".gradle-home"),
        "LC_ALL": "C.UTF-8",
        "JAVA_TOOL_OPTIONS": _QUICK_JVM,
    }
    flags = [*["--offline"] * offline, "--no-daemon", _maven_repository(cache)]
    program = fetched("gradle", cache) / "bin" / "gradle"
    return process.run([program, *flags, *args], cwd=cwd, env=env, timeout=900)


def dotnet_env(home, cache):
    """What the SDK runs with. Its packages are kept under `home`."""
    require_linux()
    root = fetched("dotnet_sdk", cache) / "lib" / "dotnet"
    places = {
        "DOTNET_ROOT": root,
        "DOTNET_CLI_HOME": home / ".dotnet",
        "NUGET_PACKAGES": home / ".nuget",
        "LIB": "",  # MSVC's, of which the C# compiler would warn
        "PATH": f"{root}{os.pathsep}{os.environ['PATH']}",
    }
    return _DOTNET_ENV | {name: str(path) for name, path in places.items()}


def dotnet_sdk(args, cwd, cache):
    env = dotnet_env(cwd, cache)
    argv = [Path(env["DOTNET_ROOT"], "dotnet"), *args, "--disable-build-servers", "-maxcpucount:1"]
    return process.run(argv, cwd=cwd, env=env, timeout=900)


def require_nuget():
    """The client that restores a packages.config. Its Mono stands in for .NET Framework."""
    require_linux()
    return require(shutil.which("nuget"), "needs Debian's nuget on PATH")


def nuget(args, cwd):
    program = require_nuget()
    env = dict.fromkeys(("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(cwd / ".mono"))
    return process.run([program, *args, "-NonInteractive"], cwd=cwd, env=env, timeout=30)


def windows_dotnet(args, cwd, windows, cache):
    program = fetched("windows_dotnet", cache) / "dotnet" / "dotnet.exe"
    return windows.run(program, args, cwd=cwd, env=_DOTNET_ENV, timeout=600)
