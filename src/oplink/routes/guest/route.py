"""Staging a bundle with a guest. The ops that the recipe's adapter serves stay on the adapter."""

from collections.abc import Collection
from functools import partial
from pathlib import Path, PurePosixPath

from oplink import __version__, files
from oplink.binary.avx import needs_avx
from oplink.binary.pe import Image, open_image
from oplink.cache.archives import read_members
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input, Kernels
from oplink.catalog.recipes import Guest
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.hosts import provide
from oplink.linking.libraries import Binary, imports_a_core, library_names, needed_by
from oplink.linking.relink import relink
from oplink.routes.adapter import route as adapter_route
from oplink.routes.adapter.adapting import adapter_key
from oplink.routes.guest import definitions, dlls
from oplink.routes.guest.info import GuestInfo, OmittedOps
from oplink.routes.job import Chore, Job, Options, Staged, StagedLibrary

DEFINITIONS = "definitions.pb"
OWN_LIBRARIES, OWN_LICENCES = "lib", "licences"
"""The folders of a recipe that has no wheel."""
_NO_FILES = ("core_ops", "reference_ops")
"""The ops of the guest's core that later cores lack, and those on the host's own variables."""


def _guest_of(target: Target) -> Guest:
    assert target.guest, "only a release with a guest has this route"
    return target.guest


def _own_pins(target: Target) -> list[Pin]:
    core = lookup.host(_guest_of(target).core).archives[WINDOWS]
    return list(dict.fromkeys([target.release.wheels.get(WINDOWS, core), core]))


def prepare(target: Target, options: Options, cache: Cache) -> str:
    return adapter_key()


def pins(target: Target) -> list[Pin]:
    return (adapter_route.pins(target) if target.adapter else []) + _own_pins(target)


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    found = adapter_route.chores(target, options, cache) if target.adapter else []
    if any(map(options.wants, target.guest_ops)):
        found.append(partial(dlls.compile_runtime, cache))
    return found


def stage(job: Job) -> Staged:
    target = job.target
    staged = adapter_route.stage(job) if target.adapter else Staged(left_out=job.left_out())
    if (kernels := staged.kernels) and kernels.package:
        moved = f"The ops that moved to {kernels.package} have its kernels, of {kernels.version}"
        note = f"{moved}, and run through oplink's adapter."
        staged.kernels = Kernels(kernels.version, note, kernels.package)
    if wanted := sorted(filter(job.wants, target.guest_ops)):
        _add_guest(job, wanted, staged)
    return staged


def _add_guest(job: Job, wanted: Collection[str], staged: Staged) -> None:
    target, cache, guest = job.target, job.cache, _guest_of(job.target)
    host = lookup.host(guest.core)
    # Each recipe has a guest of its own, as two may define the same op or need other versions.
    tag = files.key(target.recipe.name, target.release.version, host.name, __version__)[:6]
    own = dlls.private_core(provide.own_core(host, cache), tag, cache)
    core = next(iter(own))
    runtime = dlls.build_runtime(f"oplink_guest_{tag}.dll", job.core.name, cache)
    for path, purpose in (own | {runtime: "it runs the host's nodes in the guest"}).items():
        files.link_or_copy(path, job.lib / path.name)
        staged.support[job.lib / path.name] = purpose

    binaries, licences = _read_binaries(target, cache)
    names = library_names([one.origin for one in binaries if imports_a_core(one.image)])
    named = {guest.prefix + names[one.origin]: one for one in binaries if one.origin in names}
    if absent := sorted({*wanted} - {*named, *(guest.prefix + name for name in _NO_FILES)}):
        raise InputError(f"{target.recipe.name} has no library {absent[0]}.", "Check the recipe.")
    loaded = {named[name]: f"{name}-{tag}.dll" for name in wanted if name in named}
    for one in needed_by((binary.image for binary in loaded), binaries):
        loaded.setdefault(one, f"{PurePosixPath(one.origin).stem}-{tag}.dll")
    renames = {binary.file_name.lower(): file for binary, file in loaded.items()}
    with open_image(core) as image:
        avx = bool(needs_avx(image))
        for binary, file in loaded.items():
            (job.lib / file).write_bytes(relink(binary.image, image, core.name, renames).image.data)
            staged.support[job.lib / file] = f"it is {binary.origin}, which the guest loads"

    ops = definitions.read_ops((target.answers_folder / DEFINITIONS).read_bytes())
    for name in wanted:
        library, listed = named.get(name), [ops[op] for op in target.guest_ops[name]]
        own_file = loaded[library] if library else None
        table = definitions.table(listed, guest, core.name, own_file, avx)
        front = job.lib / f"{name}.dll"
        files.link_or_copy(dlls.build_front(front.name, table, runtime.name, cache), front)
        rule = f"its ops run in {core.name}, a guest core of TensorFlow {host.tensorflow}"
        origin = library.origin if library else "oplink"
        staged.libraries.append(StagedLibrary(name, front, origin, (rule,)))

    of_the_core = read_members(cache.fetch(host.archives[WINDOWS]), ())[1]
    for owner, texts in ((target.recipe.name, licences), ("tensorflow", of_the_core)):
        known = set(staged.licences.values())
        staged.licences |= {f"{owner}-{n}": text for n, text in texts.items() if text not in known}
    staged.inputs += map(Input.of, _own_pins(target))
    members = tuple(f"lib/{file}" for file in (core.name, *loaded.values()))
    left_out = tuple(OmittedOps(one.library, one.ops, one.reason) for one in guest.left_out)
    staged.guest = GuestInfo(host.tensorflow, avx, members, left_out)


def _read_binaries(target: Target, cache: Cache) -> tuple[list[Binary], dict[str, bytes]]:
    """What may be op libraries or their companions, and the licence texts."""
    if wheel := target.release.wheels.get(WINDOWS):
        members, licences = read_members(cache.fetch(wheel), target.recipe.libraries)
    else:
        members = _read_folder(target.folder / OWN_LIBRARIES)
        licences = _read_folder(target.folder / OWN_LICENCES)
    return [Binary(origin, Image(data, origin)) for origin, data in members.items()], licences


def _read_folder(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in sorted(folder.glob("*"))}
