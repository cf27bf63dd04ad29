"""`oplink core`."""

from pathlib import Path

import click

from oplink.cache.store import Cache
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.summary import print_outcome
from oplink.packages import formats as packages
from oplink.packages.produce import Delivery, produce_core


@click.command("core")
@click.argument("version")
@options.out
@options.formats
@options.offline
@options.no_verify
def command(
    version: str, out: Path, formats: tuple[packages.Format, ...], offline: bool, no_verify: bool
) -> None:
    """Make a standalone tensorflow.dll from the Windows wheel of VERSION, such as 2.10.

    With tfjava-1.2.0 as VERSION, make the Windows DLLs that this TF Java lacks.
    """
    cache = Cache(offline=offline, progress=TerminalProgress())
    delivery = Delivery(out=out, formats=formats, verify=not no_verify)
    print_outcome(produce_core(version, delivery, cache), out)
