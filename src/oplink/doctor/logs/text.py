"""Searching a log, however a console wrapped it or Markdown dressed it.

A console breaks lines in mid-word, and nothing tells such a break from a real one. So patterns
meet the text with all its white space removed.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice

MOST = 20
"""The most names of one kind that get an answer."""
_MOST_HITS = 2000
_MOST_CODES = 5
_LONGEST_ENTRY = 4000
_MOST_ENTRIES = 100
_BEFORE = 400
_QUOTES = "'\"`‘’“”"
_DROPPED = "*>│|\0\ufeff\u200b"
_PLAIN = str.maketrans(dict.fromkeys(_QUOTES, "'") | dict.fromkeys(_DROPPED))
_MARKUP = re.compile(r"\x1b\[[\d;]*m|</?(?:b|i|em|strong|code|pre|p|br/?)>")
_ESCAPED = "_'[]<()#"
_ESCAPE = re.compile(rf"(?<!\\)\\++(?=[{re.escape(_ESCAPED)}])")
_BEFORE_A_CODE = ("error", "err", "code(?<!exitcode)", "fehler", "erreur", "错误", "ошибка")
_ENTITY = re.compile(r"&#?[0-9A-Za-z]{1,10};")
# Any other line goes on from the one before it.
_NEW_ENTRY = re.compile(
    r"\n(?=[ \t]{0,20}(?:\n|\[?\d\d[\d:/-]{3}|at |File [\"~A-Z/]|Traceback|Caused by|[IWEF]\d{0,4} "
    r"|\[?(?:INFO|WARN|ERROR|DEBUG|TRACE|Collecting|Requirement)|[\w.]{0,80}(?:Error|Exception)\b))"
)
_FAILURE = re.compile(
    "error|exception|fail|fatal|panic|cannot|can't|couldn't|unable|missing|unknown|invalid|refus"
    "|not[ _]|n't |no such|no (?:op|module|wheel|match)|un(?:defined|re[scg]|supported|available)"
    "|fehler|nicht|unbekannt|erreur|introuvable|inconnu|impossib|no se |desconocid"
    "|não |ошибк|не |错误|失败|找不到|无法|エラー|ません|없습니다"
)
_ROUTINE = re.compile(r"\b(?:INFO|DEBUG|TRACE)\b|(?:^|: )I\d{0,4} |(?i:\bloaded\b|succe)")


@dataclass(frozen=True)
class Hit:
    names: dict[str, str]
    """The pattern's named groups that matched, in the log's own letter case."""
    before: str
    """The text that leads up to it, or the entry that has a name."""


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(re.sub(r" (?![^\[]*(?<!\\)\])", "'?", pattern))


def _after_gap(letter: str) -> str:
    """A pattern for a letter, and for what squeezing may have removed before it."""
    removed = _DROPPED + ("\\" if letter in _ESCAPED else "")
    return rf"[\s{re.escape(removed)}]*+{re.escape(letter)}"


_character = lru_cache(1024)(html.unescape)


def _unescaped(text: str) -> str:
    """`html.unescape` alone takes a number of any length, and also `&not` for an entity."""
    return _ENTITY.sub(lambda entity: _character(entity[0]), text)


def squeezed(text: str) -> str:
    whole = _unescaped(_MARKUP.sub("", "".join(text.split())))
    return re.sub("'{2,}", "'", _ESCAPE.sub("", "".join(whole.split()).translate(_PLAIN)))


def _spelt_out(entries: list[str]) -> list[str]:
    """The first and last. One of several lines comes with no space at its breaks, and with one."""
    kept = entries[:_MOST_ENTRIES] + entries[_MOST_ENTRIES:][-_MOST_ENTRIES:]
    plain = (re.sub(r"\*|\\+(?=['\"])", "", _MARKUP.sub("", one[:_LONGEST_ENTRY])) for one in kept)
    return list(dict.fromkeys(one.replace("\n", gap) for one in plain for gap in ("", " ")))


class Log:
    def __init__(self, message: str) -> None:
        self._lines = _unescaped(message)
        self._text = squeezed(message)
        # Only this letter grows in lower case, and the two texts must stay aligned.
        self._lower = self._text.replace("İ", "i").lower()

    @cached_property
    def _entries(self) -> list[str]:
        unquoted = re.sub(r"\n(?:> )+", "\n", self._lines.replace("\r", "").strip())
        return list(dict.fromkeys(_NEW_ENTRY.split(unquoted)))

    @cached_property
    def complaints(self) -> list[str]:
        """The first and last entries that tell of a failure, or a name that stands alone."""
        if len(self._lines) < _BEFORE and len(self._lines.split()) == 1:
            return _spelt_out(self._entries)
        failures = ((entry, _FAILURE.search(entry.lower())) for entry in self._entries)
        starts = ((entry, at.start() - _LONGEST_ENTRY // 2) for entry, at in failures if at)
        return _spelt_out([entry[max(0, start) :] for entry, start in starts])

    def first_name(
        self, pattern: str, known: Callable[[str], object], near: str, contrary: str
    ) -> list[Hit]:
        """The first known name in the pattern's first group, with its entry. See `Message`."""
        entries = [one for one in self.complaints if re.search(near, one) or " " not in one]
        if not near:
            entries += [one for one in _spelt_out(self._entries) if not _ROUTINE.search(one)]
        matches = ((entry, match) for entry in entries for match in re.finditer(pattern, entry))
        for entry, match in matches:
            if known(match[1]):
                refuted = contrary and re.search(contrary, "\n".join([entry, *self.complaints]))
                return [] if refuted else [Hit(match.groupdict(), entry)]
        return []

    def says(self, patterns: Iterable[str]) -> int:
        """How many of the patterns match."""
        return sum(bool(_compiled(pattern).search(self._lower)) for pattern in patterns)

    def hits(self, patterns: Iterable[str]) -> Iterator[Hit]:
        for pattern in patterns:
            for match in islice(_compiled(pattern).finditer(self._lower), _MOST_HITS):
                groups = (name for name, value in match.groupdict().items() if value)
                names = {name: self._text[slice(*match.span(name))] for name in groups}
                yield Hit(names, self._text[max(0, match.start() - _BEFORE) : match.start()])

    def hide(self, patterns: Iterable[str]) -> None:
        """Keep these words from every later search."""
        for pattern in patterns:
            self._lower = _compiled(pattern).sub(lambda match: "#" * len(match[0]), self._lower)

    def spelt(self, fragment: str, after: str = "") -> str | None:
        """A piece of the squeezed text as the log has it, before a look-ahead."""
        letters = re.escape(fragment[:1]) + "".join(map(_after_gap, fragment[1:]))
        found = re.search(letters + after, self._lines, re.IGNORECASE)
        return re.sub(r"\r?\n(> )*|\*", "", found[0]) if found else None

    def has_code(self, number: int) -> bool:
        """A Windows error code, in hex or decimal. A small one may be a line or an exit code."""
        if number >> 16:
            spellings = (f"{number:x}", str(number), str(number - (1 << 32)))
            return any(spelling in self._lower for spelling in spellings)
        digits = f"(?:{number}|0x0*{number:x})"
        if re.fullmatch(rf"\W*{digits}\W*", self._lower):
            return True
        led = (words for words in self._codes if re.search(rf"(?<!\d){digits}", words))
        exact = (re.sub(rf"({digits}).*", r"\1", words.replace("'", "")) for words in led)
        found = list(dict.fromkeys(exact))[:_MOST_CODES]
        return any(self.spelt(words, after=r"(?!\w)") for words in found)

    @cached_property
    def _codes(self) -> list[str]:
        """Each small number that follows a word for an error, with that word."""
        led = (rf"{word}\W{{0,4}}(?:0x[\da-f]{{1,8}}|\d{{3,4}})" for word in _BEFORE_A_CODE)
        return sorted({words for pattern in led for words in re.findall(pattern, self._lower)})
