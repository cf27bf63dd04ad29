"""`oplink list`."""

import click

from oplink.cli import options
from oplink.cli.display import print_table
from oplink.pipeline.listing import entries
from oplink.steps.manifest import encode


@click.command("list")
@options.as_json
def command(as_json: bool) -> None:
    """Show every target, its route and its status."""
    found = entries()
    if as_json:
        click.echo(encode({"format": 1, "targets": found}).decode(), nl=False)
        return
    avx = {True: "needed", False: "not needed", None: ""}
    print_table(
        ("Recipe", "Version", "Host", "Platform", "Route", "Status", "AVX"),
        (
            (
                *(entry.recipe, entry.version, entry.host, entry.platform, entry.route),
                entry.status + (" under Wine" if entry.ran_on == "wine" else ""),
                avx[entry.needs_avx],
            )
            for entry in found
        ),
    )
