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


def unpack(path: Path, manifest: Manifest, folder: Path) -> list[Path]:
    """Give the files of `lib/`, once every member has been read and found sound."""
    for member in unpack_signed(path, manifest, folder):
        raise _mismatch(path, member)
    return [folder / member for member in lib_hashes(manifest)]


def unpack_signed(path: Path, manifest: Manifest, folder: Path) -> list[str]:
    """As `unpack`, but it lets signed files have another hash, and gives their names."""
    listed, signed = lib_hashes(manifest), []
    with archives.open_zip(path) as archive:
        members = archives.member_names(archive)
        present = {member for member in members if not _UNLISTED[manifest.kind].fullmatch(member)}
        if odd := sorted(present.symmetric_difference(listed)):
            raise InputError(f"{path} and its manifest disagree on {', '.join(odd)}.", REBUILD)
        if not present:
            raise InputError(f"{path} holds no library.", REBUILD)
        size = sum(archive.getinfo(member).file_size for member in present)
        files.require_space(folder, size, f"Unpacking {path.name}")
        for member in members:
            if member in listed:
                digest = files.sha256(archives.extract(archive, member, folder / member))
                if digest != listed[member]:
                    if not is_signed(folder / member):
                        raise _mismatch(path, member)
                    signed.append(member)
                continue
            with archive.open(member) as text:
                if (found := identify(text.read(HEAD))).format in ("pe", "elf", "macho"):
                    raise InputError(f"{member} in {path} is {found}, and is not listed.", REBUILD)
                while text.read(files.CHUNK):  # for its CRC
                    pass
    return signed


def _mismatch(path: Path, member: str) -> InputError:
    return InputError(f"{member} in {path} does not match the manifest.", REBUILD)
