"""The arguments by which `build` and `fetch` choose targets."""

from collections.abc import Callable
from typing import Any

import click

from oplink.catalog.hosts import PLATFORMS, WINDOWS
from oplink.catalog.targets import ROUTES
from oplink.cli import options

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
