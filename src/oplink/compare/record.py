"""Asking the reference for all that a later comparison may want to know."""

from collections.abc import Callable, Iterator

from oplink.compare.answers import NOT_ASKED, Frame, Live
from oplink.compare.examples import Examples
from oplink.compare.judge import LINES_AHEAD, MOST_CRASHES, ahead, batch_failure, no_answers
from oplink.errors import RunError


def frames(
    examples: Examples, size: int, live: Live, notes: dict[str, str], advance: Callable[[int], None]
) -> Iterator[Frame]:
    """The answer to each batch, and to each line alone. `notes` gets the first of each kind."""
    done = failed = crashes = 0
    for batch in examples.batches(size):
        request = examples.request(batch)
        whole = live.ask_batch(request, len(batch))()
        if len(batch) == 1:
            crashes += whole.crashed
        elif whole.crashed and whole != NOT_ASKED:
            notes.setdefault("batch", batch_failure(batch, whole))
        lines = [examples.request([example]) for example in batch]
        frame = {request: whole}
        asked = ((call, live.ask(call)) for call in dict.fromkeys(lines) if call != request)
        for call, promise in ahead(asked, LINES_AHEAD):
            frame[call] = promise()
            if (crashes := crashes + frame[call].crashed) >= MOST_CRASHES:
                break
        if crashes >= MOST_CRASHES:
            last = next(one.error for one in reversed(frame.values()) if one.crashed)
            raise RunError(
                f"The reference crashed {crashes} times by line {batch[-1].line}. {last}",
                "--reference chooses another version.",
            )
        for example, call in zip(batch, lines, strict=True):
            if (error := frame[call].error) is not None:
                failed += 1
                note = f"The reference fails first at line {example.line}: {error}"
                notes.setdefault("line", note)
        yield frame
        advance(done := done + len(batch))
    if failed == done:
        raise no_answers(notes["line"])
