"""The files of a bundle that were signed after it was built."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from oplink import files
from oplink.binary import authenticode
from oplink.binary.identify import WINDOWS_X64, identify, read_head
from oplink.binary.pe import open_image
from oplink.bundles.manifest import Manifest
from oplink.bundles.sbom import lib_hashes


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
