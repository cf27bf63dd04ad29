"""A folder in Maven's repository layout, which a web server can serve as it is."""

from collections.abc import Callable
from pathlib import Path

from oplink import files
from oplink.catalog.hosts import version_key
from oplink.packages.java.pom import Artifact
from oplink.packages.markup import document, element, fields

FOLDER = "maven"
METADATA = "maven-metadata.xml"
_CHECKSUMS = ("md5", "sha1", "sha256", "sha512")


def path_of(root: Path, artifact: Artifact, extension: str) -> Path:
    folder = root.joinpath(*artifact.group.split("."), artifact.name, artifact.version)
    return folder / artifact.file_name(extension)


def add(root: Path, artifact: Artifact, write: Callable[[Path], None]) -> bool:
    """Write a jar and its POM, unless they are there and sound: then give True.

    What names a file is written after it. Only one writer may use the folder at a time.
    """
    reused = True
    for path in (path_of(root, artifact, "jar"), path_of(root, artifact, "pom")):
        if not (path.is_file() and _holds(Path(f"{path}.sha256"), files.sha256(path).encode())):
            write(path)
            reused = False
        _write_checksums(path)
    _write_metadata(artifact, path.parents[1])
    return reused


def _write_checksums(path: Path) -> None:
    for name in _CHECKSUMS:
        _update(Path(f"{path}.{name}"), files.digest(path, name).encode())


def _write_metadata(artifact: Artifact, folder: Path) -> None:
    """It states no time, so that the same files give the same repository."""
    versions = sorted(
        {path.parent.name for path in folder.glob("*/*.pom")},
        key=lambda version: (version_key(version.partition("-")[0]), version),
    )
    listed = element("versions", *(element("version", version) for version in versions))
    versioning = element("versioning", *fields(latest=versions[-1], release=versions[-1]), listed)
    names = fields(groupId=artifact.group, artifactId=artifact.name)
    _update(folder / METADATA, document(element("metadata", *names, versioning)))
    _write_checksums(folder / METADATA)


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data


def _update(path: Path, data: bytes) -> None:
    if not _holds(path, data):
        files.write_whole(path, data)
