"""`--format jar` and `--format maven`."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from oplink import files
from oplink.bundles.finished import Bundle
from oplink.packages import kept, paste
from oplink.packages.java import gradle_project, jar, java_loader, maven, maven_project
from oplink.packages.java.pom import Artifact
from oplink.packages.packing import PackageFile, Packing, Reader, Written, repack, write_files

_WITHOUT_A_PROJECT = ("maven", "gradle")
_IN_A_PROJECT: dict[str, Callable[[Path, Sequence[Artifact], Path], list[paste.Paste]]] = {
    "maven": maven_project.lines,
    "gradle": partial(gradle_project.lines, suffix=".gradle"),
    "gradle-kotlin": partial(gradle_project.lines, suffix=".gradle.kts"),
}


def write_jars(bundles: Sequence[Bundle], packing: Packing) -> list[Written]:
    return [write_files(_files(one, packing), packing.out, packing.cache) for one in bundles]


def _files(bundle: Bundle, packing: Packing) -> Iterator[PackageFile]:
    manifest, cache = bundle.manifest, packing.cache
    own, of_loader = packing.publisher_of(manifest), packing.publisher
    inputs = (files.sha256(bundle.path), own)
    classes = java_loader.compile_loader(java_loader.this_machine(), cache)
    write_jar = partial(jar.write_jar, publisher=own)
    write_loader = partial(jar.write_loader_jar, classes=classes, publisher=of_loader)
    yield jar.pom_name(manifest), inputs, partial(jar.write_pom, manifest=manifest, publisher=own)
    yield jar.jar_name(manifest), inputs, partial(repack, write_jar, bundle, cache)
    yield jar.LOADER_JAR, (classes, of_loader), write_loader
    yield jar.LOADER_POM, of_loader, partial(jar.write_loader_pom, publisher=of_loader)


def write_repository(bundles: Sequence[Bundle], packing: Packing) -> list[Written]:
    """The jars are made in the cache, which knows when they are up to date, and then added."""
    cache, root = packing.cache, packing.out / maven.FOLDER
    staged = cache.root / "bundles" / files.key(root.resolve())
    repository = maven.Repository(root)
    manifests = [bundle.manifest for bundle in bundles]
    with cache.lock("maven", root.resolve()), cache.scratch() as work:
        for bundle in bundles:
            write_files(_files(bundle, packing), staged, cache)
        for same in maven.by_artifact(manifests):
            repository.add_bundles(same, packing.publisher_of(same[0]), staged, work)
    if repository.replaced:
        cache.progress.warn(
            f"Replaced in {root}: {', '.join(path.name for path in repository.replaced)}. Maven "
            "and Gradle keep what they have fetched, so wherever they did, remove the group "
            f"{packing.publisher.group} from their caches."
        )
    changed = {*repository.added, *repository.replaced}
    jars = [repository.path(jar.coordinates(m, packing.publisher), "jar") for m in manifests]
    return [Written((path,), path not in changed) for path in jars]


def lines_to_paste(
    bundles: Sequence[Bundle], packing: Packing, reader: Reader
) -> list[paste.Paste]:
    repository = maven.Repository(packing.out / maven.FOLDER)
    artifacts = [jar.coordinates(bundle.manifest, packing.publisher) for bundle in bundles]
    needed = list(dict.fromkeys(map(repository.dependency, artifacts)))
    tools = [tool for tool in paste.JVM_TOOLS if tool == reader.build_tool] or _WITHOUT_A_PROJECT
    lines = [one for tool in tools for one in _lines(tool, repository.root, needed, reader)]
    lines.append(
        paste.Paste("Before the first graph, tensor or model", "oplink.OpLibraries.load();\n")
    )
    if "maven" in tools:  # Gradle reads a folder's jars where they are
        outdated = _kept_by_maven(repository, artifacts, packing, reader)
        lines += [*maven_project.mirror_lines(), *kept.removal("Maven", outdated)]
    return lines


def _kept_by_maven(
    repository: maven.Repository, artifacts: Sequence[Artifact], packing: Packing, reader: Reader
) -> Iterator[Path]:
    jars = [one for artifact in artifacts for one in repository.platforms_of(artifact)]
    used = [
        *jars,
        *map(repository.dependency, artifacts),
        jar.loader_coordinates(packing.publisher),
    ]
    local = maven.Repository(maven_project.local_repository())
    yield from kept.outdated(
        (repository.path(one, extension), local.path(one, extension))
        for one in dict.fromkeys(used)
        for extension in ("jar", "pom")
    )
    if reader.folder:
        paths = [repository.path(one, "jar") for one in jars]
        yield from maven_project.outdated_jars(paths, reader.folder.resolve())


def _lines(
    tool: str, repository: Path, artifacts: Sequence[Artifact], reader: Reader
) -> list[paste.Paste]:
    if reader.folder and tool == reader.build_tool and tool in _IN_A_PROJECT:
        return _IN_A_PROJECT[tool](repository, artifacts, reader.folder.resolve())
    return paste.JVM_TOOLS[tool](paste.seen_from(repository, reader.folder), artifacts)
