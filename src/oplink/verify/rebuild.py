"""Checking every file of a bundle against a fresh staging of its target from the pinned inputs."""

from dataclasses import replace
from pathlib import Path

from oplink import __version__
from oplink.bundles import sbom
from oplink.bundles.build import stage
from oplink.bundles.finished import README, paperwork
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.provenance import Input, Omission
from oplink.catalog.targets import Target
from oplink.errors import DownloadError
from oplink.hosts import provide
from oplink.hosts.cores import Core
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.routes.adapter.dlls import known_broken
from oplink.routes.core import route as core_route
from oplink.routes.job import Job, Options, Staged, Subset
from oplink.routes.source import trees
from oplink.routes.source.route import add_paperwork
from oplink.routes.table import route_of
from oplink.verify.claims import binaries, coherence, contents, members
from oplink.verify.claims.contents import Expected
from oplink.verify.unpacked import DLLS, Unchecked, Unpacked

_OF_THE_DLLS = (DLLS, "libraries.origin", "libraries.rules", "support")
_OF_THE_STAGING = (*_OF_THE_DLLS, "left_out", "known_broken", "inputs", "kernels", "guest")
_OF_THE_RECIPE = ("recipe", "version", "licence", "route")


def check_files(
    bundle: Unpacked, host: Host, target: Target | None, core: Core | None, cache: Cache
) -> list[Unchecked]:
    """`core` is the one that the bundle was built for, if that is at hand."""
    manifest, unchecked, expected = bundle.manifest, [], None
    of_a_later_catalog = manifest.host.traits.in_catalog and not host.traits.in_catalog
    with cache.scratch() as lib:
        reason = "its recipe was not given"
        try:
            if not bundle.is_of_this_version:
                reason = f"oplink {manifest.oplink} built it, and this is oplink {__version__}"
            elif of_a_later_catalog or not (core or host.traits.in_catalog):
                reason = f"the catalog lacks {host.name}"
            elif manifest.kind == "core":
                own = provide.own_core(host, cache)
                expected = Expected(core_route.stage(host, own, lib, cache), core=own)
            elif target:
                expected = _of_ops(bundle, target, core, lib, cache)
        except DownloadError as error:
            reason = f"upstream's files cannot be had ({error.cause.splitlines()[0].rstrip('.')})"
        originals = expected.originals if expected else {}
        bundle.require(members.against_unsigned(manifest, bundle.signed, bundle.folder, originals))
        if expected:
            bundle.require(contents.against_staging(manifest, expected))
            if target and target.rule.compiles:
                bundle.require(binaries.against_imports(manifest, bundle.folder))
                bundle.require(binaries.against_names(manifest, target, bundle.folder))
                reason = "they were compiled from source, which is not done again"
                unchecked.append(Unchecked(_OF_THE_DLLS, reason))
            texts = paperwork(manifest, expected.staged.licences) | expected.staged.texts
            bundle.require(members.against_texts(bundle.path, texts))
        else:
            unchecked.append(Unchecked(_unconfirmed(bundle, target), reason))
    if of_a_later_catalog:
        unchecked.append(Unchecked(("host.name", "host.kind"), "the catalog lacks it"))
    if not (core or expected):
        unchecked.append(Unchecked(("host",), "its own core was not given"))
    if keys := members.unknown_keys(bundle.path, manifest):
        unchecked.append(Unchecked(tuple(keys), "this oplink does not know such a key"))
    return unchecked


def _of_ops(
    bundle: Unpacked, target: Target, core: Core | None, lib: Path, cache: Cache
) -> Expected:
    manifest, host = bundle.manifest, target.host
    # A core that the bundle brings is among the files in question.
    if not core or host.traits.borrows_core:
        core = provide.link_core(host, manifest.platform, cache)
        bundle.require(binaries.against_core(manifest, host, core))
    names = frozenset(one.name for one in manifest.libraries if one.file != f"lib/{REDIRECT_FILE}")
    subset = Subset(names, None, "") if coherence.is_subset(manifest) else None
    job = Job(target, Options(verify=False, subset=subset), core, lib, cache)
    staged = _paperwork_of_sources(job) if target.rule.compiles else stage(job)
    staged.inputs += map(Input.of, provide.core_pins(host, target.platform))
    return Expected(staged, target, known_broken(target, core))


def _paperwork_of_sources(job: Job) -> Staged:
    """All but the DLLs, which take MSVC."""
    workspace, pins = job.target.folder, route_of(job.target).pins(job.target)
    # The route compiles against the headers that it downloads, whatever the host.
    headers = next(host for host in lookup.wheel_cores() if host.archives[WINDOWS] in pins)
    target = replace(job.target, host=headers)
    if trees.source_of(target).archive:
        trees.fill_workspace(target, workspace := job.lib / "sources", (), job.cache)
    staged = Staged(left_out=[Omission(item.library, item.reason) for item in target.left_out])
    add_paperwork(staged, target, workspace, job.cache)
    return staged


def _unconfirmed(bundle: Unpacked, target: Target | None) -> tuple[str, ...]:
    """Check what needs no fresh staging, and give the other claims."""
    manifest, is_core = bundle.manifest, bundle.manifest.kind == "core"
    folders = ("licences/", "include/", "cmake/") if is_core else ("licences/",)
    if not bundle.is_of_this_version:
        return ("oplink", "name", *_OF_THE_RECIPE, *_OF_THE_STAGING, *folders, README, sbom.FILE)
    bundle.require(binaries.against_imports(manifest, bundle.folder))
    try:
        texts = paperwork(manifest, dict[str, bytes]())  # what follows from the manifest alone
    except ValueError as error:
        bundle.require([f"`inputs` has an address that cannot be read: {error}"])
    texts.pop("licences/LICENSE", None)  # upstream's own text may stand there
    bundle.require(members.against_texts(bundle.path, texts, *folders))
    return (*(() if target or is_core else _OF_THE_RECIPE), *_OF_THE_STAGING, *folders)
