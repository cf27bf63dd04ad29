"""From the tally of a comparison to its verdict, and to what the user can do next."""

from collections.abc import Iterator

from msgspec.structs import replace

from oplink.catalog import lookup
from oplink.catalog.hosts import Host, minor
from oplink.compare.judge import MOST_CRASHES, Tally, no_answers
from oplink.compare.reference import pinned
from oplink.compare.report import CompareReport
from oplink.hosts.plan import ASK_DOCTOR
from oplink.models.offers import some_hosts


def concluded(report: CompareReport, tally: Tally, host: Host, saver: str | None) -> CompareReport:
    """`report` says what was compared. `saver` is the TensorFlow that saved the model."""
    lines, notes = tally.lines, list(tally.notes.values())
    if lines["refused"] == report.lines and not lines["differs"]:
        raise no_answers(tally.notes["refused"])
    if left := report.lines - tally.compared:
        notes.append(f"It stopped after {MOST_CRASHES} crashes, with {left:,} lines left.")
    most_answered = 2 * tally.answered > report.lines
    report = replace(
        report,
        ok=most_answered and not (lines["differs"] or lines["unanswered"] or left),
        compared=tally.compared,
        answered=tally.answered,
        differing=lines["differs"],
        differences=tuple(tally.shown.get("differs", ())),
        unanswered=lines["unanswered"],
        reference_failures=tuple(tally.shown.get("unanswered", ())),
        refused=lines["refused"],
        forgiven=tally.forgiven[0],
        forgiven_in=tally.forgiven[1],
        only_nan=tuple(key for key, only in tally.only_nan.items() if only),
        notes=tuple(notes),
    )
    return replace(report, next_steps=tuple(_next_steps(report, host, minor(saver or ""))))


def _next_steps(report: CompareReport, host: Host, saver: str) -> Iterator[str]:
    if report.differing and report.reference_version != host.minor:
        version = report.reference_version
        matching = some_hosts((h for h in lookup.hosts().values() if h.minor == version), 2, host)
        yield (
            f"The versions differ: the reference is TensorFlow {version}, and the host is "
            f"{host.minor}. That alone can change answers, on Linux too. These hosts match the "
            f"reference: {matching}."
        )
    elif report.differing:
        yield (
            f"Both sides are TensorFlow {host.minor}. If the model draws no random numbers, see "
            '"Differences from Linux" in docs/adapter.md, and report a difference that it lacks.'
        )
    if any(one.windows.error for one in report.differences):
        yield ASK_DOCTOR
    gaps = [output.gap or 1 for one in report.differences for output in one.outputs]
    if 0 < max(gaps, default=0) < 0.1:
        yield f"If this is only rounding, --tolerance {1.1 * max(gaps):.2g} forgives what is shown."
    if 2 * report.refused >= report.lines:
        yield "Most lines must get an answer. Check that the examples are what the model takes."
    if report.lines_to_add:
        yield "The packages are in the project's folder dist. Add the lines below to ship them."
    elif report.packages == ():
        yield "`oplink build --project PATH --for MODEL` builds the packages to ship."
    if saver in pinned().references and saver != report.reference_version:
        yield f"TensorFlow {saver} saved the model. --reference {saver} compares against it."
