"""A bundle as a Maven artifact that holds only data, and the loader jar that it depends on."""

import hashlib
import re
from pathlib import Path
from zipfile import ZipFile

from oplink import __version__, files
from oplink.bundles import sbom
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, Member, own_licence, write_zip
from oplink.bundles.readme import readme
from oplink.packages import parts
from oplink.packages.java.pom import GROUP as GROUP
from oplink.packages.java.pom import Artifact, Publisher, pom

LOADER = "oplink-loader"
LOADER_JAR = f"{LOADER}-{__version__}.jar"
LOADER_POM = f"{LOADER}-{__version__}.pom"
ROOT = "oplink-bundles"  # no package can have this name, so modules cannot clash over it
_JAR_MANIFEST = "META-INF/MANIFEST.MF"
_OPLINK = Publisher()


def artifact(manifest: Manifest) -> str:
    return f"{manifest.recipe}-{manifest.host.name}{parts.variant(manifest)}"


def coordinates(manifest: Manifest, publisher: Publisher = _OPLINK) -> Artifact:
    return Artifact(publisher.group, artifact(manifest), manifest.version, manifest.platform)


def loader_coordinates(publisher: Publisher = _OPLINK) -> Artifact:
    return Artifact(publisher.group, LOADER, __version__)


def module_name(of: Artifact) -> str:
    """Java would take it from the file's name up to the first number, which all platforms share."""
    words = (re.sub(r"\W|^(?=\d)", "_", word) for word in (of.name, of.classifier) if word)
    return ".".join(["oplink", *words])


def jar_name(manifest: Manifest) -> str:
    return coordinates(manifest).file_name("jar")


def pom_name(manifest: Manifest) -> str:
    return coordinates(manifest).file_name("pom")


def write_pom(path: Path, manifest: Manifest, publisher: Publisher = _OPLINK) -> None:
    """All platforms share the POM, so nothing in it may depend on the platform."""
    description = f"{parts.description(manifest)} Each platform is a classifier."
    about = (description, manifest.licence, publisher.homepage)
    needs = [loader_coordinates(publisher)]
    files.write_whole(path, pom(coordinates(manifest, publisher), *about, needs))


def write_jar(
    path: Path, manifest: Manifest, bundle: ZipFile, publisher: Publisher = _OPLINK
) -> None:
    """All but the index sits in a folder named for the bundle, so that fat jars lose nothing."""
    folder, hashes = f"{ROOT}/{manifest.name}", sbom.lib_hashes(manifest)
    name, version = artifact(manifest), manifest.version
    purl = f"pkg:maven/{publisher.group}/{name}@{version}?classifier={manifest.platform}"
    bill = sbom.document(
        sbom.component(name, version, manifest.licence, purl) | sbom.pedigree(manifest),
        {f"{folder}/{file}": digest for file, digest in hashes.items()},
        manifest.inputs,
        needs=[_loader_component(publisher)],
    )
    contents: Contents = {
        "load.tsv": parts.load_list(manifest),
        "README.md": readme(manifest, "jar", loader=LOADER_JAR),
        sbom.FILE: bill,
        **parts.papers(bundle),
        **{file: Member(bundle, file) for file in hashes},
    }
    write_zip(
        path,
        {
            _JAR_MANIFEST: _jar_manifest(module_name(coordinates(manifest))),
            f"{ROOT}/index.txt": f"{manifest.name}\n".encode(),
            **{f"{folder}/{member}": content for member, content in contents.items()},
        },
    )


def write_loader_pom(path: Path, publisher: Publisher = _OPLINK) -> None:
    about = ("Loads the TensorFlow op libraries of oplink's jars.", sbom.OWN_LICENCE)
    files.write_whole(path, pom(loader_coordinates(publisher), *about, publisher.homepage))


def write_empty_jar(path: Path, module: str = "") -> None:
    write_zip(path, {_JAR_MANIFEST: _jar_manifest(module)}, compress=False)


def write_loader_jar(path: Path, classes: Path, publisher: Publisher = _OPLINK) -> None:
    """Every job of a release writes this file, so not even its zlib may show in the bytes."""
    found = {f"oplink/{file.name}": file.read_bytes() for file in classes.glob("oplink/*.class")}
    code = dict(sorted(found.items()))
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in code.items()}
    contents = {
        _JAR_MANIFEST: _jar_manifest("oplink"),
        f"META-INF/{LOADER}/licences/LICENSE": own_licence(),
        f"META-INF/{LOADER}/{sbom.FILE}": sbom.document(_loader_component(publisher), hashes),
    }
    write_zip(path, contents | code, compress=False)


def _loader_component(publisher: Publisher) -> sbom.Component:
    purl = f"pkg:maven/{publisher.group}/{LOADER}@{__version__}"
    return sbom.component(LOADER, __version__, sbom.OWN_LICENCE, purl)


def _jar_manifest(module: str) -> bytes:
    """A line holds at most 72 bytes, and goes on after a space."""
    named = "\r\n ".join(re.findall(".{1,69}", f"Automatic-Module-Name: {module}"))
    lines = ("Manifest-Version: 1.0", *([named] if module else []), "")
    return "".join(f"{line}\r\n" for line in lines).encode()
