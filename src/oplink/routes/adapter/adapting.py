"""Putting libraries that run through the adapter in a bundle."""

from pathlib import Path

from oplink import files
from oplink.binary.pe import Image, open_image
from oplink.cache.archives import read_members
from oplink.cache.store import Cache
from oplink.catalog.core_layouts import core_layouts
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import Recipe
from oplink.errors import InputError, suggest
from oplink.linking.binary_patches import patched
from oplink.linking.libraries import Binary, imports_a_core, is_python_extension, library_names
from oplink.linking.relink import relink
from oplink.routes.job import Job, Staged, StagedLibrary


def adapter_key() -> str:
    """Names what the adapter is made of, besides oplink's code."""
    return files.key(core_layouts())


def wheel_pins(recipe: Recipe) -> list[Pin]:
    """The wheel whose libraries the adapter runs, if the recipe has one."""
    return [recipe.adapted.wheels[WINDOWS]] if recipe.adapted else []


def upstream_libraries(recipe: Recipe, cache: Cache) -> tuple[dict[str, Binary], dict[str, bytes]]:
    """That wheel's op libraries by name, and its licence texts."""
    (wheel,) = wheel_pins(recipe)
    borrows = recipe.adapter.borrows if recipe.adapter else None
    members, licences = read_members(cache.fetch(wheel), ("*.so",) if borrows else recipe.libraries)
    images = {origin: Image(data, origin) for origin, data in members.items()}
    found = [o for o, i in images.items() if imports_a_core(i) and not is_python_extension(i)]
    names = library_names(found)
    libraries = {names[origin]: Binary(origin, images[origin]) for origin in found}
    if borrows:
        if absent := sorted(set(borrows.libraries.values()) - libraries.keys()):
            raise InputError(
                f"{wheel.file_name} has no {absent[0]}.", suggest(absent[0], libraries)
            )
        libraries = {ours: libraries[theirs] for ours, theirs in borrows.libraries.items()}
    return libraries, licences


def add_adapter(job: Job, built: Path, staged: Staged, *, with_kernels: bool = False) -> Path:
    """Put an adapter in `job.lib` and in `staged`, unless it is there."""
    path = job.lib / built.name
    if path not in staged.support:
        files.link_or_copy(built, path)
        own = ", and it holds oplink's kernels for the ops added since" if with_kernels else ""
        staged.support[path] = f"it stands in for TensorFlow 2.10 toward upstream's libraries{own}"
    return path


def adapt(job: Job, name: str, binary: Binary, adapter: Path, version: str) -> StagedLibrary:
    """Write a library of the recipe's release `version`, pointed at the adapter."""
    releases = (one for one in job.target.recipe.releases if one.version == version)
    own = [patch for release in releases for patch in release.patches_for(name)]
    data, reasons = patched(bytes(binary.image.data), binary.origin, own)
    with open_image(adapter) as image:
        relinked = relink(Image(data, binary.origin), image, adapter.name)
    path = job.lib / f"{name}.dll"
    path.write_bytes(relinked.image.data)
    release = f"{job.target.recipe.kernels_package} {version}"
    rule = f"it is the library of {release}, and runs through {adapter.name}"
    return StagedLibrary(name, path, binary.origin, (rule, *reasons))
