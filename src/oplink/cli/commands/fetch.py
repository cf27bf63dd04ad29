"""`oplink fetch`."""

from typing import Any

import click

from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.selectors import chosen_targets, selectors
from oplink.cli.text import echo
from oplink.inputs.cache import Cache
from oplink.pipeline import packages
from oplink.pipeline.build import fetch
from oplink.pipeline.job import Options


@click.command("fetch")
@selectors
@options.formats
@options.no_verify
def command(formats: tuple[packages.Format, ...], no_verify: bool, **selected: Any) -> None:
    """Fill the cache, so that `build --offline` needs no network."""
    cache = Cache(progress=TerminalProgress())
    targets, core = chosen_targets(cache, **selected)
    paths = fetch(targets, Options(verify=not no_verify, core=core), cache)
    paths = list({*paths, *map(cache.fetch, packages.pins(formats))})
    size = sum(path.stat().st_size for path in paths)
    echo(f"{len(paths)} files ({size / 1e6:.0f} MB) are in {cache.root}")
