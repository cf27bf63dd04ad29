"""The wheel route on Windows: relink upstream's binaries."""

from functools import partial
from pathlib import Path

from oplink.binary.pe import Image
from oplink.cache.archives import read_members
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import PYTHON_EXTENSION, Input, Omission
from oplink.catalog.rules import Gap, rules
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.linking.binary_patches import patched
from oplink.linking.libraries import (
    Binary,
    imports_a_core,
    is_python_extension,
    library_names,
    needed_by,
)
from oplink.linking.linkcheck import unresolved
from oplink.linking.relink import Relinked, relink
from oplink.routes.adapter.adapting import adapter_key
from oplink.routes.adapter.dlls import compile_adapter
from oplink.routes.job import Chore, Job, Options, Staged, StagedLibrary
from oplink.routes.wheel import shim


def prepare(target: Target, options: Options, cache: Cache) -> str:
    return adapter_key()


def pins(target: Target) -> list[Pin]:
    return [target.release.wheels[target.platform], *shim.pins(target)]


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    return [partial(compile_adapter, cache)] if shim.pins(target) else []


def read_wheel(target: Target, cache: Cache) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The members that may be op libraries, and the licence texts."""
    return read_members(
        cache.fetch(target.release.wheels[target.platform]), target.recipe.libraries
    )


def stage(job: Job) -> Staged:
    target, core = job.target, job.core
    wheel = target.release.wheels[target.platform]
    members, licences = read_wheel(target, job.cache)
    binaries = [Binary(origin, Image(data, origin)) for origin, data in members.items()]
    found = [binary for binary in binaries if imports_a_core(binary.image)]
    if not found:
        raise InputError(f"{wheel.file_name} holds no op library.", "Check the recipe.")
    names = library_names([binary.origin for binary in found])
    reasons = {item.library: item.reason for item in target.left_out}
    staged = Staged(licences=licences, inputs=[Input.of(wheel)])
    ready: dict[Binary, Relinked] = {}
    blocked: dict[Binary, Gap] = {}
    with core.open() as core_image:
        for binary in (binary for binary in found if job.wants(names[binary.origin])):
            name = names[binary.origin]
            if is_python_extension(binary.image):
                staged.left_out.append(Omission(name, PYTHON_EXTENSION))
            elif name in reasons:
                staged.left_out.append(Omission(name, reasons[name]))
            else:
                relinked = relink(binary.image, core_image, core.name)
                if gap := _gap(relinked.image, core_image, core.name):
                    blocked[binary] = gap
                else:
                    ready[binary] = relinked
    if blocked and not shim.stage(job, {names[b.origin]: b for b in blocked}, staged):
        if job.options.complete:
            raise shim.incomplete(target)
        staged.left_out += [Omission(names[b.origin], gap.reason) for b, gap in blocked.items()]

    for binary in ready:
        name = names[binary.origin]
        own = target.release.patches_for(name)
        data, cures = patched(bytes(ready[binary].image.data), binary.origin, own)
        path = _write(job.lib / f"{name}.dll", Image(data, binary.origin))
        applied = tuple(rule.in_words for rule in ready[binary].rebinds)
        staged.libraries.append(StagedLibrary(name, path, binary.origin, applied + cures))
    staged.libraries.sort(key=lambda library: library.name)
    others = [binary for binary in binaries if binary not in found]
    for binary in needed_by((relinked.image for relinked in ready.values()), others):
        staged.support[_write(job.lib / binary.file_name, binary.image)] = "the wheel ships it"
    return staged


def _write(path: Path, image: Image) -> Path:
    path.write_bytes(image.data)
    return path


def _gap(image: Image, core: Image, core_name: str) -> Gap | None:
    """The known gap that explains everything that the core lacks, if there is one."""
    missing = [
        symbol
        for problem in unresolved(image, {core_name.lower(): core})
        if problem.dll == core_name
        for symbol in problem.symbols
    ]
    return next(
        (g for g in rules().gaps if missing and all(g.contains in s for s in missing)), None
    )
