"""Commands that a user can paste, in which every word stays text."""

import re
import shlex
import sys
from collections.abc import Sequence

# PowerShell splits a word like -Dfile.encoding=UTF-8 at its dot or colon.
_PLAIN_ON_WINDOWS = re.compile(r"(?!-.*[.:])[\w\\/:.=+-]+", re.ASCII)
_LIVE_IN_QUOTES = re.compile('[$`"\u201c-\u201e]|%.*%')


def command_line(argv: Sequence[str], *, windows: bool = sys.platform == "win32") -> str:
    """For a POSIX shell, or on Windows for cmd and, where one line can serve both, PowerShell."""
    if not windows:
        return shlex.join(argv)
    line = " ".join(map(_for_cmd, argv))
    # cmd expands %NAME% even between quotes, but quotes around each % become part of the name.
    return re.sub(r"(\\*)%", r'\1\1"%"', line) if line.count("%") > 1 else line


def command_lines(argv: Sequence[str], *, windows: bool = sys.platform == "win32") -> list[str]:
    """What to print for a command: one line, or a labelled one for each of Windows' shells."""
    line, words = command_line(argv, windows=windows), "".join(argv)
    plain_program = _PLAIN_ON_WINDOWS.fullmatch(argv[0])
    if not windows or (plain_program and not _LIVE_IN_QUOTES.search(words)):
        return [line]
    call = "" if plain_program else "& "
    return ["In cmd:", line, "In PowerShell:", call + " ".join(map(_for_powershell, argv))]


def _for_cmd(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    # Backslashes before a quote would escape it.
    return '"' + re.sub(r'(\\*)("|\Z)', r"\1\1\2\2", word) + '"'


def _for_powershell(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", word) + "'"
