"""The CycloneDX bill of materials in every package. It holds no time, so that it reproduces."""

import uuid
from collections.abc import Mapping, Sequence
from typing import Any

from oplink import __version__
from oplink.bundles.manifest import Manifest, encode
from oplink.catalog.provenance import Input

FILE = "sbom.cdx.json"
OWN_LICENCE = "Apache-2.0"
Component = dict[str, Any]


def of_bundle(manifest: Manifest) -> bytes:
    package = component(manifest.name, manifest.version, manifest.licence) | pedigree(manifest)
    return document(package, lib_hashes(manifest), manifest.inputs, oplink=manifest.oplink)


def pedigree(manifest: Manifest) -> Component:
    """Tells scanners that a package's kernels are of another version than the package."""
    if manifest.kernels is None:
        return {}
    name = manifest.kernels.package or manifest.recipe
    ancestor = {"type": "library", "name": name, "version": manifest.kernels.version}
    return {"pedigree": {"ancestors": [ancestor], "notes": manifest.kernels.note}}


def lib_hashes(manifest: Manifest) -> dict[str, str]:
    """The hash of each file in a bundle's `lib/`."""
    found = {item.file: item.sha256 for item in manifest.libraries}
    found |= {item.file: item.sha256 for item in manifest.support}
    if manifest.kind == "core":
        found[f"lib/{manifest.host.core}"] = manifest.host.core_sha256
    return found


def component(name: str, version: str, licence: str, purl: str | None = None) -> Component:
    described = {"type": "library", "bom-ref": purl or name, "name": name, "version": version}
    return described | {"licenses": [{"expression": licence}]} | ({"purl": purl} if purl else {})


def document(
    package: Component,
    contents: Mapping[str, str],
    inputs: Sequence[Input] = (),
    needs: Sequence[Component] = (),
    oplink: str = __version__,
) -> bytes:
    """`contents` maps the package's files to their hashes, and `needs` are other packages."""
    parts = [
        {"type": "file", "bom-ref": f"file:{name}", "name": name, "hashes": _hashes(digest)}
        for name, digest in contents.items()
    ]
    used = [*needs, *{_reference(item): _upstream(item) for item in inputs}.values()]
    body = {
        "version": 1,
        "metadata": {
            "tools": {"components": [{"type": "application", "name": "oplink", "version": oplink}]},
            "component": package,
        },
        "components": parts + used,
        "dependencies": [
            {"ref": package["bom-ref"], "dependsOn": [item["bom-ref"] for item in parts + used]}
        ],
    }
    serial = uuid.uuid5(uuid.NAMESPACE_URL, encode(body).decode())
    head = {"bomFormat": "CycloneDX", "specVersion": "1.6", "serialNumber": serial.urn}
    return encode(head | body)


def _reference(item: Input) -> str:
    """One archive may hold several dependencies."""
    return f"{item.address}#{item.name}" if item.name else item.address


def _upstream(item: Input) -> Component:
    """What a package was made from or linked to, named so that scanners can look it up."""
    from packageurl import PackageURL  # slow to import, and an up-to-date build does not need it

    found: Component = {"type": "library", "bom-ref": _reference(item)}
    if item.address.startswith("pkg:"):
        purl = PackageURL.from_string(item.address)
        found |= {"group": purl.namespace, "name": purl.name, "version": purl.version}
        found["purl"] = item.address
    else:
        found |= {"name": item.name or item.address, "version": item.commit}
        if "://" in item.address:
            found["externalReferences"] = [{"type": "distribution", "url": item.address}]
    stated = {"SHA-256": item.sha256, "SHA-512": item.sha512}
    found["hashes"] = [{"alg": k, "content": v} for k, v in stated.items() if v] or None
    found["licenses"] = [{"expression": item.licence}] if item.licence else None
    return {key: value for key, value in found.items() if value is not None}


def _hashes(sha256: str) -> list[dict[str, str]]:
    return [{"alg": "SHA-256", "content": sha256}]
