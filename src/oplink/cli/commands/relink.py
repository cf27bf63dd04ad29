"""`oplink relink`."""

from pathlib import Path

import click

from oplink.cli import options
from oplink.cli.text import echo, say
from oplink.hosts.cores import file_core
from oplink.linking.user_files import relink_files


@click.command("relink")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.EXISTING)
@click.option(
    "--core", "core_file", required=True, type=options.EXISTING_FILE, help=options.CORE_HELP
)
@click.option("--out", required=True, type=options.FOLDER, help="Output folder.")
@click.option("--keep-going", is_flag=True, help="Write those that fit, even if some do not.")
def command(inputs: tuple[Path, ...], core_file: Path, out: Path, keep_going: bool) -> int:
    """Point your own DLLs, wheels or folders at a core."""
    core = file_core(core_file)
    report = relink_files(inputs, core, out, keep_going=keep_going)
    for written in report.written:
        echo(f"{written.origin}\n  -> {written.path}")
        for rule in written.rules:
            say(f"  {rule}")
    say(f"{len(report.written)} linked to {core.name} {core.tensorflow}: link-checked, not run.")
    for error in report.errors:
        say(f"error: {error}", err=True)
    return report.errors[0].exit_code if report.errors else 0
