"""`oplink list`."""

from collections.abc import Sequence
from pathlib import Path

import click

from oplink.bundles.listing import Entry, Listing, matching
from oplink.bundles.overview import Offer, offers
from oplink.cache.store import Cache
from oplink.catalog import records
from oplink.catalog.hosts import PLATFORMS, Platform, span
from oplink.catalog.targets import ROUTES, WORST_FIRST, Route
from oplink.cli import options
from oplink.cli.display import TerminalProgress, print_sections
from oplink.cli.reports import print_json
from oplink.cli.summary import how_checked
from oplink.cli.text import say
from oplink.errors import UsageError
from oplink.projects.choice import choose_hosts

_COLUMNS = ("Recipe", "Version", "Host", "Route", "AVX")
_OVERVIEW = ("Host", "Other releases", "TF", "Other systems", "AVX")
_AVX = {True: "needed", False: "not needed", None: ""}
_Sections = dict[str, list[tuple[str, ...]]]


def _by_status(entries: Sequence[Entry]) -> _Sections:
    """For each platform, what is best proven comes first."""
    sections: _Sections = {}
    ranked = sorted(
        entries, key=lambda e: (PLATFORMS.index(e.platform), -WORST_FIRST.index(e.status))
    )
    for entry in ranked:
        title = f"{entry.platform}: {how_checked(entry.status, entry.ran_on)}"
        row = (entry.recipe, entry.version, entry.host, entry.route, _AVX[entry.needs_avx])
        sections.setdefault(title, []).append(row)
    return sections


def _by_recipes(found: Sequence[Offer]) -> _Sections:
    sections: _Sections = {}
    for offer in found:
        host = offer.hosts[0]
        others = {version for one in offer.hosts for version in (one.version, *one.serves)}
        recipes = (entry.recipe + "*" * ROUTES[entry.route].compiles for entry in offer.windows)
        core = records.cores().get(host.name)
        row = (
            host.name,
            span(others - {host.version}, ", "),
            host.minor,
            ", ".join(offer.systems),
            _AVX[core.needs_avx if core else None],
        )
        sections.setdefault(f"On Windows: {', '.join(recipes) or 'no recipe'}", []).append(row)
    return sections


@click.command("list")
@click.argument("recipe", required=False, metavar="[RECIPE[==VERSION]]")
@click.option("--host", "hosts", multiple=True, help="Only this host. Repeatable.")
@options.project
@click.option(
    "--platform",
    "platforms",
    multiple=True,
    type=click.Choice(PLATFORMS, case_sensitive=False),
    help="Only this platform. Repeatable.",
)
@click.option(
    "--from",
    "route",
    type=click.Choice(list(ROUTES), case_sensitive=False),
    help="Only this route.",
)
@click.option("--tensorflow", metavar="VERSION", help="Only the hosts of this minor version.")
@click.option("--all", "every", is_flag=True, help="Every target, one to a row.")
@options.as_json
def command(
    as_json: bool,
    recipe: str | None = None,
    hosts: tuple[str, ...] = (),
    project: Path | None = None,
    platforms: tuple[Platform, ...] = (),
    route: Route | None = None,
    tensorflow: str | None = None,
    every: bool = False,
) -> None:
    """Show the hosts, and the recipes that have been built for each.

    With a filter, --all or --json, show each target with its route and its status.
    """
    choice = choose_hosts(Cache(progress=TerminalProgress()), hosts, project=project)
    if choice.core:
        raise UsageError(
            "The catalog has no targets for that core, though `oplink build` can build for it.",
            f"See what fits its version with: oplink list --tensorflow {choice.hosts[0].minor}",
        )
    found = matching(recipe, choice.hosts, platforms, route, tensorflow)
    if as_json:
        print_json(Listing(1, found))
    elif not found:
        say("No target passes these filters. `oplink list` shows what each host takes.")
    elif every or recipe or choice.hosts or platforms or route or tensorflow:
        print_sections(_COLUMNS, _by_status(found))
    else:
        print_sections(_OVERVIEW, _by_recipes(offers(found)))
        say("\n* is compiled, which needs MSVC and Bazel.")
        say("For versions and checks, add --host HOST, --project PATH or --all.")
