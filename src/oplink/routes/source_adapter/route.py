"""The source route's libraries for the core of 2.10, pointed at an adapter of the recipe's own."""

from dataclasses import replace
from functools import partial

from oplink import files
from oplink.binary.pe import Image, open_image
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import ADAPTED_MINOR
from oplink.catalog.targets import Target
from oplink.hosts import provide
from oplink.linking.relink import relink
from oplink.routes.adapter import adapting
from oplink.routes.adapter.dlls import build_adapter, compile_adapter, require_supplied
from oplink.routes.job import Chore, Job, Options, Staged
from oplink.routes.source import route as source


def _compiled(target: Target) -> Target:
    return replace(target, host=lookup.wheel_core(ADAPTED_MINOR), route="source")


def prepare(target: Target, options: Options, cache: Cache) -> str:
    return files.key(source.prepare(_compiled(target), options, cache), adapting.adapter_key())


def pins(target: Target) -> list[Pin]:
    return source.pins(_compiled(target))


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    return [partial(compile_adapter, cache)]


def stage(job: Job) -> Staged:
    compiled, cache = _compiled(job.target), job.cache
    staged = source.stage(
        replace(job, target=compiled, core=provide.own_core(compiled.host, cache))
    )
    images = {path: Image(path.read_bytes(), path.name) for path in staged.paths}
    # Windows loads one DLL of a name, and the adapters of two releases of oplink differ.
    name = f"oplink_adapter_{files.key(job.target.recipe.name)[:8]}.dll"
    built = build_adapter(name, job.core.name, cache, upstream=False)
    require_supplied(images.values(), built, job.core.tensorflow)
    with open_image(adapting.add_adapter(job, built, staged)) as adapter:
        for path, image in images.items():
            path.write_bytes(relink(image, adapter, name).image.data)
    rule = f"it was compiled for TensorFlow {ADAPTED_MINOR}, and runs through {name}"
    staged.libraries = [replace(library, rules=(rule,)) for library in staged.libraries]
    return staged
