"""The source route: fetch, patch, and build with MSVC through Bazel."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from weakref import WeakKeyDictionary

from oplink import files
from oplink.binary.pe import Image
from oplink.cache import sources
from oplink.cache.headers import header_licences, headers_pin, tensorflow_headers
from oplink.cache.store import Cache, unpinned
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input, Omission
from oplink.catalog.recipes import ADAPTED_MINOR
from oplink.catalog.source import Source
from oplink.catalog.targets import Target
from oplink.errors import CompileError, ToolError
from oplink.hosts.cores import Core
from oplink.linking.libraries import Binary, library_names, unique_names
from oplink.linking.relink import relink
from oplink.routes.adapter.accessors import marked_headers
from oplink.routes.job import Chore, Job, Options, Staged, StagedLibrary
from oplink.routes.source import trees
from oplink.toolchains import bazel, zig
from oplink.toolchains.bazel_workspace import path_flags, skip_unused_defaults
from oplink.toolchains.machine import machine_for, why_not
from oplink.toolchains.msvc import HOW_TO_GET, Msvc, find_msvc
from oplink.toolchains.toolchain import SUPPORT_GROUP, Toolchain

_Tools = tuple[Msvc, bazel.Bazel]
_FOUND: WeakKeyDictionary[Cache, dict[str | None, _Tools]] = WeakKeyDictionary()
"""By Bazel's version. A command has one `Cache`, so it looks for its tools once."""


def prepare(target: Target, options: Options, cache: Cache) -> str:
    for pin in pins(target):
        if not pin.digest:
            raise unpinned(pin, target.folder)
    read = [*trees.recipe_files(target), *target.folder.glob(sources.BAZELRC)]
    msvc, builder = _tools(trees.source_of(target), cache)
    return files.key(msvc.identity, builder.version, builder.flags, *map(files.sha256, read))


def pins(target: Target) -> list[Pin]:
    archives = [trees.source_of(target).archive, *(d.archive for d in trees.dependencies(target))]
    return [*filter(None, archives), headers_pin(target.host.minor)]


def chores(target: Target, options: Options, cache: Cache) -> list[Chore]:
    return []


def stage(job: Job) -> Staged:
    target, cache = job.target, job.cache
    minor, dependencies = target.host.minor, trees.dependencies(target)
    repositories = {item.name: trees.repository(target, item, cache) for item in dependencies}
    # Hosts with the same headers share a folder, so that for all but the first Bazel only links.
    work = cache.root / "bazel" / files.key(target.folder, target.release.version, minor)[:8]
    with cache.lock("bazel", work.name):
        trees.fill_workspace(target, work / "src", [job.options.out, cache.root], cache)
        staged = _collect(job, _compile(job, work, repositories))
        add_paperwork(staged, target, work / "src", cache)
    return staged


def add_paperwork(staged: Staged, target: Target, workspace: Path, cache: Cache) -> None:
    """The licences and inputs, which take no compiler."""
    source, minor = trees.source_of(target), target.host.minor
    staged.licences = trees.licence_texts(source.licences, workspace)
    staged.licences |= header_licences(minor, cache)
    staged.inputs += [Input.of(source.archive)] if source.archive else []
    for item in trees.dependencies(target):
        staged.inputs.append(Input.of(item.archive, item.name, item.licence))
        repository = trees.repository(target, item, cache)
        texts = trees.licence_texts(item.licences, repository, f"{item.name}-")
        if item.licences and not texts:
            cache.progress.warn(f"No file of the dependency {item.name} matches its `licences`.")
        staged.licences |= texts
    staged.inputs.append(Input.of(headers_pin(minor)))


def _tools(source: Source, cache: Cache) -> _Tools:
    found = _FOUND.setdefault(cache, {})
    if source.bazel not in found:
        found[source.bazel] = _find_tools(source, cache)
    return found[source.bazel]


def _find_tools(source: Source, cache: Cache) -> _Tools:
    """Every missing tool is reported at once."""
    problems = []
    if (msvc := find_msvc()) is None:
        problems.append(ToolError("MSVC is missing, and the source route needs it.", HOW_TO_GET))
    if reason := why_not(WINDOWS):
        problems.append(ToolError("MSVC cannot run here.", f"Build from source {reason}."))
    try:
        bazel.require_usable(cache.root)
    except ToolError as problem:
        problems.append(problem)
    try:
        builder = bazel.find_bazel(source.bazel, Path(cache.root, "bazel", "home"))
    except ToolError as problem:
        problems.append(problem)
    if problems or msvc is None:
        raise ToolError("\n".join(p.cause for p in problems), "\n".join(p.fix for p in problems))
    return msvc, builder


def _compile(job: Job, work: Path, repositories: Mapping[str, Path]) -> dict[str, list[Path]]:
    target, cache = job.target, job.cache
    source, minor = trees.source_of(target), target.host.minor
    workspace, own = work / "src", work / "oplink"
    msvc, builder = _tools(source, cache)
    toolchain = Toolchain(
        msvc,
        machine_for(WINDOWS, cache),
        minor,
        marked_headers(cache) if minor == ADAPTED_MINOR else tensorflow_headers(minor, cache),
        _import_library(job.core, cache),
    )
    flags = path_flags(workspace, repositories)  # before oplink adds a WORKSPACE file
    if builder.version == bazel.DEFAULT_VERSION:
        skip_unused_defaults(workspace, repositories)
    call = bazel.Invocation(
        workspace=workspace,
        output_base=work / "out",
        downloads=cache.root / "bazel" / "downloads",
        targets=source.targets,
        flags=[*flags, *toolchain.install(own, workspace), *source.flags],
        offline=cache.offline,
        launcher=toolchain.launcher(own),
        env=toolchain.machine.env,
        user_root=cache.root / "bazel",
        repositories=repositories,
    )
    log = cache.root / "logs" / f"{target.name}.log"
    with cache.progress.step(f"Compile with Bazel {builder.version}, logging to {log}"):
        return bazel.build_groups(builder, call, log, cache.progress.log)


def _import_library(core: Core, cache: Cache) -> Path:
    def make(folder: Path) -> None:
        with cache.progress.step(f"Make an import library for {core.name}"), core.open() as image:
            zig.import_library(image, core.name, folder / "core.lib", cache)

    return cache.folder("imports", files.key(core.name, core.sha256), make) / "core.lib"


def _collect(job: Job, outputs: Mapping[str, list[Path]]) -> Staged:
    """Bazel's `_x.so` becomes `x.dll`, as in the wheel route."""
    built = {
        path.as_posix().rpartition("/bazel-out/")[2].split("/", 2)[-1]: path
        for path in outputs.get("default", ())
        if path.suffix in (".so", ".dll")
    }
    if not built:
        raise CompileError(
            f"{', '.join(trees.source_of(job.target).targets)} made no .dll or .so file.",
            "In `targets`, name cc_binary rules that have linkshared = True.",
        )
    names = library_names(list(built))
    reasons = {item.library: item.reason for item in job.target.left_out}
    staged = Staged(left_out=[Omission(name, reason) for name, reason in reasons.items()])
    for origin in sorted(built, key=names.__getitem__):
        if (name := names[origin]) not in reasons and job.wants(name):
            path = shutil.copyfile(built[origin], job.lib / f"{name}.dll")
            staged.libraries.append(StagedLibrary(name, path, origin))
    if prebuilt := [path for path in outputs.get(SUPPORT_GROUP, ()) if path not in built.values()]:
        _add_support(job, staged, prebuilt)
    return staged


def _add_support(job: Job, staged: Staged, prebuilt: list[Path]) -> None:
    """Rename the DLLs that the libraries import, in the imports of all of them."""
    images = {item.path: Image(item.path.read_bytes(), item.origin) for item in staged.libraries}
    offered = [Binary(path.as_posix(), Image(path.read_bytes(), path.name)) for path in prebuilt]
    names = unique_names(list(images.values()), offered)
    for binary, name in names.items():
        images[job.lib / name] = binary.image
        staged.support[job.lib / name] = f"{binary.file_name}, which an op library needs"
    renames = {binary.file_name.lower(): name for binary, name in names.items()}
    with job.core.open() as core:
        for path, image in images.items():
            path.write_bytes(relink(image, core, job.core.name, renames).image.data)
