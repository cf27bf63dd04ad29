"""The claims of a manifest that the catalog or a recipe can confirm."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from oplink.bundles.manifest import Manifest, known_faults
from oplink.catalog import records
from oplink.catalog.answers import Case
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input
from oplink.catalog.targets import Target
from oplink.hosts import provide
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.resources import RECIPES
from oplink.runcheck.check import CORE
from oplink.verify.claims import differing, measured_ops, other_ops
from oplink.verify.claims.coherence import is_subset


def against_host(manifest: Manifest, host: Host) -> Iterator[str]:
    claimed, where = manifest.host, f"{host.name} has"
    yield from differing("host.kind", claimed.kind, host.kind, where)
    yield from differing("host.tensorflow", claimed.tensorflow, host.tensorflow, where)
    if manifest.platform not in host.archives:
        yield f"{host.name} does not exist for {manifest.platform}."
        return
    yield from _inputs(manifest, provide.core_pins(host, manifest.platform))
    record = records.cores().get(provide.link_host(host).name)
    if record and manifest.platform == WINDOWS:
        yield from differing("host.core", claimed.core, record.file, where)
        yield from differing("host.needs_avx", claimed.needs_avx, record.needs_avx, where)


def against_target(manifest: Manifest, target: Target) -> Iterator[str]:
    where = "the recipe has"
    name = manifest.name[: len(target.name)] if is_subset(manifest) else manifest.name
    yield from differing("name", name, target.name, "its target is")
    yield from differing("licence", manifest.licence, target.recipe.licence, where)
    kernels = manifest.kernels and manifest.kernels.version
    adapted = target.adapter and target.adapter.release
    yield from differing("kernels.version", kernels, adapted, where)
    yield from _inputs(manifest, filter(None, [target.rule.upstream(target)]))
    present = {library.name for library in manifest.libraries}
    stated, faults = {item.library for item in manifest.known_broken}, list(target.broken)
    # A user's own core may export less than other cores of its version, and so break more.
    if target.recipe.adapter and not target.host.traits.in_catalog:
        faults += [item for item in target.recipe.adapter.without_tables if item.library in stated]
    broken = {item.library for item in known_faults(target, faults, present)}
    yield from differing("known_broken", sorted(stated), sorted(broken), where)
    accounted = present | {item.library for item in manifest.left_out}
    if not is_subset(manifest) and (lost := sorted(_libraries(target) - accounted)):
        yield f"These are neither in `libraries` nor in `left_out`: {', '.join(lost)}."


def against_cases(manifest: Manifest, cases: Sequence[Case]) -> Iterator[str]:
    """The recipe may have gained cases since the bundle was built."""
    present = {CORE, *(library.name for library in manifest.libraries)}
    listed = [case for case in cases if case.name in manifest.cases and case.library in present]
    if impossible := sorted(set(manifest.cases) - {case.name for case in listed}):
        yield f"These `cases` are none of its libraries': {', '.join(impossible)}."
    answered = {case.library for case in listed if case.error is None}
    for library in manifest.libraries:
        if library.check == "run" and library.name not in answered:
            yield f"The `check` of {library.name} is run, but none of the `cases` runs it."


def recorded_ops(manifest: Manifest, target: Target) -> dict[str, tuple[str, ...]]:
    """The ops that the manifest must list, for each library of which the catalog can tell."""
    known = target.known_ops()
    if not manifest.ran_on and target.folder.parent == RECIPES:
        return {library.name: known.get(library.name, ()) for library in manifest.libraries}
    if target.platform != WINDOWS:
        return dict(target.answers.ops)
    own = {Path(REDIRECT_FILE).stem: ()} if target.host.traits.borrows_core else {}
    return own | measured_ops(target) if target.folder.parent == RECIPES else {}


def against_records(manifest: Manifest, ops: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for library in manifest.libraries:
        listed, right = Counter(library.ops), Counter(ops.get(library.name, set(library.ops)))
        if odd := sorted((listed - right) + (right - listed)):
            yield other_ops(library.file, odd)


def _libraries(target: Target) -> set[str]:
    """What a whole bundle has. A wheel for Windows may lack a library that has Linux's answers."""
    if target.platform == WINDOWS and not target.adapter and measured_ops(target):
        return set(measured_ops(target))
    return {case.library for case in target.answers.cases if not case.since} - {CORE}


def _inputs(manifest: Manifest, pins: Iterable[Pin]) -> Iterator[str]:
    for pinned in map(Input.of, pins):
        stated = [
            i for i in manifest.inputs if (i.address, i.name) == (pinned.address, pinned.name)
        ]
        if not stated:
            yield f"`inputs` lacks {pinned.address}."
        elif any(item != pinned for item in stated):
            yield f"`inputs` gives another hash or size for {pinned.address} than its pin."
