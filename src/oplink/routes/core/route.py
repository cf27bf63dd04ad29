"""Staging a bundle that is a core, laid out like the libtensorflow C zip."""

from pathlib import Path

from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input
from oplink.hosts.cores import Core
from oplink.hosts.cut_core import CORE_FILE, companions
from oplink.hosts.provide import core_pins
from oplink.routes.core import java
from oplink.routes.core.headers import c_headers
from oplink.routes.job import Staged
from oplink.toolchains import zig

_CMAKE_FILES = Path(__file__).with_name("cmake_package")


def pins(host: Host) -> list[Pin]:
    """The core's wheel, and then whatever else the bundle is made from."""
    if host.natives:
        return [*core_pins(host, WINDOWS), *host.jars]
    lender = lookup.host(host.c_headers or host.name)
    return list(dict.fromkeys(one.archives[WINDOWS] for one in (host, lender)))


def stage(host: Host, core: Core, lib: Path, cache: Cache) -> Staged:
    """All that the bundle holds beside `core`. New files go into `lib`."""
    if host.natives:
        return java.stage(host, host.natives, core, cache)
    wheels = pins(host)
    with core.open() as image:
        zig.import_library(image, CORE_FILE, lib / "tensorflow.lib", cache)
    with archives.open_zip(cache.fetch(wheels[0])) as wheel:
        licences = archives.licences(wheel)
    with archives.open_zip(cache.fetch(wheels[-1])) as wheel:
        headers = {f"include/{name}": text for name, text in c_headers(wheel).items()}
    return Staged(
        support=companions(core) | {lib / "tensorflow.lib": "it is the import library"},
        licences=licences,
        inputs=list(map(Input.of, wheels)),
        texts=headers | cmake_package(host.tensorflow),
    )


def cmake_package(tensorflow: str) -> dict[str, bytes]:
    """Its members, in a folder that `find_package` searches below the unpacked bundle."""
    return {
        f"cmake/{path.name}": path.read_bytes().replace(b"@VERSION@", tensorflow.encode())
        for path in sorted(_CMAKE_FILES.glob("*.cmake"))
    }
