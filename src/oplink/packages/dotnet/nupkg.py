"""A bundle as a NuGet package. One of op libraries carries the C# loader, as source."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile

from oplink import files
from oplink.bundles import sbom
from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, Member, date_of, write_zip
from oplink.bundles.readme import readme
from oplink.packages import packing
from oplink.packages.java.pom import Artifact
from oplink.packages.markup import document, element, fields
from oplink.packages.packing import Packed, Packing

_HERE = Path(__file__).parent
_MICROSOFT, _OPC = "http://schemas.microsoft.com", "http://schemas.openxmlformats.org"
NATIVE = "runtimes/win-x64/native"
_LONGEST_ID = 100
_LARGE = 512 << 10


def package_id(manifest: Manifest) -> str:
    if manifest.kind == "core":
        return "oplink.core"
    name = f"oplink.{manifest.recipe}.{manifest.host.name}{packing.variant(manifest)}"
    # NuGet refuses a run of separators, and one at the end.
    valid = re.sub(r"[.-]{2,}", "-", name).rstrip(".-")
    if valid == name and len(name) <= _LONGEST_ID:
        return name
    return f"{valid[: _LONGEST_ID - 9]}_{files.key(name)[:8]}"


def package_version(version: str, number: str) -> str:
    """NuGet's normal form: 1.5 -> 1.5.0.NUMBER, and 2.0.0rc1 -> 2.0.0.NUMBER-rc1."""
    release, rest = re.findall(r"(\d+(?:\.\d+){0,2})(.*)", version)[0]
    numbers = [*map(int, release.split(".")), 0, 0][:3]
    # A label starts with a letter, and NuGet has no room for upstream's fourth number.
    label = re.sub(r"^(?=\d)", "v", "-".join(filter(None, rest.split("."))))
    return ".".join(map(str, [*numbers, number])) + f"-{label}".rstrip("-")


def write_packages(bundles: Sequence[Bundle], job: Packing) -> list[Packed]:
    return [_write(bundle, job) for bundle in bundles]


def _write(bundle: Bundle, job: Packing) -> Packed:
    with packing.opened(bundle, job.cache) as (manifest, archive):
        draft = package_version(manifest.version, packing.DRAFT)
        number = packing.number_of(_contents(manifest, archive, draft)[0])
        own = Artifact(package_id(manifest), package_version(manifest.version, number))
        contents, copied = _contents(manifest, archive, own.version)
        # MSBuild, and many tools that deploy, take files of one date and size to be the same.
        dates = {quote(name): date_of(digest) for name, digest in copied.items()}
        name = f"{own.name}.{own.version}.nupkg"
        reused = job.write(name, bundle, lambda path: write_zip(path, contents, dates=dates))
    return Packed(manifest, (job.out / name,), reused, own)


def _contents(manifest: Manifest, bundle: ZipFile, version: str) -> tuple[Contents, dict[str, str]]:
    """The members, and the hash of each that a build copies or compiles."""
    package, hashes = package_id(manifest), sbom.lib_hashes(manifest)
    native = {f"{NATIVE}/{packing.file_name(f)}": f for f in hashes if not f.endswith(".lib")}
    own = {
        f"build/{package}.targets": _HERE / "loader.targets",
        f"buildTransitive/{package}.props": _HERE / "native.props",
    }
    lists: dict[str, bytes] = {}
    if manifest.kind == "ops":
        own["build/OpLibraries.cs"] = _HERE / "OpLibraries.cs"
        lists[f"{NATIVE}/{package}.oplink.tsv"] = _load_list(manifest, bundle)
    code = {name: hashes[file] for name, file in native.items()}
    code |= {name: files.sha256(file) for name, file in own.items()}
    bill = sbom.document(
        sbom.component(package, version, manifest.licence, f"pkg:nuget/{package}@{version}")
        | sbom.pedigree(manifest),
        code,
        manifest.inputs,
    )
    contents: Contents = {
        "_rels/.rels": _relationships(package),
        f"{package}.nuspec": _nuspec(manifest, version),
        "README.md": readme(manifest, f"nupkg-{manifest.kind}"),
        sbom.FILE: bill,
        **packing.papers(manifest, bundle),
        **own,
        **lists,
        **{name: Member(bundle, file) for name, file in native.items()},
    }
    # The name of a part is a URI, which NuGet unescapes.
    escaped = {quote(name): content for name, content in contents.items()}
    copied = code | {name: hashlib.sha256(data).hexdigest() for name, data in lists.items()}
    return {**escaped, "[Content_Types].xml": _content_types(escaped)}, copied


def _load_list(manifest: Manifest, bundle: ZipFile) -> bytes:
    """Hashing a large file would take longer than loading it, so its size and date may stand in."""
    stamps = (
        f"stamp\t{packing.file_name(file)}\t{size} {date_of(digest).isoformat()}\n"
        for file, digest in sbom.lib_hashes(manifest).items()
        if (size := bundle.getinfo(file).file_size) > _LARGE
    )
    return packing.load_list(manifest) + "".join(stamps).encode()


def _nuspec(manifest: Manifest, version: str) -> bytes:
    about = element(
        "metadata",
        *fields(id=package_id(manifest), version=version, authors="oplink", readme="README.md"),
        *fields(description=packing.description(manifest), tags="tensorflow native win-x64"),
        element("license", manifest.licence, type="expression"),
    )
    return document(element("package", about, xmlns=f"{_MICROSOFT}/packaging/2013/05/nuspec.xsd"))


def _relationships(package: str) -> bytes:
    kind = f"{_MICROSOFT}/packaging/2010/07/manifest"
    only = element("Relationship", Type=kind, Target=f"/{package}.nuspec", Id="nuspec")
    return document(element("Relationships", only, xmlns=f"{_OPC}/package/2006/relationships"))


def _content_types(names: Iterable[str]) -> bytes:
    """The Open Packaging Conventions want a type for every part."""
    other = "application/octet"
    rels = "application/vnd.openxmlformats-package.relationships+xml"
    types = [element("Default", Extension="rels", ContentType=rels)]
    others = (name for name in names if not name.endswith(".rels"))
    types += [element("Override", PartName=f"/{n}", ContentType=other) for n in others]
    return document(element("Types", *types, xmlns=f"{_OPC}/package/2006/content-types"))
