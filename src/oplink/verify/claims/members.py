"""The members of a bundle's zip: the listed files, signed or not, its texts, and no other code."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec

from oplink import files
from oplink.binary import authenticode
from oplink.binary.identify import HEAD, WINDOWS_X64, identify, read_head
from oplink.binary.pe import open_image
from oplink.bundles.manifest import FILE, REBUILD, Manifest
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
    if changed := [file for file in signed if not _is_signed(folder / file)]:
        raise InputError(f"{changed[0]} in {path} does not match the manifest.", REBUILD)
    return signed


def _is_signed(path: Path) -> bool:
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


def against_texts(path: Path, right: Mapping[str, bytes], *unknown: str) -> Iterator[str]:
    """`right` has each member's true text. Other members must be in the `unknown` folders."""
    with archives.open_zip(path) as archive:
        members = set(archives.member_names(archive))
        for name in sorted(members - right.keys() - {FILE}):
            if not name.startswith(("lib/", *unknown)):
                yield f"{name} is no part of it."
        for name, wanted in right.items():
            if name not in members:
                yield f"{name} is missing."
                continue
            with archive.open(name) as member:
                text = member.read(2 * len(wanted) + 1)
            # A copy of oplink, or a bundle that went through git, may have Windows' line ends.
            if text.replace(b"\r\n", b"\n") != wanted.replace(b"\r\n", b"\n"):
                yield f"{name} is not the text that a build gives."


def unknown_keys(path: Path, manifest: Manifest) -> list[str]:
    """The keys of the manifest that this release has not read."""

    def once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise ValueError("it has a key twice, and readers differ on which one counts")
        return found

    with archives.open_zip(path) as archive:
        data = archive.read(FILE)
    try:
        stated = json.loads(data, object_pairs_hook=once_each)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The manifest of {path} cannot be read: {error}.", REBUILD) from None
    return sorted(set(_beyond(stated, manifest)))


def _beyond(stated: Any, read: object, prefix: str = "") -> Iterator[str]:
    if isinstance(read, msgspec.Struct):
        for key, value in stated.items():
            if key in read.__struct_fields__:
                yield from _beyond(value, getattr(read, key), f"{prefix}{key}.")
            else:
                yield prefix + key
    elif isinstance(read, tuple):
        for pair in zip(stated, read, strict=True):
            yield from _beyond(*pair, prefix)
