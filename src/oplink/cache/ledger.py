"""What a finished folder of the cache held, so that damage to it is noticed cheaply."""

import os
from pathlib import Path

import msgspec

from oplink import files
from oplink.catalog.fingerprints import of_file

_FEW = 100
"""In a folder with more files, such as a JDK or the headers, only the sizes are kept."""


class FileState(msgspec.Struct, frozen=True, omit_defaults=True):
    size: int
    crc32: int | None = None
    """Checked at each use, in a fraction of the time that the SHA-256 would take."""
    sha256: str | None = None


Ledger = dict[str, FileState]


def write(folder: Path, done: Path) -> Ledger:
    """Mark `folder` as finished, with its ledger in the file `done`."""
    paths = _files(folder)
    ledger = {
        path.relative_to(folder).as_posix(): (
            FileState(path.stat().st_size, of_file(path).crc32, files.sha256(path))
            if len(paths) <= _FEW
            else FileState(path.stat().st_size)
        )
        for path in paths
    }
    files.write_whole(done, msgspec.json.encode(ledger))
    return ledger


def check(folder: Path, done: Path, read: set[tuple[Path, int, int]]) -> Ledger | None:
    """The ledger, or None if a file of it is gone or has changed. Added files do not matter.

    `read` remembers the files whose contents were sound, until they are written to.
    """
    if not (data := done.read_bytes()):
        return _adopt(folder, done)
    try:
        ledger = msgspec.json.decode(data, type=Ledger)
        for name, entry in ledger.items():
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116 (a Path for each header is slow)
            if status.st_size != entry.size:
                return None
            if entry.crc32 is None:
                continue
            if (state := (folder / name, status.st_ino, status.st_mtime_ns)) not in read:
                if of_file(folder / name).crc32 != entry.crc32:
                    return None
                read.add(state)
    except (msgspec.DecodeError, UnicodeError, FileNotFoundError, NotADirectoryError):
        return None
    return ledger


def _adopt(folder: Path, done: Path) -> Ledger | None:
    """oplink 0.1.0 left `done` empty. Its folder is sound if nothing was changed after that."""
    paths, finished = _files(folder), done.stat().st_mtime_ns
    if len(paths) <= _FEW and any(path.stat().st_mtime_ns > finished for path in (folder, *paths)):
        return None
    return write(folder, done)


def _files(folder: Path) -> list[Path]:
    return [folder / path for _, paths in files.walk(folder) for path in paths]
