"""Reading 64-bit Windows binaries.

pefile parses the headers. The import and export tables are read here, because pefile cuts them
short without an error (8,192 exports, about 4,096 imports, 512 bytes of a name) and a TensorFlow
core passes all three limits.
"""

import mmap
import struct
import sys
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import pefile

from oplink.binary.identify import HEAD, WINDOWS_X64, identify
from oplink.errors import InputError

Data = bytes | bytearray | mmap.mmap

_EXPORTS, _IMPORTS, _DELAYED_IMPORTS = 0, 1, 13
_BY_ORDINAL = 1 << 63
_EXECUTABLE = 0x20000000
_LONGEST_NAME = 1 << 16


@dataclass(frozen=True)
class Section:
    name: str
    address: int
    virtual_size: int
    offset: int
    size: int
    executable: bool


@dataclass(frozen=True)
class Symbol:
    name: str
    """`#12` stands for an import by ordinal."""
    name_offset: int | None
    slot: int
    """The address that the loader fills in."""


@dataclass(frozen=True)
class Import:
    dll: str
    name_offset: int
    symbols: tuple[Symbol, ...]
    delayed: bool


class Image:
    """An x86-64 DLL or program. Addresses are relative to its base; offsets are in the file."""

    def __init__(self, data: Data, label: str) -> None:
        self.data = data
        self.label = label
        self._found: dict[str, int | None] = {}
        identity = identify(bytes(data[:HEAD]))
        if identity.format == "pe" and identity.processor is None:
            raise self._damaged("its header is incomplete")
        if identity != WINDOWS_X64:
            raise InputError(
                f"{label} is {identity}, not a 64-bit x86 Windows DLL.",
                "Use the file from a win_amd64 wheel or a windows-x86_64 package.",
            )
        try:
            headers = pefile.PE(data=data, fast_load=True)
            self._read_headers(headers)
        # pefile answers a damaged header with whichever error it runs into.
        except Exception as error:
            raise self._damaged("its headers cannot be read") from error
        if len(self.sections) != self._section_count:
            raise self._damaged("its section table is incomplete")
        end = max((section.offset + section.size for section in self.sections), default=0)
        if end > len(data):
            raise self._damaged(f"it has {len(data)} of {end} bytes")

    def _read_headers(self, headers: pefile.PE) -> None:
        optional = headers.OPTIONAL_HEADER
        self.linker_version = (int(optional.MajorLinkerVersion), int(optional.MinorLinkerVersion))
        self.checksum_offset = int(optional.get_file_offset()) + 64
        self._section_count = int(headers.FILE_HEADER.NumberOfSections)
        self._tables = [(entry.VirtualAddress, entry.Size) for entry in optional.DATA_DIRECTORY]
        self.sections = tuple(
            Section(
                section.Name.rstrip(b"\0").decode("latin-1"),
                section.VirtualAddress,
                section.Misc_VirtualSize,
                section.PointerToRawData,
                section.SizeOfRawData,
                bool(section.Characteristics & _EXECUTABLE),
            )
            for section in headers.sections
        )

    @cached_property
    def imports(self) -> tuple[Import, ...]:
        found = []
        if start := self.table(_IMPORTS)[0]:
            for address in count(start, 20):
                names, _, _, dll, slots = self.unpack("<5I", address)
                if not dll:
                    break
                found.append(self._import(dll, names or slots, slots, delayed=False))
        if start := self.table(_DELAYED_IMPORTS)[0]:
            for address in count(start, 32):
                _, dll, _, slots, names = self.unpack("<5I", address)
                if not dll:
                    break
                found.append(self._import(dll, names, slots, delayed=True))
        return tuple(found)

    def _import(self, dll: int, names: int, slots: int, *, delayed: bool) -> Import:
        symbols = []
        for position in count(0, 8):
            (entry,) = self.unpack("<Q", names + position)
            if not entry:
                break
            if entry & _BY_ORDINAL:
                symbols.append(Symbol(f"#{entry & 0xFFFF}", None, slots + position))
            else:
                name = entry + 2  # after the hint
                symbols.append(Symbol(self.string(name), self.offset(name), slots + position))
        return Import(self.string(dll), self.offset(dll), tuple(symbols), delayed)

    @cached_property
    def _export_table(self) -> tuple[tuple[int, ...], list[int]]:
        """Where each name is, and the address that it stands for."""
        start = self.table(_EXPORTS)[0]
        if not start:
            return (), []
        functions, named, addresses_at, names_at, indexes_at = self.unpack("<5I", start + 20)
        if not named:
            return (), []
        addresses = self.unpack(f"<{functions}I", addresses_at)
        indexes = self.unpack(f"<{named}H", indexes_at)
        if max(indexes) >= functions:
            raise self._damaged("its export table is inconsistent")
        return self.unpack(f"<{named}I", names_at), [addresses[index] for index in indexes]

    @cached_property
    def exports(self) -> dict[str, int]:
        """The address of each named export."""
        names, addresses = self._export_table
        return dict(zip(map(self.string, names), addresses, strict=True))

    def export(self, name: str) -> int | None:
        """One export's address, found as Windows finds it: by halving the sorted names."""
        if name not in self._found:
            names, addresses = self._export_table
            at = bisect_left(names, name, key=self.string)
            found = at < len(names) and self.string(names[at]) == name
            self._found[name] = addresses[at] if found else None
        return self._found[name]

    @cached_property
    def forwarders(self) -> dict[str, tuple[str, str]]:
        """The exports that stand for another DLL's, each with that DLL and symbol."""
        start, size = self.table(_EXPORTS)
        found = {}
        for name, address in self.exports.items():
            if start <= address < start + size:
                dll, _, symbol = self.string(address).rpartition(".")
                found[name] = (dll if "." in dll else f"{dll}.dll", symbol)
        return found

    def wants(self, *, delayed: bool) -> dict[str, list[str]]:
        """The symbols that it imports from each DLL or forwards to it, and `delayed` ones too."""
        found: dict[str, list[str]] = {}
        for imported in self.imports:
            if delayed or not imported.delayed:
                found.setdefault(imported.dll, []).extend(s.name for s in imported.symbols)
        for dll, symbol in self.forwarders.values():
            found.setdefault(dll, []).append(symbol)
        return found

    def release(self) -> None:
        """Give back the pages read so far. Linux maps up to 2 MB around each one."""
        if sys.platform == "linux" and isinstance(self.data, mmap.mmap):
            self.data.madvise(mmap.MADV_DONTNEED)

    def is_code(self, address: int) -> bool:
        return any(
            section.executable and 0 <= address - section.address < section.virtual_size
            for section in self.sections
        )

    def table(self, index: int) -> tuple[int, int]:
        """The address and size of a data directory."""
        return self._tables[index] if index < len(self._tables) else (0, 0)

    def offset(self, address: int) -> int:
        for section in self.sections:
            if 0 <= address - section.address < section.size:
                return address - section.address + section.offset
        raise self._damaged(f"address {address:#x} is outside its sections")

    def unpack(self, layout: str, address: int) -> tuple[int, ...]:
        try:
            return struct.unpack_from(layout, self.data, self.offset(address))
        except struct.error:
            raise self._damaged("a table runs past its end") from None

    def string(self, address: int) -> str:
        start = self.offset(address)
        end = self.data.find(b"\0", start, start + _LONGEST_NAME)
        if end < 0:
            raise self._damaged("a name has no end")
        return self.data[start:end].decode("latin-1")

    def _damaged(self, why: str) -> InputError:
        return InputError(
            f"{self.label} is truncated or damaged: {why}.", "Download or copy it again."
        )


@contextmanager
def open_image(path: Path, label: str | None = None, *, write: bool = False) -> Iterator[Image]:
    """Map a file, so that only the pages read cost memory. Windows locks it until the end."""
    label = label or str(path)
    with path.open("r+b" if write else "rb") as file:
        if not path.stat().st_size:
            yield Image(b"", label)
            return
        access = mmap.ACCESS_WRITE if write else mmap.ACCESS_READ
        with mmap.mmap(file.fileno(), 0, access=access) as data:
            yield Image(data, label)
