"""oplink's own kernels, on input for which Linux has no answer, since it reads past an end."""

import pytest
from trials.graphs import Node, scalar, vector
from trials.sides import Side
from trials.trial import Trial

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts import provide
from oplink.routes.adapter.dlls import build_kernels

pytestmark = pytest.mark.real

LIBRARIES = lookup.select()[0].recipe.adapter.kernels
TRIM, MASKS = "TFText>RoundRobinTrim", "TFText>RoundRobinGenerateMasks"
SPLIT, BINARIZE = "TFText>ByteSplitByOffsets", "TFText>Utf8Binarize"


def ints(*values):
    return vector("int32", values)


def splits(*values):
    return vector("int64", values)


def binarize(tokens, word_length, bits_per_char):
    attrs = {"word_length": word_length, "bits_per_char": bits_per_char, "replacement_char": 0}
    return Node(BINARIZE, [tokens], attrs)


THREE, TEXT = scalar("int32", 3), vector("string", [b"text"])
REFUSALS = {
    "input_row_splits must not decrease": Node(TRIM, [THREE, [ints(1, 2)], [splits(0, 2, 1)]]),
    "input_values has 2 elements": Node(TRIM, [THREE, [ints(1, 2)], [splits(0, 2**62)]]),
    "max_sequence_length has 0 elements": Node(TRIM, [ints(), [ints(1)], [splits(0, 1)]]),
    "holds the negative split -1": Node(MASKS, [THREE, [ints(1)], [splits(-1, 1)]]),
    "input_row_splits has 2 elements, but the one at index 2": Node(
        MASKS, [THREE, [ints(1), ints(2)], [splits(0, 1, 1), splits(0, 1)]]
    ),
    "input_end_offsets has 0 elements": Node(SPLIT, [TEXT, ints(0), ints(), splits(0, 1)]),
    "input_tokens must be a vector": binarize(scalar("string", b"a"), 1, 1),
    "must not be negative": binarize(TEXT, -1, 8),
    "input_span_begin_row_splits has 2 elements": Node(
        "TFText>OffsetsToBoiseTags",
        [*[ints(0)] * 4, TEXT, *[splits(0, 1, 1)] * 2, *[splits(0, 1)] * 3, scalar("bool", False)],
    ),
    "input_boise_tags has 1 elements": Node(
        "TFText>BoiseTagsToOffsets", [ints(0), ints(4), TEXT, *[splits(0, 2)] * 3]
    ),
}


@pytest.fixture(scope="module")
def run(cache, windows):
    host = lookup.host("tfjava-1.1.0")
    core = provide.own_core(host, cache)
    libraries = [build_kernels(name, core.name, cache) for name in LIBRARIES]
    side = Side.in_java(host, WINDOWS, libraries, cache)
    return lambda nodes: side.run([Trial(node.op, node) for node in nodes], side.definitions)


def test_each_refusal_names_the_op_and_the_input(run):
    for (words, node), result in zip(REFUSALS.items(), run(REFUSALS.values()), strict=True):
        assert f"InvalidArgumentException: {node.op}: " in str(result)
        assert words in str(result)


def test_sizes_have_no_limit(run):
    segments, rows = 300, 70_000
    many = Node(TRIM, [scalar("int32", 301), [ints(7, 8)] * segments, [splits(0, 2)] * segments])
    long = Node(MASKS, [THREE, [ints(*range(rows))], [splits(*range(0, rows + 1, 4))]])
    text = bytes(range(256)) * 1000
    wide = Node(SPLIT, [vector("string", [text]), ints(1), ints(len(text)), splits(0, 1)])
    trimmed, masks, pieces, huge = run([many, long, wide, binarize(TEXT, 2**31 - 1, 2**31 - 1)])
    assert [tensor.values for tensor in trimmed.outputs[:segments]] == [[7, 8]] + [[7]] * 299
    assert masks.outputs[0].values == [True, True, True, False] * (rows // 4)
    assert pieces.outputs[0].values == [text[1:]]
    assert "ResourceExhausted" in huge.error
