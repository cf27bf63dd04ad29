"""The error messages that the doctor knows, and the clues to where a log came from."""

import re
from functools import cache
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES

Language = Literal["djl", "java", "dotnet", "node", "python", "serving", "c"]
System = Literal["windows", "linux", "macosx"]


class Variant(Strict, frozen=True):
    """An answer for the users who meet all of the conditions that it states."""

    cause: str = ""
    fix: str = ""
    command: tuple[str, ...] | None = None
    install: tuple[str, ...] = ()
    """Requirements, from which the command for the user's installer is made."""
    build: bool = False
    """It is for a user whose host is known, and the command builds for that host."""
    languages: tuple[Language, ...] = ()
    systems: tuple[System, ...] = ()
    tools: tuple[str, ...] = ()
    pythons: tuple[str, ...] = ()
    """It is not for a user who is known to have another Python."""


class Message(Strict, frozen=True):
    """With no `says`, `numbers` or `names`, it is only an answer, which is asked for by name."""

    name: str
    code: str = ""
    example: str = ""
    """How users see it. The tests match it, and the manual lists it."""
    says: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    """The Windows error codes that mean it."""
    names: str = ""
    """A pattern for a name in one entry of the log, with its spaces and letter case."""
    known: str = ""
    """The kind of name that it must be."""
    near: str = ""
    """The entry must tell of a failure, and match this. Without it, any entry counts."""
    contrary: str = ""
    """No name counts if an entry that tells of a failure matches this."""
    cause: str = ""
    fix: str = ""
    answers: tuple[Variant, ...] = field(default=(), name="answer")
    """The first that suits the user replaces what it states of `cause` and `fix`."""
    reader: str = ""
    """The function that works the answer out from the names in the message."""
    package: str = "tensorflow-text"
    """The Python package that it is about, unless a pattern has the group `package`."""
    like: str = ""
    """The message whose answer it has."""
    explains: tuple[str, ...] = ()
    """The vaguer messages that it makes needless."""
    weight: Literal["cause", "symptom", "inference", "warning", "notice"] = "cause"
    """A symptom is reported only if the log shows no cause, the first inference if it shows
    neither, and a notice if it shows nothing else. A warning stops no program.
    """
    languages: tuple[Language, ...] = ()
    """It is only this message in a log of one of these."""
    systems: tuple[System, ...] = ()
    """It is only this message in a log of one of these."""
    needs: tuple[str, ...] = ()
    """It is only this message if the log also says one of these."""
    unless: tuple[str, ...] = ()
    """It is not this message if the log says one of these."""


class LogClue(Strict, frozen=True):
    """Words that give away one thing about the program that wrote a log."""

    says: tuple[str, ...]
    language: Language | None = None
    system: System | None = None
    arm: bool = False
    host: str | None = None
    """The kind of host whose version the pattern's group `version` is."""
    version_of: Literal["python", "tensorflow"] | None = None
    """The group `minor` is that of Python 3, and the group `versions` is TensorFlow's range."""
    failure: bool = False
    """Something failed, so warnings do not explain the log."""
    tool: str | None = None
    """The installer of Python packages."""
    note: str = ""
    """What the clue leaves open, and is therefore assumed."""


class Dependent(Strict, frozen=True):
    """A package that needs tensorflow-text, and holds its users at a version of TensorFlow."""

    newest: str
    same_version: bool = False
    """Its own minor version is TensorFlow's."""


class Companion(Strict, frozen=True):
    """A requirement without which a new environment cannot import a package."""

    requirement: str
    tensorflow: str
    """The range of versions that needs it."""
    package: str = "tensorflow"


class Messages(Strict, frozen=True):
    format: Literal[1]
    examine: str
    asides: tuple[str, ...]
    """Words that would mislead, and are hidden from every clue and message."""
    words: dict[str, str]
    """Parts of patterns, which stand there as `{name}`."""
    inside_tensorflow: dict[str, str]
    no_loading: dict[Language, str]
    codes: dict[str, str]
    """What each code of a finding means, for the manual."""
    installers: dict[str, tuple[str, ...]]
    packages: dict[str, str]
    dependents: dict[str, Dependent]
    companions: tuple[Companion, ...] = field(name="companion")
    clues: tuple[LogClue, ...] = field(name="clue")
    messages: tuple[Message, ...] = field(name="message")

    def message(self, name: str) -> Message:
        return next(message for message in self.messages if message.name == name)


def spellings(*packages: str) -> str:
    """A pattern for the name of any of these packages."""
    return "|".join(sorted(packages, key=len, reverse=True)).replace("-", "[-_]")


@cache
def table() -> Messages:
    found = load(RECIPES / "messages.toml", Messages)
    words = {"packages": spellings(*found.packages), "dependents": spellings(*found.dependents)}

    def filled(pattern: str) -> str:
        return re.sub(r"\{([a-z_]+)\}", lambda word: words[word[1]], pattern)

    for name, pattern in found.words.items():
        words[name] = filled(pattern)
    clues = (replace(one, says=tuple(map(filled, one.says))) for one in found.clues)
    messages = (
        replace(
            one,
            **{key: tuple(map(filled, getattr(one, key))) for key in ("says", "needs", "unless")},
            **{key: filled(getattr(one, key)) for key in ("names", "near", "contrary")},
        )
        for one in found.messages
    )
    return replace(found, words=words, clues=tuple(clues), messages=tuple(messages))
