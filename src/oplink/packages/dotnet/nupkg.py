"""A bundle as a NuGet package. One of op libraries carries the C# loader, as source."""

import hashlib
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote
from xml.dom import minidom
from zipfile import ZipFile

from oplink import files
from oplink.bundles import sbom
from oplink.bundles.manifest import Manifest
from oplink.bundles.pack import Contents, Member, date_of, write_zip
from oplink.bundles.readme import readme
from oplink.packages import parts

NATIVE = "runtimes/win-x64/native"
_LONGEST_ID = 100
_LARGE = 512 << 10


def package_id(manifest: Manifest) -> str:
    if manifest.kind == "core":
        return "oplink.core"
    name = f"oplink.{manifest.recipe}.{manifest.host.name}{parts.variant(manifest)}"
    # NuGet refuses a run of separators, and one at the end.
    valid = re.sub(r"[.-]{2,}", "-", name).rstrip(".-")
    if valid == name and len(name) <= _LONGEST_ID:
        return name
    return f"{valid[: _LONGEST_ID - 9]}_{files.key(name)[:8]}"


def package_version(version: str) -> str:
    """NuGet's normal form: 1.5 -> 1.5.0, and 2.0.0rc1 -> 2.0.0-rc1."""
    release, rest = re.findall(r"(\d+(?:\.\d+){0,3})(.*)", version)[0]
    numbers = [*map(int, release.split(".")), 0, 0, 0][:4]
    label = "-".join(filter(None, rest.split(".")))
    normal = ".".join(map(str, numbers if numbers[3] else numbers[:3]))
    return f"{normal}-{label}" if label else normal


def nupkg_name(manifest: Manifest) -> str:
    return f"{package_id(manifest)}.{package_version(manifest.version)}.nupkg"


def write_nupkg(path: Path, manifest: Manifest, bundle: ZipFile) -> None:
    package, version = package_id(manifest), package_version(manifest.version)
    hashes = sbom.lib_hashes(manifest)
    native = {f"{NATIVE}/{parts.file_name(f)}": f for f in hashes if not f.endswith(".lib")}
    own = {
        f"build/{package}.targets": parts.HERE / "dotnet" / "loader.targets",
        f"buildTransitive/{package}.props": parts.HERE / "dotnet" / "native.props",
    }
    lists: dict[str, bytes] = {}
    if manifest.kind == "ops":
        own["build/OpLibraries.cs"] = parts.HERE / "dotnet" / "OpLibraries.cs"
        lists[f"{NATIVE}/{package}.oplink.tsv"] = _load_list(manifest, bundle)
    code = {name: hashes[file] for name, file in native.items()}
    code |= {name: files.sha256(file) for name, file in own.items()}
    bill = sbom.document(
        sbom.component(package, version, manifest.licence, f"pkg:nuget/{package}@{version}")
        | sbom.pedigree(manifest),
        code,
        manifest.inputs,
    )
    about = {"description": parts.description(manifest), "licence": manifest.licence}
    contents: Contents = {
        "_rels/.rels": parts.xml("package.rels", package=package),
        f"{package}.nuspec": parts.xml("package.nuspec", package=package, version=version, **about),
        "README.md": readme(manifest, f"nupkg-{manifest.kind}"),
        sbom.FILE: bill,
        **parts.papers(bundle),
        **own,
        **lists,
        **{name: Member(bundle, file) for name, file in native.items()},
    }
    # The name of a part is a URI, which NuGet unescapes.
    escaped = {quote(name): content for name, content in contents.items()}
    # MSBuild, and many tools that deploy, take files of one date and size to be the same.
    copied = code | {name: hashlib.sha256(data).hexdigest() for name, data in lists.items()}
    dates = {quote(name): date_of(digest) for name, digest in copied.items()}
    write_zip(path, {**escaped, "[Content_Types].xml": _content_types(escaped)}, dates=dates)


def _load_list(manifest: Manifest, bundle: ZipFile) -> bytes:
    """Hashing a large file would take longer than loading it, so its size and date may stand in."""
    stamps = (
        f"stamp\t{parts.file_name(file)}\t{size} {date_of(digest).isoformat()}\n"
        for file, digest in sbom.lib_hashes(manifest).items()
        if (size := bundle.getinfo(file).file_size) > _LARGE
    )
    return parts.load_list(manifest) + "".join(stamps).encode()


def _content_types(names: Iterable[str]) -> bytes:
    """The Open Packaging Conventions want a type for every part."""
    document = minidom.parseString(parts.xml("content-types.xml"))
    (types,) = document.getElementsByTagName("Types")
    for name in names:
        if not name.endswith(".rels"):
            override = types.appendChild(document.createElement("Override"))
            override.setAttribute("PartName", f"/{name}")
            override.setAttribute("ContentType", "application/octet")
    return document.toxml("utf-8")
