"""Inputs for the ops whose kernels are oplink's own."""

from collections.abc import Callable

from oplink.binary.protos import DTYPES
from trials.dice import Dice, flat, ragged, splits_of
from trials.graphs import Node, Tensor, scalar, vector
from trials.models import PHRASES, phrases

VALUE_TYPES = [dtype for dtype in DTYPES if dtype not in ("resource", "variant")]


def round_robin(op: str, dice: Dice) -> Node:
    dtype, splits, batch = dice.choice(VALUE_TYPES), dice.splits_type(), dice.batch()
    segments = [dice.rows(lambda: dice.value(dtype), batch) for _ in range(1 + dice.count(3))]
    if dice.odd("more rows in a later segment"):
        segments.append(dice.rows(lambda: dice.value(dtype), batch + 1))
    budget = scalar("int32", dice.choice((dice.randint(-2, 14), dice.count(), 2**31 - 1)))
    values = [flat(rows, dtype) for rows in segments]
    return Node(op, [budget, values, [splits_of(rows, splits) for rows in segments]])


def byte_split_by_offsets(op: str, dice: Dice) -> Node:
    texts = dice.texts()
    slack = 2 if dice.odd("offsets out of range", 0.25) else 0
    order = list if dice.odd("a start after its end") else sorted
    rows = [
        [order(dice.randint(-slack, len(text) + slack) for _ in "be") for _ in range(dice.length())]
        for text in texts.values
    ]
    return Node(op, [texts, *_offsets(rows), splits_of(rows)])


def utf8_binarize(op: str, dice: Dice) -> Node:
    attrs = {
        "word_length": dice.count(8),
        "bits_per_char": dice.choice((0, 1, 4, 8, 21, 24, 32, 40)),
        "replacement_char": dice.choice((0xFFFD, 0, 63, -2, 2**33 + 1)),
    }
    tokens = [dice.word() + dice.word() for _ in range(dice.batch())]
    return Node(op, [vector("string", [*tokens, *[b""] * dice.count(1)])], attrs)


def offsets_to_boise_tags(op: str, dice: Dice) -> Node:
    batch, tidy = dice.batch(), dice.chance(0.7)
    tokens, spans = ([_stretches(dice, tidy) for _ in range(batch)] for _ in "ts")
    types = flat([[dice.word() for _ in row] for row in spans], "string")
    values = [*_offsets(tokens), *_offsets(spans), types]
    splits = [*[splits_of(tokens)] * 2, *[splits_of(spans)] * 3]
    return Node(op, [*_disagreeing(dice, values, splits), scalar("bool", dice.flag())])


def boise_tags_to_offsets(op: str, dice: Dice) -> Node:
    prefixes = [b"B-", b"I-", b"E-", b"S-"] * 3 + [b"O", b"B", b"X-", b"s-", b""]
    tokens = [_stretches(dice, tidy=dice.chance(0.7)) for _ in range(dice.batch())]
    tags = [
        [dice.choice((b"O", *[dice.choice(prefixes) + dice.word()] * 3)) for _ in row]
        for row in tokens
    ]
    values, splits = ragged(tags, "string")
    return Node(op, _disagreeing(dice, [*_offsets(tokens), values], [splits] * 3))


def _phrase_model(dice: Dice) -> Tensor:
    # Any other chance of a short phrase would leave the answer to chance.
    return phrases(dice.vocabulary, dice.choice((0, 0, 100)), splits_endings=dice.flag())


def phrase_tokenize(op: str, dice: Dice) -> Node:
    return Node(op, [dice.texts(), _phrase_model(dice)])


def phrase_detokenize(op: str, dice: Dice) -> Node:
    rows = dice.rows(lambda: dice.id_below(len(PHRASES)))
    return Node(op, [*ragged(rows, "int32"), _phrase_model(dice)])


def _stretches(dice: Dice, tidy: bool) -> list[list[int]]:
    """Pairs of offsets, which overlap and run backward unless they are tidy."""
    offsets = dice.choices(range(-1, 16), k=2 * dice.length())
    if tidy:
        offsets.sort()
    return [offsets[start : start + 2] for start in range(0, len(offsets), 2)]


def _offsets(rows: list[list[list[int]]]) -> list[Tensor]:
    return [vector("int32", [pair[side] for row in rows for pair in row]) for side in (0, 1)]


def _disagreeing(dice: Dice, values: list[Tensor], splits: list[Tensor]) -> list[Tensor]:
    inputs = values + splits
    if dice.odd("one input too long", 0.15):
        index = dice.randrange(len(inputs))
        tensor = inputs[index]
        inputs[index] = vector(tensor.dtype, [*tensor.values, dice.value(tensor.dtype)])
    elif dice.odd("row splits that differ", 0.15):
        index = dice.randrange(len(values), len(inputs))
        inputs[index] = vector("int64", [split + 1 for split in inputs[index].values])
    return inputs


GENERATORS: dict[str, Callable[[str, Dice], Node]] = {
    "PhraseTokenize": phrase_tokenize,
    "TFText>BoiseTagsToOffsets": boise_tags_to_offsets,
    "TFText>ByteSplitByOffsets": byte_split_by_offsets,
    "TFText>OffsetsToBoiseTags": offsets_to_boise_tags,
    "TFText>PhraseDetokenize": phrase_detokenize,
    "TFText>RoundRobinGenerateMasks": round_robin,
    "TFText>RoundRobinTrim": round_robin,
    "TFText>Utf8Binarize": utf8_binarize,
}
