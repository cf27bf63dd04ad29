"""Checking every file of a bundle against what a build of its target gives."""

from collections.abc import Iterator
from pathlib import Path

from oplink import __version__
from oplink.bundles import sbom
from oplink.bundles.finished import README, paperwork
from oplink.bundles.manifest import Manifest
from oplink.cache.store import Cache
from oplink.catalog.hosts import Host
from oplink.catalog.targets import Target
from oplink.errors import DownloadError
from oplink.hosts import provide
from oplink.hosts.cores import Core
from oplink.resources import RECIPES
from oplink.verify import expected
from oplink.verify.claims import binaries, contents, members
from oplink.verify.expected import Expected
from oplink.verify.unpacked import DLLS, Unchecked, Unpacked

_OF_THE_DLLS = (DLLS, "libraries.origin", "libraries.rules", "support")
_OF_THE_STAGING = (*_OF_THE_DLLS, "left_out", "known_broken", "inputs", "kernels", "guest")
_OF_THE_RECIPE = ("recipe", "version", "licence", "route")


def check_files(
    bundle: Unpacked, host: Host, target: Target | None, core: Core | None, cache: Cache
) -> list[Unchecked]:
    """`core` is the one that the bundle was built for, if that is at hand."""
    manifest = bundle.manifest
    with cache.scratch() as lib:
        found = _expected(bundle, host, target, core, lib, cache)
        originals = contents.originals(found) if isinstance(found, Expected) else {}
        bundle.require(members.against_unsigned(manifest, bundle.signed, bundle.folder, originals))
        if isinstance(found, Expected):
            unchecked = list(_against(bundle, found, target))
            texts = paperwork(manifest, found.staged.licences) | found.staged.texts
            bundle.require(members.against_texts(bundle.path, texts))
        else:
            unchecked = [_unconfirmed(bundle, found, has_recipe=bool(target))]
    if _is_unknown(manifest, host):
        unchecked.append(Unchecked(("host.name", "host.kind"), "the catalog lacks it"))
    if not core and isinstance(found, str):
        unchecked.append(Unchecked(("host",), "its own core was not given"))
    if keys := members.unknown_keys(bundle.path, manifest):
        unchecked.append(Unchecked(tuple(keys), "this oplink does not know such a key"))
    return unchecked


def _is_unknown(manifest: Manifest, host: Host) -> bool:
    """Whether it is for a host of a later catalog."""
    return manifest.host.traits.in_catalog and not host.traits.in_catalog


def _expected(
    bundle: Unpacked,
    host: Host,
    target: Target | None,
    core: Core | None,
    lib: Path,
    cache: Cache,
) -> Expected | str:
    """What it must hold, or why that cannot be known."""
    manifest = bundle.manifest
    if not bundle.is_of_this_version:
        return f"oplink {manifest.oplink} built it, and this is oplink {__version__}"
    if not host.traits.in_catalog and (not core or _is_unknown(manifest, host)):
        return f"the catalog lacks {host.name}"
    try:
        if manifest.kind == "core":
            return expected.of_core(host, lib, cache)
        if not target:
            return "its recipe was not given"
        # A core that the bundle brings is among the files in question.
        if not core or host.traits.borrows_core:
            core = provide.link_core(host, manifest.platform, cache)
            bundle.require(binaries.against_core(manifest, host, core))
        return expected.of_ops(expected.job_for(manifest, target, core, lib, cache))
    except DownloadError as error:
        return f"upstream's files cannot be had ({error.cause.splitlines()[0].rstrip('.')})"


def _against(bundle: Unpacked, found: Expected, target: Target | None) -> Iterator[Unchecked]:
    manifest = bundle.manifest
    bundle.require(contents.against_staging(manifest, found, target))
    if found.from_source:
        bundle.require(binaries.against_imports(manifest, bundle.folder))
        if target and target.folder.parent == RECIPES:  # others may put their names together
            bundle.require(binaries.against_names(manifest.libraries, bundle.folder))
        yield Unchecked(_OF_THE_DLLS, "they were compiled from source, which is not done again")


def _unconfirmed(bundle: Unpacked, reason: str, *, has_recipe: bool) -> Unchecked:
    """Check what needs no fresh staging, and give the rest."""
    manifest = bundle.manifest
    texts = ["licences/", *(("include/", "cmake/") if manifest.kind == "core" else ())]
    if bundle.is_of_this_version:
        bundle.require(binaries.against_imports(manifest, bundle.folder))
        bundle.require(members.against_texts(bundle.path, _without_upstream(bundle), *texts))
        keys: tuple[str, ...] = () if has_recipe or manifest.kind == "core" else _OF_THE_RECIPE
    else:
        texts += [README, sbom.FILE]
        keys = ("oplink", "name", *_OF_THE_RECIPE)
    return Unchecked((*keys, *_OF_THE_STAGING, *texts), reason)


def _without_upstream(bundle: Unpacked) -> dict[str, bytes]:
    """The paperwork that follows from the manifest alone."""
    try:
        texts = paperwork(bundle.manifest, dict[str, bytes]())
    except ValueError as error:
        bundle.require([f"`inputs` has an address that cannot be read: {error}"])
    texts.pop("licences/LICENSE", None)  # upstream's own text may stand there
    return texts
