"""`oplink doctor`."""

import sys
from itertools import groupby
from pathlib import Path

import click

from oplink.catalog import lookup
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.reports import NOT_WELL, command_line, counted, print_json
from oplink.cli.text import echo
from oplink.errors import UsageError
from oplink.inputs.cache import Cache
from oplink.pipeline.doctor import DoctorReport, Question, diagnose
from oplink.steps.doctor.findings import some
from oplink.steps.doctor.messages import decode
from oplink.steps.doctor.setting import system_folders
from oplink.tools import cpu

_EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("doctor")
@click.argument("inputs", metavar="[FILE|WHEEL|JAR|DIR]...", nargs=-1, type=options.EXISTING)
@click.option("--host", help="The host that loads the files, such as tfjava-0.5.0.")
@options.core
@click.option("--java", type=_EXISTING_FOLDER, metavar="JAVA_HOME", help="The JVM that loads them.")
@click.option(
    "--cpu",
    "processor",
    type=click.Choice(list(cpu.PROCESSORS), case_sensitive=False),
    metavar="NAME",
    help=f"Another machine's processor: {', '.join(cpu.PROCESSORS)}.",
)
@click.option(
    "--system",
    multiple=True,
    type=_EXISTING_FOLDER,
    help="Another machine's System32, or a folder on its PATH. Repeatable.",
)
@click.option(
    "--error", "message", metavar="TEXT", help="Explain a message; - reads standard input."
)
@options.offline
@options.as_json
def command(
    inputs: tuple[Path, ...],
    host: str | None,
    core_file: Path | None,
    java: Path | None,
    processor: str | None,
    system: tuple[Path, ...],
    message: str | None,
    offline: bool,
    as_json: bool,
) -> int:
    """Say why Windows will not load an op library or a core, and how to fix it.

    Nothing is loaded, so this works on any system. The exit code is 0 only if all is well.
    """
    if host and core_file:
        raise UsageError("--host and --core both name the core.", "Give one of them.")
    if message == "-":
        message = decode(sys.stdin.buffer.read())
    if message is not None and not message.strip():
        raise UsageError("The message is empty.", "Give its text, or pipe it in with --error -.")
    if not (inputs or host or core_file or java or message):
        raise UsageError(
            "There is nothing to examine.",
            "Name an op library, a wheel, a jar or a program's folder, or give --error TEXT.",
        )
    question = Question(
        inputs,
        message,
        lookup.host(host) if host else None,
        core_file,
        java,
        system or system_folders(),
        cpu.PROCESSORS[processor] if processor else cpu.has_avx(),
    )
    report = diagnose(question, Cache(offline=offline, progress=TerminalProgress()))
    if as_json:
        print_json(report)
    else:
        _print(report)
    return 0 if report.ok else NOT_WELL


def _line(text: str = "") -> None:
    """A name from a file must not be able to start a line of its own."""
    echo(text.replace("\n", "\\n"))


def _print(report: DoctorReport) -> None:
    for (fix, argv), findings in groupby(report.findings, lambda f: (f.fix, f.command)):
        for finding in findings:
            _line(f"problem: {finding.cause}")
            for detail in finding.details:
                _line(f"    {detail}")
        _line(f"fix: {fix}")
        if argv:
            _line(f"    {command_line(argv)}")
        _line()
    cores_first = sorted(report.files, key=lambda file: not file.kind.endswith("core"))
    for line in some([f"{file.path}: {file.description}" for file in cores_first]):
        _line(line)
    for note in report.notes:
        _line(f"note: {note}")
    _line(
        "No problem found." if report.ok else f"{counted(len(report.findings), 'problem')} found."
    )
