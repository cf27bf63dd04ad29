"""`oplink new`."""

from pathlib import Path

import click

from oplink.catalog import lookup
from oplink.cli import options
from oplink.cli.text import echo
from oplink.routes.source.scaffold import write_op
from oplink.shell import command_line


@click.command("new")
@click.argument("folder", metavar="DIR", type=options.FOLDER)
def command(folder: Path) -> None:
    """Write a recipe and a check for the sources in DIR, and a small op if it has none."""
    for path in write_op(folder):
        echo(f"Wrote {path}")
    name = f"./{folder}" if str(folder) in lookup.recipe_names() else str(folder)
    echo(f"Build it with: {command_line(['oplink', 'build', name, '--host', 'tfjava-1.1.0'])}")
