"""TensorFlow for Python and what it requires, installed in the cache from pinned wheels."""

import re
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from oplink import files
from oplink.binary.pe import open_image
from oplink.binary.version import core_version
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.pin import Pin
from oplink.catalog.records import RECORDS
from oplink.catalog.strict import load
from oplink.hosts.cores import Core, python_core_of

REQUIREMENTS = RECORDS / "python-requirements.json"
# Nothing runs these, and the paths of the headers are too long for Windows.
_UNUSED = re.compile(r"tensorflow/(include|xla_aot_runtime_src)/|.*\.lib$|[^/]+\.data/(?!p\w+lib/)")


@cache
def _requirements() -> dict[str, tuple[Pin, ...]]:
    return load(REQUIREMENTS, dict[str, tuple[Pin, ...]])


def requirements_of(host: Host) -> tuple[Pin, ...]:
    """What the host's TensorFlow and oplink's wheel require, as lock_python.py chose it."""
    return _requirements()[host.name]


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
