"""`--format jar` and `--format maven`."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from oplink import files
from oplink.bundles.finished import Bundle, write_once
from oplink.packages.java import jar, java_loader, maven
from oplink.packages.packing import Packed, Packing, opened


def write_jars(bundles: Sequence[Bundle], packing: Packing) -> list[Packed]:
    loader, out, found = _loader(packing), packing.out, []
    for bundle in bundles:
        with opened(bundle, packing.cache) as (manifest, archive):
            own = jar.of_bundle(manifest, archive, packing.publisher_of(manifest), loader.artifact)
            name = own.artifact.file_name("jar")
            reused = [packing.write(name, bundle, own.write)]
        small = ((own, "pom"), (loader, "jar"), (loader, "pom"))
        rest = {out / one.artifact.file_name(kind): one for one, kind in small}
        reused += [write_once(p, None, partial(j.write, p), packing.cache) for p, j in rest.items()]
        found.append(Packed(manifest, (out / name, *rest), all(reused)))
    return found


def write_repository(bundles: Sequence[Bundle], packing: Packing) -> list[Packed]:
    root, loader = packing.out / maven.FOLDER, _loader(packing)
    found: dict[Path, Packed] = {}
    with packing.cache.lock("maven", root.resolve()):
        maven.add(root, loader.artifact, loader.write)
        for platforms in _by_package(bundles):
            first = platforms[0].manifest
            publisher, jars = packing.publisher_of(first), {}
            for bundle in platforms:
                files.require_space(root, bundle.path.stat().st_size, bundle.manifest.name)
                with opened(bundle, packing.cache) as (manifest, archive):
                    own = jar.of_bundle(manifest, archive, publisher, loader.artifact)
                    jars[own.artifact] = bundle, maven.add(root, own.artifact, own.write)
            whole = jar.of_platforms(first, list(jars), publisher)
            maven.add(root, whole.artifact, whole.write)
            for artifact, (bundle, reused) in jars.items():
                paths = (maven.path_of(root, artifact, "jar"),)
                found[bundle.path] = Packed(bundle.manifest, paths, reused, whole.artifact)
    return [found[bundle.path] for bundle in bundles]


def _by_package(bundles: Sequence[Bundle]) -> list[list[Bundle]]:
    """The bundles that differ only in their platform, together."""
    found: dict[str, list[Bundle]] = {}
    for one in bundles:
        found.setdefault(one.manifest.name.replace(one.manifest.platform, ""), []).append(one)
    return list(found.values())


def _loader(packing: Packing) -> jar.Jar:
    classes = java_loader.compile_loader(java_loader.this_machine(), packing.cache)
    return jar.of_loader(classes, packing.publisher)
