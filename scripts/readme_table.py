"""Write the README's table of targets from the catalog and its records.

python scripts/readme_table.py
"""

import re

from oplink import files
from oplink.bundles.listing import Entry, entries
from oplink.catalog import lookup
from oplink.catalog.hosts import span
from oplink.cli.summary import how_checked, markdown_table
from oplink.resources import RECIPES

README = RECIPES.parent / "README.md"
_TABLE = re.compile(r"(?<=<!-- targets -->\n).*?(?=<!-- /targets -->)", re.DOTALL)


def host_spans(group: list[Entry]) -> str:
    families: dict[str, list[str]] = {}
    for entry in group:
        host = lookup.host(entry.host)
        families.setdefault(host.kind, []).extend([host.version, *host.serves])
    return "; ".join(f"{family} {span(versions, ', ')}" for family, versions in families.items())


def table() -> str:
    groups: dict[tuple[str, str, str, str], list[Entry]] = {}
    for entry in sorted(entries(), key=lambda entry: entry.platform.partition("-")[0] != "windows"):
        check = how_checked(entry.status, entry.ran_on)
        groups.setdefault((entry.platform, entry.recipe, entry.route, check), []).append(entry)
    rows = [
        (platform, recipe, span((e.version for e in group), ", "), host_spans(group), route, check)
        for (platform, recipe, route, check), group in groups.items()
    ]
    return markdown_table(("Platform", "Recipe", "Versions", "Hosts", "Route", "Check"), rows)


def updated() -> str:
    return _TABLE.sub(lambda _: table(), README.read_text("utf-8"))


if __name__ == "__main__":
    files.write_whole(README, updated().encode())
