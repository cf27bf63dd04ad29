"""Changing the names in a Windows binary's import and export tables, in place."""

import struct
from collections.abc import Container
from typing import cast

from oplink.binary.pe import Image, Symbol

_JUMP_THROUGH_SLOT = b"\xff\x25"


def overwrite_name(image: Image, offset: int, old: str, new: str) -> None:
    """Replace the name at `offset` with one that is no longer."""
    if len(new) > len(old) or isinstance(image.data, bytes):
        raise ValueError(f"cannot write {new!r} over {old!r}")
    image.data[offset : offset + len(old)] = new.encode("latin-1").ljust(len(old), b"\0")
    # Zero means "no checksum", which is truer than a stale one.
    image.data[image.checksum_offset : image.checksum_offset + 4] = bytes(4)


def hide_exports(image: Image, hidden: Container[str]) -> None:
    """Drop these names from the export table. The others keep their order."""
    table = image.table(0)[0]
    count, _, names_at, indexes_at = image.unpack("<4I", table + 24)
    names, indexes = image.unpack(f"<{count}I", names_at), image.unpack(f"<{count}H", indexes_at)
    kept = [n for n in range(count) if image.string(names[n]) not in hidden]
    data = cast("bytearray", image.data)
    struct.pack_into(f"<{len(kept)}I", data, image.offset(names_at), *(names[n] for n in kept))
    struct.pack_into(f"<{len(kept)}H", data, image.offset(indexes_at), *(indexes[n] for n in kept))
    struct.pack_into("<I", data, image.offset(table + 24), len(kept))
    struct.pack_into("<I", data, image.checksum_offset, 0)


def only_jumped_through(image: Image, symbol: Symbol) -> bool:
    """Whether no code uses the symbol's slot but the linker's own `jmp [slot]` thunk.

    Any five bytes of code that read as a RIP-relative operand pointing at the slot count as a
    use, whether or not an instruction has them there, so a coincidence errs towards False.
    """
    for section in (section for section in image.sections if section.executable):
        code = bytes(image.data[section.offset : section.offset + section.size])
        first = symbol.slot - section.address - 4  # the displacement if it stood at code[0]
        # The upper half of the displacement changes once in 64 KB, so search for that.
        for upper in range((first - len(code)) >> 16, (first >> 16) + 1):
            mark = struct.pack("<h", upper)
            last = max(0, first - (upper << 16) + 4)
            at = code.find(mark, max(2, last - 0x10001), last)
            while at >= 0:
                start = at - 2
                points_at_slot = struct.unpack_from("<i", code, start)[0] == first - start
                relative = code[start - 1] & 0xC7 == 0x05  # the ModRM byte
                if points_at_slot and relative and code[start - 2 : start] != _JUMP_THROUGH_SLOT:
                    return False
                at = code.find(mark, at + 1, last)
    return True
