"""Explaining a pasted error message, stack trace or log, from recipes/messages.toml."""

from collections.abc import Callable, Iterable, Sequence

from msgspec import convert
from msgspec.structs import replace

from oplink import files
from oplink.catalog.hosts import Host
from oplink.catalog.messages import Message, Reader, table
from oplink.doctor.findings import Code, Finding, inferred
from oplink.doctor.logs import link_answers, load_answers, model_answers, names, package_answers
from oplink.doctor.logs.origin import Origin, read_origin
from oplink.doctor.logs.text import Hit, Log
from oplink.errors import InputError
from oplink.models.prescription import Asker

LONGEST = 32 << 20
"""The most of a log that is read, in bytes or characters."""
_READERS: dict[Reader, Callable[[Message, Sequence[Hit], Origin], Iterable[Finding]]] = {
    "op": model_answers.unregistered,
    "kernel": model_answers.no_kernel,
    "attribute": model_answers.attribute,
    "library": load_answers.library,
    "entry-point": load_answers.entry_point,
    "cuda": load_answers.cuda,
    "rebuild": load_answers.rebuild,
    "package": package_answers.mismatch,
    "no-wheel": package_answers.no_wheel,
    "no-import": package_answers.no_import,
    "forests": package_answers.forests,
    "symbol": link_answers.symbol,
    "header": link_answers.header,
    "other-runtime": names.other_runtime,
}


def decode(data: bytes) -> str:
    """A log as a Windows shell or editor may have saved it."""
    _require_within_limit(len(data))
    return files.text(data)


def _require_within_limit(size: int) -> None:
    if size > LONGEST:
        raise InputError(
            f"The log is longer than {LONGEST >> 20} MB.", "Give the part around its first error."
        )


def explain(message: str, host: Host | None, asker: Asker | None = None) -> list[Finding]:
    """The cause first, and warnings last. `asker` says more of the user than `host` does."""
    return [one for found in recognise(message, asker or Asker(host)).values() for one in found]


def recognise(text: str, given: Asker) -> dict[str, list[Finding]]:
    """The findings of each message in the text that is worth reporting, by the message's name."""
    _require_within_limit(len(text))
    origin = read_origin(Log(text), given)
    messages = {message.name: message for message in table().messages}
    found = {}
    # Warnings are read first, to keep their words from being taken for an error's.
    for message in sorted(messages.values(), key=lambda message: message.weight != "warning"):
        if findings := _findings(message, origin):
            found[message.name] = findings
        if findings and message.weight == "warning":
            origin.log.hide(message.says)
    needless = {name for one in found for name in messages[one].explains}

    def of(weight: str) -> dict[str, list[Finding]]:
        names = (name for name in messages if messages[name].weight == weight)
        return {name: found[name] for name in names if name in found and name not in needless}

    errors = of("cause") or of("symptom")
    rest = of("warning") or ({} if errors else of("notice"))
    failed = any(origin.log.says(clue.says) for clue in table().clues if clue.failure)
    known = any(messages[name].code != "unknown-message" for name in errors)
    if not known and (errors or failed or not rest):
        guesses = names.infer(origin)
        errors = {"names": guesses} if guesses else errors or {"unknown": [_unknown(origin)]}
    return errors | rest


def _findings(message: Message, origin: Origin) -> list[Finding]:
    if message.languages and origin.asker.language not in message.languages:
        return []
    if message.systems and origin.system not in message.systems:
        return []
    log = origin.log
    if message.needs and not log.says(message.needs):
        return []
    hits = list(log.hits(message.says))
    numbers = message.numbers if origin.system == "windows" and not hits else ()
    code = next(filter(log.has_code, numbers), None)
    if (message.says and not hits and not code) or log.says(message.unless):
        return []
    if message.reader:
        found = list(_READERS[message.reader](message, hits, origin))
    else:
        answer = origin.answer(message, **(hits[0].names if hits else {}))
        found = [Finding(convert(message.code, Code), *answer)]
    if code:
        name = f"the code 0x{code:X}" if code >> 16 else f"the code {code}"
        found = [inferred(one, name) for one in found]
    return [replace(one, warning=message.weight in ("warning", "notice")) for one in found]


def _unknown(origin: Origin) -> Finding:
    fix = f"Give the whole log, if this is a part. {table().examine}"
    if origin.asker.language in ("dotnet", "node", "python"):
        fix = (
            "Give the whole log, if this is a part, or run `oplink doctor` on the program's folder."
        )
    return Finding("unknown-message", "The text has no error that oplink knows.", fix)
