"""How upstream's wheel of a recipe becomes one for Windows: the files named python.toml."""

from pathlib import Path
from typing import Literal

from msgspec import field

from oplink.catalog.hosts import WINDOWS, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import Minor
from oplink.catalog.source import Inside
from oplink.catalog.strict import Strict, load
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.resources import RECIPES

FILE = "python.toml"


class WheelChange(Strict, frozen=True):
    reason: str
    since: Minor = "0.0"
    until: Minor = "99.0"
    """The first and the last TensorFlow that need it."""
    requires: tuple[str, ...] = ()
    """`{minor}` stands for the minor version of TensorFlow."""
    drops: tuple[str, ...] = ()
    """Patterns for the names of upstream's requirements that go, or `Requires-Python`."""
    patches: tuple[Inside, ...] = ()
    replace: dict[str, str] = {}
    """Text in a Python file -> its replacement, after the patches and in this order."""
    within: tuple[str, ...] = ("*",)
    """Patterns for the paths of the files that `replace` is for."""
    adds: dict[Inside, Inside] = {}
    """A folder of Python files, in the recipe's or in `packages/python` -> its place."""
    lacks: str = ""
    """For the wheel's description."""


class _WheelFile(Strict, frozen=True):
    format: Literal[1]
    changes: tuple[WheelChange, ...] = field(name="change", default=())
    last_wheels: tuple[str, ...] = ()


def folder_of(target: Target) -> Path:
    """A copy of a catalog recipe may lack the file."""
    for folder in (target.folder, RECIPES / target.recipe.name):
        if (folder / FILE).is_file():
            return folder
    raise InputError(
        f"{target.folder} has no {FILE}, which a wheel needs.",
        "Write one as docs/dev/python-wheels.md describes, or add --format zip.",
    )


def changes_for(target: Target) -> list[WheelChange]:
    """The recipe's own, and those of every wheel."""
    stated = (load(folder / FILE, _WheelFile).changes for folder in (folder_of(target), RECIPES))
    own = version_key(target.host.minor)
    every = (change for changes in stated for change in changes)
    return [one for one in every if version_key(one.since) <= own <= version_key(one.until)]


def last_wheels() -> tuple[str, ...]:
    """For packages that have left Windows, the requirement that their wheels for it meet."""
    return load(RECIPES / FILE, _WheelFile).last_wheels


def upstream_pins(target: Target) -> list[Pin]:
    """The wheel whose Python files a wheel for a Python host holds."""
    pin = target.release.wheels.get(WINDOWS) or target.release.wheels.get("linux-x86_64")
    return [pin] if pin and target.host.traits.is_python else []
