"""`oplink doctor`."""

import sys
from itertools import groupby
from pathlib import Path

import click

from oplink.cache.store import Cache
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.reports import NOT_WELL, counted, print_command, print_json
from oplink.cli.text import say
from oplink.doctor.diagnosis import DoctorReport, Question, diagnose
from oplink.doctor.facts import Facts
from oplink.doctor.findings import some
from oplink.doctor.messages import LONGEST, decode
from oplink.doctor.setting import system_folders
from oplink.errors import UsageError
from oplink.projects.choice import Choice, choose_hosts
from oplink.toolchains import cpu

_EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)


@click.command("doctor")
@click.argument("inputs", metavar="[FILE|WHEEL|JAR|DIR]...", nargs=-1, type=options.EXISTING)
@click.option("--host", help="The host that loads the files, such as tfjava-1.1.0.")
@options.core
@options.project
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
    project: Path | None,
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
    if message == "-":
        message = decode(sys.stdin.buffer.read(LONGEST + 1))
    if message is not None and not message.strip():
        raise UsageError("The message is empty.", "Give its text, or pipe it in with --error -.")
    if not (inputs or host or core_file or project or java or message):
        raise UsageError(
            "There is nothing to examine.",
            "Name an op library, a wheel, a jar or a program's folder, or give --error TEXT.",
        )
    cache = Cache(offline=offline, progress=TerminalProgress())
    # The doctor finds a core by its contents, also one that no build could take.
    choice = Choice(core_file=core_file)
    if host or project:
        choice = choose_hosts(cache, [host] if host else [], core_file, project)
    given = Facts(
        None if choice.core_file else next(iter(choice.hosts), None),
        language="dotnet" if choice.build_tool == "dotnet" else None,
        tool=choice.build_tool,
    )
    has_avx = cpu.PROCESSORS[processor] if processor else cpu.has_avx()
    folders = system or system_folders()
    question = Question(inputs, message, given, choice.core_file, java, folders, has_avx)
    report = diagnose(question, cache)
    if as_json:
        print_json(report)
    else:
        _print(report)
    return 0 if report.ok else NOT_WELL


def _line(text: str = "") -> None:
    """A name from a file must not be able to start a line of its own."""
    say(text.replace("\n", "\\n"), hanging=2)


def _print(report: DoctorReport) -> None:
    for (fix, argv), findings in groupby(report.findings, lambda f: (f.fix, f.command)):
        _line(f"fix: {fix}")
        if argv:
            print_command(argv, "    ")
        for finding in findings:
            _line(f"{'warning' if finding.warning else 'problem'}: {finding.cause}")
            for detail in finding.details:
                _line(f"    {detail}")
        _line()
    cores_first = sorted(report.files, key=lambda file: not file.kind.endswith("core"))
    hosts = {file: f", the core of {file.host}" if file.host else "" for file in cores_first}
    for line in some([f"{file.path}: {file.description}{hosts[file]}" for file in cores_first]):
        _line(line)
    for note in report.notes:
        _line(f"note: {note}")
    warnings = sum(finding.warning for finding in report.findings)
    counts = {"problem": len(report.findings) - warnings, "warning": warnings}
    found = " and ".join(counted(number, noun) for noun, number in counts.items() if number)
    _line(f"{found or 'No problem'} found.")
