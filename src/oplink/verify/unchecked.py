"""What a verdict does not vouch for."""

from dataclasses import dataclass

DLLS = "lib/"


@dataclass(frozen=True)
class Unchecked:
    claims: tuple[str, ...]
    """Keys of the manifest, such as `libraries.ops`, and files or folders of the zip."""
    reason: str

    def __str__(self) -> str:
        return ", ".join(f"`{claim}`" for claim in self.claims) + f": {self.reason}."
