"""Explaining a pasted error message, stack trace or log, from recipes/messages.toml."""

from collections.abc import Callable, Iterable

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
    found: dict[str, list[Finding]] = {}
    # Warnings are read first, to keep their words from being taken for an error's.
    for message in sorted(table().messages, key=lambda message: message.weight != "warning"):
        if message.weight != "inference" and (findings := _findings(message, log, user)):
            found[message.name] = findings
            log.hide(message.says if message.weight == "warning" else ())
    needless = {name for one in found for name in table().message(one).explains}

    def of(weight: str) -> dict[str, list[Finding]]:
        names = (one.name for one in table().messages if one.weight == weight)
        return {name: found[name] for name in names if name in found and name not in needless}

    errors = of("cause") or of("symptom")
    rest = of("warning") or ({} if errors else of("notice"))
    failed = any(log.says(clue.says) for clue in table().clues if clue.failure)
    if any(one.code != "unknown-message" for name in errors for one in errors[name]):
        return errors | rest
    for message in table().messages if errors or failed or not rest else ():
        if message.weight == "inference" and (findings := _findings(message, log, user)):
            return {message.name: findings} | rest
    unknown = {"unknown": [advice.stated("unknown", user)]} if failed or not rest else {}
    return (errors or unknown) | rest


def _findings(message: Message, log: Log, user: Facts) -> list[Finding]:
    limits = (message.languages, user.language), (message.systems, user.system)
    if any(allowed and own not in allowed for allowed, own in limits):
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
    found = list(_READERS[message.reader or answer.reader](Sighting(answer, hits, log, user)))
    if code:
        return [
            _inferred(one, f"the code {f'0x{code:X}' if code >> 16 else code}") for one in found
        ]
    if message.weight == "inference":
        name = next(iter(hits[0].names.values()))
        return [_inferred(one, f"the name {name}") for one in found]
    return [replace(one, warning=message.weight in ("warning", "notice")) for one in found]


def _inferred(finding: Finding, name: str) -> Finding:
    cause = f"{finding.cause} This is an inference from {name}: oplink does not know the wording."
    return replace(finding, cause=cause, inferred=True)
