"""Small made-up bundles, and a check of any package's SBOM."""

import hashlib
import json
import zipfile
from contextlib import suppress

from cyclonedx.schema import SchemaVersion
from cyclonedx.validation.json import JsonStrictValidator
from msgspec.structs import replace

from oplink.bundles.finished import Bundle, paperwork, write_bundle
from oplink.bundles.manifest import HostInfo, Library, Manifest, Support, decode
from oplink.bundles.pack import write_zip
from oplink.cache.store import Cache
from oplink.catalog.provenance import Input
from oplink.errors import InputError
from oplink.packages.formats import package
from oplink.packages.java import jar
from oplink.packages.java.pom import Artifact, Publisher
from oplink.packages.packing import Packing, opened


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def made_up(
    folder,
    host="tfjava-0.5.0",
    host_kind="tfjava",
    platform="windows-x86_64",
    *,
    libraries=None,
    **changes,
):
    """A bundle. Each file holds the recipe's name and its own, unless `libraries` gives bytes."""
    recipe, version = changes.get("recipe", "ops"), changes.get("version", "1.2.3")
    contents = {f"lib/{name}.dll": f"{recipe} {name}".encode() for name in ("z", "a")}
    contents = dict(contents if libraries is None else libraries)
    manifest = Manifest(
        format=1,
        name=f"{recipe}-{version}-{host}-{platform}",
        kind="ops",
        recipe=recipe,
        version=version,
        licence="MIT OR Apache-2.0",
        platform=platform,
        route="wheel",
        host=HostInfo(
            host, host_kind, "2.10.1", "tensorflow.dll", sha256(b"lib/tensorflow.dll"), False
        ),
        status="link-checked, not run",
        ran_on=None,
        cases=(),
        libraries=tuple(
            Library(file, file[4:-4], ("Op",), "link-checked", sha256(data), "wheel")
            for file, data in contents.items()
        ),
        support=(Support("lib/helper.dll", "the wheel ships it", sha256(b"lib/helper.dll")),),
        left_out=(),
        known_broken=(),
        inputs=(
            Input("pkg:pypi/ops@1.2.3?file_name=ops.whl", "1" * 64, 1),
            Input("pkg:maven/org.example/core@1?classifier=x", "2" * 64, 1),
            Input(f"https://example.org/{'3' * 40}.zip", commit="3" * 40),
        ),
    )
    manifest = replace(manifest, **changes)
    others = [item.file for item in manifest.support]
    others += ["lib/tensorflow.dll"] if manifest.kind == "core" else []
    contents |= {name: name.encode() for name in others}
    path = folder / f"{manifest.name}.zip"
    write_bundle(path, manifest, contents, {"LICENSE": b"theirs"})
    return Bundle(path, manifest)


def altered(bundle, folder, change, *, rehash=False):
    """A copy of a bundle, after `change(members, manifest)`."""
    with zipfile.ZipFile(bundle) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members.pop("manifest.json"))
    change(members, manifest)
    for item in (*manifest["libraries"], *manifest["support"]) if rehash else ():
        item["sha256"] = sha256(members[item["file"]])
    members = {"manifest.json": json.dumps(manifest).encode()} | members
    write_zip(folder / "bundle.zip", members, compress=False)
    return folder / "bundle.zip"


def forged(bundle, folder, change):
    """As `altered`, by a careful forger, whose hashes, README and SBOM agree with the manifest."""

    def carefully(members, manifest):
        before, hashes = dict(members), _entries(json.loads(json.dumps(manifest)))
        change(members, manifest)
        for file, item in _entries(manifest).items():
            if file in members and (file not in hashes or members[file] != before.get(file)):
                item["sha256"] = sha256(members[file])
        with suppress(InputError, ValueError):
            read = decode(json.dumps(manifest).encode(), "it")
            texts = paperwork(read, {})
            for name in ("README.md", "sbom.cdx.json"):
                if members.get(name) == before[name]:
                    members[name] = texts[name]

    return altered(bundle, folder, carefully)


def _entries(manifest):
    items = (*manifest.get("libraries", ()), *manifest.get("support", ()))
    return {item.get("file"): item for item in items}


def check_sbom(package):
    """Assert that an open package has licences, and one valid SBOM that lists all of its code."""
    names = package.namelist()
    assert any("licences/" in name for name in names)
    (text,) = (package.read(name).decode() for name in names if name.endswith("sbom.cdx.json"))
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    sbom = json.loads(text)
    listed = {
        c["name"]: c["hashes"][0]["content"] for c in sbom["components"] if c["type"] == "file"
    }
    code = (".dll", ".so", ".dylib", ".lib", ".class", ".cs", ".targets", ".props")
    assert listed == {name: sha256(package.read(name)) for name in names if name.endswith(code)}
    references = [component["bom-ref"] for component in sbom["components"]]
    assert len(set(references)) == len(references)
    assert sbom["dependencies"][0]["dependsOn"] == references
    return sbom


def packed(made, formats, out, cache=None, *, group="oplink", homepage=None, project=None):
    """The bundles with their packages, and the lines to paste."""
    packing = Packing(out, cache or Cache(), Publisher(group, homepage), project=project)
    return package(made, formats, packing)


def jar_of(bundle):
    """With no need of a JDK."""
    with opened(bundle, Cache()) as (manifest, archive):
        made = jar.of_bundle(manifest, archive, Publisher(), Artifact(jar.LOADER, "1", "oplink"))
        made.write(bundle.path.with_suffix(".jar"))
    return made
