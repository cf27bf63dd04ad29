"""Reading 64-bit macOS libraries, and renaming what they need.

macholib parses the load commands. The symbol table is read here, for speed.
"""

import hashlib
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from types import SimpleNamespace
from typing import Any

from macholib import mach_o
from macholib.MachO import MachOHeader
from macholib.ptypes import sizeof

from oplink.binary.shared_library import ImportedSymbol, SharedLibrary, parsing, part, string_at
from oplink.errors import LinkError

_SYMBOL = struct.Struct("<IBxH8x")  # name, type, description
_KIND = mach_o.N_STAB | mach_o.N_PEXT | mach_o.N_EXT
_LOADS = (
    mach_o.LC_LOAD_DYLIB,
    mach_o.LC_LOAD_WEAK_DYLIB,
    mach_o.LC_REEXPORT_DYLIB,
    mach_o.LC_LOAD_UPWARD_DYLIB,
)
_CODE_DIRECTORY, _AD_HOC = 0xFADE0C02, 2
_HASHES = {1: "sha1", 2: "sha256"}


@dataclass(frozen=True)
class _Command:
    kind: int
    fields: Any
    offset: int
    size: int


def _commands(data: bytes, label: str) -> Iterator[_Command]:
    parent, layout = SimpleNamespace(filename=label), mach_o.mach_header_64
    header = MachOHeader(parent, BytesIO(data), 0, len(data), mach_o.MH_CIGAM_64, layout, "<", True)
    offset = sizeof(layout)
    for load, fields, _ in header.commands:
        yield _Command(load.cmd, fields, offset, load.cmdsize)
        offset += load.cmdsize


def _library(data: bytes, command: _Command) -> str:
    return string_at(data, command.offset + command.fields.name)


def read_macho(data: bytes, label: str) -> SharedLibrary:
    with parsing(label):
        commands = list(_commands(data, label))
        by_kind = {command.kind: command for command in commands}
        loads = [command for command in commands if command.kind in _LOADS]
        by_ordinal = dict(enumerate((_library(data, load) for load in loads), start=1))
        table = by_kind[mach_o.LC_SYMTAB].fields
        names = part(data, table.stroff, table.strsize)
        symbols = part(data, table.symoff, table.nsyms * _SYMBOL.size)
        imports, exports = [], []
        for start, kind, description in _SYMBOL.iter_unpack(symbols):
            if kind & _KIND == mach_o.N_EXT:
                name = string_at(names, start).removeprefix("_")
                if kind & mach_o.N_TYPE != mach_o.N_UNDF:
                    exports.append(name)
                elif not description & mach_o.N_WEAK_REF:
                    imports.append(ImportedSymbol(name, by_ordinal.get(description >> 8)))
        own = by_kind.get(mach_o.LC_ID_DYLIB)
        return SharedLibrary(
            label,
            _library(data, own) if own else None,
            tuple(_library(data, load) for load in loads if load.kind != mach_o.LC_LOAD_WEAK_DYLIB),
            tuple(imports),
            frozenset(exports),
        )


def rename_needed(data: bytes, label: str, old: str, new: str) -> bytes:
    """A copy that needs the library `new` in place of `old`, with its signature kept valid."""
    with parsing(label):
        commands = list(_commands(data, label))
        renamed = [c for c in commands if c.kind in _LOADS and _library(data, c) == old]
    edited = bytearray(data)
    for command in renamed:
        start, end = command.offset + command.fields.name, command.offset + command.size
        if len(new) >= end - start:
            raise LinkError(f"{label} has no room for the name {new}.", f"Link it to {new}.")
        edited[start:end] = new.encode("latin-1").ljust(end - start, b"\0")
    for command in commands:
        if command.kind == mach_o.LC_CODE_SIGNATURE:
            with parsing(label):
                signed = _sign_again(edited, command.fields.dataoff)
            if not signed:
                raise LinkError(
                    f"{label} is signed with a certificate, so oplink cannot edit it.",
                    f"Link it to {new}.",
                )
    return bytes(edited)


def _sign_again(data: bytearray, signature: int) -> bool:
    """Refresh an ad-hoc signature, which is only a hash of each page. False for any other."""
    (count,) = struct.unpack_from(">I", data, signature + 8)
    for entry in range(count):
        blob = signature + struct.unpack_from(">I", data, signature + 16 + 8 * entry)[0]
        if struct.unpack_from(">I", data, blob)[0] != _CODE_DIRECTORY:
            continue
        flags, hashes, limit, size, kind, shift = struct.unpack_from(">12xII12xIBBxB", data, blob)
        if not flags & _AD_HOC:
            return False
        for page, start in enumerate(range(0, limit, 1 << shift)):
            digest = hashlib.new(_HASHES[kind], data[start : min(start + (1 << shift), limit)])
            struct.pack_into(f"{size}s", data, blob + hashes + page * size, digest.digest())
    return True
