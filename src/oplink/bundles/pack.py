"""Writing zips that depend on their contents alone, and the list of their hashes."""

import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from oplink import files
from oplink.cache.store import Cache
from oplink.resources import RECIPES

SUMS = "SHA256SUMS"
_LARGE = 64 << 20
_GNU_LINE = re.compile(rb"(?:\xef\xbb\xbf)?(?P<hash>[0-9a-fA-F]{64}) [ *](?P<name>[^\r\n]+)")
_BSD_LINE = re.compile(rb"SHA256 \((?P<name>.+)\) = (?P<hash>[0-9a-fA-F]{64})")


@dataclass(frozen=True)
class Member:
    """A file in a zip that is open."""

    archive: ZipFile
    name: str


Contents = Mapping[str, Path | bytes | Member]


def own_licence() -> bytes:
    """The licence of the loaders, and of the DLLs that oplink compiles from its own sources."""
    return (RECIPES.parent / "LICENSE").read_bytes()


def fixed_entry(name: str, *, compress: bool = True) -> ZipInfo:
    """The same on every system, and at any time."""
    entry = ZipInfo(name, (1980, 1, 1, 0, 0, 0))
    entry.create_system = 3
    entry.external_attr = 0o100644 << 16
    entry.compress_type = ZIP_DEFLATED if compress else ZIP_STORED
    return entry


def date_of(sha256: str) -> datetime:
    """A date that stands for a file's contents, for tools that compare files by their dates.

    It is from 1990 to 2020, since NuGet ignores a future one. A zip counts seconds in twos.
    """
    first, last = datetime(1990, 1, 1), datetime(2020, 1, 1)
    step = timedelta(seconds=2)
    return first + int(sha256, 16) % ((last - first) // step) * step


def write_zip(
    path: Path,
    contents: Contents,
    *,
    compress: bool = True,
    dates: Mapping[str, datetime] | None = None,
) -> None:
    """Write the members in the order given, whole or not at all."""
    with files.replacing(path) as temporary, ZipFile(temporary, "w") as archive:
        for name, content in contents.items():
            entry = fixed_entry(name, compress=compress)
            if dates and name in dates:
                entry.date_time = dates[name].timetuple()[:6]
            entry.file_size, source = _open(content)
            # A core is up to 1 GB. This attribute has a public name only from Python 3.13 on.
            entry._compresslevel = 2 if entry.file_size > _LARGE else 6  # type: ignore[attr-defined]
            with source, archive.open(entry, "w") as member:
                shutil.copyfileobj(source, member, files.CHUNK)


def _open(content: Path | bytes | Member) -> tuple[int, IO[bytes]]:
    if isinstance(content, Member):
        return content.archive.getinfo(content.name).file_size, content.archive.open(content.name)
    if isinstance(content, Path):
        return content.stat().st_size, content.open("rb")
    return len(content), BytesIO(content)


def record_sums(folder: Path, written: Mapping[str, str], cache: Cache) -> None:
    """Give the files' hashes in the folder's SHA256SUMS, which may be the user's own list.

    The only other change is that a line of oplink's goes when its file has gone.
    """
    path, new = folder / SUMS, {os.fsencode(name): written[name].encode() for name in written}

    def mark(name: bytes, digest: bytes) -> Path:
        return cache.root / "sums" / files.key(folder.resolve(), name, digest)

    with cache.lock("sums", folder.resolve()):
        old = path.read_bytes() if path.exists() else b""
        if b"\0" in old:
            cache.progress.warn(f"{path} is not UTF-8, so oplink added no hash to it.")
            return
        lines, unlisted, end = [], dict(new), b"\r\n" if b"\r\n" in old else b"\n"
        for line in old.splitlines(keepends=True):
            if sum_ := _GNU_LINE.match(line) or _BSD_LINE.match(line):
                name, digest = sum_["name"], sum_["hash"]
                if name in new:
                    line = line.replace(digest, new[name], 1)
                    unlisted.pop(name, None)
                elif mark(name, digest).exists() and not (folder / os.fsdecode(name)).exists():
                    continue
            lines.append(line)
        if unlisted and lines and not lines[-1].endswith(b"\n"):
            lines.append(end)
        lines += [digest + b"  " + name + end for name, digest in sorted(unlisted.items())]
        (cache.root / "sums").mkdir(exist_ok=True)
        for name, digest in new.items():
            mark(name, digest).touch()
        if (text := b"".join(lines)) != old:
            files.write_whole(path, text)
