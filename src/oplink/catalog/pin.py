"""One pinned download."""

import re
from functools import cache
from typing import Annotated
from urllib.parse import parse_qsl, unquote, urlsplit

from msgspec import Meta

from oplink.catalog.strict import Strict, require_plain_text
from oplink.resources import RECIPES

_LOGIN_OR_QUERY = re.compile(r"^http.*[@?]|_url=")
_ARCHIVE = re.compile(r"(?i)\.(zip|whl|jar|nupkg|conda|crate|exe|tar|tgz|gz|xz|bz2)\Z")


class Pin(Strict, frozen=True):
    """Where a file is, as a package URL or a plain address, and what it must hold."""

    purl: Annotated[str, Meta(pattern=r"^pkg:(pypi|maven|conda)/[^@]+@.+")] | None = None
    url: Annotated[str, Meta(pattern=r"^https?://")] | None = None
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")] | None = None
    size: Annotated[int, Meta(gt=0)] | None = None
    commit: Annotated[str, Meta(pattern=r"^[0-9a-f]{40}\Z")] | None = None
    """For the archive of a git commit, whose bytes its server does not promise to keep."""
    stated_by: str | None = None
    """The public file that a pin was taken from, if it was not computed from a download."""
    sha512: Annotated[str, Meta(pattern=r"^[0-9a-f]{128}\Z")] | None = None

    def __post_init__(self) -> None:
        require_plain_text(self)
        if (self.purl is None) == (self.url is None):
            raise ValueError("Give either `purl` or `url`")
        if self.commit and self.commit not in self.address:
            raise ValueError("The address must name the `commit`")

    @property
    def address(self) -> str:
        return self.purl or self.url or ""

    @property
    def public_name(self) -> str:
        """All that is written of the address. Any part of a user's own may be a credential."""
        if f'"{self.address}"' in _catalog_text() and not _LOGIN_OR_QUERY.search(self.address):
            return self.address
        return self.file_name if _ARCHIVE.search(self.file_name) else "download"

    @property
    def digest(self) -> str | None:
        """What identifies the contents, or None until the file has been pinned."""
        return self.sha256 or self.sha512 or self.commit

    @property
    def hashes(self) -> dict[str, str]:
        """Every hash that the file must have, by hashlib's name for its algorithm."""
        stated = {"sha256": self.sha256, "sha512": self.sha512}
        return {algorithm: value for algorithm, value in stated.items() if value}

    @property
    def file_name(self) -> str:
        parts = urlsplit(self.address)
        options = dict(parse_qsl(parts.query))
        name = unquote(parts.path.rpartition("/")[2]).replace("@", "-")
        if parts.path.startswith("maven/"):
            name += f"-{options['classifier']}" if "classifier" in options else ""
            name += f".{options.get('type', 'jar')}"
        elif parts.path.startswith("conda/"):
            name += f"-{options.get('build')}.{options.get('type', 'conda')}"
        name = options.get("file_name", name)
        return "".join(c if c.isalnum() or c in "._+-" else "_" for c in name).strip(".") or "file"


@cache
def _catalog_text() -> str:
    paths = (*RECIPES.glob("hosts/*.toml"), *RECIPES.glob("*/recipe.toml"))
    return "".join(path.read_text("utf-8", errors="replace") for path in paths)
