"""What every format of package is given, and what it gives back."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from zipfile import ZipFile

from oplink import files
from oplink.bundles.finished import Bundle, read_manifest, write_once
from oplink.bundles.manifest import Manifest
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.packages.java.pom import Publisher

PackageFile = tuple[str, object, Callable[[Path], None]]
"""A file's name, what it is made of, and how to write it."""


@dataclass(frozen=True)
class Packing:
    out: Path
    cache: Cache
    publisher: Publisher = field(default_factory=Publisher)
    homepages: Mapping[str, str | None] = field(default_factory=dict)
    """Each recipe's own, for when the publisher names none."""

    def publisher_of(self, manifest: Manifest) -> Publisher:
        homepage = self.publisher.homepage or self.homepages.get(manifest.recipe)
        return replace(self.publisher, homepage=homepage)


@dataclass(frozen=True)
class Written:
    """One bundle's files in one format."""

    paths: tuple[Path, ...]
    reused: bool = True


@dataclass(frozen=True)
class Reader:
    """Whom the lines to paste are for."""

    build_tool: str | None = None
    folder: Path | None = None
    """The folder of their build file."""


def write_files(wanted: Iterable[PackageFile], folder: Path, cache: Cache) -> Written:
    """Write those that are not up to date."""
    reused = {
        folder / name: write_once(folder / name, inputs, partial(write, folder / name), cache)
        for name, inputs, write in wanted
    }
    return Written(tuple(reused), all(reused.values()))


def repack(
    write: Callable[[Path, Manifest, ZipFile], None], bundle: Bundle, cache: Cache, path: Path
) -> None:
    files.require_space(path.parent, bundle.path.stat().st_size, path.name)
    with (
        cache.progress.step(f"Pack {path.name}"),
        cache.lock("bundle", bundle.path.resolve()),
        archives.open_zip(bundle.path) as archive,
    ):
        # Read again under the lock: another build may have replaced the zip.
        write(path, read_manifest(bundle.path), archive)
