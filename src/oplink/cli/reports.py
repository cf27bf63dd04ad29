"""What reports share: JSON, and commands that can be pasted."""

import json
import re
import shlex
import sys
from collections.abc import Sequence
from typing import Literal

import click
import msgspec

NOT_WELL = 1
"""The exit code of a report that found something."""
_PLAIN_ON_WINDOWS = re.compile(r"[\w\\/:.=+-]+", re.ASCII)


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


def command_line(argv: Sequence[str], *, windows: bool = sys.platform == "win32") -> str:
    """For a POSIX shell, or on Windows for both cmd and PowerShell."""
    if not windows:
        return shlex.join(argv)
    return " ".join(word if _PLAIN_ON_WINDOWS.fullmatch(word) else f'"{word}"' for word in argv)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" + ("" if number == 1 else "s")
