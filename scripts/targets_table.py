"""Write the table of targets in docs/status.md from the catalog and its records.

python scripts/targets_table.py
"""

import re
from collections.abc import Iterable
from itertools import groupby

from oplink import files
from oplink.bundles.listing import Entry, entries
from oplink.catalog import lookup
from oplink.catalog.hosts import parse_version, span
from oplink.cli.summary import how_checked, markdown_table
from oplink.resources import RECIPES

PAGE = RECIPES.parent / "docs" / "status.md"
_TABLE = re.compile(r"(?<=<!-- targets -->\n).*?(?=<!-- /targets -->)", re.DOTALL)


def ranges(chosen: set[str], every: Iterable[str]) -> str:
    """A range never covers one of `every` that was not chosen."""
    runs = groupby(sorted(set(every), key=parse_version), key=chosen.__contains__)
    return ", ".join(span(run, ", ") for inside, run in runs if inside)


def _host_versions(group: Iterable[Entry]) -> dict[str, set[str]]:
    families: dict[str, set[str]] = {}
    for host in (lookup.host(entry.host) for entry in group):
        families.setdefault(host.kind, set()).update([host.version, *host.serves])
    return families


def table() -> str:
    every = sorted(entries(), key=lambda entry: not entry.platform.startswith("windows"))
    groups: dict[tuple[str, str, str, str], list[Entry]] = {}
    for entry in every:
        check = how_checked(entry.status, entry.ran_on)
        groups.setdefault((entry.platform, entry.recipe, entry.route, check), []).append(entry)
    rows = []
    for (platform, recipe, route, check), group in groups.items():
        peers = [entry for entry in every if entry.platform == platform]
        known = _host_versions(peers)
        hosts = (
            f"{kind} {ranges(own, known[kind])}" for kind, own in _host_versions(group).items()
        )
        releases = (entry.version for entry in peers if entry.recipe == recipe)
        versions = ranges({entry.version for entry in group}, releases)
        rows.append((platform, f"{recipe} {versions}", "; ".join(hosts), route, check))
    return markdown_table(("Platform", "Recipe", "Hosts", "Route", "Check"), rows)


def updated() -> str:
    return _TABLE.sub(lambda _: table(), PAGE.read_text("utf-8"))


if __name__ == "__main__":
    files.write_whole(PAGE, updated().encode())
