"""The adapter route: upstream's libraries for TensorFlow 2.10, on any core from 2.5 on."""

import functools
from dataclasses import replace
from pathlib import Path

from oplink import files
from oplink.binary.pe import Image
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input, Kernels
from oplink.catalog.python_wheels import upstream_pins
from oplink.catalog.targets import Target
from oplink.linking.libraries import Binary
from oplink.routes.adapter import adapting
from oplink.routes.adapter.dlls import (
    build_adapter,
    build_kernels,
    compile_adapter,
    compile_kernels,
    require_supplied,
)
from oplink.routes.adapter.unicode_tables import LICENCE, with_tables
from oplink.routes.job import Chore, Job, Options, Staged, StagedLibrary


def prepare(target: Target, options: Options, cache: Cache) -> str:
    return adapting.adapter_key()


def pins(target: Target) -> list[Pin]:
    return adapting.wheel_pins(target.recipe) + upstream_pins(target)


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    own = filter(options.wants, target.recipe.adapter.kernels if target.recipe.adapter else ())
    kernels = (functools.partial(compile_kernels, name, cache) for name in own)
    return [functools.partial(compile_adapter, cache), *kernels]


def stage(job: Job) -> Staged:
    target = job.target
    adapter = target.recipe.adapter
    assert adapter, "only a recipe with an adapter has this route"
    upstream, licences = adapting.upstream_libraries(target.recipe, job.cache)
    staged = Staged(
        licences=licences,
        left_out=job.left_out(),
        inputs=[Input.of(pin) for pin in adapting.wheel_pins(target.recipe)],
        kernels=Kernels.of_recipe(target.recipe),
    )
    core, cache = job.core.name, job.cache

    @functools.cache
    def adapter_with(own: str | None) -> Path:
        ops = adapter.borrows.ops if adapter.borrows else None
        built = build_adapter(f"oplink_{own}.dll" if own else adapter.file, core, cache, own, ops)
        return adapting.add_adapter(job, built, staged, with_kernels=bool(own))

    for name in filter(job.wants, sorted({*upstream, *adapter.kernels})):
        if name in upstream:
            # One file must register a library's old ops and its new ones. So such a library
            # imports an adapter of its own, which registers the new ones as it loads.
            path = adapter_with(name if name in adapter.kernels else None)
            origin = upstream[name].origin
            data, tables = with_tables(target, bytes(upstream[name].image.data), origin)
            binary = Binary(origin, Image(data, origin))
            require_supplied([binary.image], path)
            library = adapting.adapt(job, name, binary, path, adapter.release)
            library = replace(library, rules=(*library.rules, *(f"it has {one}" for one in tables)))
            if tables:
                staged.licences["unicode-LICENSE"] = (target.folder / LICENCE).read_bytes()
        else:
            library = StagedLibrary(name, job.lib / f"{name}.dll", "oplink")
            files.link_or_copy(build_kernels(name, core, cache), library.path)
        staged.libraries.append(library)
    return staged
