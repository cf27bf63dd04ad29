"""Telling from a log which language, system and host wrote it."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

from oplink.catalog import lookup
from oplink.catalog.hosts import PLATFORMS, Host
from oplink.catalog.messages import Language, Message, System, table
from oplink.doctor.findings import Command
from oplink.doctor.logs.text import Log
from oplink.errors import UsageError
from oplink.models.prescription import Asker, language_of

_MOST_JARS = 20


@dataclass(frozen=True)
class Origin:
    log: Log
    asker: Asker
    system: System

    def answer(self, message: Message, **names: str) -> tuple[str, str, Command | None]:
        """The table's cause, fix and command for this user."""
        cause, fix, command = message.cause, message.fix, None
        for one in message.answers:
            language = not one.languages or self.asker.language in one.languages
            if language and (not one.systems or self.system in one.systems):
                cause, fix, command = one.cause or cause, one.fix or fix, one.command
                break
        names |= {"platform": self.asker.platform, "examine": table().examine}
        return cause.format_map(names), fix.format_map(names), command


def read_origin(log: Log, given: Asker) -> Origin:
    """What the user gave wins over the log's clues."""
    log.hide(table().asides)
    clues = [(clue, count) for clue in table().clues if (count := log.says(clue.says))]
    votes: Counter[System] = Counter({"windows": 0})
    for clue, count in () if given.core_file else clues:
        votes.update({clue.system: count} if clue.system else {})
    ((system, _),) = votes.most_common(1)
    suffix = "arm64" if any(clue.arm for clue, _ in clues) else "x86_64"
    platform = next((one for one in PLATFORMS if one == f"{system}-{suffix}"), PLATFORMS[0])
    host = given.host or _host(log)
    logged = next((clue.language for clue, _ in clues if clue.language), None)
    language = _language(given.language or (language_of(host) if host else None), logged)
    tool = given.tool or next((clue.tool for clue, _ in clues if clue.tool), None)
    asker = replace(given, host=host, platform=platform, language=language, tool=tool)
    return Origin(log, asker, system)


def _host(log: Log) -> Host | None:
    """The one whose jar a stack trace or a path names."""
    for clue in table().clues:
        for hit in islice(log.hits(clue.says if clue.host else ()), _MOST_JARS):
            with suppress(UsageError):
                return lookup.host(f"{clue.host}-{hit.names['version']}")
    return None


def _language(given: Language | None, logged: Language | None) -> Language | None:
    """Many languages use a core of the C API, and DJL may run on TF Java's jars."""
    narrower = given in (None, "c") or (given, logged) == ("java", "djl")
    return (logged or given) if narrower else given
