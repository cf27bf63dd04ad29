"""ICU's character properties: two tries whose readers are compiled into each library.

Their layout is the same from ICU 64 to 77, but the bits of a value are not. Each library gets only
the properties that its kernels ask for, which makes the new tries fit where the old ones were.
"""

from array import array
from collections.abc import Callable, Mapping, Sequence

from unicode_tables.binaries import Dll, LinuxLibrary

_POINTS, _BLOCK, _INDEX_BLOCK = 0x110000, 32, 64
_BMP_BLOCKS, _LEAD_SURROGATES = 0x800, slice(0x6C0, 0x6E0)
_UPPER_INDEX, _INDEX_END = 0x840, 0xA40
_CATEGORY, _PUNCTUATION = 31, 0x30F80000
# ICU 64's readers have these places compiled in, for a value that is no code point.
_CATEGORY_ERROR, _VECTOR_ERROR = 0x11F4, 0x13D8
_WHITE_SPACE, _DASH_AND_HYPHEN, _LINE_AND_SENTENCE_BREAK = 1, 6, 0x3FF8000

Row = tuple[int, int, int]
"""A character's three words of properties."""


def _values(trie: bytes) -> list[int]:
    """For every code point."""
    units = array("H", trie)

    def start(block: int) -> int:
        if _LEAD_SURROGATES.start <= block < _LEAD_SURROGATES.stop:
            return units[block - _LEAD_SURROGATES.start + _BMP_BLOCKS]
        if block < _BMP_BLOCKS:
            return units[block]
        upper = units[_UPPER_INDEX + (block - _BMP_BLOCKS) // _INDEX_BLOCK]
        return units[upper + block % _INDEX_BLOCK]

    starts = (4 * start(block) for block in range(_POINTS // _BLOCK))
    return [value for at in starts for value in units[at : at + _BLOCK]]


def _trie(values: Sequence[int], error_at: int) -> bytes:
    units = [0] * _INDEX_END
    placed: dict[tuple[int, ...], int] = {}

    def place(block: Sequence[int]) -> int:
        if (key := tuple(block)) not in placed:
            if len(units) <= error_at < len(units) + len(block):
                units.extend([0] * (error_at + 4 - len(units)))
            placed[key] = len(units)
            units.extend(block)
        return placed[key]

    index = [place(values[at : at + _BLOCK]) // 4 for at in range(0, _POINTS, _BLOCK)]
    lower = index[:_BMP_BLOCKS] + index[_LEAD_SURROGATES]
    units[: len(lower)] = lower
    upper = range(_BMP_BLOCKS, len(index), _INDEX_BLOCK)
    units[_UPPER_INDEX:_INDEX_END] = [place(index[at : at + _INDEX_BLOCK]) for at in upper]
    return array("H", units + [0] * (error_at + 1 - len(units))).tobytes()


def translate(dlls: Mapping[str, Dll], old: LinuxLibrary, new: LinuxLibrary) -> None:
    """`old` has the same tables as the DLLs."""
    categories = (value & _CATEGORY for value in _values(new["propsTrie_index"]))
    marks = _trie([one if _PUNCTUATION >> one & 1 else 0 for one in categories], _CATEGORY_ERROR)
    extensions = array("H", new["scriptExtensions"])

    def script(row: Row) -> Row:
        code, common, inherited = row[0] & 1023, 0, 1
        kind = row[0] >> 10 & 3
        own = extensions[code] if kind == 3 else (code, common, inherited)[kind]
        return own, row[1] & _WHITE_SPACE, 0

    def breaks(row: Row) -> Row:
        return 0, row[1] & (_WHITE_SPACE | _DASH_AND_HYPHEN), row[2] & _LINE_AND_SENTENCE_BREAK

    _vectors(dlls["unicode_script_tokenizer"], old, new, script)
    for name in ("sentence_breaking_ops", "state_based_sentence_breaker_op"):
        _vectors(dlls[name], old, new, breaks)
        dlls[name].replace(old["propsTrie_index"], marks)
    dlls["fast_wordpiece_tokenizer"].replace(old["propsTrie_index"], marks)


def _vectors(dll: Dll, old: LinuxLibrary, new: LinuxLibrary, kept: Callable[[Row], Row]) -> None:
    words, places = array("I", new["propsVectors"]), _values(new["propsVectorsTrie_index"])
    rows = {(0, 0, 0): 0}
    moved = {
        at: rows.setdefault(kept((words[at], words[at + 1], words[at + 2])), 3 * len(rows))
        for at in sorted(set(places))
    }
    dll.replace(old["propsVectorsTrie_index"], _trie([moved[at] for at in places], _VECTOR_ERROR))
    dll.replace(old["propsVectors"], array("I", [word for row in rows for word in row]).tobytes())
