"""The answers to messages that name a library or an entry point that did not load."""

import re
from collections.abc import Iterator, Sequence

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.messages import Message
from oplink.doctor.dependencies import cuda_wanted
from oplink.doctor.findings import Finding
from oplink.doctor.logs import link_answers, package_answers, ways
from oplink.doctor.logs.origin import Origin
from oplink.doctor.logs.text import Hit, Log
from oplink.doctor.surroundings import non_ascii_path, relative_path
from oplink.models.offers import catalog_targets, library_ops
from oplink.models.prescription import Asker, build_recipe

_MOST = 20
_THROWN_PATH = re.compile(r"(?s).*(?:Error|Exception)'?:'?(.+)")


def cuda(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    wanted = cuda_wanted(list(dict.fromkeys(hit.names["dll"] for hit in hits)))
    yield Finding("missing-cuda", *origin.answer(message, cuda=wanted))


def library(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """`PATH not found`. The first library speaks for all, as they mostly share their fault."""
    hit, asker = hits[0], origin.asker
    suffix = hit.names.get("suffix", "")
    thrown = _THROWN_PATH.fullmatch(hit.before) if suffix else None
    known = _wheel_library(hit.before, origin.log) if suffix == "so" else None
    generic = Finding("not-found", *origin.answer(message))
    from_wheel = known and asker.language != "python" and asker.platform == WINDOWS
    if known and from_wheel:
        yield straight_from_wheel(*known, asker)
    if thrown and asker.language != "python":
        squeezed = f"{thrown[1]}.{suffix}"
        path = origin.log.spelt(squeezed) or squeezed
        if asker.language in ("java", "djl") and not path.isascii():
            yield non_ascii_path(path)
        if not re.search(r"^[\\/~%$<\[]|:|\.\.\.|…", path):
            yield relative_path(path)
    if not from_wheel:
        yield generic


def straight_from_wheel(recipes: Sequence[str], name: str, asker: Asker) -> Finding:
    way = ways.way_to(
        recipes[0], lambda target, one: one == name and target.recipe.name in recipes, asker
    )
    cause = (
        f"_{name}.so comes straight from a wheel, so it imports Python's core, which no other "
        'language has. TensorFlow says "not found" of every library that Windows refuses.'
    )
    return Finding("not-found", cause, way.fix, way.command, way.details)


def _wheel_library(before: str, log: Log) -> tuple[list[str], str] | None:
    """The recipes that have the library whose path ends the text, and the library's name."""
    known = {(t.recipe.name, name) for t in catalog_targets() for name in library_ops(t)}
    ending = sorted(pair for pair in known if before.endswith((f"_{pair[1]}", f"lib{pair[1]}")))
    name = max((name for _, name in ending), key=len, default="")
    tail = before[-len(name) - 4 :].rpartition("'")[2]
    written = log.spelt(f"{tail}.so") or tail
    if name not in written:  # Markdown has escaped it, and so the separators too
        written = re.sub(r"\\(.)", r"\1", written)
    if not name or not re.search(rf"(?<![A-Za-z0-9])(_|lib){re.escape(name)}", written):
        return None
    recipes = [recipe for recipe, one in ending if one == name]
    return [one for one in recipes if one.rpartition("-")[2] in before] or recipes, name


def entry_point(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    runs = list(dict.fromkeys(hit.names["symbol"] for hit in hits))[:_MOST]
    for symbol in dict.fromkeys(_symbol(run, origin.log) for run in runs):
        yield link_answers.missing_function(symbol, origin.answer(message)[1], origin.asker)


def _symbol(run: str, log: Log) -> str:
    """A squeezed log runs a name into the words after it, so find where it ends."""
    word = re.split(r"\s", log.spelt(run[:80]) or run[:80])[0].replace("\\", "")
    known = sorted(filter(word.startswith, records.symbols()), key=len, reverse=True)
    return next((name for name in known if log.spelt(name, after=r"(?!\\?\w)")), word)


def rebuild(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """A fault that oplink has mended since. No command can be given without the user's host."""
    asker = origin.asker
    cause, fix, _ = origin.answer(message)
    again = asker.host and asker.platform == WINDOWS
    command = build_recipe(lookup.DEFAULT_RECIPE, asker) if again else None
    yield Finding("known-broken", cause, fix, command)


# Their released names.
package, no_wheel = package_answers.mismatch, package_answers.no_wheel
