"""TensorFlow for Python and what it requires, installed in the cache from pinned wheels."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from msgspec.structs import replace

from oplink import files
from oplink.binary.pe import open_image
from oplink.binary.version import core_version
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.pin import Pin
from oplink.catalog.records import RECORDS
from oplink.catalog.strict import Strict, load
from oplink.hosts.cores import Core, python_core_of

REQUIREMENTS = RECORDS / "python-requirements.json"
# Nothing runs these, and the paths of the headers are too long for Windows.
_UNUSED = re.compile(r"tensorflow/(include|xla_aot_runtime_src)/|.*\.lib$|[^/]+\.data/(?!p\w+lib/)")


class Environments(Strict, frozen=True):
    """What lock_python.py chose for the run check."""

    wheels: dict[str, Pin]
    hosts: dict[str, dict[str, tuple[str, ...]]]
    """Host -> Python, oldest first -> the names of the wheels. TensorFlow's is the first."""


@cache
def environments() -> Environments:
    return load(REQUIREMENTS, Environments)


def requirements_of(host: Host) -> list[Pin]:
    """What the host's TensorFlow and oplink's wheels require."""
    _, *names = environments().hosts[host.name][python_of(host)]
    return [environments().wheels[name] for name in names]


def in_each_python(host: Host) -> dict[str, Host]:
    """The host with its wheel for each Python, oldest first. The catalog has the newest."""
    locked = environments().hosts.get(host.name, {}) if host.traits.is_python else {}
    pins = {python: environments().wheels[names[0]] for python, names in locked.items()}
    return {
        python: replace(host, tensorflow=pin.file_name.split("-")[1], archives={WINDOWS: pin})
        for python, pin in pins.items()
    }


def python_of(host: Host) -> str:
    """The minor version of CPython that the host's pinned wheel is for, such as 3.11."""
    tag = host.archives[WINDOWS].file_name.split("-")[-3]
    return f"3.{tag.removeprefix('cp3')}"


def install(wheels: Sequence[Path], folder: Path) -> None:
    """Put what the wheels let Python import in `folder`."""
    for wheel in wheels:
        with archives.open_zip(wheel) as archive:
            wanted = [name for name in archives.member_names(archive) if not _UNUSED.match(name)]
            archives.unpack(archive, wanted, folder, partial(re.sub, r"^[^/]+\.data/\w+/", ""))


def installed(pins: Sequence[Pin], cache: Cache) -> Path:
    def make(folder: Path) -> None:
        wheels = [cache.fetch(pin) for pin in pins]
        with cache.progress.step(f"Install {wheels[0].name}" + (" and more" if pins[1:] else "")):
            install(wheels, folder)

    return cache.folder("site", files.key(*(pin.digest for pin in pins)), make)


def python_core(wheel: Pin, cache: Cache) -> Core:
    """It has no known hash: in a folder of so many files, the cache checks only their sizes."""
    folder = installed([wheel], cache) / "tensorflow" / "python"
    sizes = {path.name: path.stat().st_size for path in folder.glob("*")}
    path = folder / python_core_of(sizes, wheel.file_name)
    with open_image(path) as image:
        return Core(path, str(core_version(image)))
