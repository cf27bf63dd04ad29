"""Looking around a user's project, to see in which of its files the lines belong."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

from oplink.errors import OplinkError
from oplink.packages.paste import seen_from


def upwards(folder: Path, *names: str) -> Iterator[Path]:
    """What has one of these names, in any case, in the folder and those above it. Nearest first."""
    wanted = {name.lower() for name in names}
    for one in (folder, *folder.parents):
        with suppress(OSError):
            names_here = os.listdir(one)  # noqa: PTH208, as a Path for each entry is slow
            yield from sorted(one / name for name in names_here if name.lower() in wanted)


def xml_of(path: Path) -> Element:
    """Empty if the file is absent or unreadable, which must not fail a finished build."""
    from oplink.projects.text_file import read_bytes  # most builds look at no project

    with suppress(OplinkError, OSError):
        return _parsed(path, read_bytes(path))
    return Element("absent")


@lru_cache(maxsize=16)
def _parsed(path: Path, data: bytes) -> Element:
    """Every module of a build asks for the same few shared files."""
    from oplink.projects.xml_file import read_xml  # slow to import

    return read_xml(path)  # type: ignore[return-value]


def in_home(name: str) -> Path:
    with suppress(RuntimeError):  # a user of a container may have no home
        return Path.home() / name
    return Path("~", name)


def shown(path: Path, folder: Path) -> str:
    return seen_from(path, folder).as_posix()
