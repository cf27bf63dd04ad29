"""Maven artifacts: a bundle's, which holds only data, the loader, and one for all platforms."""

import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zipfile import ZipFile

from oplink import __version__, files
from oplink.bundles import sbom
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, Member, date_of, own_licence, write_zip
from oplink.bundles.readme import readme
from oplink.hosts.java_natives import FOLDER
from oplink.packages import packing
from oplink.packages.java.pom import Artifact, Publisher, pom

LOADER = "oplink-loader"
ROOT = "oplink-bundles"  # no package can have this name, so modules cannot clash over it
_JAR_MANIFEST = "META-INF/MANIFEST.MF"
_ROOM = 150 - len("dist/maven////-.jar.sha512")
"""For a group, and twice for a name and a version. The project's folder has the rest of 259."""


@dataclass(frozen=True)
class Jar:
    artifact: Artifact
    contents: Contents
    pom: bytes
    dates: Mapping[str, datetime] | None = None

    def write(self, path: Path) -> None:
        """The POM or the jar, by the suffix."""
        if path.suffix == ".pom":
            return files.write_whole(path, self.pom)
        # Every job of a release writes the loader, so not even its zlib may show in the bytes.
        compress = self.artifact.name != LOADER
        return write_zip(path, self.contents, compress=compress, dates=self.dates)


def _numbered(make: Callable[[str], Jar]) -> Jar:
    draft = make(packing.DRAFT)
    return make(packing.number_of({**draft.contents, "pom": draft.pom}))


def artifact_of(manifest: Manifest, group: str, number: str, *, platform: bool = True) -> Artifact:
    """Each platform has a name of its own, as Gradle gives all classifiers of a name one version.

    Where a path in the repository would be too long, a hash stands for part of the name.
    """
    version, variant = f"{manifest.version}-{number}", packing.variant(manifest)
    ending = f"-{manifest.platform.removesuffix('-x86_64')}" if platform else ""
    name = f"{manifest.recipe}-{manifest.host.name}{variant}{ending}"
    room = (_ROOM - len(group)) // 2 - len(version)
    if len(name) > room:
        rest = f"-{files.key(manifest.recipe, variant)[:6]}-{manifest.host.name}{ending}"
        name = manifest.recipe.removeprefix("tensorflow-")[: max(room - len(rest), 1)] + rest
    return Artifact(name, version, group)


def of_bundle(manifest: Manifest, bundle: ZipFile, publisher: Publisher, loader: Artifact) -> Jar:
    """All but the index sits in a folder named for the contents, so that fat jars lose nothing."""
    if manifest.kind == "core":
        return _of_natives(manifest, bundle, publisher)
    hashes = sbom.lib_hashes(manifest)

    def make(number: str) -> Jar:
        own, name = artifact_of(manifest, publisher.group, number), f"{manifest.name}-{number}"
        bill = sbom.document(
            _component(own, manifest.licence) | sbom.pedigree(manifest),
            {f"{ROOT}/{name}/{file}": digest for file, digest in hashes.items()},
            manifest.inputs,
            needs=[_component(loader, sbom.OWN_LICENCE)],
        )
        inside: Contents = {
            "load.tsv": packing.load_list(manifest),
            "README.md": readme(manifest, "jar", loader=loader.file_name("jar")),
            sbom.FILE: bill,
            **packing.papers(manifest, bundle),
            **{file: Member(bundle, file) for file in hashes},
        }
        contents = {
            _JAR_MANIFEST: _jar_manifest(_module(manifest), manifest.platform),
            f"{ROOT}/index.txt": f"{name}\n".encode(),
            **{f"{ROOT}/{name}/{member}": content for member, content in inside.items()},
        }
        about = f"{packing.description(manifest)} For {manifest.platform}."
        return Jar(own, contents, pom(own, about, manifest.licence, publisher.homepage, [loader]))

    return _numbered(make)


def _of_natives(manifest: Manifest, bundle: ZipFile, publisher: Publisher) -> Jar:
    """The native jar that upstream has not released. TF Java unpacks it, and not the loader."""
    places = {file: f"{FOLDER}/{packing.file_name(file)}" for file in sbom.lib_hashes(manifest)}
    hashes = {places[file]: digest for file, digest in sbom.lib_hashes(manifest).items()}

    def make(number: str) -> Jar:
        own = artifact_of(manifest, publisher.group, number)
        papers = {
            "README.md": readme(manifest, "jar"),
            sbom.FILE: sbom.document(_component(own, manifest.licence), hashes, manifest.inputs),
            **packing.papers(manifest, bundle),
        }
        contents: Contents = {
            _JAR_MANIFEST: _jar_manifest(_module(manifest), manifest.platform),
            **{f"META-INF/oplink-core/{name}": content for name, content in papers.items()},
            **{place: Member(bundle, file) for file, place in places.items()},
        }
        text = pom(own, packing.description(manifest), manifest.licence, publisher.homepage)
        # JavaCPP keeps what it unpacked from a fat jar of one name while size and date agree.
        return Jar(own, contents, text, {place: date_of(one) for place, one in hashes.items()})

    return _numbered(make)


def of_platforms(manifest: Manifest, members: Sequence[Artifact], publisher: Publisher) -> Jar:
    """The one dependency that a project names. It is empty, and brings each platform's jar."""

    def make(number: str) -> Jar:
        own = artifact_of(manifest, publisher.group, number, platform=False)
        about = (packing.description(manifest), manifest.licence, publisher.homepage)
        contents = {_JAR_MANIFEST: _jar_manifest(_module(manifest), "platform")}
        return Jar(own, contents, pom(own, *about, sorted(members, key=str)))

    return _numbered(make)


def of_loader(classes: Path, publisher: Publisher) -> Jar:
    found = {f"oplink/{file.name}": file.read_bytes() for file in classes.glob("oplink/*.class")}
    code = dict(sorted(found.items()))
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in code.items()}

    def make(number: str) -> Jar:
        own = Artifact(LOADER, f"{__version__}-{number}", publisher.group)
        bill = sbom.document(_component(own, sbom.OWN_LICENCE), hashes)
        contents = {
            _JAR_MANIFEST: _jar_manifest(),
            f"META-INF/{LOADER}/licences/LICENSE": own_licence(),
            f"META-INF/{LOADER}/{sbom.FILE}": bill,
        }
        about = "Loads the TensorFlow op libraries of oplink's jars."
        return Jar(own, contents | code, pom(own, about, sbom.OWN_LICENCE, publisher.homepage))

    return _numbered(make)


def _component(of: Artifact, licence: str) -> sbom.Component:
    purl = f"pkg:maven/{of.group}/{of.name}@{of.version}"
    return sbom.component(of.name, of.version, licence, purl)


def _module(manifest: Manifest) -> str:
    return f"{manifest.recipe}-{manifest.host.name}{packing.variant(manifest)}"


def _jar_manifest(*words: str) -> bytes:
    """Java would take a module's name from the file's up to the first number, which jars share."""
    module = ".".join(["oplink", *(re.sub(r"\W|^(?=\d)", "_", word) for word in words)])
    # A line holds at most 72 bytes, and goes on after a space.
    named = "\r\n ".join(re.findall(".{1,69}", f"Automatic-Module-Name: {module}"))
    return f"Manifest-Version: 1.0\r\n{named}\r\n\r\n".encode()
