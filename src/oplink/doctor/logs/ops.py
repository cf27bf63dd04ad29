"""The answers to messages that name an op or an attribute of a model."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from oplink.catalog import lookup, records
from oplink.catalog.hosts import span, version_key
from oplink.catalog.known_ops import family_of, is_harmless
from oplink.catalog.messages import table
from oplink.catalog.targets import Target
from oplink.doctor import advice
from oplink.doctor.advice import Advice, Lack
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding
from oplink.doctor.logs.sighting import Sighting
from oplink.doctor.logs.text import MOST, Log
from oplink.models.offers import built_into, definers, known_libraries, why_absent
from oplink.models.op_attrs import definitions, since

_LONG = re.compile(r"^(?!Nccl).*(?:>|Block|(?:[A-Z][a-z]+){3})")
_AGAIN = "export the model again with the core's version of TensorFlow"


@cache
def _recipes() -> dict[str, str]:
    """The recipe of each op of a library."""
    return {op: target.recipe.name for target, _, ops in known_libraries() for op in ops}


@cache
def _spellings() -> dict[str, str]:
    """A squeezed log has no `>`, and some messages drop the name space of a long name."""
    short = {op.rpartition(">")[2]: op for op in _recipes() if _LONG.search(op.rpartition(">")[2])}
    return short | {op.replace(">", ""): op for op in (*_recipes(), *records.core_ops())}


def of_a_library(name: str) -> bool:
    op = _spellings().get(name, name)
    return op in _recipes() or bool(family_of(op) and op not in records.core_ops())


def only_an_op(name: str) -> bool:
    """A name such as Resampler or NearestNeighbors is also that of other things."""
    usual = _recipes().get(name, lookup.DEFAULT_RECIPE) == lookup.DEFAULT_RECIPE
    return of_a_library(name) and bool(usual or _LONG.search(name))


def may_be_absent(name: str) -> bool:
    oldest = lookup.wheel_cores()[0].name
    return of_a_library(name) or oldest not in records.core_ops().get(name, (oldest,))


def _op(name: str, log: Log) -> str:
    """Markdown may have put underscores around the name."""
    known = _spellings().get(name.replace(">", "")) or _spellings().get(name.strip("_"))
    return known or "".join((log.spelt(name) or name).replace("\\", "").split())


def unregistered(seen: Sighting) -> Iterator[Finding]:
    for name in seen.each("op"):
        cause, offer = _absent(_op(name, seen.log), seen.user)
        yield Finding("op-not-registered", cause, *offer)


def _absent(op: str, user: Facts) -> tuple[str, Advice]:
    """Why an op is not registered."""
    cores, host, lack = built_into(op), user.host, Lack(op=op)
    minors = {core.minor for core in cores}
    current = advice.core_versions()[-1] in minors
    if family := family_of(op):
        if family.elsewhere and not user.on_windows:
            return f"{op} is not in the core.", Advice(family.elsewhere)
        return f"Nothing supplies {op}. {family.reason}", Advice(family.advice)
    # A core of the user's own is taken to have what the others of its version have.
    if host and (host in cores or (host.minor in minors and not host.traits.in_catalog)):
        cause = f"{op} is built into the core of {user.core_file or host.name}, so the program"
        fix = "Run `oplink doctor` on the program's folder, which names its cores."
        return f"{cause} has another, probably older, core.", Advice(fix)
    source = lack.source(user)
    if source and not current:
        cause = f"{op} is defined by {_place(lack, source)}, which was not loaded before the model."
        having = {item.target.release.version for item in definers(op)}
        if having and source.recipe.releases[-1].version not in having:
            cause += f" The last release that has the op is {max(having, key=version_key)}."
        return cause, _load(lack, source, user)
    if source and any(user.allows(one) for one in source.release.tensorflow):
        first, offer = min(minors - {"1.5"}, key=version_key), _load(lack, source, user)
        before = span(one for item in definers(op) for one in item.target.release.tensorflow)
        cause = f"{op} is in {_place(lack, source)} in TensorFlow {before}, and built into the core"
        move = f"Or move to TensorFlow {first} or later, which needs no library."
        return f"{cause} from {first}.", offer._replace(details=(move, *offer.details))
    if cores:
        why = "The model is newer than the core" if current else "The core lacks an op"
        return f"{why}: {op} needs {since(minors)}.", _other_core(minors, user)
    other = why_absent(op, host or lookup.wheel_core(advice.core_versions()[-1]))
    fix = other.advice
    if user.language == "python" or not user.on_windows:
        fix = "Load the library, or import the package, that defines it before the model."
    return f"Nothing supplies {op}. {other.reason}", Advice(fix)


def _place(lack: Lack, source: Target) -> str:
    return f"{lack.held_by(source)[0]} of {source.recipe.name}"


def _load(lack: Lack, source: Target, user: Facts) -> Advice:
    offer, recipe = advice.obtain(lack, user), source.recipe.name
    first = table().inside_tensorflow.get(recipe, f"import {recipe.replace('-', '_')}")
    first += " before loading the model."
    if user.language == "python":
        then = offer.fix[0].lower() + offer.fix[1:]
        return offer._replace(fix=f"In Python, {first} If that fails, {then}")
    more = ["`oplink needs MODEL` lists all that a model lacks."] if offer.command else []
    more += [] if user.language or user.host else [f"In Python, {first}"]
    return offer._replace(details=(*offer.details, *more))


def _other_core(minors: Collection[str], user: Facts) -> Advice:
    if user.language == "python" and minors:
        offer = advice.install("tensorflow", user.moving, among=minors)
        return offer._replace(details=(f"Or {_AGAIN}.",))
    if user.language == "node":
        return Advice(f"tfjs-node carries a core of its own, which is older: {_AGAIN}.")
    if not (hosts := user.language and advice.hosts_of(minors, user)):
        return Advice(f"Move to a TensorFlow that has it, or {_AGAIN}.")
    # The oldest, as a binding may call what later cores have dropped.
    oldest = advice.nearest((one for one in advice.cores(user) if one.minor in minors), "1.0")
    where = f"{oldest.name}, the oldest core that has it" if oldest else f"one of {hosts}"
    return Advice(f"Move to {where}. Or {_AGAIN}.", advice.core_command(oldest, user))


def no_kernel(seen: Sighting) -> Iterator[Finding]:
    """The op is registered, so only a library that holds kernels alone can be missing."""
    user, has_some = seen.user, seen.log.says(["registered kernels: device="])
    for op in (_op(name, seen.log) for name in seen.each("op")):
        source = None if has_some else (lack := Lack(op=op)).source(user)
        alone = source and not source.known_ops().get(lack.held_by(source)[0])
        if family := family_of(op):
            yield Finding("no-kernel", f"{op} has no kernel here. {family.reason}", family.advice)
        elif source and alone and any(user.allows(one) for one in source.release.tensorflow):
            cause = f"The kernel of {op} is in {_place(lack, source)}, which was not loaded first."
            yield Finding("no-kernel", cause, *_load(lack, source, user))
        elif seen.log.says(["<no registered kernels"]):
            yield advice.stated("no-kernel-at-all", user, op=op)
        else:
            yield seen.answer(op=op)


def other_runtime(seen: Sighting) -> Iterator[Finding]:
    """A converter or another runtime refuses ops. oplink speaks only of its libraries' ops."""
    if (op := _op(seen.each("op")[0], seen.log)) in _recipes():
        yield seen.answer(op=op, recipe=_recipes()[op])


def attribute(seen: Sighting) -> Iterator[Finding]:
    named = dict.fromkeys((hit.names["attribute"], hit.names.get("op")) for hit in seen.hits)
    for name, found in list(named)[:MOST]:
        op = _op(found, seen.log) if found else "an op"
        versions = [version for version, attrs in definitions(op).items() if name in attrs]
        yield seen.answer(
            _other_core(versions, seen.user),
            attribute=name,
            op=op,
            needs=f" That needs {since(versions)}." if versions else "",
            effect="changes nothing" if is_harmless(name) else "may change the answer",
        )
