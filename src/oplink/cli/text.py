"""Printing text that may have come from a file: prose that wraps, and lines that never do."""

import os
import re
import shutil
import sys

import click

# Control characters but tab and newline, and the marks that reorder text on screen.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_PROGRAM = r"(?:oplink|python|pip|uv|nox|mvn|(?:\./)?gradlew?|sbt|dotnet|cargo|java)"
_WORD = re.compile(
    rf"""
    (?:^|(?<=:\ )){_PROGRAM}\ .*     # a command, to the end of the line
    | (?: `[^`]*` | "[^"]{{,200}}"                     # what is quoted
        | [\\/][^\s\\/]*[^\s\\/.,:;](?:\ [^\s\\/]+){{1,3}}(?=[\\/])  # a folder with spaces
        | \S )+
    """,
    re.VERBOSE,
)
_WIDEST_PROSE = 100


def printable(text: str) -> str:
    """Text that cannot drive the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def echo(text: str = "", *, err: bool = False) -> None:
    """Print lines as they are, as those must be that the user copies."""
    click.echo(printable(text), err=err)


def say(text: str, *, err: bool = False, hanging: int = 0) -> None:
    """Print prose. Further lines keep the first one's indent, and add `hanging` spaces to it.

    It wraps on a terminal, or if COLUMNS is set. A log gets each message on one line, where a
    search finds it.
    """
    lines = printable(text).split("\n")
    if "COLUMNS" in os.environ or (sys.stderr if err else sys.stdout).isatty():
        width = min(columns(), _WIDEST_PROSE)
        lines = [part for line in lines for part in wrapped(line, width, hanging)]
    click.echo("\n".join(lines), err=err)


def columns() -> int:
    """The terminal's width, or 80 for a log."""
    return shutil.get_terminal_size().columns


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len  # slow to import

    return cell_len(text)


def words(line: str) -> list[str]:
    """The pieces that stay whole: words, paths, quotations and commands."""
    return _WORD.findall(line.strip())


def wrapped(line: str, width: int, hanging: int = 0) -> list[str]:
    """A piece that is wider than `width` gets a line of its own."""
    if width_of(line) <= width or not line.strip():
        return [line]
    indent = line[: len(line) - len(line.lstrip())]
    first, *rest = words(line)
    lines = [indent + first]
    for word in rest:
        if width_of(lines[-1]) + 1 + width_of(word) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(indent + " " * hanging + word)
    return lines
