"""From the jobs' artifacts to the files of a release.

`target-NAME` holds all that a target's job built. `target-NAME-verified` is the receipt of its
verify job: the same files, with the bundle's manifest in place of the bundle. Collecting needs only
the receipts, so the bundles never have to fit on one disk.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oplink import files
from oplink.bundles import manifest as manifests
from oplink.bundles.finished import read_manifest
from oplink.bundles.listing import Entry
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import SUMS, write_zip
from oplink.errors import InputError, RunError
from oplink.packages.java import maven
from oplink.packages.java.pom import Artifact
from oplink.projects.xml_file import read_xml, text_of
from releasing.plan import can_block

MOST_ASSETS = 1000  # in one GitHub release
LARGEST_ASSET = (2 << 30) - 1
MAVEN = "maven-repository.zip"
NUGET = "nuget-packages.zip"
WHEELS = "python-wheels.zip"


def _receipt(entry: Entry, artifacts: Path) -> Path:
    """GitHub's action gives an artifact no folder of its own if it is the only one."""
    alone = artifacts / SUMS
    if alone.is_file() and f"  {entry.name}.zip\n" in alone.read_text("utf-8"):
        return artifacts
    return artifacts / f"target-{entry.name}-verified"


def verified_files(entry: Entry, artifacts: Path) -> dict[Path, str]:
    """A target's files with their hashes, if they are the ones that its verify job passed.

    The bundle itself may be absent. The publisher then fetches it, and checks its hash.
    """
    receipt, built = _receipt(entry, artifacts), artifacts / f"target-{entry.name}"
    if not (receipt / SUMS).is_file():
        raise RunError("it was not built, or did not pass its verification")
    lines = re.findall(r"(?m)^([0-9a-f]{64})  (\w[\w.+-]*)$", (receipt / SUMS).read_text("utf-8"))
    found = {(receipt if (receipt / n).exists() else built) / n: digest for digest, n in lines}
    bundle = f"{entry.name}.zip"
    if bundle not in {path.name for path in found}:
        raise RunError("its bundle was not among the verified files")
    for path, digest in found.items():
        if not (files.sha256(path) == digest if path.is_file() else path.name == bundle):
            raise RunError(f"{path.name} is not the file that was verified")
    return found


def gather(
    entries: Sequence[Entry], artifacts: Path
) -> tuple[dict[Entry, list[Path]], dict[Entry, str]]:
    """The files of each target that is published, and why each other one is not."""
    published: dict[Entry, list[Path]] = {}
    failed: dict[Entry, str] = {}
    digests: dict[str, str] = {}
    # Targets share some files. If copies differ, a target on its first run gives way.
    for entry in sorted(entries, key=can_block, reverse=True):
        try:
            found = verified_files(entry, artifacts)
            for path, digest in found.items():
                if digests.get(path.name, digest) != digest:
                    raise RunError(f"another target has a different {path.name}")
        except RunError as error:
            failed[entry] = error.cause
        else:
            digests |= {path.name: digest for path, digest in found.items()}
            published[entry] = list(found)
    blocking = [f"{entry.name}: {why}" for entry, why in failed.items() if can_block(entry)]
    if blocking or not published:
        raise RunError(
            "\n  ".join(["Nothing is released:", *(blocking or ["no target passed"])]),
            "See the logs of those jobs.",
        )
    if (count := most_files(list(published))) > MOST_ASSETS:
        raise InputError(f"{count} files are too many for one release.", "Narrow --only.")
    return published, failed


def most_files(entries: Sequence[Entry]) -> int:
    """The bundles, the archives of packages, the sums and the attestation."""
    return len(entries) + len(ARCHIVES) + 2


def manifest_of(entry: Entry, artifacts: Path) -> Manifest:
    kept = _receipt(entry, artifacts) / manifests.FILE
    if kept.is_file():
        return manifests.decode(kept.read_bytes(), entry.name)
    return read_manifest(artifacts / f"target-{entry.name}" / f"{entry.name}.zip")


def _maven_repository(_described: Sequence[Manifest], packages: Path, root: Path) -> None:
    for pom in sorted(packages.glob("*.pom")):
        stated = read_xml(pom)
        artifact = Artifact(*(text_of(stated, n) for n in ("artifactId", "version", "groupId")))
        maven.add(root, artifact, lambda path: files.link_or_copy(packages / path.name, path))


def _plain_folder(_described: Sequence[Manifest], packages: Path, root: Path) -> None:
    for path in packages.iterdir():
        files.link_or_copy(path, root / path.name)


@dataclass(frozen=True)
class Archive:
    """Packages that are published together, as one zip of one folder."""

    folder: str
    suffixes: tuple[str, ...]
    fill: Callable[[Sequence[Manifest], Path, Path], None]


ARCHIVES = {
    MAVEN: Archive(maven.FOLDER, (".jar", ".pom"), _maven_repository),
    NUGET: Archive("nuget", (".nupkg",), _plain_folder),
    WHEELS: Archive("wheels", (".whl",), _plain_folder),
}


def write_assets(sources: Mapping[Path, str], described: Sequence[Manifest], assets: Path) -> int:
    """Write the archives and the sums of every file, present or not. Give the number of files."""
    loose = {path.name: path for path in sources}
    sums, work = {}, assets.with_name("work")
    for name, archive in ARCHIVES.items():
        if members := [member for member in loose if member.endswith(archive.suffixes)]:
            for member in members:
                files.link_or_copy(loose.pop(member), work / "packages" / member)
            archive.fill(described, work / "packages", work / archive.folder)
            found = (path for path in (work / archive.folder).rglob("*") if path.is_file())
            contents = {path.relative_to(work).as_posix(): path for path in found}
            write_zip(assets / name, dict(sorted(contents.items())), compress=False)
            files.remove_tree(work)
            if (assets / name).stat().st_size > LARGEST_ASSET:
                raise InputError(f"{name} is larger than GitHub allows.", "Narrow --only.")
            sums[name] = files.sha256(assets / name)
    for name, path in loose.items():
        sums[name] = sources[path]
        if path.is_file():
            files.link_or_copy(path, assets / name)
    files.write_whole(assets / SUMS, "".join(f"{sums[n]}  {n}\n" for n in sorted(sums)).encode())
    return len(sums) + 1
