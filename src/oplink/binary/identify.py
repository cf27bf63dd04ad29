"""What a file is, from its first bytes."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

HEAD = 4096
"""How many leading bytes `identify` needs."""

FileFormat = Literal["pe", "elf", "macho", "zip", "gzip", "lfs", "text", "empty", "unknown"]

_X86, _X64, _ARM, _ARM64 = "32-bit x86", "x86-64", "32-bit ARM", "ARM64"
_PE = {0x14C: _X86, 0x8664: _X64, 0x1C0: _ARM, 0x1C4: _ARM, 0xAA64: _ARM64}
_ELF = {3: _X86, 62: _X64, 40: _ARM, 183: _ARM64}
_MACHO = {7: _X86, 0x1000007: _X64, 12: _ARM, 0x100000C: _ARM64}
_WORDS: dict[FileFormat, str] = {
    "pe": "a Windows binary",
    "elf": "a Linux (ELF) binary",
    "macho": "a macOS (Mach-O) binary",
    "zip": "a zip archive",
    "gzip": "a gzip archive",
    "lfs": "a Git LFS pointer",
    "text": "a text file",
    "empty": "an empty file",
    "unknown": "a file of no known kind",
}


@dataclass(frozen=True)
class Identity:
    format: FileFormat
    processor: str | None = None
    """None if the header is cut short or names an unknown processor."""

    def __str__(self) -> str:
        return _WORDS[self.format] + (f" for {self.processor}" if self.processor else "")


WINDOWS_X64 = Identity("pe", _X64)


def identify(head: bytes) -> Identity:
    if not head:
        return Identity("empty")
    if head.startswith(b"MZ"):
        start = _number("<I", head, 0x3C)
        signed = head[start : start + 4] == b"PE\0\0"
        return Identity("pe", _PE.get(_number("<H", head, start + 4)) if signed else None)
    if head.startswith(b"\x7fELF"):
        return Identity("elf", _ELF.get(_number("<H", head, 18)))
    if head.startswith((b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")):
        return Identity("macho", _MACHO.get(_number("<I", head, 4)))
    # Java class files share this magic, and have a version of 45 or more where the count is.
    if head.startswith(b"\xca\xfe\xba\xbe") and _number(">I", head, 4) < 45:
        return Identity("macho", "several processors")
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return Identity("zip")
    if head.startswith(b"\x1f\x8b"):
        return Identity("gzip")
    if head.startswith(b"version https://git-lfs"):
        return Identity("lfs")
    binary = any(byte < 9 or 13 < byte < 27 for byte in head)
    return Identity("unknown" if binary else "text")


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEAD)


def is_archive(path: Path) -> bool:
    return identify(read_head(path)).format == "zip"


def _number(layout: str, data: bytes, offset: int) -> int:
    try:
        return int(struct.unpack_from(layout, data, offset)[0])
    except struct.error:
        return 0
