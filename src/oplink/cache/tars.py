"""Reading tars that may be hostile or damaged, within limits and up to their checksum."""

import bz2
import gzip
import lzma
import tarfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any, cast

from oplink import files
from oplink.binary.identify import read_head
from oplink.cache import archives
from oplink.errors import InputError

MOST_MEMBERS = 100_000
_FOR_HEADERS, _FOR_EACH_MEMBER = 16 << 20, 4096
"""tarfile keeps every header in memory, so together they may have only so many bytes."""
_COMPRESSED: dict[bytes, Callable[[Path, str], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x5d\0\0": lzma.open,
    b"BZh": bz2.open,
}
_AGAIN = "Download or copy it again."


def is_tar(head: bytes) -> bool:
    """Whether a file that starts so is a tar, or is compressed as tars are."""
    try:
        tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "replace")
    except tarfile.HeaderError:
        return head.startswith(tuple(_COMPRESSED))
    return True


class _Bounded:
    """The unpacked stream. It refuses before it inflates too much, even to skip it."""

    def __init__(self, path: Path, stream: IO[bytes]) -> None:
        self._path, self._stream = path, stream
        self.tell, self.seekable = stream.tell, stream.seekable
        self.in_header, self.allowed = False, _FOR_HEADERS

    def seek(self, position: int) -> int:
        archives.require_plausible(self._path, position)
        return self._stream.seek(position)

    def read(self, size: int) -> bytes:
        self.allowed -= size if self.in_header else 0
        if size < 0 or self.allowed < 0:
            raise tarfile.ReadError("a header is absurdly long")
        archives.require_plausible(self._path, self.tell())
        return self._stream.read(size)


class _Tar(tarfile.TarFile):
    def next(self) -> tarfile.TarInfo | None:
        """Newer Pythons read a long header piece by piece, so the pieces are counted together."""
        stream = cast(_Bounded, self.fileobj)
        stream.in_header, stream.allowed = True, stream.allowed + _FOR_EACH_MEMBER
        entry = super().next()
        stream.in_header = False
        return entry


@contextmanager
def open_tar(path: Path) -> Iterator[tarfile.TarFile]:
    """Open a tar. What the block reads can be trusted only once the block has ended."""
    head = read_head(path)
    opener = next((how for magic, how in _COMPRESSED.items() if head.startswith(magic)), open)
    try:
        with opener(path, "rb") as stream:
            bounded = _Bounded(path, stream)
            with _Tar(fileobj=cast(IO[bytes], bounded)) as tar:
                yield tar
                tar.getmembers()
                bounded.seek(tar.offset)
            # tarfile takes a damaged header for the end, and never reaches the checksum.
            while rest := bounded.read(files.CHUNK):
                if rest.strip(b"\0"):
                    raise tarfile.ReadError("a header is damaged")
    except (tarfile.TarError, RecursionError, OSError, *archives.DAMAGE) as error:
        if getattr(error, "errno", None):  # the disk's fault, not the archive's
            raise
        why = str(error).partition("\n")[0].rstrip(":")
        raise InputError(
            f"{path} is cut short, damaged, or not a tar archive: {why}.",
            f"{_AGAIN} If it is one compressed file, unpack it first.",
        ) from None


def regular_files(path: Path, tar: tarfile.TarFile) -> Iterator[tarfile.TarInfo]:
    """Each file in the archive's order, and each before any of it is inflated."""
    total = 0
    for count, entry in enumerate(tar, 1):
        if count > MOST_MEMBERS:
            raise InputError(
                f"{path} holds more than {MOST_MEMBERS} members.", "Unpack what you need of it."
            )
        if entry.size < 0:
            raise tarfile.ReadError("a member has a negative size")
        total += entry.size
        archives.require_plausible(path, total)
        if entry.isfile():
            yield entry
