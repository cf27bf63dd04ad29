"""Checking a manifest's claims against its own zip, the catalog and the binaries.

Each function gives the claims that are false, in words.
"""

import json
from collections.abc import Iterable, Iterator


def differing(key: str, claimed: object, found: object, where: str) -> Iterator[str]:
    if claimed != found:
        yield f"`{key}` is {json.dumps(claimed)}, but {where} {json.dumps(found)}."


def other_ops(file: str, ops: Iterable[str]) -> str:
    return f"{file} registers other ops than the manifest says: {', '.join(ops)}."
