"""Whether a line differs because Windows' libraries know only Unicode 12."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache

from oplink.catalog.records import RECORDS
from oplink.catalog.strict import load
from oplink.compare.examples import Example, Input
from oplink.compare.tensors import letter_of
from oplink.models.signatures import Signature

RECORD = RECORDS / "unicode-12.json"
"""The first and the last of each run of code points that Unicode 12.1 leaves unassigned."""
_RECLASSIFIED = "\N{ARMENIAN FULL STOP}"
_MOST = 8


@cache
def _suspect() -> re.Pattern[str]:
    runs = (f"{chr(first)}-{chr(last)}" for first, last in load(RECORD, list[tuple[int, int]]))
    return re.compile(f"[{_RECLASSIFIED}{''.join(runs)}]")


def trials(example: Example, signature: Signature) -> dict[str, Example]:
    """The example with none of its suspect characters (under ""), and with each of a few alone."""
    is_text = [letter_of(port.dtype) == "" for port in signature.inputs]

    def keeping(kept: str) -> Example:
        def edit(text: bytes) -> bytes:
            return _suspect().sub(lambda m: kept if m[0] == kept else "", text.decode()).encode()

        pairs = zip(example.inputs, is_text, strict=True)
        edited = (Input(one.shape, tuple(map(edit, one.items))) if t else one for one, t in pairs)
        return example._replace(inputs=tuple(edited))

    texts = (
        i for one, text in zip(example.inputs, is_text, strict=True) if text for i in one.items
    )
    found = [c for text in texts if not text.isascii() for c in _suspect().findall(text.decode())]
    suspects = list(dict.fromkeys(found))[:_MOST]
    return {kept: keeping(kept) for kept in ("", *suspects)} if suspects else {}


def culprits(tried: dict[str, Example], agrees: Callable[[Example], bool]) -> tuple[str, ...]:
    """The characters that make the difference. None, unless the sides agree without them all."""
    if not tried or not agrees(tried[""]):
        return ()
    found = (kept for kept in tried if kept and not agrees(tried[kept]))
    return tuple(f"U+{ord(one):04X} {unicodedata.name(one, '')}".strip() for one in found)
