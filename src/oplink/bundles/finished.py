"""Finished bundles: writing them, and knowing when one is up to date."""

import sys
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

from oplink import files
from oplink.bundles import manifest as manifests
from oplink.bundles import sbom
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, own_licence, record_sums, write_zip
from oplink.bundles.readme import readme
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.records import RECORDS
from oplink.errors import InputError
from oplink.resources import PACKAGE, RECIPES

README = "README.md"
_LARGEST_MANIFEST = 16 << 20
_Text = TypeVar("_Text")


@dataclass(frozen=True)
class Bundle:
    path: Path
    manifest: Manifest
    reused: bool = False
    """Whether it was up to date already."""
    packages: tuple[Path, ...] = ()
    """The files for the user, once they are chosen. If `path` is not one, it is in the cache."""


def read_manifest(path: Path) -> Manifest:
    with archives.open_zip(path) as archive:
        data = b""
        if manifests.FILE in archive.namelist():
            if archive.getinfo(manifests.FILE).file_size > _LARGEST_MANIFEST:
                raise InputError(f"The manifest of {path} is absurdly large.", manifests.REBUILD)
            data = archive.read(manifests.FILE)
    if not data:
        raise InputError(f"{path} has no {manifests.FILE}.", "Give a zip that oplink built.")
    return manifests.decode(data, str(path))


def unpack_libraries(path: Path, folder: Path) -> dict[str, Path]:
    """Unpack a bundle that oplink has just built, and give its libraries in load order."""
    with archives.open_zip(path) as archive:
        archives.unpack(archive, archives.member_names(archive), folder)
    return {library.name: folder / library.file for library in read_manifest(path).libraries}


def write_bundle(path: Path, manifest: Manifest, contents: Contents, licences: Contents) -> None:
    write_zip(
        path,
        {
            manifests.FILE: manifests.encode(manifest),
            **paperwork(manifest, licences),
            **{name: contents[name] for name in sorted(contents)},
        },
    )


def paperwork(manifest: Manifest, licences: Mapping[str, _Text]) -> dict[str, _Text | bytes]:
    """The members that every bundle has beside its manifest."""
    texts: dict[str, _Text | bytes] = dict(licences)
    if manifest.licence == "Apache-2.0":  # some wheels name it and do not hold its text
        texts.setdefault("LICENSE", own_licence())
    return {
        README: readme(manifest),
        sbom.FILE: sbom.of_bundle(manifest),
        **{f"licences/{name}": texts[name] for name in sorted(texts)},
        "licences/oplink-LICENSE": own_licence(),
    }


def write_once(path: Path, inputs: object, write: Callable[[], object], cache: Cache) -> bool:
    """Call `write`, unless `path` is what the same code made of the same inputs: then give True."""
    stamp = cache.root / "built" / files.key(_own_key(), path.name, inputs)
    with cache.lock("bundle", path.resolve()):
        digest = stamp.read_text("latin-1") if stamp.exists() else ""
        reused = bool(digest) and path.is_file() and digest == files.sha256(path)
        if not reused:
            write()
            digest = files.sha256(path)
            files.write_whole(stamp, digest.encode())
        record_sums(path.parent, {path.name: digest}, cache)
    return reused


def make_once(path: Path, inputs: object, make: Callable[[], Manifest], cache: Cache) -> Bundle:
    """Call `make` to write the bundle at `path`, unless it is up to date."""
    reused = write_once(path, inputs, make, cache)
    return Bundle(path, read_manifest(path), reused)


@cache
def _own_key() -> str:
    policy = [*sorted(RECIPES.glob("*.toml")), *sorted(RECIPES.glob("hosts/*.toml"))]
    # Of the records, the link check reads these. The others reach a bundle through its target.
    policy += [RECORDS / "cores.json", *sorted(RECORDS.glob("vc-runtime-*.json"))]
    code = files.tree_key(PACKAGE, skip=[RECIPES])
    return files.key(
        code, own_licence(), sys.platform, zlib.ZLIB_RUNTIME_VERSION, *map(files.sha256, policy)
    )
