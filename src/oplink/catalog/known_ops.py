"""What is known of ops that no recipe supplies."""

from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from msgspec import field

from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES


class Family(Strict, frozen=True):
    ops: tuple[str, ...]
    reason: str
    advice: str


class KnownOps(Strict, frozen=True):
    format: Literal[1]
    families: tuple[Family, ...] = field(name="family")


@cache
def _families() -> tuple[Family, ...]:
    return load(RECIPES / "known-ops.toml", KnownOps).families


def family_of(op: str) -> Family | None:
    return next((f for f in _families() if any(fnmatchcase(op, p) for p in f.ops)), None)
