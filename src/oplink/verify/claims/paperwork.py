"""The files beside `lib/`: the README, the SBOM, the licences, and a core's headers."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import msgspec

from oplink.bundles.manifest import FILE, REBUILD, Manifest
from oplink.cache import archives
from oplink.errors import InputError


def against_texts(
    path: Path, right: Mapping[str, bytes], unknown: tuple[str, ...]
) -> Iterator[str]:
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
            if _lines(text) != _lines(wanted):
                yield f"{name} is not the text that a build gives."


def _lines(text: bytes) -> bytes:
    """A copy of oplink, or a bundle that went through git, may have Windows' line ends."""
    return text.replace(b"\r\n", b"\n")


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
