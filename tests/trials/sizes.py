"""Trials that are large in one way, or empty, and in which nothing is wrong."""

from collections.abc import Iterator, Sequence
from typing import Literal, get_args

from trials.compare import Report, compare
from trials.dice import MARKS, WORDS, Dice, entry
from trials.sides import Side
from trials.trial import GENERATORS, Trial

Dimension = Literal["rows", "tokens", "bytes", "vocabulary"]
DIMENSIONS: tuple[Dimension, ...] = get_args(Dimension)
SIZES = (0, 2**15 - 1, 2**15, 2**16 - 1, 2**16 + 1)
_DRAWS = 4
_WITH_VOCABULARY = ("piece", "Phrase")
_WORDS = [word.encode() for word in (*WORDS, *MARKS)]


class SizedDice(Dice):
    """Gives `size` rows, or that many tokens or bytes in the first row; for 0, in every row."""

    def __init__(self, seed: str, dimension: Dimension, size: int) -> None:
        super().__init__(seed)
        self._dimension, self._size, self._given = dimension, size, False
        self.vocabulary = size if dimension == "vocabulary" else 0

    def _due(self, dimension: Dimension) -> bool:
        due = self._dimension == dimension and not (self._given and self._size)
        self._given |= due
        return due

    def odd(self, oddity: str, probability: float = 0) -> bool:
        return False

    def count(self, most: int = 5) -> int:
        return self.randint(0, most)

    def batch(self, most: int = 5) -> int:
        return self._size if self._dimension == "rows" else 3

    def length(self, most: int = 5) -> int:
        return self._size if self._due("tokens") else self.randint(1, 2)

    def id_below(self, count: int) -> int:
        return (self.vocabulary or count) - 1 - self.randrange(min(count, 4))

    def word(self) -> bytes:
        if self._due("bytes"):
            return "é".encode() * (self._size // 2) + b"a" * (self._size % 2)
        return entry(self.id_below(4)) if self.vocabulary else self.choice(_WORDS)

    def text(self) -> bytes:
        if self._dimension == "bytes":
            return self.word()
        return b" ".join(self.word() for _ in range(self.length()))


Scale = tuple[str, Dimension, int]
"""An op, the way in which its trial is large, and how large."""


def _scales(op: str, sizes: Sequence[int]) -> Iterator[Scale]:
    for dimension in DIMENSIONS:
        for size in sizes:
            if dimension != "vocabulary" or (size and any(p in op for p in _WITH_VOCABULARY)):
                yield op, dimension, size


def _drawn(scale: Scale, seed: int) -> Trial:
    op, dimension, size = scale
    name = f"{op}/{seed}/{size} {dimension}"
    return Trial(name, GENERATORS[op](op, SizedDice(name, dimension, size)), "unknown sizes")


def sized(op: str, seed: int, sizes: Sequence[int]) -> Iterator[Trial]:
    return (_drawn(scale, seed) for scale in _scales(op, sizes))


def compare_sized(linux: Side, windows: Side, ops: Sequence[str], seed: int) -> Report:
    """An error on both sides shows nothing about a size, so such a trial is drawn again."""
    report, left = Report(), [scale for op in ops for scale in _scales(op, SIZES)]
    for draw in range(seed, seed + _DRAWS):
        if trials := {scale: _drawn(scale, draw) for scale in left}:
            more = compare(linux, windows, [*trials.values()], words=False)
            differences = report.differences + more.differences
            report = Report(report.verdicts + more.verdicts, differences, more.unanswered)
            left = [scale for scale, trial in trials.items() if trial.name in more.unanswered]
    return report
