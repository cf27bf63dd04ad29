"""The differential test's own parts: that it covers every op, and that it can fail."""

import gzip
import json
from types import SimpleNamespace

import pytest
import sentencepiece
from trials.compare import LINUX_CRASHES, SAME_ANSWER, compare
from trials.damage import damaged
from trials.graphs import vector
from trials.models import ANSWERS
from trials.sides import CRASH, Result
from trials.sizes import sized
from trials.trial import GENERATORS, generate

from oplink.models.graphs import from_binary

RECORDED = json.loads((ANSWERS / "answers.json").read_bytes())
OPS = {op for ops in RECORDED["ops"].values() for op in ops}
TRIM = "TFText>RoundRobinTrim"
ONE = Result((vector("int32", [1]),))


def test_a_recorded_case_gets_an_answer_from_every_op():
    used = set()
    for case in RECORDED["cases"]:
        if "graph" in case and "error" not in case:
            data = (ANSWERS / case["graph"]).read_bytes()
            packed = case["graph"].endswith(".gz")
            used |= set(from_binary(gzip.decompress(data) if packed else data).ops)
    assert used >= OPS


def test_every_op_has_a_generator():
    assert set(GENERATORS) == OPS


def test_a_sized_trial_is_as_large_as_its_name_says():
    trials = sized("SentencepieceTokenizeOp", 1, [600])
    rows, tokens, length, vocabulary = (trial.node.inputs for trial in trials)
    assert rows[1].shape == (600,)
    assert len(tokens[1].values[0].split(b" ")) == len(length[1].values[0]) == 600
    model = sentencepiece.SentencePieceProcessor(model_proto=vocabulary[0].node.attrs["model"])
    assert len(model) == 600 > min(model.encode(vocabulary[1].values[0])) > 590


def test_a_name_gives_one_trial():
    assert generate(TRIM, 3, 5) == generate(TRIM, 3, 5) != generate(TRIM, 4, 5)


def judge(linux, windows, op=TRIM, definition="the same"):
    def side(result, definition):
        run = lambda trials, _: [result] * len(trials)  # noqa: E731
        return SimpleNamespace(definitions={op: definition}, run=run)

    return compare(side(linux, "the same"), side(windows, definition), [generate(op, 1, 0)])


@pytest.mark.parametrize(
    ("linux", "windows"),
    [
        (ONE, Result((vector("int32", [2]),))),
        (ONE, Result((vector("int64", [1]),))),
        (ONE, Result((vector("int32", [1, 1]),))),
        (ONE, Result()),
        (ONE, Result(error="InvalidArgument: no")),
        (Result((vector("float32", [0.5]),)), Result((vector("float32", [0.5001]),))),
        (Result(error="InvalidArgument: no"), Result(error="FailedPrecondition: no")),
        (Result(error=CRASH), Result(error=CRASH)),
    ],
)
def test_a_difference_is_reported(linux, windows):
    report = judge(linux, windows)
    assert len(report.differences) == 1
    assert not report.verdicts


def test_only_the_definition_differs():
    report = judge(ONE, ONE, definition="another")
    assert report.verdicts == {(TRIM, SAME_ANSWER): 1}
    assert "is defined as" in report.differences[0]


def test_where_linux_crashes_any_answer_will_do_but_no_crash():
    assert judge(Result(error=CRASH), ONE, "RougeL").verdicts == {("RougeL", LINUX_CRASHES): 1}
    assert judge(Result(error=CRASH), Result(error=CRASH), "RougeL").differences


def test_a_request_is_damaged_in_its_ids_splits_and_shapes():
    inputs = [trial.node.inputs for trial in damaged("TFText>FastWordpieceDetokenize", 1)]
    assert any(10**8 in ids.values for ids, _, _ in inputs)
    assert any(list(splits.values) != sorted(splits.values) for _, splits, _ in inputs)
    assert {0, 1, 2} <= {len(ids.shape) for ids, _, _ in inputs}
