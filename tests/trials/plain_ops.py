"""Inputs for upstream's ops that need no model."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from trials.dice import Dice, flat, ragged, splits_of
from trials.graphs import Node, Output, Tensor, Type, scalar, vector


def filled_with(dtype: str, shape: tuple[int, ...], item: Callable[[], Any]) -> Tensor:
    return Tensor(dtype, [item() for _ in range(math.prod(shape))], shape)


def _characters(text: bytes) -> str:
    return text.decode(errors="replace")


def of_texts(op: str, dice: Dice) -> Node:
    return Node(op, [dice.texts()])


def case_fold(op: str, dice: Dice) -> Node:
    return Node(op, [dice.texts_of_any_rank()])


def normalize(op: str, dice: Dice) -> Node:
    forms = [b"NFC", b"NFKC", b"nfkd", b"NFD"]
    if dice.odd("an unknown form"):
        forms = [b"", b"NFX"]
    elif op.endswith("OffsetsMap") and not dice.odd("any form"):
        forms = forms[:2]
    return Node(op, [dice.texts_of_any_rank()], {"normalization_form": dice.choice(forms)})


def find_source_offsets(op: str, dice: Dice) -> Node:
    texts = dice.texts()
    form = dice.choice((b"NFC", b"NFKC"))
    source = Node("NormalizeUTF8WithOffsetsMap", [texts], {"normalization_form": form})
    maps, order = Output(source, 1, "variant"), list(range(len(texts.values)))
    if dice.flag():  # the core itself copies them
        order = dice.choices(order, k=2 * len(order))
        types = {"Tparams": Type("variant"), "Tindices": Type("int32")}
        maps = Output(Node("Gather", [maps, vector("int32", order)], types), 0, "variant")
    fewest, sizes = 0 if dice.odd("empty rows") else 1, [len(texts.values[n]) for n in order]
    rows = [dice.choices(range(size + 3), k=fewest + dice.length()) for size in sizes]
    return Node(op, [maps, *ragged(rows, "int64", dice.splits_type())])


def regex_split(op: str, dice: Dice) -> Node:
    patterns = [rb"\s", rb"\s+", rb"\p{P}|\p{Han}", rb"[aeiou]", rb"(?i)caf.", "の|🙂".encode()]
    split = b"(" + dice.choice(patterns) + b")"
    keep = dice.choice((b"", split, rb"(\p{P})"))
    if dice.odd("an invalid pattern"):
        split, keep = dice.choice(((b"(", keep), (split, b"[a"), (b"(\xff)", keep)))
    elif dice.odd("a pattern that matches nothing too"):
        split = dice.choice((b"(,*)", rb"(\s|$)", b"()"))
    return Node(op, [dice.texts(), scalar("string", split), scalar("string", keep)])


def of_code_points(op: str, dice: Dice) -> Node:
    rows = [list(map(ord, _characters(text))) for text in dice.texts().values]
    if dice.odd("numbers that are no code points"):
        rows.append([65, dice.choice((-1, 0xD800, 0x110000)), 32])
    attrs = {"keep_whitespace": dice.flag()} if op.startswith("UnicodeScript") else {}
    return Node(op, ragged(rows, "int32", dice.splits_type()), attrs)


def split_merge(op: str, dice: Dice) -> Node:
    texts = dice.texts()
    labels = [[dice.randrange(2) for _ in _characters(text)] for text in texts.values]
    if labels and dice.odd("too few labels"):
        labels[-1] = labels[-1][1:]
    elif dice.odd("a row too many"):
        labels.append([0])
    attrs = {"force_split_at_break_character": dice.flag()}
    return Node(op, [texts, *ragged(labels, "int32", "int32")], attrs)


def split_merge_from_logits(op: str, dice: Dice) -> Node:
    texts = dice.texts()
    longest = max((len(_characters(text)) for text in texts.values), default=0)
    shape = (
        len(texts.values) + dice.odd("a row too many"),
        longest // 2 if dice.odd("too few logits") else longest + dice.count(2),
        3 if dice.odd("three classes") else 2,
    )
    return Node(
        op, [texts, filled_with("float32", shape, dice.random), scalar("bool", dice.flag())]
    )


def sentence_fragments(op: str, dice: Dice) -> Node:
    rows = dice.rows(dice.word)
    words, lengths = flat(rows, "string"), [len(row) for row in rows]
    offsets = [0, *itertools.accumulate(map(len, words.values))]
    properties = [dice.choice((0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 256)) for _ in words.values]
    if dice.odd("one property too many"):
        properties.append(0)
    if dice.odd("a row too many"):
        lengths.append(1)
    encodings = (b"no such", b"latin1") if dice.odd("another encoding") else (b"UTF-8",)
    attrs: dict[str, Any] = {
        "input_encoding": dice.choice(encodings),
        "errors": dice.choice((b"strict", b"replace", b"ignore")),
        "replacement_char": -1 if dice.odd("no code point") else dice.choice((0xFFFD, 46)),
        "replace_control_characters": dice.flag(),
    }
    numbers = [vector("int64", each) for each in (lengths, offsets[:-1], offsets[1:], properties)]
    return Node(op, [*numbers[:3], words, numbers[3]], attrs)


def ngrams(op: str, dice: Dice) -> Node:
    attrs: dict[str, Any] = {
        "width": dice.randint(1, 4),
        "axis": 0 if dice.odd("another axis") else -1,
        "string_separator": dice.choice((b" ", b"", "·".encode(), b"\0|" * 20)),
    }
    if dice.chance(0.3):  # dense
        shape = (
            *[dice.randint(1, 3)] * dice.choice((0, 0, 1, 1, 2)),
            attrs["width"] + dice.count(),
        )
        return Node(op, [filled_with("string", shape, dice.word), []], attrs)
    rows = dice.rows(dice.word)
    splits = [splits_of(rows)]
    if dice.flag():
        splits.insert(0, vector("int64", [0, dice.randint(0, len(rows)), len(rows)]))
    return Node(op, [flat(rows, "string"), splits], attrs)


def rouge_l(op: str, dice: Dice) -> Node:
    dtype = dice.choice(("string", "string", "int32", "int64", "int64", "float32"))
    pool, batch, splits = [dice.value(dtype) for _ in range(4)], dice.batch(), dice.splits_type()
    hypotheses = ragged(dice.rows(lambda: dice.choice(pool), batch), dtype, splits)
    batch += dice.odd("a row too many")
    references = ragged(dice.rows(lambda: dice.choice(pool), batch), dtype, splits)
    alpha = 1.5 if dice.odd("alpha above 1") else dice.choice((0.0, 0.3, 0.5, 1.0, -1.0))
    return Node(op, [*hypotheses, *references, scalar("float32", alpha)])


def max_spanning_tree(op: str, dice: Dice) -> Node:
    batch, size = dice.batch(), dice.randint(1, 6)
    nodes = [dice.randint(1, size) for _ in range(batch + dice.odd("a count too many"))]
    if nodes and dice.odd("an impossible count"):
        nodes[0] = dice.choice((0, -1, size + 1))
    shape = (batch, size, size + dice.odd("scores that are not square"))
    # Equal scores would leave the tree to chance.
    scores = dice.sample(range(-(10**7), 10**7), math.prod(shape))
    inputs = [
        vector("int32", nodes),
        Tensor(dice.choice(("int32", "float32", "float64")), scores, shape),
    ]
    return Node(op, inputs, {"forest": dice.flag()})


def constrained_sequence(op: str, dice: Dice) -> Node:
    attrs = {
        name: dice.flag() for name in ("use_viterbi", "use_log_space", "use_start_and_end_states")
    }
    batch, steps, states = max(1, dice.batch()), max(1, dice.length()), dice.randint(1, 4)
    lengths = [dice.randint(0, steps) for _ in range(batch + dice.odd("a length too many"))]
    lengths[0] += steps + 1 if dice.odd("a sequence too long") else 0
    size = states + attrs["use_start_and_end_states"] + dice.odd("transitions of another size")
    allowed, weights = (dice.choice(((size, size), (size, size), (0, 0))) for _ in "aw")
    lowest = -1 if attrs["use_log_space"] or dice.odd("negative weights") else 0.1
    inputs = [
        filled_with("float32", (batch, steps, states), lambda: dice.uniform(0.1, 2)),
        vector(dice.splits_type(), lengths),
        filled_with("bool", allowed, lambda: dice.chance(0.8)),
        filled_with("float32", weights, lambda: dice.uniform(lowest, 2)),
    ]
    return Node(op, inputs, {**attrs, "Tsplits": Type(dice.splits_type())})


GENERATORS: dict[str, Callable[[str, Dice], Node]] = {
    "CaseFoldUTF8": case_fold,
    "ConstrainedSequence": constrained_sequence,
    "FindSourceOffsets": find_source_offsets,
    "MaxSpanningTree": max_spanning_tree,
    "NormalizeUTF8": normalize,
    "NormalizeUTF8WithOffsetsMap": normalize,
    "RegexSplitWithOffsets": regex_split,
    "RougeL": rouge_l,
    "SentenceFragments": sentence_fragments,
    "SentenceFragmentsV2": of_texts,
    "SplitMergeTokenizeWithOffsets": split_merge,
    "TFText>ByteSplitWithOffsets": of_texts,
    "TFText>NgramsStringJoin": ngrams,
    "TokenizerFromLogits": split_merge_from_logits,
    "UnicodeScriptTokenizeWithOffsets": of_code_points,
    "WhitespaceTokenizeWithOffsets": of_code_points,
}
