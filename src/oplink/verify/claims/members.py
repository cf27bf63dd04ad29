"""Unpacking a bundle, which must hold what its manifest lists and no other code."""

import re
from pathlib import Path

from oplink import files
from oplink.binary.identify import HEAD, identify
from oplink.bundles.manifest import REBUILD, Manifest
from oplink.bundles.sbom import lib_hashes
from oplink.cache import archives
from oplink.errors import InputError
from oplink.verify.claims.signatures import is_signed

_TEXTS = r"manifest\.json|README\.md|sbom\.cdx\.json|licences/.+"
_UNLISTED = {"ops": re.compile(_TEXTS), "core": re.compile(f"{_TEXTS}|include/.+|cmake/.+")}


def unpack_signed(path: Path, manifest: Manifest, folder: Path) -> list[str]:
    """Unpack `lib/` and check every member. Give the signed files, which have another hash."""
    listed = lib_hashes(manifest)
    with archives.open_zip(path) as archive:
        members = archives.member_names(archive)
        present = {member for member in members if not _UNLISTED[manifest.kind].fullmatch(member)}
        if odd := sorted(present.symmetric_difference(listed)):
            raise InputError(f"{path} and its manifest disagree on {', '.join(odd)}.", REBUILD)
        if not present:
            raise InputError(f"{path} holds no library.", REBUILD)
        archives.unpack(archive, listed, folder)
        for member in (member for member in members if member not in listed):
            with archive.open(member) as text:
                if (found := identify(text.read(HEAD))).format in ("pe", "elf", "macho"):
                    raise InputError(f"{member} in {path} is {found}, and is not listed.", REBUILD)
                while text.read(files.CHUNK):  # for its CRC
                    pass
    signed = [file for file in sorted(listed) if files.sha256(folder / file) != listed[file]]
    if changed := [file for file in signed if not is_signed(folder / file)]:
        raise InputError(f"{changed[0]} in {path} does not match the manifest.", REBUILD)
    return signed
