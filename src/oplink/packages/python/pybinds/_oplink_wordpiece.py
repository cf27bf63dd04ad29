"""The automaton of LinMaxMatch, from "Fast WordPiece Tokenization" (Song and others, 2021).

It is a trie of the vocabulary. Where the next byte has no edge, the kernel emits the node's
*failure pops* and goes on from its *failure link*. A node without a link makes the word unknown.
"""

from __future__ import annotations

import numpy as np

from . import _oplink_arguments as arguments
from ._oplink_punctuation import MARKS, are_marks, known_marks
from ._oplink_texts import INDEX, Array, Texts, runs, starts_of
from ._oplink_trie import NONE, Trie

# A piece is stored in 31 bits: whether it is a suffix, its id, and its length less one.
_MOST_BYTES = 1 << 8
_MOST_PIECES = 1 << 22
_MOST_POPS = (1 << 24) - 1
_SUFFIX = 1 << 30
# Upstream's models use this control character for nodes of their own.
_RESERVED = b"\x11"


class Vocabulary:
    def __init__(self, pieces: list[bytes], indicator: bytes, unknown: bytes) -> None:
        self.pieces, self.indicator, self.unknown = Texts.of(pieces), indicator, unknown
        self.ids = arguments.ids(pieces, unknown)
        if len(pieces) > _MOST_PIECES:
            raise RuntimeError(f"The vocabulary has more than {_MOST_PIECES} tokens.")

    def stems(self, pieces: Texts) -> Texts:
        """What each piece matches in a word. That of a suffix is shorter than the piece."""
        size = len(self.indicator)
        return pieces.after(
            INDEX(size) * (pieces.start_with(self.indicator) & (pieces.sizes > size))
        )

    def codes(self, pieces: Texts, ids: Array) -> Array:
        """The pieces as the kernels store them."""
        sizes = self.stems(pieces).sizes
        if sizes.max(initial=0) > _MOST_BYTES:
            longest = pieces.text(sizes.argmax())
            raise RuntimeError(f"The token {longest!r} is longer than {_MOST_BYTES} bytes.")
        return (sizes < pieces.sizes) * _SUFFIX | ids << 8 | np.maximum(sizes - 1, 0)

    def codes_of(self, pieces: list[bytes]) -> Array:
        """A piece that is not here has the unknown token's id."""
        ids = [self.ids.get(piece, self.ids[self.unknown]) for piece in pieces]
        return self.codes(Texts.of(pieces), np.array(ids, np.int64))

    def split_indicator(self, most_bytes: int) -> list[bytes]:
        """The pieces of the word that is the indicator itself, which the trie cannot tell."""
        if len(self.indicator) > most_bytes:
            return [self.unknown]
        found: list[bytes] = []
        rest = _characters(self.indicator)
        while rest:
            before = self.indicator if found else b""
            for end in range(len(rest), 0, -1):
                piece = before + b"".join(rest[:end])
                if piece in self.ids:
                    break
            else:
                return [self.unknown]
            found.append(piece)
            del rest[:end]
        return found


class Automaton:
    """With `splits_text`, the kernel also ends words at white space and punctuation."""

    def __init__(self, vocabulary: Vocabulary, *, splits_text: bool) -> None:
        self._vocabulary = vocabulary
        pieces, codes = self._usable_pieces(splits_text)
        marks = Texts.of_characters(MARKS if splits_text else MARKS[:0])
        cut = self._cut_in_indicator() if splits_text else []
        self.trie = trie = Trie(pieces.then(marks).then(Texts.of([vocabulary.indicator, *cut])))
        ends = np.split(trie.ends, np.cumsum([len(codes), len(marks.sizes), 1]))
        trie.values[ends[0]] = codes
        self.suffix_root, self.cut = int(ends[2][0]), ends[3].tolist()
        # The link of every punctuation mark. It is a dead end, so that each is a word by itself.
        self.after_punctuation = len(trie.parents)
        self.links = np.full(len(trie.parents), NONE, INDEX)
        self.pool = np.zeros(0, INDEX)
        """Every list of pops, end to end."""
        self.pops = np.zeros(len(trie.parents), np.int64)
        """Where each node's list starts there, and in the lowest byte its length less one."""
        self._link(np.append(ends[0], ends[2]))
        self._add_punctuation(ends[1], marks.sizes)

    def _usable_pieces(self, splits_text: bool) -> tuple[Texts, Array]:
        vocabulary, indicator = self._vocabulary, self._vocabulary.indicator
        pieces, ids = vocabulary.pieces, vocabulary.ids
        usable = np.delete(np.arange(len(ids)), [ids[one] for one in {b"", indicator} & ids.keys()])
        pieces = pieces.take(usable)
        codes = vocabulary.codes(pieces, usable)
        reserved = pieces.hold_zero()
        if splits_text:
            # A mark is a word by itself, so it can be no part of a longer piece.
            text = vocabulary.stems(pieces.take(~reserved)).with_zeros().decode(errors="replace")
            ends = np.flatnonzero(np.frombuffer(text.encode("utf-32-le"), "<u4") == 0)
            plain = np.diff(np.cumsum(are_marks(text))[ends], prepend=0) == 0
            usable = reserved.copy()
            usable[~reserved] = plain | (np.diff(ends, prepend=-1) == 2) & (
                codes[~reserved] < _SUFFIX
            )
            reserved = (reserved | pieces.start_with(_RESERVED))[usable]
            pieces, codes = pieces.take(usable), codes[usable]
        if not codes.size:
            raise RuntimeError("No valid vocab tokens were found: none of them can match a word.")
        if reserved.any():
            piece = pieces.text(reserved.argmax())
            raise RuntimeError(f"The token {piece!r} holds a reserved control character.")
        if indicator and codes.max() < _SUFFIX:
            suffix = [indicator + _RESERVED]
            return pieces.then(Texts.of(suffix)), np.append(codes, vocabulary.codes_of(suffix))
        return pieces, codes

    def _pop_own_value(self, nodes: Array, link: int) -> None:
        self.links[nodes], self.pops[nodes] = link, len(self.pool) + np.arange(len(nodes)) << 8
        self.pool = np.append(self.pool, self.trie.values[nodes])

    def _joined(self, first: Array, second: Array) -> Array:
        """New lists of pops."""
        pairs, places = np.unique(first << 32 | second, return_inverse=True)
        parts = np.stack([pairs >> 32, pairs & 0xFFFFFFFF], axis=1).ravel()
        lengths = (parts & 0xFF) + 1
        starts = starts_of(lengths)[::2] + len(self.pool)
        joined = starts.astype(np.int64) << 8 | lengths[::2] + lengths[1::2] - 1
        self.pool = np.append(self.pool, self.pool[runs(parts >> 8, lengths)])
        if len(self.pool) > _MOST_POPS:
            raise RuntimeError("The vocabulary is too large for FastWordpieceTokenizer's model.")
        return joined[places]

    def _link(self, ends: Array) -> None:
        """Shorter stems first, because a node's link is found through those of shorter strings."""
        trie, links, pops = self.trie, self.links, self.pops
        real = np.zeros(len(links) + 1, bool)  # of the vocabulary; the last is for NONE
        real[ends] = True
        for level in reversed(trie.levels[1:]):
            real[trie.parents[level][real[level]]] = True
        depths = np.zeros(len(links), np.int16)
        for level in trie.levels[1:]:
            depths[level] = depths[trie.parents[level]] + 1
            depths[self.suffix_root] = 0
        self._pop_own_value(np.flatnonzero(trie.values != NONE), self.suffix_root)
        unlinked = np.flatnonzero(real[:-1] & (trie.values == NONE))
        for depth in range(1, len(trie.levels)):
            nodes = unlinked[depths[unlinked] == depth]
            at, popped = trie.parents[nodes], np.full_like(nodes, NONE)
            while (links[at] != NONE).any():
                going = links[at] != NONE
                nodes, at, popped = nodes[going], at[going], popped[going]
                popped = pops[at] if popped[0] == NONE else self._joined(popped, pops[at])
                at = links[at]
                children = trie.children(at, trie.labels[nodes])
                found = real[children]
                links[nodes[found]], pops[nodes[found]] = children[found], popped[found]
                nodes, at, popped = nodes[~found], at[~found], popped[~found]

    def _add_punctuation(self, nodes: Array, lengths: Array) -> None:
        """Every mark must match, if only as the unknown token."""
        values, vocabulary = self.trie.values, self._vocabulary
        absent = values[nodes] == NONE
        values[nodes[absent]] = vocabulary.ids[vocabulary.unknown] << 8 | lengths[absent] - 1
        # A mark of the vocabulary that the kernel does not know stays an ordinary piece.
        known = np.arange(len(nodes)) < len(known_marks())
        self._pop_own_value(nodes[absent | known], self.after_punctuation)

    def _cut_in_indicator(self) -> list[bytes]:
        """Text that spells the indicator must still be split at its punctuation: "##" is two."""
        letters = _characters(self._vocabulary.indicator)
        for index, letter in enumerate(letters):
            if are_marks(letter.decode(errors="replace")).any():
                if len(letters) == 1:
                    raise RuntimeError(
                        "The suffix indicator can be a single punctuation mark only with "
                        "no_pretokenization."
                    )
                return [b"".join(letters[: max(index, 1) + 1])]
        return []


def _characters(text: bytes) -> list[bytes]:
    return [c.encode(errors="surrogateescape") for c in text.decode(errors="surrogateescape")]
