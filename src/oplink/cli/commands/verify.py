"""`oplink verify`."""

from pathlib import Path

import click

from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.text import echo
from oplink.errors import RunError
from oplink.inputs.cache import Cache
from oplink.inputs.cores import file_core
from oplink.pipeline.verify import verify
from oplink.tools.machine import why_not


@click.command("verify")
@click.argument("bundle", metavar="BUNDLE.zip", type=options.EXISTING_FILE)
@options.core
@options.offline
@options.no_verify
@click.option(
    "--require-run", is_flag=True, help="Fail unless an op ran and gave the right answer."
)
def command(
    bundle: Path, core_file: Path | None, offline: bool, no_verify: bool, require_run: bool
) -> None:
    """Check a finished bundle: its hashes, its links and, where it can run, its ops."""
    cache = Cache(offline=offline, progress=TerminalProgress())
    core = file_core(core_file, cache) if core_file else None
    verdict = verify(bundle, cache, core=core, run=not no_verify)
    cases = f" ({verdict.cases} cases passed)" if verdict.cases else ""
    reason = why_not(verdict.manifest.platform)
    advice = f"For the run check, run this {reason}." if reason else ""
    if require_run and verdict.status != "run-checked":
        raise RunError(f"{bundle.name} is {verdict.status}.", advice)
    echo(f"{bundle.name}: {verdict.status}{cases}. {advice}".strip())
