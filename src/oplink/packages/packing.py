"""What every format of package is given, what it gives back, and what all packages hold."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from msgspec.structs import replace

from oplink import files
from oplink.bundles import manifest as manifests
from oplink.bundles.finished import Bundle, read_manifest, write_once
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, Member
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.targets import Target
from oplink.packages.java.pom import Artifact, Publisher

if TYPE_CHECKING:
    from oplink.projects.read import Project

DRAFT = "0" * 9
"""It stands for a package's number while that is worked out."""


@dataclass(frozen=True)
class Packing:
    out: Path
    cache: Cache
    publisher: Publisher = field(default_factory=Publisher)
    targets: Mapping[str, Target] = field(default_factory=dict)
    """What the bundles were built from, by name."""
    project: "Project | None" = None
    """Whom the lines to paste are for."""
    check_wheel: Callable[[Path, Target], None] | None = None
    """A wheel must pass it before it goes into `out`."""

    def publisher_of(self, manifest: Manifest) -> Publisher:
        """With the recipe's homepage, if the user names none."""
        own = (t.recipe.homepage for t in self.targets.values() if t.recipe.name == manifest.recipe)
        return Publisher(self.publisher.group, self.publisher.homepage or next(own, None))

    def write(
        self, name: str, bundle: Bundle, write: Callable[[Path], None], inputs: object = None
    ) -> bool:
        """Write a file in `out`, unless it is up to date: then give True."""

        def pack() -> None:
            files.require_space(self.out, bundle.path.stat().st_size, name)
            with self.cache.progress.step(f"Pack {name}"):
                write(self.out / name)

        return write_once(self.out / name, inputs, pack, self.cache)


@dataclass(frozen=True)
class Packed:
    """One bundle's files in one format."""

    manifest: Manifest
    paths: tuple[Path, ...]
    reused: bool = True
    artifact: Artifact | None = None
    """What a project names to get them."""


@contextmanager
def opened(bundle: Bundle, cache: Cache) -> Iterator[tuple[Manifest, ZipFile]]:
    """A bundle's zip, and its manifest without the run check, which depends on the machine."""
    with cache.lock("bundle", bundle.path.resolve()), archives.open_zip(bundle.path) as archive:
        whole = read_manifest(bundle.path)  # another build may have replaced the zip
        bare = (replace(x, check="link-checked", ops=tuple(sorted(x.ops))) for x in whole.libraries)
        manifest = replace(whole, status="link-checked, not run", ran_on=None, cases=())
        yield replace(manifest, libraries=tuple(bare)), archive


def number_of(draft: Contents) -> str:
    """Nine digits that name a package's contents, and end its version.

    They are decimal because NuGet takes any letter for a prerelease, and because Maven and Gradle
    then rank the version above the same one with no number, which earlier releases wrote.
    """

    def digest(content: Path | bytes | Member) -> object:
        if isinstance(content, Member):  # a core has up to 1 GB, and the SBOM has its SHA-256
            return content.archive.getinfo(content.name).CRC
        data = content.read_bytes() if isinstance(content, Path) else content
        return hashlib.sha256(data).hexdigest()

    key = files.key(*(f"{name} {digest(content)}" for name, content in draft.items()))
    return str(10**8 + int(key, 16) % (9 * 10**8))


def variant(manifest: Manifest) -> str:
    """What a bundle's name has after its platform, such as `-source`."""
    return manifest.name.rpartition(manifest.platform)[2]


def description(manifest: Manifest) -> str:
    if manifest.kind == "core":
        return f"TensorFlow {manifest.version} for Windows, without Python."
    host = manifest.host
    return f"The op libraries of {manifest.recipe} for {host.name} (TensorFlow {host.tensorflow})."


def papers(manifest: Manifest, bundle: ZipFile) -> dict[str, bytes | Member]:
    licences = (name for name in archives.member_names(bundle) if name.startswith("licences/"))
    return {manifests.FILE: manifests.encode(manifest), **{n: Member(bundle, n) for n in licences}}


def file_name(member: str) -> str:
    return member.removeprefix("lib/")


def load_list(manifest: Manifest) -> bytes:
    """What the loaders read, since neither Java 8 nor .NET Framework comes with a JSON parser."""
    rows = [
        ("format", "1"),
        ("recipe", manifest.recipe),
        ("platform", manifest.platform),
        ("host", manifest.host.name),
        ("tensorflow", manifest.host.tensorflow),
        ("core", manifest.host.core),
        *(("library", file_name(item.file), item.sha256) for item in manifest.libraries),
        *(("support", file_name(item.file), item.sha256) for item in manifest.support),
    ]
    return "".join("\t".join(row) + "\n" for row in rows).encode()
