"""Giving the adapter's libraries the Unicode tables of their release on Linux."""

import gzip
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec

from oplink.catalog.strict import Strict
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.linking.binary_patches import code_hash

LICENCE = "unicode/LICENSE"


class UnicodeTables(Strict, frozen=True):
    """What `scripts/record_unicode.py` records."""

    format: Literal[1]
    title: str
    writes: dict[str, dict[int, bytes]]
    """For each library's code hash, what goes at each offset. The last ones lengthen the file."""


@cache
def read_tables(path: Path) -> UnicodeTables:
    try:
        return msgspec.json.decode(gzip.decompress(path.read_bytes()), type=UnicodeTables)
    except (OSError, EOFError, msgspec.DecodeError) as error:
        raise InputError(f"{path} cannot be read: {error}.", "Check `unicode`.") from None


def with_tables(target: Target, data: bytes, label: str) -> tuple[bytes, tuple[str, ...]]:
    """Upstream's library with the release's tables, and the titles of those that it lacked."""
    changed, titles, code = bytearray(data), [], code_hash(data, label)
    for name in target.release.unicode:
        tables = read_tables(target.folder / "unicode" / f"{name}.json.gz")
        writes = tables.writes.get(code, {})
        if any(data[at : at + len(new)] != new for at, new in writes.items()):
            titles.append(tables.title)
        for at, new in writes.items():
            changed[at : at + len(new)] = new
    return bytes(changed), tuple(titles)
