"""The arguments by which `build` and `fetch` choose targets."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from oplink.cache.store import Cache
from oplink.catalog.hosts import PLATFORMS, WINDOWS, Platform
from oplink.catalog.targets import ROUTES, Route, Target
from oplink.cli import options
from oplink.hosts.cores import Core
from oplink.packages.produce import Wanted, targets_of
from oplink.projects.choice import choose_hosts

_SELECTORS = (
    click.argument("recipe", required=False, metavar="[RECIPE[==VERSION] | DIR]"),
    click.option("--host", "hosts", multiple=True, help="Such as tfjava-1.1.0. Repeatable."),
    options.core,
    options.project,
    click.option(
        "--platform",
        "platforms",
        multiple=True,
        type=click.Choice(PLATFORMS, case_sensitive=False),
        help=f"Repeatable.  [default: the project's, or {WINDOWS}]",
    ),
    click.option(
        "--from",
        "route",
        type=click.Choice(list(ROUTES), case_sensitive=False),
        help="The route.  [default: the first of these that there is]",
    ),
)


def selectors(function: Callable[..., Any]) -> Callable[..., Any]:
    for decorate in reversed(_SELECTORS):
        function = decorate(function)
    return function


def chosen_targets(
    cache: Cache,
    recipe: str | None,
    hosts: tuple[str, ...],
    core_file: Path | None,
    platforms: tuple[Platform, ...],
    route: Route | None,
    project: Path | None = None,
) -> tuple[list[Target], Core | None]:
    choice = choose_hosts(cache, hosts, core_file, project, platforms)
    wanted = Wanted(recipe=recipe, platforms=platforms, route=route)
    return list(targets_of(wanted, choice, cache)), choice.core
