"""`oplink fetch`."""

from typing import Any

import click
from click.core import ParameterSource

from oplink.bundles.build import fetch
from oplink.cache.store import Cache
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.selectors import selectors
from oplink.cli.text import echo
from oplink.packages import formats as packages
from oplink.packages.produce import Wanted, targets_of
from oplink.projects.choice import choose_hosts
from oplink.routes.job import Options


@click.command("fetch")
@selectors
@options.formats
@options.no_verify
def command(formats: tuple[packages.Format, ...], no_verify: bool, **selected: Any) -> None:
    """Fill the cache, so that `build --offline` needs no network."""
    cache = Cache(progress=TerminalProgress())
    wanted = Wanted(**selected)
    choice = choose_hosts(cache, wanted.hosts, wanted.core_file, wanted.project, wanted.platforms)
    targets = targets_of(wanted, choice, cache)
    if click.get_current_context().get_parameter_source("formats") is ParameterSource.DEFAULT:
        uses = [(target.host, target.platform) for target in targets]
        formats = packages.default_formats(choice.build_tool, uses)
    paths = fetch(targets, Options(verify=not no_verify, core=choice.core), cache)
    paths = list({*paths, *map(cache.fetch, packages.pins(formats))})
    size = sum(path.stat().st_size for path in paths)
    echo(f"{len(paths)} files ({size / 1e6:.0f} MB) are in {cache.root}")
