"""What a host needs besides its core to run some ops, and which host needs least."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from oplink.catalog import index, lookup, records
from oplink.catalog.hosts import WINDOWS, Host, Platform, rank
from oplink.catalog.known_ops import family_of
from oplink.catalog.targets import Target
from oplink.errors import UsageError
from oplink.models.offers import Supplied, Unsupplied, definers, library_ops, some_hosts, why_absent
from oplink.models.op_attrs import Mismatch, Usage, mismatches


@dataclass(frozen=True)
class Supply:
    """What a host needs besides its core, to run some ops."""

    host: Host
    supplied: tuple[Supplied, ...]
    unsupplied: tuple[Unsupplied, ...]
    mismatches: tuple[Mismatch, ...] = ()

    @property
    def ignored(self) -> list[Mismatch]:
        """The attributes that the core ignores, so that the model's answers may be wrong."""
        return [item for item in self.mismatches if item.effect == "ignored"]

    def bundles(self) -> list[tuple[Target, frozenset[str]]]:
        """Each target, with the libraries that are needed of it."""
        targets = {item.target.name: item.target for item in self.supplied}
        return [
            (target, frozenset(s.library for s in self.supplied if s.target.name == name))
            for name, target in sorted(targets.items())
        ]


def supply(
    ops: Iterable[str],
    host: Host,
    targets: Sequence[Target] | None = None,
    attrs: Usage | None = None,
) -> Supply:
    """With `attrs`, an op whose nodes the core would refuse counts as unsupplied."""
    ops, core = sorted(ops), recorded_as(host)
    targets = index.offered(host) if targets is None else targets
    # Later entries win, so that the first target does.
    sources = {
        op: (library, target)
        for target in reversed(_widest(targets, set(ops)))
        for library, defined in library_ops(target).items()
        for op in defined
    }
    supplied, lacking = [], []
    for op in ops:
        library, target = sources.get(op, ("", None))
        in_core = core in records.core_ops().get(op, ())
        if target and not (in_core and target.known_ops().get(library)):
            supplied.append(Supplied(op, library, target))
        elif family := family_of(op):
            lacking.append(Unsupplied(op, family.reason, family.advice))
        elif not in_core:
            lacking.append(why_absent(op, host))
    absent = {item.op for item in lacking}
    usage = {op: uses for op, uses in (attrs or {}).items() if op not in absent}
    found = mismatches(usage, host.minor)
    lacking += [_refused(item, host) for item in found if item.effect == "refused"]
    return Supply(host, tuple(supplied), tuple(lacking), found)


def recorded_as(host: Host) -> str:
    """The host whose ops it has: itself, or else the core of its version's wheel."""
    if host.name in records.core_ops().get("NoOp", ()):
        return host.name
    if core := next((core for core in lookup.wheel_cores() if core.minor == host.minor), None):
        return core.name
    raise UsageError(
        f"oplink has no record of the ops of TensorFlow {host.minor}, so it cannot tell.",
        f"It knows these: {', '.join(core.minor for core in lookup.wheel_cores())}.",
    )


def _widest(targets: Sequence[Target], ops: set[str]) -> list[Target]:
    """A recipe gives one bundle, so a route yields to a proven one that has more of the ops."""
    held = [(target, ops.intersection(chain(*library_ops(target).values()))) for target in targets]
    return [
        target
        for target, own in held
        if not any(
            other.folder == target.folder and other.route != target.route and more > own
            for other, more in held
            if index.is_proven(other)
        )
    ]


def best_supply(
    ops: Collection[str],
    attrs: Usage | None = None,
    hosts: Iterable[Host] | None = None,
    platform: Platform = WINDOWS,
) -> Supply:
    """The host on which proven targets make the most ops work; of equals, the most used."""
    best: tuple[tuple[int, ...], Supply] | None = None
    for host in sorted(hosts or lookup.hosts().values(), key=rank, reverse=True):
        found = supply(ops, host, index.proven(host, platform), attrs)
        cost = (
            len(found.unsupplied) + sum(bool(item.broken) for item in found.supplied),
            len(found.ignored),
            sum(item.target.rule.compiles for item in found.supplied),
        )
        if best is None or cost < best[0]:
            best = (cost, found)
        if cost == (sum(not _is_available(op) for op in ops), 0, 0):
            break
    assert best
    return best[1]


def _is_available(op: str) -> bool:
    return not family_of(op) and (op in records.core_ops() or bool(definers(op)))


def _refused(item: Mismatch, host: Host) -> Unsupplied:
    return Unsupplied(item.op, item.reason, way_around(item, host), item.attribute)


def way_around(item: Mismatch, host: Host) -> str:
    hosts = [one for one in lookup.hosts().values() if one.minor in item.versions]
    other = f"Use a host that takes it ({some_hosts(hosts, like=host)}), or export" if hosts else ""
    return f"{other or 'Export'} the model again with TensorFlow {host.minor}."
