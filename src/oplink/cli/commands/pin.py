"""`oplink pin`."""

from pathlib import Path

import click

from oplink.cache.pinning import pin_file
from oplink.cache.store import Cache
from oplink.catalog.lookup import RECIPE_FILE
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.text import echo
from oplink.errors import UsageError


@click.command("pin")
@click.argument("paths", metavar="DIR_OR_FILE...", nargs=-1, required=True, type=options.EXISTING)
@click.option("--again", is_flag=True, help="Replace the hashes that exist, too.")
def command(paths: tuple[Path, ...], again: bool) -> None:
    """Write into a recipe the SHA-256 and size of each download that lacks a hash."""
    cache = Cache(progress=TerminalProgress())
    for path in (path / RECIPE_FILE if path.is_dir() else path for path in paths):
        if not path.is_file():
            raise UsageError(f"{path} does not exist.", "Start a recipe with: oplink new DIR")
        names = pin_file(path, cache, again=again)
        echo(f"{path}: " + (f"pinned {', '.join(names)}" if names else "nothing to pin"))
