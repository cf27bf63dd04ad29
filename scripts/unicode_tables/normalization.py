"""ICU's normalization data: format 5, of ICU 76 and later, as the format 4 that ICU 64 reads."""

import struct
from array import array
from typing import NamedTuple

from unicode_tables.binaries import BASE, IMPORTS, Dll, LinuxLibrary, padded, require

# Places in the indexes. Each is where a range of the trie's values starts or ends.
_LIMIT_NO_NO, _MIN_MAYBE_YES, _MIN_NO_NO_EMPTY, _MIN_MAYBE_NO = 12, 13, 17, 20
_NORMAL_MAYBE_YES = 0xFC00
_FILE_HEADER, _FORMAT_BYTE, _SMALL_FCD = 32, 16, 256
_CONTENTS = 8 + 144
"""Where the table of contents is in a package of ICU's data files."""

# Addresses in 2.10.0's library, read from its code. native/adapter/decompose.cc is the other half.
_DECOMPOSER_SLOT, _NORMALIZE_UTF8 = 0x108490 + 3 * 8, 0xB4520
_FUNCTIONS = (0xBAC00, 0xC0E80, 0xC0B30)
_PADDING, _THUNK_SIZE = 0xB4603, 13
_IMPORTED = (b"_pywrap_tensorflow_internal.pyd", b"oplink_decompose_utf8")


class _Format4(NamedTuple):
    indexes: list[int]
    values: bytes
    extra: bytes


def _format4(indexes: bytes, values: bytes, extra: bytes) -> _Format4:
    """Format 5 added characters that decompose and also combine backwards.

    Format 4 runs them rightly as "no, with no boundary before", so they move into that range.
    """
    numbers, old = list(struct.unpack("<22i", indexes)), array("H", values)
    limit, maybe_yes, empty, maybe_no = (
        numbers[at] for at in (_LIMIT_NO_NO, _MIN_MAYBE_YES, _MIN_NO_NO_EMPTY, _MIN_MAYBE_NO)
    )
    maybes, grown = extra[limit:], maybe_yes - maybe_no
    moved = {value: value + grown for value in range(empty, limit)}
    moved |= {value: value - maybe_no + empty for value in range(maybe_no, maybe_yes)}
    # The lists of what combines both ways go in front. ICU 64 looks for one at twice its offset.
    front, starts = b"", sorted({v for v in old if maybe_yes <= v < _NORMAL_MAYBE_YES})
    for start, end in zip(starts, [*starts[1:], _NORMAL_MAYBE_YES], strict=True):
        moved[start] = maybe_no + len(front) // 2
        front = padded(front + maybes[start - maybe_no : end - maybe_no], 4)
    numbers[_LIMIT_NO_NO] += grown
    numbers[_MIN_NO_NO_EMPTY] += grown
    numbers[_MIN_MAYBE_YES] = maybe_no
    mappings = extra[:empty] + maybes[:grown] + extra[empty:limit]
    return _Format4(
        numbers[:20],
        array("H", [moved.get(value, value) for value in old]).tobytes(),
        front.ljust(_NORMAL_MAYBE_YES - maybe_no, b"\0") + mappings,
    )


def _file(data: bytes) -> bytes:
    """A `.nrm` file: indexes, a trie, the mappings, and a small set of bits."""
    header, body = bytearray(data[:_FILE_HEADER]), data[_FILE_HEADER:]
    trie_at, extra_at, bits_at = struct.unpack_from("<3i", body)
    index_size, count = struct.unpack_from("<HH", body, trie_at + 6)
    values_at = trie_at + 16 + 2 * index_size
    new = _format4(body[:88], body[values_at:][: 2 * count], body[extra_at:bits_at])
    trie = (body[trie_at:values_at] + new.values).ljust(extra_at - trie_at, b"\0")
    bits = 80 + len(trie) + len(new.extra)
    new.indexes[:8] = 80, 80 + len(trie), bits, *[bits + _SMALL_FCD] * 5
    header[_FORMAT_BYTE] = 4
    indexes = struct.pack("<20i", *new.indexes)
    return bytes(header) + indexes + trie + new.extra + body[bits_at:][:_SMALL_FCD]


def _files(package: bytes) -> dict[bytes, memoryview]:
    """Each runs on to the end of the package."""
    contents = package[_CONTENTS:]
    (count,) = struct.unpack_from("<I", contents)
    return {
        contents[name : contents.index(0, name)].partition(b"/")[2]: memoryview(contents)[start:]
        for name, start in struct.iter_unpack("<II", contents[4 : 4 + 8 * count])
    }


def translate(dll: Dll, old: LinuxLibrary, new: LinuxLibrary) -> None:
    """`old` has the same tables as the DLL.

    Everything goes where its package of three files was. The last, uts46.nrm, is never opened.
    """
    package, files = old["icudt64l_norm_dat"], _files(new[r"icudt\d+_dat"])
    contents = dll.find(package) + _CONTENTS
    free = contents + 96

    def store(data: bytes) -> int:
        nonlocal free
        at, free = free, free + len(padded(data, 16))
        require(free <= contents - _CONTENTS + len(package), "the normalization data has no room")
        dll.put(at, data)
        return at

    starts = [store(_file(bytes(files[name]))) for name in (b"nfkc.nrm", b"nfkc_cf.nrm")]
    for number, start in enumerate([*starts, free]):
        dll.put(contents + 8 + 8 * number, struct.pack("<I", start - contents))

    # NFC's data is compiled in, as separate arrays.
    def nfc(library: LinuxLibrary, part: str) -> bytes:
        return library[f"norm2_nfc_data_{part}"]

    data = _format4(nfc(new, "indexes"), nfc(new, "trieData"), nfc(new, "extraData"))
    trie = dll.find(struct.pack("<Q", BASE + dll.find(nfc(old, "trieIndex"))))
    arrays = struct.pack("<QQ", BASE + store(nfc(new, "trieIndex")), BASE + store(data.values))
    dll.put(trie, arrays + nfc(new, "trie")[len(arrays) :])
    dll.replace(nfc(old, "indexes"), struct.pack("<20i", *data.indexes))
    dll.replace(nfc(old, "smallFCD"), nfc(new, "smallFCD"))
    dll.repoint(dll.find(nfc(old, "extraData")), store(data.extra), 1)
    _decompose_in_the_adapter(dll)


def _decompose_in_the_adapter(dll: Dll) -> None:
    """Import one more function, and make it the decomposer's virtual `normalizeUTF8`.

    The thunk between them only loads a register and jumps, so it needs no unwind data.
    """
    functions = b"".join(struct.pack("<Q", BASE + address) for address in _FUNCTIONS)
    pointers = range(0, len(functions), 8)
    descriptors = dll.read(dll.image.table(IMPORTS)[0], 20 * len(dll.image.imports))
    slots, names, directory = len(functions), len(functions) + 16, len(functions) + 32
    library = directory + len(descriptors) + 40
    symbol = library + len(padded(_IMPORTED[0] + b"\0", 2))

    def section(start: int) -> bytes:
        entry = struct.pack("<QQ", start + symbol, 0)
        own = struct.pack("<I8xII20x", start + names, start + library, start + slots)
        texts = padded(_IMPORTED[0] + b"\0", 2) + b"\0\0" + _IMPORTED[1] + b"\0"
        return functions + 2 * entry + descriptors + own + texts

    start = dll.add_section(section(0), pointers, writable=True)
    dll.add_section(section(start), pointers, writable=True)  # the same one, now with its addresses
    dll.set_directory(IMPORTS, start + directory, len(descriptors) + 40)
    load_rdx = b"\x48\x8d\x15" + struct.pack("<i", start - (_PADDING + 7))
    jump = b"\xff\x25" + struct.pack("<i", start + slots - (_PADDING + _THUNK_SIZE))
    dll.put(_PADDING, load_rdx + jump, b"\xcc" * _THUNK_SIZE)
    before, after = (struct.pack("<Q", BASE + at) for at in (_NORMALIZE_UTF8, _PADDING))
    dll.put(_DECOMPOSER_SLOT, after, before)
