"""`oplink compare`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click

from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.reports import NOT_WELL, print_json
from oplink.cli.text import echo, say
from oplink.compare.defaults import BATCH, SHOW, TOLERANCE, FileKind
from oplink.compare.report import CompareReport, Difference, OutputDifference, Side
from oplink.errors import RunError
from oplink.shell import command_lines

if TYPE_CHECKING:
    from oplink.projects.choice import Choice

_ANSWERS = "answers.oplink"
_FOR_RECORDING = ("signature", "feeds", "fetches", "reference", "batch", "record")


@click.command("compare")
@click.argument("model", type=options.EXISTING)
@click.option(
    "--inputs",
    required=True,
    type=options.EXISTING_FILE,
    help="The examples: lines of text, CSV, TSV, JSON or TFRecord.",
)
@click.option(
    "--column",
    "columns",
    multiple=True,
    metavar="[INPUT=]NAME",
    help="The column or JSON key of an input.  [default: the input's name]",
)
@click.option(
    "--read-as", type=click.Choice(get_args(FileKind)), help="[default: by name and contents]"
)
@click.option("--host", help="Such as tfjava-1.1.0.  [default: the one that suits the model best]")
@options.core
@options.project
@click.option("--signature", metavar="NAME", help="[default: serving_default, or the only one]")
@click.option("--feed", "feeds", multiple=True, metavar="TENSOR", help="A frozen graph's input.")
@click.option(
    "--fetch", "fetches", multiple=True, metavar="TENSOR", help="A frozen graph's output."
)
@click.option("--reference", metavar="VERSION", help="Linux's TensorFlow.  [default: the host's]")
@click.option(
    "--tolerance", default=TOLERANCE, show_default=True, help="For floats, relative to their size."
)
@click.option("--batch", type=int, help=f"Examples in a call.  [default: up to {BATCH}]")
@click.option("--show", default=SHOW, show_default=True, help="How many differences to show.")
@click.option(
    "--record",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Run only the reference, and store its answers.",
)
@click.option(
    "--against", type=options.EXISTING_FILE, help="Run only Windows, against stored answers."
)
@options.offline
@options.as_json
def command(offline: bool, as_json: bool, **given: Any) -> int:
    """Check that a model gives Linux's answers on Windows, for your own examples.

    It builds what the model needs, or takes the packages that --project names. It runs the model in
    the host and in upstream's Linux packages, and compares every output. The exit code is 0 only if
    all agree.
    """
    # Slow to import, and --help does not need them.
    from oplink.cache.store import Cache
    from oplink.compare.job import Comparison, compare

    cache = Cache(offline=offline, progress=TerminalProgress())
    report = compare(Comparison(**given), cache, lambda choice: _two_machines(given, choice))
    if as_json:
        print_json(report)
    else:
        _print(report, given["record"])
    return 0 if report.ok else NOT_WELL if report.differing else RunError.exit_code


def _two_machines(given: dict[str, Any], choice: "Choice") -> str:
    flags = {param.name: param.opts[0] for param in command.params}

    def words(values: dict[str, Any], path: Callable[[Path], str], *names: str) -> list[str]:
        found = ["oplink", "compare", path(values["model"])]
        for name in ("inputs", "columns", "read_as", "host", "core_file", "project", *names):
            for value in values[name] if isinstance(values[name], tuple) else [values[name]]:
                if value is not None:
                    found += [flags[name], path(value) if isinstance(value, Path) else str(value)]
        return found

    answers = given["record"] or Path(_ANSWERS)
    on_linux = given = given | {"record": answers, "against": answers}
    if choice.project and choice.hosts[0].traits.in_catalog:  # the other machine may lack it
        on_linux = given | {"host": choice.hosts[0].name, "project": None}
    there = words(on_linux, _in_wsl, *_FOR_RECORDING)
    here = words(given, str, *["tolerance"] * (given["tolerance"] != TOLERANCE), "against")
    lines = ["On Linux, or in WSL from this folder, run:"]
    lines += [f"  {line}" for line in command_lines(there, windows=False)]
    lines += ["Then, on Windows:", *(f"  {line}" for line in command_lines(here))]
    return "\n".join(lines)


def _in_wsl(path: Path) -> str:
    if path.drive.endswith(":"):
        return f"/mnt/{path.drive[0].lower()}{path.absolute().as_posix()[2:]}"
    return path.as_posix()


def _lines(count: int) -> str:
    return f"{count:,} line" + "s" * (count != 1)


def _quoted(value: object) -> str:
    """On one line, so that no text of a file can pass for a line of oplink's or of a CI's."""
    return json.dumps(value, ensure_ascii=False)


def _print(report: CompareReport, record: Path | None) -> None:
    reference = f"Linux ({', '.join(report.reference)})"
    echo()
    if record:
        say(f"The answers of {reference} to {_lines(report.lines)} are in {record}")
        say("On Windows, give that file to --against, with the same model and examples.")
    else:
        for sentence in _verdict(report, reference):
            say(sentence)
    _print_some(report.differences, report.differing)
    if report.unanswered:
        say(f"\nThe reference itself failed on {_lines(report.unanswered)}, not compared.")
        say("That is no failure of Windows; --reference chooses another version.")
        _print_some(report.reference_failures, report.unanswered)
    if report.notes or report.next_steps:
        echo()
    for note in report.notes:
        say(f"note: {note}")
    for step in report.next_steps:
        say(f"next: {step}")
    for lines in report.lines_to_add:
        say(f"\n{lines.where}:\n")
        echo(lines.text.rstrip())


def _verdict(report: CompareReport, reference: str) -> Iterator[str]:
    host = f"{report.host}{' under Wine' * (report.ran_on == 'wine')}"
    answered = f"{report.answered:,} of {_lines(report.lines)}"
    if report.differing:
        verb = "differs" if report.differing == 1 else "differ"
        counted = f"{report.differing:,} of {_lines(report.compared)}"
        yield f"{counted} {verb} between {host} and {reference}."
    elif not report.ok:
        yield f"Only {answered} could be compared between {host} and {reference}."
    elif report.refused:
        yield f"{host} agrees with {reference} on the {answered} that got an answer."
    else:
        yield f"{host} agrees with {reference} on all {_lines(report.lines)}."
    if report.packages:
        yield f"The op libraries are the project's: {', '.join(report.packages)}."
    elif report.packages is not None:
        yield "No package of oplink's was found in the project, so these libraries were built now."
    if report.refused:
        yield f"Both sides refuse {_lines(report.refused)}."
    if report.only_nan:
        yield f"Every value of {', '.join(map(_quoted, report.only_nan))} is NaN, on both sides."
    if not report.reaches_library:
        yield "The outputs depend on no op of an op library, so only the core was compared."
    if report.forgiven:
        yield (
            f"The largest difference that was forgiven is {report.forgiven:.2g}, in "
            f"{_quoted(report.forgiven_in)}. The tolerance is {report.tolerance:g}."
        )


def _print_some(differences: tuple[Difference, ...], total: int) -> None:
    names = "Reference:", "Host:     "
    for one in differences:
        if one.line == one.last_line:
            echo(f"\nLine {one.line}: {_quoted(one.text)}")
        else:
            echo(f"\nLines {one.line} to {one.last_line} differ as a batch, though not one by one.")
        for output in one.outputs:
            echo(f"  Output {_quoted(output.output)}: {_extent(output)}")
            for name, side in zip(names, (output.reference, output.windows), strict=True):
                echo(f"    {name} {_value(side, output)}")
        if not one.outputs:
            for name, side in zip(names, (one.reference, one.windows), strict=True):
                echo(f"  {name} {'an answer' if side.error is None else side.error}")
    if total > sum(one.last_line - one.line + 1 for one in differences) > 0:
        echo("\n--show gives more of them.")


def _extent(output: OutputDifference) -> str:
    if output.index is None:
        return "the shapes differ"
    count = "1 value differs" if output.values == 1 else f"{output.values:,} values differ"
    size = f", by up to {output.largest:.3g}" if output.largest else ""
    return f"{count}{size}, first at {list(output.index)}"


def _value(side: Side, output: OutputDifference) -> str:
    value = "nothing" if side.value is None else _quoted(side.value)
    shape = [f"shape {list(side.shape or ())}"] * (output.reference.shape != output.windows.shape)
    return ", in ".join([value] * (output.index is not None) + shape)
