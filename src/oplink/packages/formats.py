"""`--format`: turning finished bundles into the packages that the user asked for."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from importlib import import_module
from itertools import product
from typing import Literal

from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import HostInfo, Manifest
from oplink.catalog.hosts import WINDOWS, Host, Platform, minor
from oplink.catalog.pin import Pin
from oplink.errors import OplinkError, UsageError, suggest
from oplink.packages.dotnet import nupkg
from oplink.packages.java import packager as java_packages
from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Paste

Format = Literal["zip", "jar", "nupkg", "maven", "wheel"]
Destination = tuple[Host | HostInfo, Platform]
"""What a bundle is for, which decides the formats that it can take."""


@dataclass(frozen=True)
class Packager:
    write: Callable[[Sequence[Bundle], Packing], list[Packed]]
    obstacle: Callable[[Host | HostInfo, Platform], str | None] = lambda *_: None
    lines: str = ""
    """The module in `oplink.packages` that gives the lines to paste. It is slow to import."""
    build_tools: tuple[str, ...] = ()
    """A project that is built with one of these gets this format by default."""
    always: bool = False
    """Every bundle that can take this format gets it by default."""


def named(names: Iterable[str]) -> tuple[Format, ...]:
    """The formats of these names, once each and in the usual order."""
    wanted = [name.strip().lower() for name in names]
    for name in wanted:
        if name not in PACKAGERS:
            raise UsageError(f"There is no format '{name}'.", suggest(name, PACKAGERS))
    return tuple(name for name in PACKAGERS if name in wanted)


def default_formats(build_tool: str | None, uses: Sequence[Destination]) -> tuple[Format, ...]:
    """The zip, and what the build tool takes if a bundle can be made into that."""
    for_tool = (n for n, one in PACKAGERS.items() if one.always or build_tool in one.build_tools)
    return ("zip", *(name for name in for_tool if any(not obstacle(name, *use) for use in uses)))


def obstacle(wanted: Format, host: Host | HostInfo, platform: Platform) -> str | None:
    """Why a bundle for this host and platform cannot take the format, if it cannot."""
    return PACKAGERS[wanted].obstacle(host, platform)


def check_formats(formats: Sequence[Format], uses: Sequence[Destination]) -> None:
    """Refuse a format that no bundle can take, and a bundle that can take no format."""
    table = [[obstacle(wanted, *use) for wanted in formats] for use in uses]
    for reasons in (*table, *zip(*table, strict=True)):
        if all(reasons):
            raise UsageError(
                str(reasons[0]), "Change --format, or choose another host or platform."
            )


def need_java(formats: Sequence[Format]) -> bool:
    return "jar" in formats or "maven" in formats


def pins(formats: Sequence[Format]) -> list[Pin]:
    """What writing the formats downloads."""
    return java_packages.loader_pins() if need_java(formats) else []


def package(
    bundles: Sequence[Bundle], formats: Sequence[Format], packing: Packing
) -> tuple[list[Bundle], list[Paste]]:
    """Write each bundle's packages, but for those that are up to date, and give the lines."""
    check_formats(formats, [(one.manifest.host, one.manifest.platform) for one in bundles])
    done = {bundle.path: replace(bundle, packages=()) for bundle in bundles}
    hosts = dict.fromkeys(bundle.manifest.host.name for bundle in bundles)
    hosts_of: dict[Paste, dict[str, None]] = {}
    # An application has one host, so each host has lines of its own.
    for host, wanted in product(hosts, formats):
        able = []
        for bundle in (one for one in bundles if one.manifest.host.name == host):
            if reason := obstacle(wanted, bundle.manifest.host, bundle.manifest.platform):
                packing.cache.progress.warn(f"{bundle.manifest.name} gets no {wanted}. {reason}")
            else:
                able.append(bundle)
        packed = PACKAGERS[wanted].write(able, packing) if able else []
        for bundle, one in zip(able, packed, strict=True):
            so_far = done[bundle.path]
            paths, reused = so_far.packages + one.paths, so_far.reused and one.reused
            done[bundle.path] = replace(so_far, packages=paths, reused=reused)
        for lines in _lines(wanted, packed, packing) if able else ():
            hosts_of.setdefault(lines, {})[host] = None
    return [done[bundle.path] for bundle in bundles], [
        lines if its == hosts else replace(lines, where=f"{lines.where}, for {' or '.join(its)}")
        for lines, its in hosts_of.items()
    ]


def _lines(wanted: Format, packed: Sequence[Packed], packing: Packing) -> list[Paste]:
    if not PACKAGERS[wanted].lines:
        cores = (one.manifest for one in packed if one.manifest.kind == "core")
        return [_cmake(core) for core in cores if core.host.traits.cut_from_wheel]
    write = import_module(f"oplink.packages.{PACKAGERS[wanted].lines}").lines_to_paste
    try:
        return list(write(packed, packing))
    except OplinkError as error:  # a file that had no say in the host must not fail the build
        packing.cache.progress.warn(f"{error.cause} The lines are not fitted to your project.")
        return list(write(packed, replace(packing, project=None)))


def _zips(bundles: Sequence[Bundle], _packing: Packing) -> list[Packed]:
    return [Packed(bundle.manifest, (bundle.path,)) for bundle in bundles]


def _cmake(core: Manifest) -> Paste:
    return Paste(
        "With the zip unpacked in a folder of CMAKE_PREFIX_PATH, in CMakeLists.txt",
        f"find_package(tensorflow {minor(core.host.tensorflow)} CONFIG REQUIRED)\n"
        "target_link_libraries(app PRIVATE tensorflow::tensorflow)\n"
        "tensorflow_copy_dlls(app)\n",
    )


def _wheels(bundles: Sequence[Bundle], packing: Packing) -> list[Packed]:
    from oplink.packages.python.repack import write_wheel  # slow to import

    def write(bundle: Bundle) -> Packed:
        if target := packing.targets.get(bundle.manifest.name):
            return write_wheel(bundle, target, packing)
        why = "Importing a wheel loads every library, so build it without --for."
        packing.cache.progress.warn(f"{bundle.manifest.name} gets no wheel. {why}")
        return Packed(bundle.manifest, (bundle.path,))

    return list(map(write, bundles))


def _nupkg_obstacle(host: Host | HostInfo, platform: Platform) -> str | None:
    if platform != WINDOWS:
        return f"A NuGet package is for {WINDOWS} only, not for {platform}."
    if host.traits.is_python:
        return f"A NuGet package needs a standalone core, and {host.name} has Python's."
    if host.traits.borrows_core:
        return (
            f"A bundle for {host.name} holds a core, and a NuGet package of op libraries never "
            f"carries one. For .NET, the host is core-{host.tensorflow}."
        )
    return None


def _jar_obstacle(host: Host | HostInfo, platform: Platform) -> str | None:
    if host.traits.takes_jars:
        return None
    return f"A jar is for TF Java or DJL, and {host.name} is not a Java host."


def _wheel_obstacle(host: Host | HostInfo, platform: Platform) -> str | None:
    if host.traits.is_python:
        return None
    return f"A wheel is for a host such as python-2.22, and {host.name} is not Python."


_JVM_TOOLS = ("maven", "gradle", "gradle-kotlin", "sbt")
PACKAGERS: dict[Format, Packager] = {
    "zip": Packager(_zips),
    "jar": Packager(java_packages.write_jars, _jar_obstacle),
    "nupkg": Packager(nupkg.write_packages, _nupkg_obstacle, "dotnet.lines", ("dotnet",)),
    "maven": Packager(java_packages.write_repository, _jar_obstacle, "java.lines", _JVM_TOOLS),
    "wheel": Packager(_wheels, _wheel_obstacle, "python.installing", always=True),
}
