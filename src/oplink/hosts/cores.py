"""Finding the core in a DLL, jar, zip or nupkg."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from oplink import files
from oplink.binary.identify import is_archive
from oplink.binary.pe import Image, open_image
from oplink.binary.version import core_version
from oplink.catalog.hosts import Host, Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import rules, unix_rules
from oplink.errors import InputError

if TYPE_CHECKING:
    from oplink.cache.store import Cache

_WHICH_FILE = (
    "Give the host's tensorflow_cc.dll or tensorflow.dll, or the jar or zip that holds it."
)


@dataclass(frozen=True)
class Core:
    """A core on disk, with the libraries that it needs beside it."""

    path: Path
    tensorflow: str
    known_sha256: str | None = field(default=None, compare=False)
    """What the cache recorded, which spares hashing up to 1 GB."""

    @property
    def name(self) -> str:
        """The name by which op libraries import it."""
        return self.path.name

    @cached_property
    def sha256(self) -> str:
        return self.known_sha256 or files.sha256(self.path)

    @contextmanager
    def open(self) -> Iterator[Image]:
        with open_image(self.path, self.name) as image:
            yield image


def read_core(path: Path) -> Core:
    with open_image(path) as image:
        version = core_version(image)
    if version is None:
        raise InputError(f"{path} is not a TensorFlow core: it has no TF_Version.", _WHICH_FILE)
    if path.name.lower() in rules().python_cores:
        raise InputError(
            f"{path} is Python's core, which no other language can load.",
            f"Make a standalone one with: oplink core {version}",
        )
    if not path.name.isascii():
        raise InputError(f"No DLL can import a name like {path.name}.", "Restore the core's name.")
    return Core(path.absolute(), version)


def file_core(path: Path, cache: "Cache | None" = None) -> Core:
    """The core of a file given with --core. An archive is unpacked into the cache, once."""
    if not is_archive(path):
        return read_core(path)
    from oplink.cache.store import Cache  # slow to import, and a DLL does not need it

    key, cache = files.sha256(path)[:16], cache or Cache()
    return cached_core(cache.folder("cores", key, lambda to: _unpack(path, to)), cache)


def core_from_pin(pin: Pin, cache: "Cache") -> Core:
    key = cache.path_of(pin).parent.name
    return cached_core(cache.folder("cores", key, lambda to: _unpack(cache.fetch(pin), to)), cache)


def cached_core(folder: Path, cache: "Cache") -> Core:
    """The core in a folder of the cache."""
    core = find_core([path.name for path in folder.iterdir()])
    if core is None:
        raise InputError(f"{folder} has lost its core.", "Delete that folder.")
    return replace(read_core(folder / core), known_sha256=cache.known_sha256(folder / core))


def _unpack(path: Path, folder: Path) -> None:
    """Unpack the core and the DLLs beside it, but for copies of Windows' own."""
    from oplink.cache import archives

    with archives.open_zip(path) as archive:
        members = archives.member_names(archive)
        core = find_core(members)
        if core is None:
            wheel = "For a wheel's core, use `oplink core`. " if path.suffix == ".whl" else ""
            raise InputError(f"{path} holds no Windows core of TensorFlow.", wheel + _WHICH_FILE)
        wanted = [
            member
            for member in members
            if posixpath.dirname(member) == posixpath.dirname(core)
            and member.lower().endswith(".dll")
            and not rules().is_system(posixpath.basename(member))
        ]
        archives.unpack(archive, wanted, folder, posixpath.basename)


def python_core_of(sizes: Mapping[str, int], wheel: str) -> str:
    """The larger of Python's cores in a wheel: where there are two, the other is a shell."""
    found = [name for name in sizes if posixpath.basename(name).lower() in rules().python_cores]
    if not found:
        raise InputError(f"{wheel} holds no core.", "It may be a shell for another wheel.")
    return max(found, key=sizes.__getitem__)


def find_core(members: list[str]) -> str | None:
    """The archive member that is the x86-64 Windows core."""
    for name in rules().standalone_cores:
        found = [member for member in members if posixpath.basename(member).lower() == name]
        if found:
            return min(found, key=lambda member: not re.search("x64|x86_64|amd64", member))
    return None


def unix_core(host: Host, platform: Platform, cache: "Cache") -> Core:
    """The host's libtensorflow_framework. No op library links to the far larger rest."""
    pin = host.archives[platform]
    key = cache.path_of(pin).parent.name
    folder = cache.folder("unix-cores", key, lambda to: _unpack_unix(cache.fetch(pin), to))
    path = next(path for path in folder.iterdir() if unix_rules().is_core(path.name))
    return Core(path, host.tensorflow, cache.known_sha256(path))


def _unpack_unix(path: Path, folder: Path) -> None:
    from oplink.cache import archives

    with archives.open_zip(path) as archive:
        member = next(filter(unix_rules().is_core, archives.member_names(archive)), None)
        if member is None:
            raise InputError(f"{path} holds no libtensorflow_framework.", "Check the host's pin.")
        archives.unpack(archive, [member], folder, posixpath.basename)
