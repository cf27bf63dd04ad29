"""The folders that a source build reads: its own sources, and each dependency's."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from oplink import files
from oplink.cache import sources
from oplink.cache.store import Cache
from oplink.catalog.source import Source, SourceDependency
from oplink.catalog.targets import Target
from oplink.toolchains.bazel_workspace import add_default_build, make_repository


def source_of(target: Target) -> Source:
    assert target.release.source, "only a release with sources has this route"
    return target.release.source


def dependencies(target: Target) -> list[SourceDependency]:
    version, minor = target.release.version, target.host.minor
    return [item for item in target.recipe.dependencies if item.serves(version, minor)]


def recipe_files(target: Target) -> list[Path]:
    """The patches and BUILD files that the target's recipe names."""
    names = [name for item in dependencies(target) for name in _file_names(item)]
    return [sources.recipe_file(target, name) for name in (*source_of(target).patches, *names)]


def fill_workspace(target: Target, workspace: Path, skip: Iterable[Path], cache: Cache) -> None:
    """A fresh copy each time. Bazel goes by contents, so it rebuilds only what has changed."""
    source = source_of(target)
    files.remove_tree(workspace)
    if source.archive:
        sources.unpack(cache.fetch(source.archive), workspace, source.keep, source.archive.commit)
    else:
        sources.copy(target.folder, workspace, skip)
    sources.apply_patches(target, source.patches, workspace, cache)
    add_default_build(workspace, source.targets)


def repository(target: Target, dependency: SourceDependency, cache: Cache) -> Path:
    """A dependency as Bazel takes it. It is unpacked and patched once."""
    pin = dependency.archive

    def make(folder: Path) -> None:
        with cache.progress.step(f"Unpack {dependency.name}"):
            sources.unpack_pin(pin, folder, dependency.keep, dependency.root, cache)
        sources.apply_patches(target, dependency.patches, folder, cache)
        make_repository(
            folder, sources.recipe_file(target, dependency.build) if dependency.build else None
        )

    read = [files.sha256(sources.recipe_file(target, name)) for name in _file_names(dependency)]
    chosen = (dependency.root, dependency.keep, bool(dependency.build))
    return cache.folder("repos", files.key(pin.digest, pin.file_name, chosen, read), make)


def licence_texts(patterns: Sequence[str], folder: Path, prefix: str = "") -> dict[str, bytes]:
    return {
        prefix + "-".join(path.relative_to(folder).parts): path.read_bytes()
        for pattern in patterns
        for path in sorted(folder.glob(pattern))
        if path.is_file()
    }


def _file_names(dependency: SourceDependency) -> list[str]:
    return [*dependency.patches, *([dependency.build] if dependency.build else [])]
