"""`--format jar` and `--format maven`."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import cast

from oplink import files
from oplink.bundles.finished import Bundle, write_once
from oplink.cache.store import Cache
from oplink.catalog.hosts import Platform
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.packages.java import jar, maven
from oplink.packages.packing import Packed, Packing, opened
from oplink.toolchains import jdk
from oplink.toolchains.machine import Machine, native_platform

_FLAGS = ("--release", "8", "-proc:none", "-encoding", "UTF-8", "-d", ".", "-cp", ".")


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
        for _, group in groupby(sorted(bundles, key=_package_of), _package_of):
            platforms = list(group)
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


def _package_of(bundle: Bundle) -> str:
    """It is the same for bundles that differ only in their platform."""
    return bundle.manifest.name.replace(bundle.manifest.platform, "")


def _loader(packing: Packing) -> jar.Jar:
    return jar.of_loader(compile_loader(packing.cache), packing.publisher)


def loader_pins() -> list[Pin]:
    """What `compile_loader` downloads."""
    platform = cast(Platform, native_platform())
    return jdk.pins(platform) if platform in tools().jdk else []


def compile_loader(cache: Cache, machine: Machine | None = None) -> Path:
    """A folder of classes. The pinned JDK comes first, since another may give other bytes."""
    machine = machine or Machine(cast(Platform, native_platform()))
    find = jdk.pinned if machine.platform in tools().jdk else jdk.java_home
    home, sources = find(machine.platform, cache), sorted(Path(__file__).parent.glob("*.java"))

    def make(folder: Path) -> None:
        with cache.progress.step("Compile the Java loader"):
            jdk.javac(home, machine, sources, _FLAGS, folder, "Leave jar out of --format.")

    return cache.folder("classes", files.key(home, _FLAGS, *map(files.sha256, sources)), make)
