"""Filling in the variables of a build file."""

import re
from collections.abc import Callable

_DEEPEST = 16
_LONGEST = 1000


def expand(text: str, pattern: re.Pattern[str], value_of: Callable[[str], str | None]) -> str:
    """A variable that is unknown, or that is defined by itself, stays as it is written."""

    def filled(match: re.Match[str]) -> str:
        value = value_of(match[match.lastindex or 0])
        return match[0] if value is None or len(value) > _LONGEST else value

    for _ in range(_DEEPEST if len(text) <= _LONGEST else 0):
        longer = pattern.sub(filled, text)
        if longer == text or len(longer) > _LONGEST:
            break
        text = longer
    return text
