"""Judging Windows by Linux."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from trials.sides import Side
from trials.stated import STATED
from trials.trial import Trial

SAME_ANSWER, SAME_ERROR, SAME_SHAPES = (
    "the same outputs",
    "the same error",
    "the same static shapes",
)
LINUX_CRASHES = "Linux crashes, and Windows does not"
REFUSED = "a bad request is refused"
GUARDED = re.compile(r"[\w>]+: \w+ (must (lie|not decrease|match|use)|ends within a character)")
_SHAPES_SHOWN = "num placeholders in template"


@dataclass
class Report:
    verdicts: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often each op got each verdict: one of those above, or a stated difference's title."""
    differences: list[str] = field(default_factory=list)
    """Those that are not stated."""
    unanswered: dict[str, str] = field(default_factory=dict)
    """The trials that Linux failed, by name, with its error."""


def compare(linux: Side, windows: Side, trials: Sequence[Trial], *, words: bool = True) -> Report:
    """Without `words`, any two errors are alike, as they must be for hosts of two languages."""
    report, definitions = Report(), linux.definitions
    pairs = []
    for trial, result in zip(trials, windows.run(trials, definitions), strict=True):
        if result.crashed:
            report.differences.append(f"{trial}\n  Windows: {result}")
        # Linux is not asked about these, since most would take it down.
        elif result.error and (trial.is_damaged or GUARDED.search(result.error)) and trial.oddities:
            report.verdicts[trial.node.op, REFUSED] += 1
        else:
            pairs.append((trial, result))

    answers = linux.run([trial for trial, _ in pairs], definitions)
    for (trial, result), expected in zip(pairs, answers, strict=True):
        if expected.crashed or expected.error:
            report.unanswered[trial.name] = str(expected)
        if expected.crashed:
            verdict = LINUX_CRASHES
        elif expected.same_as(result):
            failed = SAME_SHAPES if _SHAPES_SHOWN in str(result) else SAME_ERROR
            verdict = SAME_ANSWER if result.error is None else failed
        elif not words and expected.error and result.error:
            verdict = SAME_ERROR
        elif titles := [each.title for each in STATED if each.covers(trial, expected, result)]:
            verdict = titles[0]
        else:
            report.differences.append(f"{trial}\n  Linux:   {expected}\n  Windows: {result}")
            continue
        report.verdicts[trial.node.op, verdict] += 1

    for op in sorted({trial.node.op for trial in trials}):
        if (found := windows.definitions.get(op)) != definitions[op]:
            report.differences.append(
                f"{op} is defined as\n{found}and on Linux as\n{definitions[op]}"
            )
    return report
