"""Seeded texts, batches and ragged rows."""

import itertools
import random
from collections.abc import Callable, Sequence
from typing import Any

from trials.graphs import Tensor, scalar, vector

_VISIBLE = """
    the weather is fine unaffable cafés Café Straße GRÜSSE İstanbul ǅ e.g. U.S. Dr.
    don't 3.14 1,000 #tag a@b.c x² ﬁn ① Ⅷ ㎒ ｶﾞ Ａ ẛ̣ 東京 東京都 の 天気 カタカナ
    한국어 Привет ΟΔΥΣΣΕΥΣ ᾼ שָׁלוֹם مَرْحَبًا नमस्ते বাংলা தமிழ் สวัสดี ქართული አማርኛ
    ᏣᎳᎩ Հայերեն བོད་ 𐍈 𝔘 𠮷 🙂 👍🏽 👨\u200d👩\u200d👧 🇯🇵 :-) [UNK] <s> ##s ▁
"""
WORDS = (
    *_VISIBLE.split(),
    *("A\u030a", "\u1112\u1161\u11ab", "\u0301", "\ufeff", "\ufffd", "\0", "\x7f", "\xad"),
)
GAPS = (*" " * 12, "", "", "  ", "\t", "\n", "\r\n", "\xa0", "\u3000", "\u2028", "\u200b", "\x85")
MARKS = (*".,!?;-()\"'", "...", "?!", "。", "、", "…", "»", "؟", "।", ".)", '."')
INVALID = (
    *(b"\xff", b"\x80", b"\xc3", b"\xe6\x9d", b"\xf0\x9f\x99"),  # stray and cut short
    *(b"\xc0\x80", b"\xe0\x80\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80"),  # out of range
)


def entry(number: int) -> bytes:
    """One of the words that fill a large vocabulary."""
    return b"w%d" % number


class Dice(random.Random):
    """The source of one trial's inputs, which notes what is odd about them."""

    vocabulary = 0
    """How many entries a model must have, if that matters. The last are named by `entry`."""

    def __init__(self, seed: str) -> None:
        super().__init__(seed)
        self.oddities: list[str] = []
        self._invalid_text = self.chance(0.25)

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def odd(self, oddity: str, probability: float = 0.08) -> bool:
        """Whether to do this wrong. A trial gets one such fault at most."""
        if set(self.oddities) - {"invalid UTF-8"} or not self.chance(probability):
            return False
        self.oddities.append(oddity)
        return True

    def flag(self) -> bool:
        return self.chance(0.5)

    def count(self, most: int = 5) -> int:
        """Mostly small, often none, and now and then large."""
        return self.randint(0, most * 12 if self.chance(0.04) else most)

    def batch(self, most: int = 5) -> int:
        """How many rows."""
        return self.count(most)

    def length(self, most: int = 5) -> int:
        """How many tokens in a row."""
        return self.count(most)

    def id_below(self, count: int) -> int:
        return self.randrange(count)

    def word(self) -> bytes:
        if self._invalid_text and self.chance(0.2):
            if "invalid UTF-8" not in self.oddities:
                self.oddities.append("invalid UTF-8")
            return self.choice((b"", b"a")) + self.choice(INVALID) + self.choice((b"", b"z"))
        if self.chance(0.08):
            first, last = self.choice(((0x20, 0x2FFF), (0xE000, 0x1FFFF)))
            return chr(self.randint(first, last)).encode()
        return self.choice(MARKS if self.chance(0.2) else WORDS).encode()

    def text(self) -> bytes:
        words = (self.word() + self.choice(GAPS).encode() for _ in range(self.length(8)))
        return b"".join(words)

    def texts(self) -> Tensor:
        return vector("string", [self.text() for _ in range(self.batch())])

    def texts_of_any_rank(self) -> Tensor:
        texts = self.texts()
        if self.chance(0.1):
            return scalar("string", self.text())
        if self.chance(0.1):
            return Tensor("string", [*texts.values] * 2, (2, len(texts.values)))
        return texts

    def rows(self, item: Callable[[], Any], count: int | None = None) -> list[list[Any]]:
        count = self.batch() if count is None else count
        return [[item() for _ in range(self.length())] for _ in range(count)]

    def splits_type(self) -> str:
        return self.choice(("int32", "int64"))

    def value(self, dtype: str) -> Any:
        if dtype == "string":
            return self.word() * self.choice((1, 1, 9))
        return self.flag() if dtype == "bool" else self.randint(0, 100)


def splits_of(rows: Sequence[Sequence[Any]], dtype: str = "int64") -> Tensor:
    return vector(dtype, [0, *itertools.accumulate(map(len, rows))])


def flat(rows: Sequence[Sequence[Any]], dtype: str) -> Tensor:
    return vector(dtype, [item for row in rows for item in row])


def ragged(rows: Sequence[Sequence[Any]], dtype: str, splits: str = "int64") -> list[Tensor]:
    return [flat(rows, dtype), splits_of(rows, splits)]
