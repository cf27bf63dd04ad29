"""Inputs for upstream's ops that work from a model or a vocabulary."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from trials.dice import WORDS, Dice, ragged
from trials.graphs import Node, Output, Tensor, Type, scalar, vector
from trials.models import SENTENCEPIECE, filled, large, recorded, trained

_IDS = 40
"""Every model has more pieces than this."""
_LONG_WORD = "достопримечательности".encode()  # too long to fit inside a tstring
_FAST_WORDPIECES = 9


def sentencepiece(op: str, dice: Dice, kind: str | None = None) -> Node:
    model = trained(kind or dice.choice(list(SENTENCEPIECE)), dice.vocabulary)
    if dice.odd("a damaged model", 0.04):
        model = dice.choice((b"", b"not a model", model[:100]))
    sharing: list[dict[str, Any]] = [
        {},
        {"shared_name": b"shared"},
        {"shared_name": "東京".encode(), "container": b"box"},
        {"use_node_name_sharing": True},
    ]
    return Node(op, [], {"model": model, **dice.choice(sharing)})


def _handle(dice: Dice, kind: str | None = None) -> Output:
    return Output(sentencepiece("SentencepieceOp", dice, kind), 0, "resource")


def _markers(dice: Dice) -> list[Tensor]:
    """add_bos, add_eos and reverse."""
    return [scalar("bool", dice.chance(0.3)) for _ in range(3)]


def _id(dice: Dice, count: int) -> Callable[[], int]:
    beyond = dice.odd("ids out of range")
    return lambda: dice.choice((-1, 100_000)) if beyond and dice.flag() else dice.id_below(count)


def _piece(dice: Dice) -> bytes:
    return dice.choice((b"", "▁".encode())) + dice.word()


def sentencepiece_tokenize(op: str, dice: Dice) -> Node:
    # Any other size samples at random, unless all of the best are returned.
    best = dice.chance(0.2)
    handle, texts = _handle(dice, "unigram" if best else None), dice.texts()
    size = dice.choice((2, 3, 0) if best else (0, 1))
    sizes, alphas = scalar("int32", size), scalar("float32", 1.0)
    if dice.chance(0.2):
        count = len(texts.values) + dice.odd("one size too many", 0.3)
        sizes, alphas = vector("int32", [size] * count), vector("float32", [0.5] * count)
    attrs: dict[str, Any] = {
        "out_type": Type(dice.choice(("int32", "string"))),
        "Tsplits": Type(dice.splits_type()),
        "return_nbest": best,
    }
    return Node(op, [handle, texts, sizes, alphas, *_markers(dice)], attrs)


def sentencepiece_detokenize(op: str, dice: Dice) -> Node:
    if dice.flag():
        values = ragged(dice.rows(_id(dice, _IDS)), "int32", dice.splits_type())
    else:
        values = ragged(dice.rows(lambda: _piece(dice)), "string", dice.splits_type())
    return Node(op, [_handle(dice), *values, *_markers(dice)])


def sentencepiece_id_to_string(op: str, dice: Dice) -> Node:
    draw = _id(dice, _IDS)
    ids = [draw() for _ in range(dice.batch())]
    return Node(op, [_handle(dice), vector("int32", ids)])


def sentencepiece_string_to_id(op: str, dice: Dice) -> Node:
    return Node(op, [_handle(dice), vector("string", [_piece(dice) for _ in range(dice.batch())])])


def sentencepiece_vocab_size(op: str, dice: Dice) -> Node:
    handle = _table([b"a"], "int64")[0] if dice.odd("another kind of resource") else _handle(dice)
    return Node(op, [handle])


def _fast_model(dice: Dice, case: str, op: str, argument: int) -> Tensor:
    return large(op, dice.vocabulary) if dice.vocabulary else recorded(case, op, argument)


def fast_sentencepiece_tokenize(op: str, dice: Dice) -> Node:
    model = _fast_model(dice, "fast-sentencepiece", op, 0)
    unused = [scalar("int32", 0), scalar("float32", 0.0)]
    return Node(op, [model, dice.texts(), *unused, *_markers(dice)])


def fast_sentencepiece_detokenize(op: str, dice: Dice) -> Node:
    rows = dice.rows(lambda: dice.id_below(_IDS))
    model = _fast_model(dice, "fast-sentencepiece", op, 0)
    return Node(op, [model, *ragged(rows, "int32", "int32")])


def fast_wordpiece_tokenize(op: str, dice: Dice) -> Node:
    if dice.flag():
        return Node(op, [dice.texts(), _fast_model(dice, "fast-wordpiece", op, 1)])
    words = [dice.word() * dice.choice((1, 1, 1, 2, 60)) for _ in range(dice.batch())]
    return Node(op, [vector("string", words), _fast_model(dice, "fast-wordpiece-of-words", op, 1)])


def fast_wordpiece_detokenize(op: str, dice: Dice) -> Node:
    case = "fast-wordpiece-error" if dice.odd("a model without a vocabulary") else "fast-wordpiece"
    rows = dice.rows(_id(dice, _FAST_WORDPIECES))
    return Node(op, [*ragged(rows, "int32"), _fast_model(dice, case, op, 2)])


def fast_bert_normalize(op: str, dice: Dice) -> Node:
    model = recorded("fast-bert-normalizer", op, 1)
    return Node(op, [dice.texts(), model], {"get_offsets": dice.flag()})


def whitespace_v2(op: str, dice: Dice) -> Node:
    return Node(op, [dice.texts(), recorded("whitespace-v2", op, 1)])


def _table(keys: list[bytes], dtype: str) -> tuple[Output, Node]:
    """A lookup table, and the node that fills it."""
    types = {"key_dtype": Type("string"), "value_dtype": Type(dtype)}
    handle = Output(Node("HashTableV2", [], {**types, "shared_name": b"words"}), 0, "resource")
    entries = [vector("string", keys), vector(dtype, range(len(keys)))]
    attrs = {"Tkey": Type("string"), "Tval": Type(dtype)}
    return handle, Node("InitializeTableV2", [handle, *entries], attrs)


def wordpiece(op: str, dice: Dice) -> Node:
    suffix = dice.choice(("##", "##", "▁", ""))
    pieces = {word[:cut] for word in WORDS for cut in (1, 2, 99)}
    pieces |= {suffix + word[cut:end] for word in WORDS for cut in (1, 2) for end in (3, 99)}
    keys = [piece.encode() for piece in sorted(pieces) if dice.chance(0.8)]
    keys = filled([*keys, _LONG_WORD], dice.vocabulary)
    handle, fill = _table(keys, "int32" if dice.odd("a table of int32", 0.04) else "int64")
    if dice.odd("another kind of resource", 0.04):
        handle = _handle(dice)
    attrs: dict[str, Any] = {
        "suffix_indicator": suffix.encode(),
        "max_bytes_per_word": dice.choice((100, 100, 6, 0)),
        "max_chars_per_token": dice.choice((0, 0, 2)),
        "use_unknown_token": dice.flag(),
        "unknown_token": dice.choice((b"[UNK]", b"")),
        "split_unknown_characters": dice.flag(),
        "output_row_partition_type": dice.choice((b"row_lengths", b"row_splits")),
    }
    words = [_LONG_WORD if dice.chance(0.2) else dice.word() for _ in range(dice.batch(8))]
    node = Node(op, [vector("string", words), handle], attrs)
    return node if dice.odd("a table that was never filled", 0.04) else replace(node, after=fill)


GENERATORS: dict[str, Callable[[str, Dice], Node]] = {
    "FastBertNormalize": fast_bert_normalize,
    "FastWordpieceTokenizeWithOffsets": fast_wordpiece_tokenize,
    "SentencepieceDetokenizeOp": sentencepiece_detokenize,
    "SentencepieceIdToStringOp": sentencepiece_id_to_string,
    "SentencepieceOp": sentencepiece,
    "SentencepieceStringToIdOp": sentencepiece_string_to_id,
    "SentencepieceTokenizeOp": sentencepiece_tokenize,
    "SentencepieceTokenizeWithOffsetsOp": sentencepiece_tokenize,
    "SentencepieceVocabSizeOp": sentencepiece_vocab_size,
    "TFText>FastSentencepieceDetokenize": fast_sentencepiece_detokenize,
    "TFText>FastSentencepieceTokenize": fast_sentencepiece_tokenize,
    "TFText>FastWordpieceDetokenize": fast_wordpiece_detokenize,
    "TFText>WhitespaceTokenizeWithOffsetsV2": whitespace_v2,
    "WordpieceTokenizeWithOffsets": wordpiece,
}
