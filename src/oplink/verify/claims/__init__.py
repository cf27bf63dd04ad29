"""Checking a manifest's claims against its own zip, the catalog and the binaries.

Each function gives the claims that are false, in words.
"""

import json
from collections.abc import Iterable, Iterator

from oplink.catalog import records
from oplink.catalog.targets import Target


def differing(key: str, claimed: object, found: object, where: str) -> Iterator[str]:
    if claimed != found:
        yield f"`{key}` is {json.dumps(claimed)}, but {where} {json.dumps(found)}."


def measured_ops(target: Target) -> dict[str, tuple[str, ...]]:
    """What each library registered in a Windows host, by the catalog's records."""
    return records.library_ops().get(target.recipe.name, {}).get(target.ops_record, {})


def other_ops(file: str, ops: Iterable[str]) -> str:
    return f"{file} registers other ops than the manifest says: {', '.join(ops)}."
