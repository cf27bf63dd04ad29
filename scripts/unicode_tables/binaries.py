"""Reading tables from a Linux library, and writing them into a DLL."""

import re
import struct
from collections.abc import Sequence
from functools import cached_property
from io import BytesIO
from typing import Any

from elftools.elf.elffile import ELFFile

from oplink.binary.pe import Image

BASE = 0x180000000
"""Where the DLLs ask to be loaded."""
IMPORTS, RELOCATIONS = 1, 5
_PAGE, _FILE_BLOCK = 4096, 512
_READ_ONLY_DATA, _WRITABLE = 0x40000040, 0x80000000
_LEA = re.compile(rb"(?=([\x48\x4c]\x8d[\x05\x0d\x15\x1d\x25\x2d\x35\x3d]))")
_RELATIVE = 8


def padded(data: bytes, unit: int) -> bytes:
    return data + bytes(-len(data) % unit)


def require(condition: object, what: str) -> None:
    if not condition:
        raise ValueError(f"The tables cannot be translated: {what}.")


class LinuxLibrary:
    """Its tables are found by their symbols."""

    def __init__(self, data: bytes) -> None:
        self._data, self._file = data, ELFFile(BytesIO(data))
        table: Any = self._file.get_section_by_name(".symtab")
        names = table.stringtable.data()
        self._symbols = {
            names[name : names.index(0, name)].decode(): (address, size)
            for name, address, size in struct.iter_unpack("<I4xQQ", table.data())
            if size
        }

    def __contains__(self, name: str) -> bool:
        return bool(self._named(name))

    def __getitem__(self, name: str) -> bytes:
        return self.read(*self._named(name)[0])

    def address(self, name: str) -> int:
        return self._named(name)[0][0]

    def read(self, address: int, size: int) -> bytes:
        offset: int = next(self._file.address_offsets(address))
        return self._data[offset : offset + size]

    @cached_property
    def pointers(self) -> dict[int, int]:
        """Where each pointer points once the library is loaded at 0."""
        table: Any = self._file.get_section_by_name(".rela.dyn")
        rows = struct.iter_unpack("<QQq", table.data())
        return {address: target for address, kind, target in rows if kind == _RELATIVE}

    def _named(self, name: str) -> list[tuple[int, int]]:
        plain_or_mangled = re.compile(rf"(^|\d){name}E?$")
        return [place for symbol, place in self._symbols.items() if plain_or_mangled.search(symbol)]


class Dll:
    """It has no symbols, so its tables are found by their bytes. Addresses are relative to BASE."""

    def __init__(self, data: bytes) -> None:
        self.image = Image(data, "the DLL")
        self.writes: dict[int, bytes] = {}
        (self._header,) = struct.unpack_from("<I", data, 60)
        self._data = data

    def find(self, old: bytes) -> int:
        require(self._data.count(old) == 1, "a table is not in the DLL exactly once")
        at = self._data.index(old)
        section = next(one for one in self.image.sections if 0 <= at - one.offset < one.size)
        return section.address + at - section.offset

    def read(self, address: int, size: int) -> bytes:
        return self._data[self.image.offset(address) :][:size]

    def put(self, address: int, new: bytes, old: bytes = b"") -> None:
        require(self.read(address, len(old)) == old, f"{address:#x} holds something else")
        self.writes[self.image.offset(address)] = new

    def replace(self, old: bytes, new: bytes) -> None:
        require(len(new) <= len(old), "a table has outgrown its place")
        self.put(self.find(old), new.ljust(len(old), b"\0"))

    def repoint(self, old: int, new: int, count: int) -> None:
        """Change every `lea r64, [rip + old]`, of which there must be `count`."""
        code = self.image.sections[0]
        matches = _LEA.finditer(self._data, code.offset, code.offset + code.size)
        ends = (match.end(1) + 4 - code.offset + code.address for match in matches)
        found = [end for end in ends if end + self.image.unpack("<i", end - 4)[0] == old]
        require(len(found) == count, f"{len(found)} instructions name a table, not {count}")
        for end in found:
            self.put(end - 4, struct.pack("<i", new - end))

    def set_directory(self, index: int, address: int, size: int) -> None:
        self.writes[self._header + 136 + 8 * index] = struct.pack("<II", address, size)

    def add_section(self, data: bytes, pointers: Sequence[int], *, writable: bool = False) -> int:
        """Add a last section, and give its address. At `pointers` it holds offsets into itself, or
        addresses in the DLL plus BASE.

        Their relocations lengthen the DLL's own table, which is in its last section until now.
        """
        last, count = self.image.sections[-1], len(self.image.sections)
        table, size = self.image.table(RELOCATIONS)
        require((table, size) == (last.address, last.virtual_size), "relocations are not last")
        grown = size + len(_relocations(0, pointers))
        start = last.address + grown + -grown % _PAGE
        contents = bytearray(data)
        for at in pointers:
            (value,) = struct.unpack_from("<Q", data, at)
            struct.pack_into("<Q", contents, at, value if value >= BASE else BASE + start + value)
        stored = padded(bytes(size) + _relocations(start, pointers), _FILE_BLOCK)
        row, offset = self._header + 264 + 40 * count, last.offset + len(stored)
        require(not any(self._data[row : row + 40]), "the header has no room for a section")
        raw = padded(bytes(contents), _FILE_BLOCK)
        flags = _READ_ONLY_DATA | (_WRITABLE if writable else 0)
        self.set_directory(RELOCATIONS, table, grown)
        self.writes |= {
            self._header + 6: struct.pack("<H", count + 1),
            self._header + 80: struct.pack("<I", start + len(padded(raw, _PAGE))),
            row - 32: struct.pack("<III", grown, last.address, len(stored)),
            row: struct.pack("<8s4I12xI", b".unicode", len(data), start, len(raw), offset, flags),
            last.offset + size: stored[size:] + raw,
        }
        return start


def _relocations(start: int, pointers: Sequence[int]) -> bytes:
    blocks = b""
    for page in sorted({at - at % _PAGE for at in pointers}):
        rows = [0xA000 | at - page for at in sorted(pointers) if 0 <= at - page < _PAGE]
        entries = padded(struct.pack(f"<{len(rows)}H", *rows), 4)
        blocks += struct.pack("<II", start + page, 8 + len(entries)) + entries
    return blocks
