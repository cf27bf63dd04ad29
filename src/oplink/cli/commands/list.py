"""`oplink list`."""

import click

from oplink.cli import options
from oplink.cli.display import print_table
from oplink.cli.reports import print_json
from oplink.cli.summary import how_checked
from oplink.pipeline.listing import Entry, Listing, entries

_COLUMNS = ("Recipe", "Version", "Host", "Platform", "Route", "Status", "AVX")
_AVX = {True: "needed", False: "not needed", None: ""}


def _row(entry: Entry) -> tuple[str, ...]:
    status = how_checked(entry.status, entry.ran_on)
    target = (entry.recipe, entry.version, entry.host, entry.platform, entry.route)
    return (*target, status, _AVX[entry.needs_avx])


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """Show every target, its route and its status."""
    if as_json:
        print_json(Listing(1, entries()))
    else:
        print_table(_COLUMNS, map(_row, entries()))
