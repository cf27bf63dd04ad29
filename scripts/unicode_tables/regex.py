"""RE2's groups and case folds. They have one layout on both systems, and go in a new section."""

import struct

from unicode_tables.binaries import BASE, Dll, LinuxLibrary, padded

_GROUP = struct.Struct("<Qi4xQi4xQi4x")
"""Its name, its sign, and its ranges of 16 bits and of 32 bits, each with their count."""
_GROUP_USES, _FOLD_USES = 4, 2


def translate(dll: Dll, old: LinuxLibrary, new: LinuxLibrary) -> None:
    """`old` has the same tables as the DLL."""
    groups, folds = new["unicode_groups"], new["unicode_casefold"]
    data, pointers = bytearray(padded(groups + folds, 8)), []
    for row in range(0, len(groups), _GROUP.size):
        _, _, _, narrow, _, wide = _GROUP.unpack_from(groups, row)
        for at, size in ((row, None), (row + 16, 4 * narrow), (row + 32, 8 * wide)):
            if size != 0:
                source = new.pointers[new.address("unicode_groups") + at]
                part = new.read(source, size) if size else new.read(source, 64).split(b"\0")[0]
                struct.pack_into("<Q", data, at, len(data))
                pointers.append(at)
                data += padded(part if size else part + b"\0", 4)
    start = dll.add_section(bytes(data), pointers)

    first_name = dll.find(b"Adlam\0")
    places = {
        "groups": (dll.find(struct.pack("<Q", BASE + first_name)), start, _GROUP_USES),
        "casefold": (dll.find(old["unicode_casefold"]), start + len(groups), _FOLD_USES),
    }
    for name, (before, after, uses) in places.items():
        count = f"num_unicode_{name}"  # it follows its table
        dll.put(before + len(old[f"unicode_{name}"]), new[count], old[count])
        dll.repoint(before, after, uses)
