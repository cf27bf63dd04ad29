"""The claims of a manifest that a fresh staging of its target confirms."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct, structs, to_builtins

from oplink import files
from oplink.bundles.manifest import Manifest, known_faults
from oplink.bundles.sbom import lib_hashes
from oplink.catalog.answers import CORE
from oplink.catalog.provenance import Omission
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import NEVER_BUILT, Target
from oplink.hosts.cores import Core
from oplink.linking.libraries import library_name
from oplink.routes.job import Staged
from oplink.verify.claims import differing, measured_ops

_BUILD = "a build gives"


@dataclass
class Expected:
    """What an honest bundle holds: the libraries of a `target`, or else a `core`."""

    staged: Staged
    target: Target | None = None
    broken: tuple[Broken, ...] = ()
    core: Core | None = None

    @property
    def originals(self) -> dict[str, Path]:
        """Each file of `lib/`, as it was staged."""
        paths = self.staged.paths + ([self.core.path] if self.core else [])
        return {f"lib/{path.name}": path for path in paths}


def against_staging(manifest: Manifest, expected: Expected) -> Iterator[str]:
    staged, target = expected.staged, expected.target
    present = {library.name for library in manifest.libraries}
    left_out = set(staged.left_out)
    if target and target.rule.compiles:
        left_out |= _unbuilt(target).intersection(manifest.left_out)
        yield from _compiled(manifest, target)
    else:
        yield from _files(manifest, expected)
    yield from _entries("left_out", manifest.left_out, left_out)
    broken = known_faults(target, expected.broken, present) if target else ()
    yield from _entries("known_broken", manifest.known_broken, broken)
    yield from _entries("inputs", manifest.inputs, staged.inputs)
    for key in ("kernels", "guest"):
        claimed, right = (to_builtins(getattr(one, key)) for one in (manifest, staged))
        yield from differing(key, claimed, right, _BUILD)


def _unbuilt(target: Target) -> set[Omission]:
    """What a build says of a library that has Linux's answers, if its route does not make it."""
    names = {case.library for case in target.answers.cases} & target.answers.ops.keys()
    names -= {CORE, *(item.library for item in target.left_out)}
    return {Omission(name, f"the {target.route} route lacks it") for name in names}


def _files(manifest: Manifest, expected: Expected) -> Iterator[str]:
    staged, core = expected.staged, expected.core
    claimed, right = lib_hashes(manifest), expected.originals
    for file in sorted(claimed.keys() - right.keys()):
        yield f"{file} is no part of {manifest.recipe} {manifest.version}."
    yield from (f"{file} is missing." for file in sorted(right.keys() - claimed.keys()))
    for file, path in right.items():
        fresh_hash = core.sha256 if core and core.path == path else files.sha256(path)
        if claimed.get(file, fresh_hash) != fresh_hash:
            yield f"{file} is not the file that {_BUILD} under that name."
    names = [library.name for library in staged.libraries]
    if sorted(order := [library.name for library in manifest.libraries]) == sorted(names):
        yield from differing("libraries", order, names, "the order of loading is")
    libraries = {library.name: library for library in staged.libraries}
    for library in manifest.libraries:
        if fresh := libraries.get(library.name):
            where = f"for {library.name} {_BUILD}"
            yield from differing("origin", library.origin, fresh.origin, where)
            yield from differing("rules", library.rules, fresh.rules, where)
    for item in manifest.support:
        if item.file in right:
            purpose = staged.support.get(right[item.file])
            yield from differing("purpose", item.purpose, purpose, f"for {item.file} {_BUILD}")


def _compiled(manifest: Manifest, target: Target) -> Iterator[str]:
    known = measured_ops(target) if target.in_catalog and target.status != NEVER_BUILT else None
    for library in manifest.libraries:
        if known and library.name not in known:
            yield f"{library.file} is no part of {manifest.recipe} {manifest.version}."
        if not library.name.endswith(library_name(library.origin)):
            yield f"The `origin` of {library.name} is {library.origin}, which is another library."


def _entries(key: str, claimed: Sequence[Struct], right: Iterable[Struct]) -> Iterator[str]:
    def shown(item: Struct) -> str:
        return ": ".join(str(value) for value in structs.astuple(item) if value is not None)

    wanted = set(right)
    for item in claimed:
        if item not in wanted:
            yield f"`{key}` has an entry that no build gives: {shown(item)}."
    yield from (f"`{key}` lacks {line}." for line in sorted(map(shown, wanted - set(claimed))))
    if len(set(claimed)) < len(claimed):
        yield f"`{key}` has an entry twice."
