"""The crates of a Cargo.lock."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from oplink.projects.found import BuildFiles, Dependency, Place, Unsure
from oplink.projects.text_file import GENERATED, below, existing, parse, read_text, upwards

_CRATES = ("tensorflow", "tensorflow-sys")
_ONE_MINOR = re.compile(r"[\^~=]?\s*(0\.[0-9]+)(?:\.[0-9*]+)?")


class _Crate(Struct):
    name: str
    version: str
    source: str = ""


class _CargoLock(Struct):
    package: list[_Crate] = []


class _OwnCrate(Struct):
    name: str = ""


class _Manifest(Struct):
    package: _OwnCrate | None = None
    workspace: "_Manifest | None" = None
    dependencies: dict[str, Any] = {}
    target: dict[str, "_Manifest"] = {}

    def ranges(self) -> Iterator[tuple[str, str]]:
        for part in filter(None, (self, self.workspace, *self.target.values())):
            for name, value in part.dependencies.items():
                table = value if isinstance(value, dict) else {"version": value}
                yield str(table.get("package", name)), str(table.get("version", ""))


class CargoBuild(BuildFiles):
    def clues(self) -> list[Dependency]:
        """A Cargo.toml states ranges, so it stands for the lock file of its workspace."""
        path, beside = self.path, existing([self.path.with_name("Cargo.toml")])
        own = _manifest(beside[0]).package if beside else None
        manifests = existing(folder / "Cargo.toml" for folder in upwards(path.parent))
        workspaces = (one.with_name("Cargo.lock") for one in manifests if _manifest(one).workspace)
        named = path if path.suffix.lower() == ".lock" else path.with_name("Cargo.lock")
        for lock in existing([*workspaces, named]):
            text = read_text(lock, GENERATED)
            crates = parse(text, lock, _CargoLock).package
            if any(one.name == own.name for one in crates) if own else lock.parent == path.parent:
                found = [one for one in crates if one.name in _CRATES]
                _require_current(lock, found)
                return [_dependency(one, lock, text) for one in found]
        raise Unsure(f"{path} has no Cargo.lock, which holds the versions.")


def _manifest(path: Path) -> _Manifest:
    return parse(read_text(path), path, _Manifest)


def _require_current(lock: Path, crates: list[_Crate]) -> None:
    for path in below(lock.parent, ("cargo.toml",), ("Cargo.lock",)):
        for name, stated in _manifest(path).ranges():
            if name in _CRATES and (asked := _ONE_MINOR.fullmatch(stated.strip())):
                locked = [one.version for one in crates if one.name == name]
                if not any(version.startswith(f"{asked[1]}.") for version in locked):
                    has = " and ".join(locked) or "none"
                    raise Unsure(f"{path} asks for {name} {stated}, and {lock} has {has}.")


def _dependency(crate: _Crate, lock: Path, text: str) -> Dependency:
    offset = text.find(f'name = "{crate.name}"\nversion = "{crate.version}"')
    place = Place.at(lock, text, offset)
    # A checkout keeps the last release's number while its TensorFlow moves on.
    checkout = "-git" if crate.source.startswith("git+") else ""
    return Dependency(f"crate:{crate.name}", crate.version + checkout, place)
