"""The source route: fetch, patch, and build with MSVC through Bazel."""

import shutil
from pathlib import Path

from oplink import files
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.source import Source
from oplink.catalog.targets import Target
from oplink.errors import CompileError, InputError, ToolError
from oplink.inputs import sources
from oplink.inputs.cache import Cache, unpinned
from oplink.inputs.cores import Core
from oplink.inputs.headers import header_licences, headers_pin, tensorflow_headers
from oplink.pipeline.job import Job, Options, Staged, StagedLibrary
from oplink.resources import PATCHES
from oplink.steps.libraries import library_names
from oplink.steps.manifest import Input, Omission
from oplink.tools import bazel, zig
from oplink.tools.machine import machine_for, why_not
from oplink.tools.msvc import HOW_TO_GET, Msvc, find_msvc
from oplink.tools.toolchain import Toolchain


def prepare(target: Target, options: Options, cache: Cache) -> str:
    source = _source(target)
    if source.archive and not source.archive.digest:
        raise unpinned(source.archive, target.folder)
    read = [*_patches(target), *target.folder.glob(sources.BAZELRC)]
    msvc, builder = _tools(source)
    return files.key(msvc.identity, builder.version, builder.flags, *map(files.sha256, read))


def pins(target: Target) -> list[Pin]:
    archive = _source(target).archive
    return [*([archive] if archive else []), headers_pin(target.host.minor)]


def stage(job: Job) -> Staged:
    target, cache = job.target, job.cache
    source, minor = _source(target), target.host.minor
    msvc, builder = _tools(source)
    # Hosts with the same headers share a folder, so that for all but the first Bazel only links.
    work = cache.root / "bazel" / files.key(target.folder, target.release.version, minor)[:8]
    workspace, repository = work / "src", work / "oplink"
    with cache.lock("bazel", work.name):
        _get_sources(job, workspace)
        toolchain = Toolchain(
            msvc,
            machine_for(WINDOWS, cache),
            minor,
            tensorflow_headers(minor, cache),
            _import_library(job.core, cache),
        )
        flags = [*toolchain.install(repository, workspace), *source.flags]
        call = bazel.Invocation(
            workspace=workspace,
            output_base=work / "out",
            downloads=cache.root / "bazel" / "downloads",
            targets=source.targets,
            flags=flags,
            offline=cache.offline,
            launcher=toolchain.launcher(repository),
            env=toolchain.machine.env,
        )
        log = cache.root / "logs" / f"{target.name}.log"
        with cache.progress.step(f"Compile with Bazel {builder.version}, logging to {log}"):
            outputs = bazel.build(builder, call, log, cache.progress.log)
        staged = _collect(job, outputs)
        staged.licences = _licences(source, workspace) | header_licences(minor, cache)
    return staged


def _source(target: Target) -> Source:
    assert target.release.source, "only a release with sources has this route"
    return target.release.source


def _tools(source: Source) -> tuple[Msvc, bazel.Bazel]:
    """Every missing tool is reported at once."""
    problems = []
    if (msvc := find_msvc()) is None:
        problems.append(ToolError("MSVC is missing, and the source route needs it.", HOW_TO_GET))
    if reason := why_not(WINDOWS):
        problems.append(ToolError("MSVC cannot run here.", f"Build from source {reason}."))
    try:
        builder = bazel.find_bazel(source.bazel)
    except ToolError as problem:
        problems.append(problem)
    if problems or msvc is None:
        raise ToolError("\n".join(p.cause for p in problems), "\n".join(p.fix for p in problems))
    return msvc, builder


def _patches(target: Target) -> list[Path]:
    found = []
    for name in _source(target).patches:
        places = [target.folder / "patches" / name, PATCHES / name]
        if not (patch := next(filter(Path.is_file, places), None)):
            raise InputError(f"The patch {name} does not exist.", f"Put it at {places[0]}.")
        found.append(patch)
    return found


def _get_sources(job: Job, workspace: Path) -> None:
    """A fresh copy each time. Bazel goes by contents, so it rebuilds only what has changed."""
    from oplink.steps.patch import apply_patch

    target, cache = job.target, job.cache
    source = _source(target)
    files.remove_tree(workspace)
    if source.archive:
        sources.unpack(cache.fetch(source.archive), workspace, source.keep, source.archive.commit)
    else:
        sources.copy(target.folder, workspace, skip=[job.options.out, cache.root])
    for patch in _patches(target):
        with cache.progress.step(f"Apply {patch.name}"):
            apply_patch(patch, workspace)


def _import_library(core: Core, cache: Cache) -> Path:
    def make(folder: Path) -> None:
        with cache.progress.step(f"Make an import library for {core.name}"), core.open() as image:
            zig.import_library(image, core.name, folder / "core.lib", cache)

    return cache.folder("imports", files.key(core.name, core.sha256), make) / "core.lib"


def _collect(job: Job, outputs: list[Path]) -> Staged:
    """Bazel's `_x.so` becomes `x.dll`, as in the wheel route."""
    built = {
        path.as_posix().rpartition("/bazel-out/")[2].split("/", 2)[-1]: path
        for path in outputs
        if path.suffix in (".so", ".dll")
    }
    if not built:
        raise CompileError(
            f"{', '.join(_source(job.target).targets)} made no .dll or .so file.",
            "In `targets`, name cc_binary rules that have linkshared = True.",
        )
    names = library_names(list(built))
    reasons = {item.library: item.reason for item in job.target.release.left_out}
    staged = Staged(
        left_out=[Omission(name, reason) for name, reason in reasons.items()],
        inputs=[Input.of(pin) for pin in pins(job.target)],
    )
    for origin in sorted(built, key=names.__getitem__):
        if (name := names[origin]) not in reasons:
            path = shutil.copyfile(built[origin], job.lib / f"{name}.dll")
            staged.libraries.append(StagedLibrary(name, path, origin))
    return staged


def _licences(source: Source, workspace: Path) -> dict[str, bytes]:
    return {
        "-".join(path.relative_to(workspace).parts): path.read_bytes()
        for pattern in source.licences
        for path in sorted(workspace.glob(pattern))
        if path.is_file()
    }
