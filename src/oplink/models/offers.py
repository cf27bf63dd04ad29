"""Which op library supplies each op that a host's core lacks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain

from oplink.catalog import lookup, records
from oplink.catalog.answers import CORE
from oplink.catalog.hosts import WINDOWS, Host, Platform, rank
from oplink.catalog.known_ops import family_of
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import NEVER_BUILT, ROUTES, WORST_FIRST, Route, Target
from oplink.errors import UsageError
from oplink.models import graphs
from oplink.models.op_attrs import Mismatch, Usage, mismatches, since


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


@dataclass(frozen=True)
class Supply:
    """What a host needs besides its core, to run some ops."""

    host: Host
    supplied: tuple[Supplied, ...]
    unsupplied: tuple[Unsupplied, ...]
    mismatches: tuple[Mismatch, ...] = ()

    def bundles(self) -> list[tuple[Target, frozenset[str]]]:
        """Each target, with the libraries that are needed of it."""
        targets = {item.target.name: item.target for item in self.supplied}
        return [
            (target, frozenset(s.library for s in self.supplied if s.target.name == name))
            for name, target in sorted(targets.items())
        ]


@cache
def _all_targets() -> tuple[Target, ...]:
    return tuple(lookup.all_targets())


@cache
def catalog_targets() -> tuple[Target, ...]:
    return tuple(target for target in _all_targets() if target.platform == WINDOWS)


_library_ops: dict[tuple[object, ...], dict[str, frozenset[str]]] = {}


def library_ops(target: Target) -> dict[str, frozenset[str]]:
    """The ops that each of a target's libraries defines, or holds the kernels of."""
    key = (target.folder, target.release.version, target.platform, target.route)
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


def offered(
    host: Host, platform: Platform = WINDOWS, route: Route | None = None, first: str | None = None
) -> list[Target]:
    """The newest release that fits, of every catalog recipe and by every route.

    `first` leads, and the best proven follow it.
    """
    newest = {
        (target.recipe.name, target.route): target
        for target in _targets_of(host)
        if target.platform == platform and route in (None, target.route)
    }
    targets = sorted(newest.values(), key=proof, reverse=True)
    return (lookup.select(first, [host], platform, route) if first else []) + targets


def _targets_of(host: Host) -> list[Target]:
    if lookup.hosts().get(host.name) == host:
        return [target for target in _all_targets() if target.host.name == host.name]
    folders = map(lookup.recipe_folder, lookup.recipe_names())
    return [target for folder in folders for target in lookup.recipe_targets(folder, [host])]


def proof(target: Target) -> tuple[int, int]:
    """Sorts the best proven target last; of equals, the one by the preferred route."""
    return _proven_status(target), -list(ROUTES).index(target.route)


def _proven_status(target: Target) -> int:
    """A user's own core has no record, so the hosts of its version speak for it.

    They do so for the adapter too, which asks only for the C API that they all share.
    """
    own_only = target.host.traits.in_catalog and target.route != "adapter"
    if own_only or target.name in records.targets():
        return WORST_FIRST.index(target.status)
    return _best_statuses().get(_kin(target), WORST_FIRST.index(NEVER_BUILT))


def _kin(target: Target) -> tuple[object, ...]:
    return target.folder, target.release.version, target.platform, target.route, target.host.minor


@cache
def _best_statuses() -> dict[tuple[object, ...], int]:
    recorded = (target for target in _all_targets() if target.name in records.targets())
    ranked = sorted(recorded, key=lambda target: WORST_FIRST.index(target.status))
    return {_kin(target): WORST_FIRST.index(target.status) for target in ranked}


def is_proven(target: Target) -> bool:
    """Whether it has been built, and so is pinned too. Advice names no other target."""
    return _proven_status(target) > WORST_FIRST.index(NEVER_BUILT)


def proven(host: Host, platform: Platform = WINDOWS) -> list[Target]:
    return list(filter(is_proven, offered(host, platform)))


def supply(
    ops: Iterable[str],
    host: Host,
    targets: Sequence[Target] | None = None,
    attrs: Usage | None = None,
) -> Supply:
    """With `attrs`, an op whose nodes the core would refuse counts as unsupplied."""
    ops, core = sorted(ops), recorded_as(host)
    # Later entries win, so that the first target does.
    sources = {
        op: (library, target)
        for target in reversed(_widest(offered(host) if targets is None else targets, set(ops)))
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
            if is_proven(other)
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
        found = supply(ops, host, proven(host, platform), attrs)
        cost = (
            len(found.unsupplied) + sum(bool(item.broken) for item in found.supplied),
            sum(item.effect == "ignored" for item in found.mismatches),
            sum(ROUTES[item.target.route].compiles for item in found.supplied),
        )
        if best is None or cost < best[0]:
            best = (cost, found)
        if cost == (sum(not _is_available(op) for op in ops), 0, 0):
            break
    assert best
    return best[1]


def preference(host: Host) -> tuple[object, ...]:
    """The released name of `catalog.hosts.rank`."""
    return rank(host)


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
        for target in catalog_targets()
        for library, ops in library_ops(target).items()
        if op in ops
    )
    return tuple(sorted(found, key=lambda item: (proof(item.target), rank(item.target.host))))


def built_into(op: str) -> list[Host]:
    """The hosts whose core runs the op. Some define it, and leave its kernel to a library."""
    owners = records.core_ops().get(op, frozenset())
    kernels = {
        item.target.host.minor
        for item in definers(op)
        if not item.target.known_ops().get(item.library)
    }
    return [h for h in lookup.hosts().values() if h.name in owners and h.minor not in kernels]


def _is_available(op: str) -> bool:
    return not family_of(op) and (op in records.core_ops() or bool(definers(op)))


def _refused(item: Mismatch, host: Host) -> Unsupplied:
    hosts = [one for one in lookup.hosts().values() if one.minor in item.versions]
    other = f"Use a host that takes it ({some_hosts(hosts, like=host)}), or export" if hosts else ""
    advice = f"{other or 'Export'} the model again with TensorFlow {host.minor}."
    return Unsupplied(item.op, item.reason, advice, item.attribute)


def why_absent(op: str, host: Host) -> Unsupplied:
    """For an op that neither the host nor its bundles have: where else it is."""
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
    one_each = {(t.folder, t.release.version, t.route): t for t in catalog_targets()}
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
