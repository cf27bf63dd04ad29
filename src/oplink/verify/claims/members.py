"""Unpacking a bundle, which must hold the listed files, signed or not, and no other code."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from oplink import files
from oplink.binary import authenticode
from oplink.binary.identify import HEAD, WINDOWS_X64, identify, read_head
from oplink.binary.pe import open_image
from oplink.bundles.manifest import REBUILD, Manifest
from oplink.bundles.sbom import lib_hashes
from oplink.cache import archives
from oplink.errors import InputError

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


def is_signed(path: Path) -> bool:
    if identify(read_head(path)) != WINDOWS_X64:
        return False
    with open_image(path, path.name) as image:
        return authenticode.is_signed(image)


def against_unsigned(
    manifest: Manifest, signed: Sequence[str], folder: Path, originals: Mapping[str, Path]
) -> Iterator[str]:
    """A file that upstream had signed has lost that signature, so only its original can tell."""
    hashes = lib_hashes(manifest)
    for file in signed:
        with open_image(folder / file, file) as image:
            if hashes[file] in authenticode.unsigned_hashes(image):
                continue
            if file in originals and files.sha256(originals[file]) == hashes[file]:
                with open_image(originals[file]) as original:
                    if authenticode.digest(original) == authenticode.digest(image):
                        continue
        yield f"{file} differs from the manifest by more than a signature."
