"""Requests on which upstream's kernels would crash, hang or read what is not theirs."""

import math
from dataclasses import replace

import pytest
from trials import addons_ops
from trials.damage import damaged
from trials.dice import Dice
from trials.graphs import Node, Output, Tensor, Type, scalar, vector
from trials.models import recorded, trained
from trials.plain_ops import filled_with
from trials.sides import Side
from trials.trial import GENERATORS, Trial

pytestmark = pytest.mark.real

HOST = "tfjava-1.1.0"
DETOKENIZE, NGRAMS = "TFText>FastWordpieceDetokenize", "TFText>NgramsStringJoin"
PAIRS = {"width": 2, "axis": -1, "string_separator": b"+"}


@pytest.fixture(scope="module")
def side_of(built, cache, windows, core_of, tmp_path_factory):
    def side(recipe):
        bundle = built("build", recipe, "--host", HOST, "--no-verify")
        in_java = Side.of_bundle(bundle, tmp_path_factory.mktemp(recipe), cache)
        return in_java.in_c(core_of(HOST).path)

    return {recipe: side(f"tensorflow-{recipe}") for recipe in ("text", "addons")}


def run(side, nodes):
    return side.run([Trial(node.op, node) for node in nodes], side.definitions)


def texts(*values):
    return vector("string", values)


def ints(*values):
    return vector("int32", values)


def splits(*values):
    return vector("int64", values)


def ones(*shape):
    return filled_with("float32", shape, lambda: 1.0)


@pytest.mark.parametrize(
    ("recipe", "generators"), [("text", GENERATORS), ("addons", addons_ops.GENERATORS)]
)
def test_no_damaged_request_ends_the_process(side_of, recipe, generators):
    side = side_of[recipe]
    assert set(side.definitions) == set(generators)
    trials = [trial for op in generators for trial in damaged(op, 1, generators)]
    results = side.run(trials, side.definitions)
    assert [str(t) for t, result in zip(trials, results, strict=True) if result.crashed] == []
    assert [result.error for result in results if "threw a C++" in str(result)] == []
    assert len(results) / 4 < sum(result.error is None for result in results) < len(results)


def test_a_refusal_names_the_input_and_the_value(side_of):
    wordpieces = recorded("fast-wordpiece", DETOKENIZE, 2)
    handle = Output(Node("SentencepieceOp", [], {"model": trained("unigram", 600)}), 0, "resource")
    types = {"element_dtype": Type("int32"), "shape_type": Type("int32")}
    a_list = Node("EmptyTensorList", [ints(), scalar("int32", -1)], types)
    lists = Node("Reshape", [Output(a_list, 0, "variant"), ints(1)], {"T": Type("variant")})
    no = [scalar("bool", False)] * 3
    refusals = {
        "input_values must lie between 0 and 8, but holds 100000000 at index 1": Node(
            DETOKENIZE, [ints(0, 10**8), splits(0, 2), wordpieces]
        ),
        "input must lie between 0 and 599, but holds 600 at index 1": Node(
            "SentencepieceIdToStringOp", [handle, ints(599, 600)]
        ),
        "input_splits must not decrease and must lie between 0 and 1, but holds 2": Node(
            "SentencepieceDetokenizeOp", [handle, ints(5), splits(0, 2), *no]
        ),
        "offsets_map must come from NormalizeUTF8WithOffsetsMap": Node(
            "FindSourceOffsets", [Output(lists, 0, "variant"), splits(0), splits(0, 1)]
        ),
        "strings ends within a character": Node(
            "TokenizerFromLogits", [texts(b"a\xf0"), ones(1, 2, 2), no[0]]
        ),
    }
    results = run(side_of["text"], refusals.values())
    for (words, node), result in zip(refusals.items(), results, strict=True):
        assert f"{node.op}: {words}" in str(result)


def test_an_empty_batch_gets_the_empty_answer(side_of):
    normalized = Node("NormalizeUTF8WithOffsetsMap", [texts()], {"normalization_form": b"NFC"})
    cube = Tensor("string", [b"a", b"b", b"c", b"d"], (2, 1, 2))
    no_token, no_offsets, no_column, of_cube = run(
        side_of["text"],
        [
            Node("WhitespaceTokenizeWithOffsets", [ints(32), splits(0, 1, 1)]),
            Node("FindSourceOffsets", [Output(normalized, 1, "variant"), splits(), splits(0)]),
            Node(NGRAMS, [Tensor("string", [], (3, 0)), []], PAIRS),
            Node(NGRAMS, [cube, []], PAIRS),
        ],
    )
    assert [tensor.values for tensor in no_token.outputs] == [[], [0], [], [], [0, 0, 0]]
    assert no_offsets.outputs == (Tensor("int64", [], (0,)),)
    assert no_column.outputs == (Tensor("string", [], (3, 0)),)
    assert of_cube.outputs == (Tensor("string", [b"a+b", b"c+d"], (2, 1, 1)),)


ENDLESS = r"""
    () (,*) (,?) (,|) (,{0}) (,{0,2}) (,*?) (^) (\b) (\s*$) ((?i)) ((?:a|b*)c?) (\x2C*) (\x{2C}*)
    (\054*) (\pP*) (\p{Han}*) (の*) ([]a]*) ([^]a]?) ([[:punct:]]*) ([\]]*) (\Q\E) (\Q,\E*) (\(*)
    (,(?i)*) (?P<x>,*) ((,*)+) (\\*)
"""
ENDING = r"""
    (,) (,+) (,+?) (,{1}) (,{1,}?) (,{,2}) (,{00}) (a*,) (\b,) (\*|,) ([*|]|,) ([|)]|,) (\Q|*\E|,)
    (?i)(,) (?:x?)(,) (?P<x>,) ((,)|(;)) ([[:punct:]|]) (\x2Ca*) (,の*) (,\Qa\E*) x* (\\|,)
"""
WITHOUT_THE_GROUP = "(;)|, (;)?, (?:(;)|,)"


def test_a_delimiter_is_refused_if_the_split_would_not_end(side_of):
    def errors(patterns, text):
        nothing = scalar("string", b"")
        delimiters = [scalar("string", pattern.encode()) for pattern in patterns.split()]
        nodes = [Node("RegexSplitWithOffsets", [text, one, nothing]) for one in delimiters]
        return [result.error for result in run(side_of["text"], nodes)]

    found = errors(f"{ENDLESS} {WITHOUT_THE_GROUP} {ENDING}", texts(b"a,b"))
    expected = ["the split never ends"] * len(ENDLESS.split()) + ["must use its first group"] * 3
    assert all(words in str(error) for words, error in zip(expected, found, strict=False)), found
    assert found[len(expected) :] == [None] * len(ENDING.split())
    assert errors("(,*)", texts()) == [None]


def test_resampling_nothing_gives_nothing_and_gradients_of_zero(side_of):
    empty, no_points = run(
        side_of["addons"],
        [
            Node("Addons>Resampler", [ones(0, 4, 4, 3), ones(0, 5, 2)]),
            Node("Addons>ResamplerGrad", [ones(1, 9, 9, 3), ones(1, 0, 2), ones(1, 0, 3)]),
        ],
    )
    assert empty.outputs == (Tensor("float32", [], (0, 5, 3)),)
    assert no_points.outputs[0] == Tensor("float32", [0.0] * 243, (1, 9, 9, 3))


def test_the_gradient_of_a_batch_is_that_of_each_pair_of_images(side_of):
    """Threads that share an image lose some of their sums, and add the rest in another order."""
    dice, cost = Dice("images"), {**addons_ops.COST, "max_displacement": 4, "pad": 4}
    shapes = [(3, 12, 12, 64), (3, 12, 12, 64), (3, 81, 12, 12)]
    batch = [filled_with("float32", shape, dice.random) for shape in shapes]

    def image(tensor, number):
        size = math.prod(tensor.shape[1:])
        values = tensor.values[number * size : (number + 1) * size]
        return replace(tensor, values=values, shape=(1, *tensor.shape[1:]))

    inputs = [batch, *([image(tensor, number) for tensor in batch] for number in range(3))]
    nodes = [Node("Addons>CorrelationCostGrad", each, cost) for each in inputs]
    whole, *parts = run(side_of["addons"], nodes)
    for number, part in enumerate(parts):
        assert len(part.outputs) == 2
        assert part.outputs == tuple(image(tensor, number) for tensor in whole.outputs)
