"""`--format jar` and `--format maven`."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from oplink import files
from oplink.bundles.finished import Bundle, write_once
from oplink.packages import paste
from oplink.packages.java import gradle_project, jar, java_loader, maven, maven_project
from oplink.packages.java.pom import Artifact
from oplink.packages.packing import Packed, Packing, Reader, opened

_WITHOUT_A_PROJECT = ("maven", "gradle")
_IN_A_PROJECT: dict[str, Callable[[Path, Sequence[Artifact], Path], list[paste.Paste]]] = {
    "maven": maven_project.lines,
    "gradle": partial(gradle_project.lines, suffix=".gradle"),
    "gradle-kotlin": partial(gradle_project.lines, suffix=".gradle.kts"),
}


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


def lines_to_paste(packed: Sequence[Packed], packing: Packing, reader: Reader) -> list[paste.Paste]:
    needed = list(dict.fromkeys(one.artifact for one in packed if one.artifact))
    tools = [tool for tool in paste.JVM_TOOLS if tool == reader.build_tool] or _WITHOUT_A_PROJECT
    root = packing.out / maven.FOLDER
    lines = [one for tool in tools for one in _lines(tool, root, needed, reader)]
    lines.append(
        paste.Paste("Before the first graph, tensor or model", "oplink.OpLibraries.load();\n")
    )
    return [*lines, *(maven_project.mirror_lines() if "maven" in tools else ())]


def _lines(
    tool: str, repository: Path, artifacts: Sequence[Artifact], reader: Reader
) -> list[paste.Paste]:
    if reader.folder and tool == reader.build_tool and tool in _IN_A_PROJECT:
        return _IN_A_PROJECT[tool](repository, artifacts, reader.folder.resolve())
    return paste.JVM_TOOLS[tool](paste.seen_from(repository, reader.folder), artifacts)
