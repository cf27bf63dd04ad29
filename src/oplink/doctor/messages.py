"""Explaining a pasted error message, stack trace or log, from recipes/messages.toml."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice

from msgspec.structs import replace

from oplink import files
from oplink.catalog.messages import Message, table
from oplink.doctor import advice
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding
from oplink.doctor.logs import libraries, ops, symbols
from oplink.doctor.logs.clues import read_facts
from oplink.doctor.logs.sighting import Sighting
from oplink.doctor.logs.text import Log
from oplink.errors import InputError

LONGEST = 32 << 20
"""The most of a log that is read, in bytes. No command line is as long."""
_READERS: dict[str, Callable[[Sighting], Iterable[Finding]]] = {
    "": lambda seen: [seen.answer()],
    "op": ops.unregistered,
    "kernel": ops.no_kernel,
    "attribute": ops.attribute,
    "other-runtime": ops.other_runtime,
    "not-found": libraries.not_found,
    "library": libraries.library,
    "cuda": libraries.cuda,
    "package": libraries.package,
    "no-wheel": libraries.no_wheel,
    "entry-point": symbols.entry_point,
    "symbol": symbols.symbol,
    "c-header": symbols.c_header,
    "rust": symbols.rust,
}
_KNOWN: dict[str, Callable[[str], object]] = {
    "": bool,
    "library-op": ops.of_a_library,
    "only-an-op": ops.only_an_op,
    "op-that-may-be-absent": ops.may_be_absent,
    "library": lambda name: advice.Lack.of_files([name], "").recipes,
    "function": symbols.is_function,
    "rare-function": symbols.is_rare_function,
}


def decode(data: bytes) -> str:
    """A log as a Windows shell or editor may have saved it."""
    if len(data) > LONGEST:
        raise InputError(
            f"The log is longer than {LONGEST >> 20} MB.", "Give the part around its first error."
        )
    return files.text(data)


def recognise(text: str, given: Facts, notes: list[str]) -> dict[str, list[Finding]]:
    """The findings of each message in the text that is worth reporting, by the message's name."""
    user = read_facts(log := Log(text), given, notes)

    def of(weight: str) -> Iterator[tuple[str, list[Finding]]]:
        for message in (message for message in table().messages if message.weight == weight):
            if findings := _findings(message, log, user):
                log.hide(message.says if weight == "warning" else ())
                yield message.name, findings

    # Warnings are read first, to keep their words from being taken for an error's.
    found = [dict(of(weight)) for weight in ("warning", "cause", "symptom", "notice")]
    needless = {name for one in chain(*found) for name in table().message(one).explains}
    warnings, causes, symptoms, notices = (
        {name: one[name] for name in one if name not in needless} for one in found
    )
    errors = causes or symptoms
    rest = warnings or ({} if errors else notices)
    if any(one.code != "unknown-message" for one in chain(*errors.values())):
        return errors | rest
    if rest and not (errors or any(log.says(one.says) for one in table().clues if one.failure)):
        return rest
    inference = dict(islice(of("inference"), 1))
    return (inference or errors or {"unknown": [advice.stated("unknown", user)]}) | rest


def _findings(message: Message, log: Log, user: Facts) -> list[Finding]:
    if not user.is_among(message.languages, message.systems):
        return []
    if message.needs and not log.says(message.needs):
        return []
    hits = list(log.hits(message.says))
    if message.names and not hits:
        hits = log.first_name(message.names, _KNOWN[message.known], message.near, message.contrary)
    code = next(filter(log.has_code, message.numbers if user.on_windows and not hits else ()), None)
    if not (hits or code) or log.says(message.unless):
        return []
    answer = table().message(message.like or message.name)
    found = _READERS[message.reader or answer.reader](Sighting(answer, hits, log, user))
    if code:
        clue = f"the code {f'0x{code:X}' if code >> 16 else code}"
    elif message.weight == "inference":
        clue = f"the name {next(iter(hits[0].names.values()))}"
    else:
        return [replace(one, warning=message.weight in ("warning", "notice")) for one in found]
    caveat = f"This is an inference from {clue}: oplink does not know the wording."
    return [replace(one, cause=f"{one.cause} {caveat}", inferred=True) for one in found]
