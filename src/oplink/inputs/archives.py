"""Reading zips and wheels that may be hostile or damaged."""

import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import BadZipFile, ZipFile

from oplink import files
from oplink.binary.identify import identify, read_head
from oplink.errors import InputError

_LARGEST = 16 << 30
_HARMLESS = 64 << 20
_DENSEST = 200  # real wheels and jars unpack to less than ten times their size
_UNSAFE_PART = re.compile(
    r"\.\.|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*[:\x00-\x1f].*", re.IGNORECASE | re.DOTALL
)
_LICENCE = re.compile(r"(?i)(licen[cs]e|notice|copying|third_party_notices).*(?<!\.py)(?<!\.h)")
_FIX = "Get the archive again from a source that you trust."


def check_members(archive: Path, members: Iterable[tuple[str, int]]) -> None:
    """Refuse files, given as (name, size), that would escape, collide or flood the disk."""
    seen: dict[str, str] = {}
    total = 0
    for name, size in members:
        parts = [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]
        if name.startswith(("/", "\\")) or any(map(_UNSAFE_PART.fullmatch, parts)):
            raise InputError(f"{archive} holds {name!r}, which would escape its folder.", _FIX)
        folded = "/".join(part.rstrip(". ") for part in parts).casefold()
        if folded in seen:
            raise InputError(
                f"{archive} holds {seen[folded]!r} and {name!r}, which are one file on Windows.",
                _FIX,
            )
        seen[folded] = name
        total += size
    if total > _LARGEST or total > max(_HARMLESS, _DENSEST * archive.stat().st_size):
        raise InputError(f"{archive} would unpack to an absurd {total >> 20} MB.", _FIX)


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    """Open a zip, jar, nupkg or wheel. What is read from a wheel is checked against its RECORD."""
    from wheel.wheelfile import WHEEL_INFO_RE, WheelError, WheelFile

    identity = identify(read_head(path))
    if identity.format != "zip":
        raise InputError(f"{path} is {identity}, not a zip archive.", _FIX)
    damage = (BadZipFile, WheelError, zlib.error, EOFError, NotImplementedError, UnicodeError)
    try:
        archive = WheelFile(path) if WHEEL_INFO_RE.match(path.name) else ZipFile(path)
    except (*damage, ValueError) as error:
        raise InputError(f"{path} is truncated or damaged: {error}.", _FIX) from None
    with archive:
        entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
        if any(entry.header_offset < 0 for entry in entries):
            raise InputError(f"{path} is truncated or damaged: its start is missing.", _FIX)
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{path} is encrypted.", "Unpack it yourself and name the files.")
        check_members(path, ((entry.filename, entry.file_size) for entry in entries))
        try:
            yield archive
        except damage as error:
            raise InputError(f"{path} is truncated or damaged: {error}.", _FIX) from None


def member_names(archive: ZipFile) -> list[str]:
    return sorted(name for name in archive.namelist() if not name.endswith("/"))


def extract(archive: ZipFile, member: str, destination: Path) -> Path:
    return stream(archive.open(member), destination)


def stream(source: IO[bytes], destination: Path) -> Path:
    """Copy an open member of any archive into a file, and close it."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    with source, destination.open("wb") as file:
        shutil.copyfileobj(source, file, files.CHUNK)
    return destination


def licences(archive: ZipFile) -> dict[str, bytes]:
    """The distinct licence and notice texts of a wheel: its own, then its dependencies'."""
    found: dict[str, bytes] = {}
    for member in sorted(member_names(archive), key=lambda member: member.count("/")):
        *folders, name = member.split("/")
        if _LICENCE.fullmatch(name) and (text := archive.read(member)) not in found.values():
            name = f"{folders[-1]}-{name}" if "include" in folders else name
            taken = name.casefold() in map(str.casefold, found)
            found[f"{len(found)}-{name}" if taken else name] = text
    return found
