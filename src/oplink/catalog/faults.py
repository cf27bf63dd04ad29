"""Faults in upstream's binaries, and the binary patches that cure them."""

from functools import cache
from typing import Annotated, Literal

from msgspec import Meta, field

from oplink.catalog.hosts import Name, Platform, Version
from oplink.catalog.recipes import LibraryName, Replacements, require_same_sizes
from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES

CodeHash = Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class FaultPatch(Strict, frozen=True):
    code: tuple[CodeHash, ...]
    """The libraries that it is for, whatever their names and wherever they come from."""
    replace: Replacements

    def __post_init__(self) -> None:
        require_same_sizes(self.replace)


class Fault(Strict, frozen=True):
    recipe: Name
    library: LibraryName
    symptom: str
    cure: str
    patches: tuple[FaultPatch, ...] = field(name="patch")
    cases: tuple[str, ...] = ()
    """The recorded cases that show it."""
    unpatched: dict[Platform, tuple[Version, ...]] = {}
    """The releases that keep it, on the platforms where no patch could be run."""
    works_on: str = "linux-x86_64"


class _Faults(Strict, frozen=True):
    format: Literal[1]
    fault: tuple[Fault, ...]


@cache
def faults() -> tuple[Fault, ...]:
    return load(RECIPES / "faults.toml", _Faults).fault
