"""The error messages that the doctor knows, and the clues to where a log came from."""

from functools import cache
from typing import Literal

from msgspec import field
from msgspec.structs import replace

from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES

Language = Literal["djl", "java", "dotnet", "node", "python", "serving", "c"]
System = Literal["windows", "linux", "macosx"]
Reader = Literal[
    "op",
    "kernel",
    "attribute",
    "entry-point",
    "library",
    "cuda",
    "package",
    "no-wheel",
    "no-import",
    "forests",
    "symbol",
    "header",
    "other-runtime",
    "rebuild",
]
# Extras, then versions as pip, uv or Poetry write them. A squeezed log has lost each `>` and `*`.
VERSIONS = (
    r"(?:\[[\w,-]{1,40}\])?'?(?:\(|-(?=\d))?v?"
    r"(?P<versions>(?:[=<~!^]{0,3}\d{1,4}(?:\.\d{1,4}){0,2}\.?(?:(?:rc|dev|a|b)\d)?,?){1,4}+)?+"
)


class Answer(Strict, frozen=True):
    """A cause and its fix. With no `languages` or `systems`, it is for all."""

    cause: str = ""
    fix: str = ""
    command: tuple[str, ...] | None = None
    languages: tuple[Language, ...] = ()
    systems: tuple[System, ...] = ()


class Message(Strict, frozen=True):
    name: str
    example: str
    """How users see it. The troubleshooting page lists it, and the tests match it."""
    code: str
    says: tuple[str, ...] = ()
    numbers: tuple[int, ...] = ()
    """The Windows error codes that mean it."""
    cause: str = ""
    fix: str = ""
    answers: tuple[Answer, ...] = field(default=(), name="answer")
    """The first that suits the user replaces what it states of `cause` and `fix`."""
    reader: Reader | None = None
    """What works the answer out from the names in the message."""
    languages: tuple[Language, ...] = ()
    """It is only this message in a log of one of these."""
    explains: tuple[str, ...] = ()
    """The vaguer messages that it makes needless."""
    weight: Literal["cause", "symptom", "warning", "notice"] = "cause"
    """A symptom is reported only if the log shows no cause, and a notice if it shows nothing else.

    A warning stops no program.
    """
    systems: tuple[System, ...] = ()
    """It is only this message in a log of one of these."""
    needs: tuple[str, ...] = ()
    """It is only this message if the log also says one of these."""
    unless: tuple[str, ...] = ()
    """It is not this message if the log says one of these."""


class Clue(Strict, frozen=True):
    """Words that give away one thing about the program that wrote a log."""

    says: tuple[str, ...]
    language: Language | None = None
    system: System | None = None
    arm: bool = False
    host: str | None = None
    """The kind of host whose version the pattern's group `version` is."""
    failure: bool = False
    """Something failed, so warnings do not explain the log."""
    tool: str | None = None
    """The installer of Python packages."""


class Package(Strict, frozen=True):
    """A Python package that Windows cannot install, or not in every release."""

    name: str
    cause: str = "{name} has no Windows wheel, and oplink has no recipe for it."
    fix: str = "Use it in WSL or on Linux, or leave out the step that needs it."
    recipe: bool = False
    """The recipe of this name answers for it."""
    pins: dict[str, Answer] = {}
    """By installer, what mends it."""


class Dependent(Strict, frozen=True):
    """A package that needs tensorflow-text, and holds its users at a version of TensorFlow."""

    name: str
    newest: str
    same_version: bool = False
    """Its own minor version is TensorFlow's."""


class Messages(Strict, frozen=True):
    format: Literal[1]
    examine: str
    in_python: dict[str, str]
    no_loading: dict[Language, str]
    clues: tuple[Clue, ...] = field(name="clue")
    messages: tuple[Message, ...] = field(name="message")
    asides: tuple[str, ...] = ()
    """Words that would mislead, and are hidden from every clue and message."""
    packages: tuple[Package, ...] = field(default=(), name="package")
    dependents: tuple[Dependent, ...] = field(default=(), name="dependent")

    def message(self, name: str) -> Message:
        return next(message for message in self.messages if message.name == name)


def spellings(package: str) -> str:
    """A pattern for a package's name."""
    return package.replace("-", "[-_]")


@cache
def table() -> Messages:
    found = load(RECIPES / "messages.toml", Messages)
    names = sorted((package.name for package in found.packages), key=len, reverse=True)
    package = f"(?P<package>{'|'.join(map(spellings, names))}){VERSIONS}"
    messages = (
        replace(one, says=tuple(pattern.replace("{package}", package) for pattern in one.says))
        for one in found.messages
    )
    return replace(found, messages=tuple(messages))
