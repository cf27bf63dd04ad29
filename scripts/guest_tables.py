"""Write the counts of ops in docs/contrib.md and docs/guest.md, from the catalog and its records.

python scripts/guest_tables.py
"""

import re
from pathlib import Path

from oplink import files
from oplink.catalog import lookup, records
from oplink.catalog.targets import Target
from oplink.cli.summary import markdown_table
from oplink.resources import RECIPES

DOCS = RECIPES.parent / "docs"
PAGES = {DOCS / "contrib.md": "tensorflow-contrib", DOCS / "guest.md": "tensorflow-io"}
HOST = "tfjava-1.1.0"
_TABLE = re.compile(r"(?<=<!-- ops -->\n).*?(?=<!-- /ops -->)", re.DOTALL)


def table(target: Target) -> str:
    assert target.guest, f"{target.name} has no guest"
    releases = records.library_ops()[target.recipe.name]
    versions = [one.version for one in target.recipe.releases if one.version in releases]
    newest = [target.release.version] if not target.adapter else versions
    every = {op for version in newest for ops in releases[version].values() for op in ops}
    in_guest = every.intersection(op for ops in target.guest_ops.values() for op in ops)
    adapted = every.intersection(op for ops in target.answers.ops.values() for op in ops) - in_guest
    # The core has the NCCL ops only for a GPU.
    in_core = {op for op in every if HOST in records.core_ops().get(op, ()) and "Nccl" not in op}
    rows = [("Run in the guest", in_guest), ("Run on the adapter", adapted)]
    rows.append(("Run in the host's core", in_core))
    running = in_guest | adapted | in_core
    rest = every - running
    for item in target.guest.left_out:
        rows.append((f"Left out: {item.reason}", set(item.ops)))
        rest -= set(item.ops)
    rows.append(("Left out: only the libraries of an earlier release have them", rest))
    counts = [(str(len(ops)), what) for what, ops in rows if ops]
    heading = f"On {HOST}, {len(running)} of the {len(every)} ops in upstream's Windows wheels run."
    return f"{heading}\n\n" + markdown_table(("Ops", "Where"), counts)


def updated(page: Path) -> str:
    (target,) = lookup.select(PAGES[page], [lookup.host(HOST)])
    return _TABLE.sub(lambda _: table(target), page.read_text("utf-8"))


if __name__ == "__main__":
    for path in PAGES:
        files.write_whole(path, updated(path).encode())
