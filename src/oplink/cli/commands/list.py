"""`oplink list`."""

import click

from oplink.cli import options
from oplink.cli.display import print_table
from oplink.pipeline.listing import Entry, Listing, entries
from oplink.steps.manifest import encode

_COLUMNS = ("Recipe", "Version", "Host", "Platform", "Route", "Status", "AVX")
_AVX = {True: "needed", False: "not needed", None: ""}


def _row(entry: Entry) -> tuple[str, ...]:
    status = entry.status + (" under Wine" if entry.ran_on == "wine" else "")
    target = (entry.recipe, entry.version, entry.host, entry.platform, entry.route)
    return (*target, status, _AVX[entry.needs_avx])


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """Show every target, its route and its status."""
    if as_json:
        click.echo(encode(Listing(1, entries())).decode(), nl=False)
    else:
        print_table(_COLUMNS, map(_row, entries()))
