"""No sequence of crashes, errors and answers hides a difference."""

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support.models import tensor

from oplink.catalog import lookup
from oplink.compare.answers import Live
from oplink.compare.examples import Examples
from oplink.compare.judge import Judge
from oplink.compare.report import CompareReport
from oplink.compare.rule import Replies, rule
from oplink.compare.verdict import concluded
from oplink.errors import RunError
from oplink.models.signatures import Port, Signature
from oplink.progress import Progress
from oplink.runcheck.serving import Reply, packed

SIGNATURE = Signature("s", (Port("text", "a:0", 7, (-1,)),), (Port("out", "b:0", 1),))
REPLIES = {
    "right": Reply(packed([tensor([1.0]).SerializeToString()])),
    "rounded": Reply(packed([tensor([1.00001]).SerializeToString()])),
    "wrong": Reply(packed([tensor([2.0]).SerializeToString()])),
    "invalid": Reply(error="INVALID_ARGUMENT: no number"),
    "range": Reply(error="OUT_OF_RANGE: no number"),
    "crash": Reply(error="It crashed", crashed=True),
}
ANSWERS = {"right": 1, "rounded": 1, "wrong": 2}
# Most calls go well, so that a single fault has to be found.
SCRIPTS = st.lists(
    st.sampled_from([("right", "rounded"), ("invalid", "invalid")])
    | st.just(("right", "right"))
    | st.tuples(*[st.sampled_from(sorted(REPLIES))] * 2),
    max_size=8,
)


@pytest.mark.parametrize(
    ("theirs", "ours", "ruling"),
    [
        ("INVALID_ARGUMENT: one wording", "INVALID_ARGUMENT: another", "refused"),
        ("INVALID_ARGUMENT: the same", "UNIMPLEMENTED: the same", "differs"),
        ("INVALID_ARGUMENT: no number: x", "Resource not found", "differs"),
        ("{{function_node f_1}} Table 7 is not there", "Failed: Table 9 is not there", "refused"),
        ("It is no number", "INVALID_ARGUMENT: It is no number", "refused"),
        ("", "anything", "differs"),
    ],
)
def test_errors_count_as_one_only_if_they_are_of_one_kind(theirs, ours, ruling):
    assert rule(Replies(Reply(error=theirs), Reply(error=ours)), 0) == ruling


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("lines")


class Scripted:
    """Each side gives the script's next reply to each new call, and then right answers."""

    def __init__(self, script):
        self.script, self.calls, self.waiting = iter(script), [], []

    def ask(self, request):
        self.waiting.append(next(self.script, ("right", "right")))
        reply = REPLIES[self.waiting[-1][0]]
        return lambda: reply

    def windows(self, request):
        pair = self.waiting.pop() if self.waiting else ("crash", next(self.script, ["right"])[-1])
        self.calls.append((request, *pair))
        return lambda: REPLIES[pair[1]]


@settings(max_examples=500)
@example(3, 3, [("invalid", "crash"), ("invalid", "invalid")])  # a crash beside a bad line
@example(3, 3, [("crash", "range"), ("invalid", "invalid")])
@given(st.integers(1, 6), st.integers(1, 4), SCRIPTS)
def test_no_sequence_of_replies_hides_a_difference(folder, count, size, script):
    (path := folder / f"{count}.txt").write_text("".join(f"{n}\n" for n in range(count)))
    examples, sides = Examples(path, SIGNATURE), Scripted(script)
    tally = Judge(examples, Live(sides, Progress()), sides.windows, 1e-4, 5).run(size, id)
    start = CompareReport(1, False, "m", "s", ("tensorflow==2.18.0",), count)
    single = {examples.request([one]) for one in examples}
    lines = [(theirs, ours) for request, theirs, ours in sides.calls if request in single]
    try:
        report = concluded(start, tally, lookup.host("tfjava-1.1.0"), None)
    except RunError:
        assert all(theirs == ours and ours in ("invalid", "range") for theirs, ours in lines)
        return
    for _, theirs, ours in sides.calls:
        if ours == "crash" or (theirs in ANSWERS and ANSWERS.get(ours) != ANSWERS[theirs]):
            assert report.differing and report.differences and not report.ok
        elif ours not in ANSWERS and ours != theirs:  # a batch may fail at any of its bad lines
            assert not report.ok or (ours, ours) in lines
    if report.ok:
        assert all(ANSWERS.get(theirs, theirs) == ANSWERS.get(ours, ours) for theirs, ours in lines)
        assert report.answered == count - report.refused > count / 2
    if all(theirs in ANSWERS and ANSWERS[theirs] == ANSWERS.get(o) for _, theirs, o in sides.calls):
        assert report.ok
    assert report.differing <= report.compared <= count
