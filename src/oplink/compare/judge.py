"""Running the examples on both sides, and tracing each difference to its line."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar

from oplink.compare import tensors
from oplink.compare.answers import NOT_ASKED, Respondent
from oplink.compare.examples import Example, Examples
from oplink.compare.report import Difference, Shown, Side
from oplink.errors import RunError
from oplink.runcheck.serving import Promise, Reply, Server, unpacked

MOST_CRASHES = 10
"""Each costs a start of the host."""
LINES_AHEAD = 32
_BATCHES_AHEAD = 4
_SHOWN_CHARACTERS = 300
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
    differing: int = 0
    unanswered: int = 0
    refused: int = 0
    differences: list[Difference] = field(default_factory=list)
    reference_failures: list[Difference] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    """The first of each kind."""


@dataclass
class Judge:
    examples: Examples
    reference: Respondent
    windows: Server
    tolerance: float
    show: int
    tally: Tally = field(default_factory=Tally)
    _reference_crashes: int = 0

    def run(self, size: int, advance: Callable[[int], None]) -> Tally:
        for batch, theirs, ours in ahead(map(self._ask_batch, self.examples.batches(size))):
            self._judge_batch(batch, theirs(), ours())
            advance(self.tally.compared)
            if self._gives_up():
                break
        return self.tally

    def _ask_batch(self, batch: list[Example]) -> tuple[list[Example], Promise, Promise]:
        request = self.examples.request(batch)
        return batch, self.reference.ask_batch(request, len(batch)), self.windows.ask(request)

    def _ask(self, example: Example) -> tuple[Example, Promise, Promise]:
        request = self.examples.request([example])
        return example, self.reference.ask(request), self.windows.ask(request)

    def _gives_up(self) -> bool:
        return max(self.windows.crashes, self._reference_crashes) >= MOST_CRASHES

    def _agree(self, theirs: Reply, ours: Reply) -> bool:
        """Whether both answered, and alike."""
        if theirs.error is not None or ours.error is not None:
            return False
        if theirs.outputs == ours.outputs:
            return True
        pairs = zip(unpacked(theirs.outputs), unpacked(ours.outputs), strict=True)
        return all(tensors.agree(*pair, self.tolerance) for pair in pairs)

    def _judge_batch(self, batch: list[Example], theirs: Reply, ours: Reply) -> None:
        """Outputs are padded, ragged or summed over a batch, so its lines are then run alone."""
        tally = self.tally
        if len(batch) == 1:
            self._judge_line(batch[0], theirs, ours)
            return
        if self._agree(theirs, ours):
            tally.compared += len(batch)
            return
        before = (tally.differing, tally.unanswered, tally.refused)
        for example, their_line, our_line in ahead(map(self._ask, batch), LINES_AHEAD):
            self._judge_line(example, their_line(), our_line())
            if self._gives_up():
                return
        if (tally.differing, tally.unanswered, tally.refused) != before:
            return
        if theirs.error is None or (ours.crashed and not theirs.crashed):
            tally.differing += len(batch)
            if len(tally.differences) < self.show:
                tally.differences.append(self._described(batch, theirs, ours))
        elif theirs != NOT_ASKED:
            tally.notes.setdefault("batch", batch_failure(batch, theirs))

    def _judge_line(self, example: Example, theirs: Reply, ours: Reply) -> None:
        tally = self.tally
        tally.compared += 1
        self._reference_crashes += theirs.crashed
        if self._agree(theirs, ours):
            return
        if theirs.crashed or (theirs.error is not None and ours.error is None):
            tally.unanswered += 1
            if len(tally.reference_failures) < self.show:
                tally.reference_failures.append(self._described([example], theirs, ours))
        elif theirs.error is not None and not ours.crashed:
            tally.refused += 1
            note = f"The model fails on both sides, first at line {example.line}: {theirs.error}"
            tally.notes.setdefault("refused", note)
        else:
            tally.differing += 1
            if len(tally.differences) < self.show:
                tally.differences.append(self._described([example], theirs, ours))

    def _described(self, batch: list[Example], theirs: Reply, ours: Reply) -> Difference:
        where = (batch[0].line, batch[-1].line, _cut(batch[0].text))
        if theirs.error is not None or ours.error is not None:
            failed = Side(error=theirs.error), Side(error=ours.error)
            return Difference(*where, None, None, *failed)
        ports = self.examples.signature.outputs
        outputs = zip(ports, unpacked(theirs.outputs), unpacked(ours.outputs), strict=True)
        port, one, other = next(o for o in outputs if not tensors.agree(*o[1:], self.tolerance))
        index, a, b = tensors.first_difference(one, other, self.tolerance) or (None, None, None)
        sides = Side(tensors.shape_of(one), _shown(a)), Side(tensors.shape_of(other), _shown(b))
        return Difference(*where, port.key, index, *sides)


def batch_failure(batch: list[Example], answer: Reply) -> str:
    which = "them and all later lines" if answer.crashed else "them"
    return (
        f"The reference failed on lines {batch[0].line} to {batch[-1].line} as one batch, so it "
        f"got {which} one at a time. A smaller --batch may help. {answer.error}"
    )


def no_answers(why: str) -> RunError:
    return RunError(
        f"No line got an answer, so there is nothing to compare. {why}",
        "Check that the examples are what the signature takes.",
    )


def _cut(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "..."


def _shown(value: tensors.Element | None) -> Shown:
    if isinstance(value, bytes):
        return _cut(value.decode(errors="backslashreplace"))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
