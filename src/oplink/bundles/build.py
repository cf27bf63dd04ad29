"""Building one target: stage, link check, run check, pack."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from oplink import __version__, files
from oplink.bundles import checks
from oplink.bundles.build_key import build_key
from oplink.bundles.finished import Bundle, make_once, write_bundle
from oplink.bundles.manifest import Library, Manifest, Support, known_faults
from oplink.cache.store import Cache
from oplink.catalog import records
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input, Omission
from oplink.catalog.targets import NEVER_BUILT, Target
from oplink.errors import InputError, LinkError, suggest
from oplink.hosts import provide
from oplink.hosts.runners import runner_pins
from oplink.routes import legacy
from oplink.routes.adapter.dlls import known_broken
from oplink.routes.job import Chore, Job, Options, Staged
from oplink.routes.table import route_of as route_of
from oplink.runcheck.check import CORE, RunReport, run_check
from oplink.toolchains.machine import machine_for, why_not


def runs(target: Target, options: Options) -> bool:
    return options.verify and why_not(target.platform) is None


def pins(target: Target, options: Options) -> list[Pin]:
    """Everything that building the target here downloads."""
    found = route_of(target).pins(target) + provide.core_pins(target.host, target.platform)
    if runs(target, options):
        found += runner_pins(target.host, target.platform)
    return list(dict.fromkeys(found))


def fetch(targets: Sequence[Target], options: Options, cache: Cache) -> list[Path]:
    wanted = list(dict.fromkeys(pin for target in targets for pin in pins(target, options)))
    files.require_space(cache.root, cache.missing_bytes(wanted), "Downloading")
    return [cache.fetch(pin) for pin in wanted]


def bundle_name(target: Target, options: Options) -> str:
    return target.name + (f"-for-{options.subset.label}" if options.subset else "")


def build(target: Target, options: Options, cache: Cache) -> Bundle:
    return build_all([target], options, cache)[0]


def build_all(targets: Sequence[Target], options: Options, cache: Cache) -> list[Bundle]:
    """A tool that any target lacks is reported before the first download."""
    prepared = [(target, _prepare(target, options, cache)) for target in targets]
    return [_up_to_date(target, tools, options, cache) for target, tools in prepared]


def _prepare(target: Target, options: Options, cache: Cache) -> str:
    if target.in_catalog and target.status == NEVER_BUILT:
        cache.progress.warn(f"{target.name} has never been built, so this may fail.")
    return route_of(target).prepare(target, options, cache)


def _up_to_date(target: Target, tools: str, options: Options, cache: Cache) -> Bundle:
    path = options.out / f"{bundle_name(target, options)}.zip"
    inputs = build_key(target, options, tools, runs(target, options), cache)
    return make_once(path, inputs, lambda: _build(target, options, path, cache), cache)


def _build(target: Target, options: Options, path: Path, cache: Cache) -> Manifest:
    progress, host, platform = cache.progress, target.host, target.platform
    _require_space(target, options, cache)
    route = route_of(target)
    with cache.scratch() as lib, _in_background(route.chores(target, options, cache)):
        with progress.step(f"Get the core of {host.name}"):
            core = options.core or provide.link_core(host, platform, cache)
        job = Job(target, options, core, lib, cache)
        with progress.step(f"Stage {target.recipe.name} {target.release.version}"):
            staged = stage(job)
        paths = staged.paths
        with progress.step(f"Link check of {len(paths)} files"):
            checks.link_check(paths, core, platform, host)
        report = _run(job, staged) if runs(target, options) else None
        with progress.step(f"Pack {path.name}"):
            manifest = _manifest(job, staged, report)
            write_bundle(path, manifest, {f"lib/{p.name}": p for p in paths}, staged.licences)
    return manifest


def stage(job: Job) -> Staged:
    """Put all that the bundle's `lib/` holds in `job.lib`."""
    staged = route_of(job.target).stage(job)
    _require_libraries(job, staged)
    if job.target.host.traits.borrows_core:
        legacy.add_redirect(job, staged)
    return staged


@contextmanager
def _in_background(chores: Sequence[Chore]) -> Iterator[None]:
    """Getting a core keeps one processor busy, and the chores have the others.

    Nothing reads their results: `stage` waits for each in the cache, or does it itself and so
    meets the same error.
    """
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and often not needed

    pool = ThreadPoolExecutor(max(1, (os.cpu_count() or 1) - 1))
    try:
        for chore in chores:
            pool.submit(chore)
        yield
    finally:
        pool.shutdown(cancel_futures=True)


def _require_space(target: Target, options: Options, cache: Cache) -> None:
    if downloads := cache.missing_bytes(pins(target, options)):
        core = records.cores().get(provide.link_host(target.host).name)
        files.require_space(cache.root, downloads + (core.size if core else 0), target.name)


def _require_libraries(job: Job, staged: Staged) -> None:
    """Keep the wanted libraries, and make sure that nothing named has gone missing."""
    staged.libraries = [library for library in staged.libraries if job.wants(library.name)]
    present = [library.name for library in staged.libraries]
    reasons = {item.library: item.reason for item in staged.left_out}
    if subset := job.options.subset:
        if absent := sorted(subset.libraries.difference(present)):
            why = (f"{name}: {reasons.get(name, 'not in the package')}" for name in absent)
            raise LinkError("\n  ".join(["The model needs libraries that are left out:", *why]))
    else:
        _account_for_cases(job, staged)
    if not present:
        raise LinkError(f"No library of {job.target.name} can be used.")


def _account_for_cases(job: Job, staged: Staged) -> None:
    """A case may lack its library only if the Linux wheel that gave its answer has it."""
    target, present = job.target, [library.name for library in staged.libraries]
    for case in target.answers.cases:
        if case.library in (*present, *(item.library for item in staged.left_out), CORE):
            continue
        if case.op or case.library not in target.answers.ops:
            raise InputError(
                f"Case '{case.name}' names the library '{case.library}', which was not built.",
                suggest(case.library, present),
            )
        if target.rule.as_released:
            job.cache.progress.log(f"Case '{case.name}' is not run: the wheel lacks its library.")
        else:
            staged.left_out.append(Omission(case.library, f"the {target.route} route lacks it"))


def _run(job: Job, staged: Staged) -> RunReport:
    target, subset = job.target, job.options.subset
    with job.cache.progress.step(f"Run check in {target.host.name}"):
        return run_check(
            provide.start_host(target.host, target.platform, job.core, job.cache),
            {library.name: library.path for library in staged.libraries},
            target.answers.cases,
            target.answers_folder,
            job.cache,
            broken=known_broken(target, job.core),
            model=subset.model if subset else None,
        )


def _manifest(job: Job, staged: Staged, report: RunReport | None) -> Manifest:
    target = job.target
    ops = report.ops if report else target.known_ops()
    present = {library.name for library in staged.libraries}
    inputs = [*staged.inputs, *map(Input.of, provide.core_pins(target.host, target.platform))]
    return Manifest(
        format=1,
        name=bundle_name(target, job.options),
        kind="ops",
        recipe=target.recipe.name,
        version=target.release.version,
        licence=target.recipe.licence,
        platform=target.platform,
        route=target.route,
        host=checks.host_info(target.host, job.core, target.platform),
        status=checks.status(report),
        ran_on=machine_for(target.platform, job.cache).name if report else None,
        cases=tuple(case.name for case in report.passed) if report else (),
        libraries=tuple(
            Library(
                file=f"lib/{library.path.name}",
                name=library.name,
                ops=ops.get(library.name, ()),
                check=checks.library_check(library.name, report),
                sha256=files.sha256(library.path),
                origin=library.origin,
                rules=library.rules,
            )
            for library in staged.libraries
        ),
        support=tuple(
            Support(f"lib/{path.name}", purpose, files.sha256(path))
            for path, purpose in staged.support.items()
        ),
        left_out=tuple(sorted(staged.left_out, key=lambda item: item.library)),
        known_broken=known_faults(target, known_broken(target, job.core), present),
        inputs=tuple(dict.fromkeys(inputs)),
        kernels=staged.kernels,
        guest=staged.guest,
        oplink=__version__,
    )
