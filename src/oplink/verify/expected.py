"""What an honest bundle holds, found by staging its target afresh from the pinned inputs."""

from dataclasses import dataclass, replace
from pathlib import Path

from oplink.bundles.build import stage
from oplink.bundles.manifest import Manifest
from oplink.cache.headers import header_licences
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import Target
from oplink.hosts import provide
from oplink.hosts.cores import Core
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.routes.adapter.dlls import known_broken
from oplink.routes.core import route as core_route
from oplink.routes.job import Job, Options, Staged, Subset
from oplink.routes.provenance import Input, Omission
from oplink.routes.source import trees
from oplink.routes.table import route_of
from oplink.runcheck.check import CORE
from oplink.verify.claims.coherence import is_subset


@dataclass
class Expected:
    staged: Staged
    broken: tuple[Broken, ...] = ()
    core: Core | None = None
    """The core that a bundle of that kind is."""
    from_source: bool = False
    """Its DLLs take MSVC, so `staged` has none."""


def job_for(manifest: Manifest, target: Target, core: Core, lib: Path, cache: Cache) -> Job:
    names = frozenset(one.name for one in manifest.libraries if one.file != f"lib/{REDIRECT_FILE}")
    subset = Subset(names, None, "") if is_subset(manifest) else None
    return Job(target, Options(verify=False, subset=subset), core, lib, cache)


def of_ops(job: Job) -> Expected:
    target = job.target
    from_source = target.rule.compiles
    staged = _paperwork_of_sources(job) if from_source else stage(job)
    staged.inputs += map(Input.of, provide.core_pins(target.host, target.platform))
    return Expected(staged, known_broken(target, job.core), from_source=from_source)


def unbuilt(target: Target) -> set[Omission]:
    """What a build says of a library that has Linux's answers, if its route does not make it."""
    names = {case.library for case in target.answers.cases} & target.answers.ops.keys() - {CORE}
    return {Omission(name, f"the {target.route} route lacks it") for name in names}


def _paperwork_of_sources(job: Job) -> Staged:
    target, cache = job.target, job.cache
    source, folder = trees.source_of(target), target.folder
    if source.archive:
        trees.fill_workspace(target, folder := job.lib / "sources", (), cache)
    staged = Staged(
        licences=trees.licence_texts(source.licences, folder),
        left_out=[Omission(item.library, item.reason) for item in target.left_out],
    )
    pins = route_of(target).pins(target)
    # The route compiles against the headers that it downloads, whatever the host.
    headers = next(host for host in lookup.wheel_cores() if host.archives[WINDOWS] in pins)
    staged.licences |= header_licences(headers.minor, cache)
    for item in trees.dependencies(replace(target, host=headers)):
        repository = trees.repository(target, item, cache)
        staged.licences |= trees.licence_texts(item.licences, repository, f"{item.name}-")
        staged.inputs.append(Input.of(item.archive, item.name, item.licence))
        pins.remove(item.archive)
    staged.inputs += map(Input.of, pins)
    return staged


def of_core(host: Host, lib: Path, cache: Cache) -> Expected:
    core = provide.own_core(host, cache)
    return Expected(core_route.stage(host, core, lib, cache), core=core)
