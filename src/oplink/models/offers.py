"""Which libraries and cores have an op, and why a host has none that does."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from oplink.catalog import lookup, records
from oplink.catalog.answers import CORE
from oplink.catalog.hosts import Host, rank
from oplink.catalog.index import is_proven, merit_of, offered, windows_targets
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import Target
from oplink.models import graphs
from oplink.models.op_attrs import since


@dataclass(frozen=True)
class Supplied:
    op: str
    library: str
    target: Target

    @property
    def broken(self) -> Broken | None:
        return next((item for item in self.target.broken if item.library == self.library), None)


@dataclass(frozen=True)
class Unsupplied:
    op: str
    reason: str
    advice: str
    attribute: str | None = None
    """Set if the core has the op, and refuses this attribute of it."""


_library_ops: dict[tuple[object, ...], dict[str, frozenset[str]]] = {}


def library_ops(target: Target) -> dict[str, frozenset[str]]:
    """The ops that each of a target's libraries defines, or holds the kernels of."""
    key: tuple[object, ...] = (target.folder, target.release.version, target.platform, target.route)
    key += (target.beyond_the_core,)
    if key not in _library_ops:
        known = target.known_ops()
        left_out = {item.library for item in target.left_out}
        _library_ops[key] = {
            library: frozenset(known.get(library) or _kernel_ops(target, library))
            for library in sorted({*known, *(case.library for case in target.answers.cases)})
            if library not in (*left_out, CORE)
        }
    return _library_ops[key]


def _kernel_ops(target: Target, library: str) -> set[str]:
    """A library that registers no op holds kernels for ops that the wheel's core defines.

    They are the ops of its recorded cases that some other core of that version lacks.
    """
    peers = {host.name for host in lookup.hosts().values() if target.release.fits(host)}
    ops: set[str] = set()
    for case in target.answers.cases:
        if case.library == library and case.graph:
            graph = graphs.from_binary((target.answers_folder / case.graph).read_bytes())
            ops.update(graph.ops if graph else ())
    ops |= {f"{op}Grad" for op in ops} & records.core_ops().keys()
    return {op for op in ops if not peers <= records.core_ops().get(op, frozenset())}


def some_hosts(hosts: Iterable[Host], most: int = 4, like: Host | None = None) -> str:
    """The most used first, and before them those of the same kind as `like`."""
    ranked = sorted(hosts, key=lambda h: (bool(like and h.kind == like.kind), rank(h)))
    names = list(dict.fromkeys(host.name for host in reversed(ranked)))
    return ", ".join(names[:most]) + (f" and {len(names) - most} more" if names[most:] else "")


@cache
def definers(op: str) -> tuple[Supplied, ...]:
    """The Windows targets that hold the op. The best proven comes last."""
    found = (
        Supplied(op, library, target)
        for target in windows_targets()
        for library, ops in library_ops(target).items()
        if op in ops
    )
    return tuple(sorted(found, key=lambda item: merit_of(item.target)))


def built_into(op: str) -> list[Host]:
    """The hosts whose core runs the op. Some define it, and leave its kernel to a library."""
    owners = records.core_ops().get(op, frozenset())
    kernels = {
        item.target.host.minor
        for item in definers(op)
        if not item.target.known_ops().get(item.library)
    }
    return [h for h in lookup.hosts().values() if h.name in owners and h.minor not in kernels]


def why_absent(op: str, host: Host) -> Unsupplied:
    """For an op that neither the host nor its bundles have: where else it is."""
    for target in offered(host):
        for left in target.guest.left_out if target.guest else ():
            if op in left.ops:
                return Unsupplied(
                    op,
                    f"On later hosts, {target.recipe.name} lacks a part of {left.library}: "
                    f"{left.reason}.",
                    f"Use a host of TensorFlow {target.release.tensorflow[0]}, or export the model "
                    "without that part.",
                )
    working = [item for item in definers(op) if is_proven(item.target) and not item.broken]
    if working and (not built_into(op) or any(i.target.host.minor == host.minor for i in working)):
        last = working[-1]
        return Unsupplied(
            op,
            f"It is in {last.library} of {last.target.recipe.name}, but in no release for "
            f"{host.name} that has been built.",
            f"Use a host that has it: {some_hosts((i.target.host for i in working), like=host)}.",
        )
    if cores := built_into(op):
        minors = {core.minor for core in cores}
        needs = "" if host.minor in minors else f" It needs {since(minors)}."
        hosts = [*cores, *(item.target.host for item in working)]
        return Unsupplied(
            op,
            f"It is built into other cores, but not into that of {host.name}.{needs}",
            f"Use a host that has it: {some_hosts(hosts, like=host)}.",
        )
    if why := _left_out(op):
        return Unsupplied(op, why, "Serve the model from Linux, or export it without this op.")
    return Unsupplied(
        op,
        "No core and no recipe in the catalog has it, so it is probably a custom op.",
        "Give its Windows wheel to `oplink relink`, or build its source from `oplink new`.",
    )


@cache
def known_libraries() -> tuple[tuple[Target, str, frozenset[str]], ...]:
    """Each library of each release and route once, with its ops, even if bundles lack it."""
    one_each = {(t.folder, t.release.version, t.route): t for t in windows_targets()}
    return tuple(
        (target, library, frozenset(ops))
        for target in one_each.values()
        for library, ops in {**target.known_ops(), **library_ops(target)}.items()
    )


def _left_out(op: str) -> str | None:
    """Why no Windows bundle has an op that a recipe knows, or whose name space it has."""
    found, space = None, "".join(op.partition(">")[:2])
    for target, library, ops in known_libraries():
        place = f"It is in {library} of {target.recipe.name}, which"
        if op in ops:
            if reason := next((i.reason for i in target.left_out if i.library == library), None):
                return f"{place} is left out of Windows bundles: {reason}."
            found = f"{place} has never been built for Windows."
        elif not found and ">" in space and any(one.startswith(space) for one in ops):
            found = f"By its name it is of {target.recipe.name}, in a release that oplink lacks."
    return found
