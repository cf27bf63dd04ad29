"""Curing faults of upstream's binaries by changing a few of their instructions."""

import hashlib
from collections.abc import Iterable, Mapping

from oplink.binary.pe import Image
from oplink.catalog.faults import Fault, FaultPatch, faults
from oplink.catalog.recipes import BinaryPatch
from oplink.errors import InputError


def code_hash(data: bytes, label: str) -> str:
    """What a library is known by. Relinking or signing a DLL leaves it as it is."""
    if data.startswith(b"MZ"):
        code = (one for one in Image(data, label).sections if one.executable)
        data = b"".join(data[one.offset : one.offset + one.size] for one in code)
    return hashlib.sha256(data).hexdigest()


def faults_in(data: bytes, label: str) -> list[tuple[Fault, FaultPatch]]:
    code = code_hash(data, label)
    return [(fault, one) for fault in faults() for one in fault.patches if code in one.code]


def patched(
    data: bytes, label: str, own: Iterable[BinaryPatch] = ()
) -> tuple[bytes, tuple[str, ...]]:
    """A library with its recipe's `own` patches and the catalog's, and what each one does."""
    reasons = []
    for patch in own:
        data = _replaced(data, label, patch.replace)
        reasons.append(patch.reason)
    for fault, known in faults_in(data, label):
        data = _replaced(data, label, known.replace)
        reasons.append(fault.cure)
    return data, tuple(reasons)


def _replaced(data: bytes, label: str, replacements: Mapping[str, str]) -> bytes:
    for old, new in (map(bytes.fromhex, pair) for pair in replacements.items()):
        if (count := data.count(old)) != 1:
            raise InputError(
                f"{label} holds the bytes {old.hex(' ')} {count} times, not once.",
                "Correct the recipe's `mend`.",
            )
        data = data.replace(old, new)
    return data
