"""Reading zips and wheels that may be hostile or damaged."""

import csv
import lzma
import re
import shutil
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from fnmatch import fnmatchcase
from pathlib import Path
from typing import IO, Any, Self
from zipfile import BadZipFile, ZipFile, ZipInfo

from wheel.wheelfile import WHEEL_INFO_RE, WheelError, WheelFile

from oplink import files
from oplink.binary.identify import identify, read_head
from oplink.errors import InputError

DAMAGE = (BadZipFile, zlib.error, lzma.LZMAError, EOFError, NotImplementedError, UnicodeError)
"""What damaged data raises. gzip and bzip2 raise an OSError with no number."""
_LARGEST = 16 << 30
_HARMLESS = 64 << 20
_DENSEST = 200  # real wheels and jars unpack to less than ten times their size
_ESCAPES = re.compile(r"^[/\\]|^[A-Za-z]:[/\\]|(^|[/\\])\.\.([/\\]|\Z)")
_NOT_ON_WINDOWS = re.compile(
    r"\.\.[. ]+|(con|prn|aux|nul|com\d|lpt\d)(\..*)?|.*[:\x00-\x1f].*", re.IGNORECASE | re.DOTALL
)
_LICENCE = re.compile(r"(?i)(licen[cs]e|notice|copying|third_party_notices).*(?<!\.py)(?<!\.h)")
_RECORD = re.compile(r"([\w.+!]{1,99}-[\w.+!]{1,99})\.dist-info/RECORD", re.ASCII)
_FIX = "Get the archive again from a source that you trust."


def _parts(name: str) -> list[str]:
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".")]


def is_portable(name: str) -> bool:
    """Whether Windows can give a file this path. A colon or a device's name rules that out."""
    return not any(map(_NOT_ON_WINDOWS.fullmatch, _parts(name)))


def require_plausible(archive: Path, size: int, densest: int = _DENSEST) -> None:
    """Refuse an archive that unpacks to `size` bytes or more, if that would flood the disk."""
    if size > _HARMLESS and size > (limit := min(_LARGEST, densest * archive.stat().st_size)):
        raise InputError(
            f"{archive} would unpack to an absurd {size >> 20} MB, "
            f"and the limit for its size is {max(limit, _HARMLESS) >> 20} MB.",
            "If you trust it, unpack it yourself and give the files.",
        )


def _unwritable(archive: Path, members: Iterable[tuple[str, int]]) -> dict[str, str]:
    """Why each member that cannot become a file of its own cannot. Hostile ones are refused."""
    seen: dict[str, str] = {}
    problems: dict[str, str] = {}
    total = 0
    for name, size in members:
        if _ESCAPES.search(name):
            raise InputError(f"{archive} holds {name!r}, which would escape its folder.", _FIX)
        folded = "/".join(part.rstrip(". ") for part in _parts(name)).casefold()
        if not is_portable(name):
            problems[name] = f"{name!r}, which on Windows would escape into a stream or device"
        elif folded in seen:
            both = f"{seen[folded]!r} and {name!r}, which are one file on Windows"
            problems[name] = problems[seen[folded]] = both
        seen[folded] = name
        total += size
    require_plausible(archive, total)
    return problems


def check_members(archive: Path, members: Iterable[tuple[str, int]]) -> None:
    """Refuse files, given as (name, size), that would escape, collide or flood the disk."""
    for problem in _unwritable(archive, members).values():
        raise InputError(f"{archive} holds {problem}.", _FIX)


class _Zip(ZipFile):
    """Its names have forward slashes, and an odd member matters only if it is read."""

    path: Path
    _problems: Mapping[str, str] = {}

    def namelist(self) -> list[str]:
        for entry in self.filelist:
            if "\\" in entry.filename:  # as PowerShell and .NET have written them
                entry.filename = entry.filename.replace("\\", "/")
                self.NameToInfo[entry.filename] = entry
        return super().namelist()

    def examined(self, path: Path) -> Self:
        named = zip(self.namelist(), self.filelist, strict=True)
        entries = {entry: name for name, entry in named if not name.endswith("/")}
        if any(entry.header_offset < 0 for entry in entries):
            raise BadZipFile("its start is missing")
        if any(entry.flag_bits & 1 for entry in entries):
            raise InputError(f"{path} is encrypted.", "Unpack it yourself and name the files.")
        self.path = path
        self._problems = _unwritable(path, ((entries[e], e.file_size) for e in entries))
        return self

    def open(self, name: str | ZipInfo, *args: Any, **options: Any) -> IO[bytes]:
        if problem := self._problems.get(name if isinstance(name, str) else name.filename):
            raise InputError(f"{self.path} holds {problem}.", _FIX)
        return super().open(name, *args, **options)


class _Wheel(_Zip, WheelFile):  # type: ignore[misc]
    """It also checks what is read against its RECORD."""

    def taking_over(self, examined: _Zip) -> Self:
        self.path, self._problems = examined.path, examined._problems
        self.namelist()
        return self


@contextmanager
def open_zip(path: Path) -> Iterator[ZipFile]:
    """Open a zip, jar, nupkg or wheel. What is read from a wheel is checked against its RECORD."""
    identity = identify(read_head(path))
    if identity.format != "zip":
        raise InputError(f"{path} is {identity}, not a zip archive.", _FIX)
    try:
        with ExitStack() as stack:
            try:
                archive = stack.enter_context(_Zip(path)).examined(path)
                if wheel := _as_wheel(path, archive.namelist(), stack):
                    archive = stack.enter_context(_Wheel(wheel)).taking_over(archive)
            except (ValueError, csv.Error) as error:
                raise BadZipFile(error) from None
            yield archive
    except (OSError, WheelError, *DAMAGE) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the archive's
            raise
        raise InputError(f"{path} is truncated or damaged: {error}.", _FIX) from None


def _as_wheel(path: Path, members: Iterable[str], stack: ExitStack) -> Path | None:
    """`wheel` finds the RECORD by the file's name, so a renamed wheel gets its name back."""
    named = WHEEL_INFO_RE.match(path.name)
    held = [match[1] for match in map(_RECORD.fullmatch, members) if match]
    if named and (not held or named["namever"] in held):
        return path
    if not held or path.suffix.lower() != ".whl":
        return None
    folder = tempfile.TemporaryDirectory(prefix="oplink-", ignore_cleanup_errors=True)
    stand_in = Path(stack.enter_context(folder), f"{held[0]}-py3-none-any.whl")
    files.link_or_copy(path, stand_in)
    return stand_in


def member_names(archive: ZipFile) -> list[str]:
    return sorted(name for name in archive.namelist() if not name.endswith("/"))


def unpack(
    archive: ZipFile, members: Iterable[str], folder: Path, name: Callable[[str], str] = str
) -> None:
    """Write each member to its `name` in `folder`, once the disk is known to have room for all."""
    sizes = {member: archive.getinfo(member).file_size for member in members}
    purpose = f"Unpacking {Path(archive.filename or '').name}"
    files.require_space(folder, sum(sizes.values()), purpose)
    for member in sizes:
        extract(archive, member, folder / name(member))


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
        is_licence = _LICENCE.fullmatch(name) and is_portable(member)
        if is_licence and (text := archive.read(member)) not in found.values():
            name = f"{folders[-1]}-{name}" if "include" in folders else name
            taken = name.casefold() in map(str.casefold, found)
            found[f"{len(found)}-{name}" if taken else name] = text
    return found


def read_members(path: Path, patterns: Sequence[str]) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The members of a wheel that match, and its licence texts."""
    with open_zip(path) as wheel:
        names = (n for n in member_names(wheel) if any(fnmatchcase(n, p) for p in patterns))
        return {name: wheel.read(name) for name in names}, licences(wheel)
