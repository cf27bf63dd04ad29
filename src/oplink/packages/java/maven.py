"""A folder in Maven's repository layout, which a web server can serve as it is."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from oplink import files
from oplink.bundles.manifest import Manifest
from oplink.catalog.hosts import PLATFORMS, version_key
from oplink.packages import parts
from oplink.packages.java import jar
from oplink.packages.java.pom import Artifact, Publisher, document, element, pom

FOLDER = "maven"
METADATA = "maven-metadata.xml"
CHECKSUMS = ("md5", "sha1", "sha256", "sha512")


@dataclass
class Repository:
    """Files are added to what the folder holds. Only one writer may use it at a time."""

    root: Path
    added: list[Path] = field(default_factory=list)
    replaced: list[Path] = field(default_factory=list)
    """Files that had other bytes, which Maven and Gradle may have kept."""

    def path(self, artifact: Artifact, extension: str) -> Path:
        folder = self.root.joinpath(*artifact.group.split("."), artifact.name, artifact.version)
        return folder / artifact.file_name(extension)

    def add(self, artifact: Artifact, folder: Path) -> None:
        """Copy an artifact's jar and POM from `folder`. What names a file is written after it."""
        for extension in ("jar", "pom"):
            path = self.path(artifact, extension)
            source = folder / path.name
            if not path.exists() or files.sha256(path) != files.sha256(source):
                (self.replaced if path.exists() else self.added).append(path)
                with files.replacing(path) as temporary:
                    shutil.copyfile(source, temporary)
            _write_checksums(path)
        _write_metadata(artifact, path.parents[1])

    def add_bundles(
        self, manifests: Sequence[Manifest], publisher: Publisher, folder: Path, work: Path
    ) -> None:
        """Add one artifact's platforms, with their loader, from the jars and POMs in `folder`."""
        first = manifests[0]
        self.add(jar.loader_coordinates(publisher), folder)
        for manifest in manifests:
            self.add(jar.coordinates(manifest, publisher), folder)
        given = [jar.coordinates(manifest, publisher) for manifest in manifests]
        for members in (given, self.platforms_of(given[0])):
            if len(members) > 1:
                whole, members = _whole(members), sorted(members, key=lambda one: one.classifier)
                platforms = ", ".join(one.classifier for one in members)
                description = f"{parts.description(first)} It depends on {platforms}."
                text = pom(whole, description, first.licence, publisher.homepage, members)
                files.write_whole(work / whole.file_name("pom"), text)
                jar.write_empty_jar(work / whole.file_name("jar"), jar.module_name(whole))
                self.add(whole, work)

    def platforms_of(self, artifact: Artifact) -> list[Artifact]:
        every = (replace(artifact, classifier=platform) for platform in PLATFORMS)
        return [one for one in every if self.path(one, "jar").is_file()]

    def dependency(self, artifact: Artifact) -> Artifact:
        """The one dependency that brings every platform that the repository has of an artifact."""
        members = self.platforms_of(artifact)
        return _whole(members) if len(members) > 1 else artifact


def by_artifact(manifests: Sequence[Manifest]) -> list[list[Manifest]]:
    """The bundles that differ only in their platform, together."""
    found: dict[str, list[Manifest]] = {}
    for manifest in manifests:
        found.setdefault(jar.pom_name(manifest), []).append(manifest)
    return list(found.values())


def _whole(members: Sequence[Artifact]) -> Artifact:
    """The version names the platforms, because Maven never looks again at a version that it has."""
    words = sorted(one.classifier.removesuffix("-x86_64").replace("-", "_") for one in members)
    first = members[0]
    return Artifact(first.group, f"{first.name}-platform", "-".join([first.version, *words]))


def _write_checksums(path: Path) -> None:
    for name in CHECKSUMS:
        _update(path.with_name(f"{path.name}.{name}"), files.digest(path, name).encode())


def _write_metadata(artifact: Artifact, folder: Path) -> None:
    """It states no time, so that the same files give the same repository."""
    versions = sorted(
        {path.parent.name for path in folder.glob("*/*.pom")},
        key=lambda version: (version_key(version.partition("-")[0]), len(version), version),
    )
    versioning = element(
        "versioning",
        element("latest", versions[-1]),
        element("release", versions[-1]),
        element("versions", *(element("version", version) for version in versions)),
    )
    names = element("groupId", artifact.group), element("artifactId", artifact.name)
    _update(folder / METADATA, document(element("metadata", *names, versioning)))
    _write_checksums(folder / METADATA)


def _update(path: Path, data: bytes) -> None:
    if not path.is_file() or path.read_bytes() != data:
        files.write_whole(path, data)
