"""`oplink core`."""

from pathlib import Path

import click

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.summary import print_summary
from oplink.inputs.cache import Cache
from oplink.pipeline import packages
from oplink.pipeline.core_bundle import build_core


@click.command("core")
@click.argument("version")
@options.out
@options.formats
@options.offline
@options.no_verify
def command(
    version: str, out: Path, formats: tuple[packages.Format, ...], offline: bool, no_verify: bool
) -> None:
    """Make a standalone tensorflow.dll from the Windows wheel of VERSION, such as 2.10."""
    cache = Cache(offline=offline, progress=TerminalProgress())
    host = lookup.wheel_core(version)
    zips = packages.prepare(formats, [(host, WINDOWS)], out, cache, no_verify)
    bundle = build_core(host, zips, cache, verify=not no_verify)
    print_summary(packages.package([bundle], formats, out, cache))
