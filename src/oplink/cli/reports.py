"""What reports share: JSON, and commands that can be pasted."""

import json
from collections.abc import Sequence
from typing import Literal

import click
import msgspec

from oplink.cli.text import echo
from oplink.shell import command_lines

NOT_WELL = 1
"""The exit code of a report that found something."""


class Error(msgspec.Struct):
    kind: str
    cause: str
    fix: str
    exit_code: int


class ErrorReport(msgspec.Struct):
    """What is printed in place of a report, when the command cannot make one."""

    format: Literal[1]
    error: Error


def print_json(report: msgspec.Struct) -> None:
    """In ASCII, so that no string from a file can drive the terminal."""
    click.echo(json.dumps(msgspec.to_builtins(report), indent=2).replace("\x7f", "\\u007f"))


def print_command(argv: Sequence[str], indent: str = "  ") -> None:
    """On a line of its own, which is never wrapped."""
    for line in command_lines(argv):
        echo(indent + line.replace("\n", "\\n"))


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
