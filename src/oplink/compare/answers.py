"""Where the reference's answers come from: a running reference, or a file that holds them.

The file is a line of JSON, the `Header`, and then a gzip stream with a frame for each batch: eight
bytes of length, little-endian, and a MessagePack map from the SHA-256 of each call to its `Reply`.
"""

import gzip
import hashlib
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, BinaryIO

import msgspec

from oplink import files
from oplink.cache.archives import DAMAGE
from oplink.errors import InputError, UsageError
from oplink.models.signatures import Signature
from oplink.progress import Progress
from oplink.runcheck.serving import Promise, Reply, Server

FORMAT = 1
_KIND = "oplink answers"
_LENGTH = struct.Struct("<Q")
_LONGEST_HEADER = 1 << 16
_AGAIN = "Record it again with --record, and copy it as a binary file."
_MOST_CRASHED_BATCHES = 3
NOT_ASKED = Reply(error="It was not asked.", crashed=True)
Frame = dict[bytes, Reply]
"""The answers to a batch and to its lines, by their requests."""


class Header(msgspec.Struct, frozen=True, tag_field="kind", tag=_KIND):
    format: int
    oplink: str
    model_sha256: str
    examples_sha256: str
    examples: int
    signature: str
    batch: Annotated[int, msgspec.Meta(ge=1)]
    reference: Annotated[tuple[str, ...], msgspec.Meta(min_length=1)]
    frozen: Signature | None = None
    """What --feed and --fetch named."""


class _Versioned(msgspec.Struct, tag_field="kind", tag=_KIND):
    """What every format starts with."""

    format: int


class Live:
    """After a few batches have crashed the reference, it gets only single lines."""

    def __init__(self, server: Server, progress: Progress) -> None:
        self._server, self._progress, self._crashes = server, progress, 0

    def ask(self, request: bytes) -> Promise:
        return self._server.ask(request)

    def ask_batch(self, request: bytes, lines: int) -> Promise:
        if lines == 1:
            return self.ask(request)
        if self._crashes >= _MOST_CRASHED_BATCHES:
            return lambda: NOT_ASKED
        promise = self.ask(request)

        def answer() -> Reply:
            self._crashes += promise().crashed
            if promise().crashed and self._crashes == _MOST_CRASHED_BATCHES:
                self._progress.warn("Batches crash the reference, so it now gets single lines.")
            return promise()

        return answer


def _key(request: bytes) -> bytes:
    return hashlib.sha256(request).digest()


def _header(file: BinaryIO, path: Path) -> Header:
    line = file.readline(_LONGEST_HEADER)
    try:
        if (version := msgspec.json.decode(line, type=_Versioned).format) != FORMAT:
            cause = f"{path} has format {version}, and this oplink reads format {FORMAT}."
            raise InputError(cause, "Upgrade oplink.")
        return msgspec.json.decode(line, type=Header)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise InputError(f"{path} is not a file of answers.", "--record writes one.") from None


class Recorded:
    def __init__(self, file: BinaryIO, path: Path) -> None:
        self.header = _header(file, path)
        self._path, start = path, file.tell()
        with self._sound(), gzip.GzipFile(fileobj=file) as stream:
            while stream.read(files.CHUNK):  # the checksum is at the end
                pass
        file.seek(start)
        self._stream = gzip.GzipFile(fileobj=file)
        self._frame: dict[bytes, Reply] = {}

    def require_model(self, model: Path, sha256: str, signature: str | None) -> None:
        if sha256 != self.header.model_sha256:
            raise InputError(
                f"{self._path} holds the answers of another model than {model}.",
                "Copy the model unchanged, with its assets' line ends, or record again.",
            )
        if signature not in (None, self.header.signature):
            raise InputError(
                f"{self._path} holds the answers of another signature, {self.header.signature!r}.",
                "Leave out --signature, or record again.",
            )

    def require_examples(self, inputs: Path, sha256: str, count: int) -> None:
        if sha256 != self.header.examples_sha256:
            counts = f" It has {self.header.examples:,}, not {count:,}."
            raise InputError(
                f"{self._path} holds the answers to other examples than {inputs}."
                + counts * (self.header.examples != count),
                "Give the file that was recorded, with the same --column, or record again.",
            )

    def ask(self, request: bytes) -> Promise:
        """For a line of the batch that was awaited last."""
        return lambda: self._frame.get(_key(request), NOT_ASKED)

    def ask_batch(self, request: bytes, lines: int) -> Promise:
        """Batches are asked for in order, and awaited in order."""

        def answer() -> Reply:
            with self._sound():
                (size,) = _LENGTH.unpack(self._stream.read(_LENGTH.size))
                data = self._stream.read(min(size, 1 << 32))
                self._frame = msgspec.msgpack.decode(data, type=dict[bytes, Reply])
                return self._frame[_key(request)]

        return answer

    @contextmanager
    def _sound(self) -> Iterator[None]:
        try:
            yield
        except (*DAMAGE, gzip.BadGzipFile, struct.error, msgspec.DecodeError, KeyError):
            raise InputError(f"{self._path} is cut short or damaged.", _AGAIN) from None


def require_replaceable(path: Path) -> None:
    """A slip of the hand must not put the answers in the place of the examples."""
    if path.is_file():
        with path.open("rb") as file, suppress(InputError):
            if not path.stat().st_size or _header(file, path):
                return
    if path.exists():
        raise UsageError(f"{path} exists, and is not a file of answers.", "Give another name.")


def write(path: Path, header: Header, frames: Iterable[Frame]) -> None:
    with files.replacing(path) as temporary, temporary.open("wb") as file:
        file.write(msgspec.json.encode(header) + b"\n")
        with gzip.GzipFile("", "wb", 3, file, mtime=0) as stream:
            for frame in frames:
                data = msgspec.msgpack.encode({_key(call): one for call, one in frame.items()})
                stream.write(_LENGTH.pack(len(data)) + data)
