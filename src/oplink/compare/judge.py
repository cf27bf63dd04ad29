"""Running the examples on both sides, and tracing each difference to its line."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from oplink.compare import tensors
from oplink.compare.answers import NOT_ASKED, Live, Recorded
from oplink.compare.examples import Example, Examples
from oplink.compare.report import Difference, Side, cut_short
from oplink.compare.rule import Replies, Ruling, fail_alike, rule
from oplink.errors import RunError
from oplink.runcheck.serving import Promise, Reply, unpacked

MOST_CRASHES = 10
"""Each costs a start of the host."""
LINES_AHEAD = 32
_BATCHES_AHEAD = 4
T = TypeVar("T")


def ahead(items: Iterable[T], count: int = _BATCHES_AHEAD) -> Iterator[T]:
    """The same items, each made a few turns before it is given."""
    rest = iter(items)
    made = deque(islice(rest, count))
    while made:
        yield made.popleft()
        made.extend(islice(rest, 1))


@dataclass
class Tally:
    compared: int = 0
    answered: int = 0
    lines: Counter[Ruling] = field(default_factory=Counter)
    shown: dict[Ruling, list[Difference]] = field(default_factory=dict)
    forgiven: tuple[float, str | None] = (0.0, None)
    """The largest gap in the calls that agree, and its output."""
    only_nan: dict[str, bool] = field(default_factory=dict)
    """For each output that has had a value."""
    notes: dict[str, str] = field(default_factory=dict)
    """The first of each kind."""


@dataclass
class Judge:
    examples: Examples
    reference: Live | Recorded
    windows: Callable[[bytes], Promise]
    tolerance: float
    show: int
    tally: Tally = field(default_factory=Tally)
    _crashes: Counter[str] = field(default_factory=Counter)
    _crashed_trial: tuple[list[Example], Replies] | None = None

    def try_out(self, example: Example) -> Reply:
        """The reference's reply before the run. Windows is asked too, as a model may keep state."""
        _, theirs, ours = self._ask(example)
        if ours().crashed:
            self._crashed_trial = [example], Replies(theirs(), ours())
        return theirs()

    def run(self, size: int, advance: Callable[[int], None]) -> Tally:
        for batch, theirs, ours in ahead(map(self._ask_batch, self.examples.batches(size))):
            self._judge_batch(batch, Replies(theirs(), ours()))
            advance(self.tally.compared)
            if self._gives_up():
                break
        if self._crashed_trial and not self.tally.lines["differs"]:
            self._count("differs", *self._crashed_trial)
        return self.tally

    def _ask_batch(self, batch: list[Example]) -> tuple[list[Example], Promise, Promise]:
        request = self.examples.request(batch)
        return batch, self.reference.ask_batch(request, len(batch)), self.windows(request)

    def _ask(self, example: Example) -> tuple[Example, Promise, Promise]:
        request = self.examples.request([example])
        return example, self.reference.ask(request), self.windows(request)

    def _gives_up(self) -> bool:
        return max(self._crashes.values(), default=0) >= MOST_CRASHES

    def _judge_batch(self, batch: list[Example], whole: Replies) -> None:
        """Outputs are padded, ragged or summed over a batch, so its lines are then run alone."""
        tally, ruling = self.tally, rule(whole, self.tolerance)
        if len(batch) == 1 or ruling == "agrees":
            self._settle(batch, whole, ruling)
            return
        self._crashes["windows"] += whole.windows.crashed
        compared, differing, explained = tally.compared, tally.lines["differs"], False
        for example, theirs, ours in ahead(map(self._ask, batch), LINES_AHEAD):
            line = Replies(theirs(), ours())
            own = rule(line, self.tolerance)
            self._settle([example], line, own)
            explained |= _explains(line, own, whole)
            if self._gives_up():
                break
        unchecked_failure = ruling == "unanswered" and whole.windows.error is not None
        if (ruling == "differs" or unchecked_failure) and not explained:
            tally.compared, tally.lines["differs"] = compared + len(batch), differing
            self._count("differs", batch, whole)
        elif ruling == "unanswered" and whole.reference != NOT_ASKED:
            tally.notes.setdefault("batch", batch_failure(batch, whole.reference))

    def _settle(self, batch: list[Example], replies: Replies, ruling: Ruling) -> None:
        tally, theirs, outputs = self.tally, replies.reference, self.examples.signature.outputs
        tally.compared += len(batch)
        tally.answered += len(batch) * (theirs.error is None)
        self._crashes.update(reference=theirs.crashed, windows=replies.windows.crashed)
        self._count(ruling, batch, replies)
        if ruling == "refused":
            note = f"The model fails on both sides, first at line {batch[0].line}: {theirs.error}"
            tally.notes.setdefault("refused", note)
        if ruling != "agrees":
            return
        for gap, port in zip(replies.gaps, outputs, strict=False):
            if gap > tally.forgiven[0]:
                tally.forgiven = gap, port.key
        if any(tally.only_nan.get(port.key, True) for port in outputs):
            for port, tensor in zip(outputs, unpacked(theirs.outputs), strict=True):
                if tally.only_nan.get(port.key, True) and 0 not in tensors.shape_of(tensor):
                    tally.only_nan[port.key] = tensors.is_nan(tensor)

    def _count(self, ruling: Ruling, batch: list[Example], replies: Replies) -> None:
        self.tally.lines[ruling] += len(batch)
        shown = self.tally.shown.setdefault(ruling, [])
        if ruling in ("differs", "unanswered") and len(shown) < self.show:
            shown.append(self._described(batch, replies))

    def _described(self, batch: list[Example], replies: Replies) -> Difference:
        theirs, ours = replies.reference, replies.windows
        where = (batch[0].line, batch[-1].line, cut_short(batch[0].text))
        if theirs.error is not None or ours.error is not None:
            return Difference(*where, None, None, Side(error=theirs.error), Side(error=ours.error))
        both = unpacked(theirs.outputs), unpacked(ours.outputs)
        outputs = zip(self.examples.signature.outputs, *both, replies.gaps, strict=True)
        every = tuple(
            tensors.difference(port.key, one, other, self.tolerance)
            for port, one, other, gap in outputs
            if gap > self.tolerance
        )
        first = every[0]
        return Difference(*where, first.output, first.index, first.reference, first.windows, every)


def _explains(line: Replies, ruling: Ruling, whole: Replies) -> bool:
    """Whether what Windows did with a batch is what it does with this line of the batch."""
    if whole.windows.error is None:
        return ruling == "differs"
    is_counted = ruling != "refused" or whole.reference.error is not None
    return is_counted and fail_alike(line.windows, whole.windows)


def batch_failure(batch: list[Example], reply: Reply) -> str:
    return (
        f"The reference failed on lines {batch[0].line} to {batch[-1].line} as one batch. Where it "
        f"does so, lines are compared only one by one. A smaller --batch may help. {reply.error}"
    )


def no_answers(why: str) -> RunError:
    return RunError(
        f"No line got an answer, so there is nothing to compare. {why}",
        "Check that the examples are what the signature takes.",
    )
