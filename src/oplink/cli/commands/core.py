"""`oplink core`."""

from pathlib import Path

import click

from oplink.catalog import lookup
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.summary import print_summary
from oplink.inputs.cache import Cache
from oplink.pipeline.core_bundle import build_core


@click.command("core")
@click.argument("version")
@options.out
@options.offline
@options.no_verify
def command(version: str, out: Path, offline: bool, no_verify: bool) -> None:
    """Make a standalone tensorflow.dll from the Windows wheel of VERSION, such as 2.10."""
    cache = Cache(offline=offline, progress=TerminalProgress())
    print_summary([build_core(lookup.wheel_core(version), out, cache, verify=not no_verify)])
