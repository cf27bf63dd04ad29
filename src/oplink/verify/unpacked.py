"""A bundle that is being verified."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from oplink import __version__
from oplink.bundles.manifest import REBUILD, Manifest
from oplink.errors import InputError, OplinkError

DLLS = "lib/"
_MOST_LINES = 20


@dataclass(frozen=True)
class Unchecked:
    """What a verdict does not vouch for."""

    claims: tuple[str, ...]
    """Keys of the manifest, such as `libraries.ops`, and files or folders of the zip."""
    reason: str

    def __str__(self) -> str:
        return ", ".join(f"`{claim}`" for claim in self.claims) + f": {self.reason}."


@dataclass(frozen=True)
class Unpacked:
    path: Path
    manifest: Manifest
    folder: Path
    """It holds `lib/`."""
    signed: tuple[str, ...]
    """The files that have a signature, and not the manifest's hash."""

    @property
    def is_of_this_version(self) -> bool:
        """Only then does this oplink know what a build gives."""
        return self.manifest.oplink == __version__

    def require(
        self, false: Iterable[str], kind: type[OplinkError] = InputError, fix: str = ""
    ) -> None:
        """Refuse the bundle if any claim is false."""
        if not (lines := [line.replace("\n", "\\n") for line in false]):
            return
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES} more."]
        built_by = self.manifest.oplink
        if not self.is_of_this_version and not self.manifest.built_before(__version__):
            fix += f" If oplink {built_by} built it, upgrade to that."
        cause = "\n  ".join([f"{self.path} is not what its manifest says:", *lines])
        raise kind(cause, f"{REBUILD} {fix.strip()}".strip())
