"""`oplink build`."""

from pathlib import Path
from typing import Any

import click

from oplink.cache.store import Cache
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.selectors import selectors
from oplink.cli.summary import print_outcome
from oplink.packages.formats import Format
from oplink.packages.java.pom import GROUP, Publisher
from oplink.packages.produce import Delivery, Wanted, produce


@click.command("build")
@selectors
@options.out
@options.formats
@click.option("--group", default=GROUP, show_default=True, help="The groupId of the jars.")
@click.option("--homepage", metavar="URL", help="Your project's address, for the POMs.")
@options.offline
@options.no_verify
@click.option("--complete", is_flag=True, help="Fail if the host lacks what a library imports.")
@click.option(
    "--for",
    "model",
    multiple=True,
    type=options.EXISTING,
    help="Only what this model needs. Repeatable.",
)
def command(
    out: Path,
    formats: tuple[Format, ...],
    group: str,
    homepage: str | None,
    offline: bool,
    no_verify: bool,
    complete: bool,
    **selected: Any,
) -> None:
    """Build, check and pack bundles.

    With no arguments: tensorflow-text for the newest TF Java of each TensorFlow version.
    With --project and no --format: the zip, and what your build tool takes.
    """
    source = click.get_current_context().get_parameter_source("formats")
    delivery = Delivery(
        out=out,
        formats=() if source is click.core.ParameterSource.DEFAULT else formats,
        publisher=Publisher(group, homepage),
        verify=not no_verify,
        complete=complete,
    )
    cache = Cache(offline=offline, progress=TerminalProgress())
    print_outcome(produce(Wanted(**selected), delivery, cache), out)
