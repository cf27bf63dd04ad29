"""The wheel route on Linux and macOS: upstream's libraries name the same core as the host's."""

from oplink.binary.shared_library import SharedLibrary
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import PYTHON_EXTENSION, Input, Omission
from oplink.catalog.rules import unix_rules
from oplink.catalog.targets import Target
from oplink.errors import InputError
from oplink.linking.binary_patches import patched
from oplink.linking.libraries import library_names
from oplink.linking.unix_linkcheck import missing_symbols, read_file, read_library
from oplink.routes.job import Chore, Job, Options, Staged, StagedLibrary
from oplink.routes.wheel.windows import read_wheel


def prepare(target: Target, options: Options, cache: Cache) -> str:
    return ""


def pins(target: Target) -> list[Pin]:
    return [target.release.wheels[target.platform]]


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    return []


def stage(job: Job) -> Staged:
    from oplink.binary.macho import rename_needed  # slow to import, and not for Windows

    platform = job.target.platform
    (wheel,) = pins(job.target)
    members, licences = read_wheel(job.target, job.cache)
    binaries = {origin: read_library(data, origin, platform) for origin, data in members.items()}
    names = library_names([origin for origin in binaries if _cores_of(binaries[origin])])
    if not names:
        raise InputError(f"{wheel.file_name} holds no op library.", "Check the recipe.")
    core = read_file(job.core.path, platform)
    staged = Staged(licences=licences, inputs=[Input.of(wheel)])
    reasons = {item.library: item.reason for item in job.target.left_out}
    for origin in sorted(names, key=names.__getitem__):
        name, library, data = names[origin], binaries[origin], members[origin]
        if not job.wants(name):
            continue
        if reason := reasons.get(name) or _why_left_out(library, core):
            staged.left_out.append(Omission(name, reason))
            continue
        data, cures = patched(data, origin)
        applied = list(cures)
        if platform.startswith("macosx"):
            # Some wheels carry a core of their own, and name it by its path.
            for other in sorted(set(_cores_of(library)) - {core.name}):
                data = rename_needed(data, origin, other, str(core.name))
                applied.append(f"{other} is bound to {core.name}: a process can hold only one core")
        path = job.lib / (f"{name}.dylib" if platform.startswith("macosx") else f"{name}.so")
        path.write_bytes(data)
        staged.libraries.append(StagedLibrary(name, path, origin, tuple(applied)))
    return staged


def _cores_of(library: SharedLibrary) -> list[str]:
    return list(filter(unix_rules().is_core, library.needs))


def _why_left_out(library: SharedLibrary, core: SharedLibrary) -> str | None:
    if any(name.startswith("PyInit_") for name in library.exports):
        return PYTHON_EXTENSION
    missing = missing_symbols(library, core)
    gaps = (gap for gap in unix_rules().gaps if any(gap.contains in name for name in missing))
    return next((gap.reason for gap in gaps), None)
