"""The answers to messages that name an op or an attribute of a model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host, rank, span, version_key
from oplink.catalog.known_ops import family_of, is_harmless
from oplink.catalog.messages import Message
from oplink.doctor import advice
from oplink.doctor.findings import Code, Finding
from oplink.doctor.logs.origin import Origin
from oplink.doctor.logs.text import Hit
from oplink.doctor.logs.ways import Way, way_to
from oplink.models.offers import (
    Supplied,
    built_into,
    definers,
    is_proven,
    known_libraries,
    library_ops,
    some_hosts,
    why_absent,
)
from oplink.models.op_attrs import definitions, since
from oplink.models.prescription import Asker

_MOST = 20
_NEEDS = "`oplink needs MODEL` lists all that a model lacks."


@cache
def _known_ops() -> dict[str, str]:
    """By their names in a squeezed log, which has no `>`."""
    ops = (op for _, _, held in known_libraries() for op in held)
    return {op.replace(">", ""): op for op in (*ops, *records.core_ops())}


def _newest() -> str:
    return max((core.minor for core in lookup.wheel_cores()), key=version_key)


def _op(name: str, origin: Origin) -> str:
    """Markdown may have put underscores around it."""
    known = _known_ops().get(name) or _known_ops().get(name.strip("_"))
    return known or "".join((origin.log.spelt(name) or name).replace("\\", "").split())


def _ops(hits: Sequence[Hit], origin: Origin) -> list[str]:
    names = list(dict.fromkeys(hit.names["op"] for hit in hits))[:_MOST]
    return [_op(name, origin) for name in names]


def unregistered(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    return absent(_ops(hits, origin), origin.asker)


def absent(ops: Iterable[str], asker: Asker) -> Iterator[Finding]:
    """Why each op is not registered."""
    for op in ops:
        held, cores = _held(op, asker), built_into(op)
        own = asker.host and asker.host.minor
        newest = _newest() in {core.minor for core in cores}
        if family := family_of(op):
            elsewhere = family.elsewhere if asker.platform != WINDOWS else None
            cause = f"{op} is not in the core." if elsewhere else f"Nothing supplies {op}."
            cause += "" if elsewhere else f" {family.reason}"
            yield Finding("op-not-registered", cause, elsewhere or family.advice)
        elif asker.host and _has(asker.host, cores):
            yield Finding(
                "op-not-registered",
                f"{op} is built into the core of {asker.core_file or asker.host.name}, so the "
                "program has another, probably older, core.",
                "Run `oplink doctor` on the program's folder, which names its cores.",
            )
        elif held and (not cores or own == held.target.host.minor or not (own or newest)):
            cause = f"{op} is defined by {_place(held)}, which was not loaded before the model."
            yield _library_finding("op-not-registered", cause, op, held, asker)
        elif held and not own:
            yield _moved(op, held, asker)
        elif cores:
            minors = {core.minor for core in cores}
            model = "The model is newer than the core" if newest else f"The core lacks {op}"
            cause = f"{model}: {op} needs {since(minors)}."
            way = _newer_core(minors, asker)
            yield Finding("op-not-registered", cause, way.fix, way.command)
        else:
            other = why_absent(op, asker.host or lookup.wheel_core(_newest()))
            fix = other.advice
            if asker.language == "python" or asker.platform != WINDOWS:
                fix = "Load the library, or import the package, that defines it before the model."
            yield Finding("op-not-registered", f"Nothing supplies {op}. {other.reason}", fix)


def _has(host: Host, cores: Sequence[Host]) -> bool:
    """A core of the user's own is taken to have what the others of its version have."""
    return any(
        core.minor == host.minor and (core == host or not host.traits.in_catalog) for core in cores
    )


def _held(op: str, asker: Asker) -> Supplied | None:
    """A library that has the op: for the user's version if there is one, else the best proven."""
    minor = asker.host and asker.host.minor
    usable = asker.language == "python" or asker.platform != WINDOWS
    found = [item for item in reversed(definers(op)) if usable or is_proven(item.target)]
    if asker.host is None:  # it must be the library of the bundle that is advised
        hosts = sorted(asker.candidates(), key=rank, reverse=True)
        own = (item for host in hosts for item in found if item.target.host.name == host.name)
        return next(own, found[0] if found else None)
    return max(found, key=lambda item: item.target.host.minor == minor, default=None)


def _place(held: Supplied) -> str:
    return f"{held.library} of {held.target.recipe.name}"


def _way(op: str, held: Supplied, asker: Asker) -> Way:
    return way_to(held.target.recipe.name, lambda t, name: op in library_ops(t)[name], asker)


def _library_finding(code: Code, cause: str, op: str, held: Supplied, asker: Asker) -> Finding:
    way = _way(op, held, asker)
    details = way.details
    if asker.language is None and asker.host is None:
        details += (_way(op, held, Asker(language="python")).fix,)
    return Finding(
        code, cause, f"{way.fix} {_NEEDS}" if way.command else way.fix, way.command, details
    )


def _moved(op: str, held: Supplied, asker: Asker) -> Finding:
    """An op that left a library for the core."""
    before = span(item.target.host.minor for item in definers(op))
    minors = {core.minor for core in built_into(op)}
    way, first = _way(op, held, asker), min(minors, key=version_key)
    return Finding(
        "op-not-registered",
        f"{op} is in {_place(held)} in TensorFlow {before}, and built into the core from {first}.",
        f"Either move to TensorFlow {first} or later, which needs no library, or stay on {before} "
        f"and load the library. {way.fix}",
        way.command,
    )


def _newer_core(minors: set[str], asker: Asker) -> Way:
    again = "export the model again with the core's version of TensorFlow"
    if asker.language in ("python", "serving"):
        return Way(f"Install such a TensorFlow, or {again}.")
    if asker.language == "node":
        return Way(f"tfjs-node carries a core of its own, which is older: {again}.")
    hosts = [host for host in asker.candidates() if host.minor in minors]
    if not hosts:
        return Way(f"Use a newer host, or {again}.")
    standalone = [host for host in hosts if host.traits.cut_from_wheel]
    first = standalone[0] if standalone and asker.language in ("dotnet", "c") else None
    fix = f"Use a newer host ({some_hosts(hosts, like=asker.host)}), or {again}."
    return Way(fix, advice.core_command(first, asker.language))


def no_kernel(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    asker = origin.asker
    for op in _ops(hits, origin):
        held, family = _held(op, asker), family_of(op)
        built_in = asker.host and asker.host.minor in {core.minor for core in built_into(op)}
        if family:
            yield Finding("no-kernel", f"{op} has no kernel here. {family.reason}", family.advice)
        elif held and not built_in:
            cause = f"The kernel of {op} is in {_place(held)}, which was not loaded first."
            yield _library_finding("no-kernel", cause, op, held, asker)
        else:
            yield Finding("no-kernel", *origin.answer(message, op=op))


def attribute(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    named = dict.fromkeys((hit.names["attribute"], hit.names.get("op")) for hit in hits)
    for name, found in list(named)[:_MOST]:
        op = _op(found, origin) if found else "an op"
        versions = [version for version, attrs in definitions(op).items() if name in attrs]
        cause = (
            "The model was saved by a newer TensorFlow than the core, which does not know the "
            f"attribute {name} of {op}."
        )
        cause += f" That needs {since(versions)}." if versions else ""
        if message.weight == "warning":
            effect = "changes nothing" if is_harmless(name) else "may change the answer"
            cause += f" This core goes on without it, which {effect}."
        way = _newer_core(set(versions), origin.asker)
        yield Finding("newer-model", cause, way.fix, way.command)
