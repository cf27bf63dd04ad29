"""What ends a build: what was made, and the lines to paste."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import Manifest, missing_libraries
from oplink.bundles.pack import SUMS
from oplink.cli.text import echo, say
from oplink.packages.produce import Outcome
from oplink.toolchains.machine import why_not

_COLUMNS = ("Bundle", "Libraries", "Ops", "Check", "Left out or broken")


def _written(bundle: Bundle) -> tuple[Path, ...]:
    return bundle.packages or (bundle.path,)


def _row(bundle: Bundle, out: Path) -> tuple[str, ...]:
    manifest = bundle.manifest
    ops = sum(len(library.ops) for library in manifest.libraries)
    counts = (str(len(manifest.libraries)), str(ops)) if manifest.kind == "ops" else ("-", "-")
    names = "\n".join(_shown(path, out) for path in _written(bundle))
    return (names, *counts, _check(manifest), "\n".join(_caveats(manifest)))


def _shown(path: Path, out: Path) -> str:
    """A file deep in a repository is shown as `maven/.../NAME`."""
    below = path.relative_to(out).parts if path.is_relative_to(out) else ()
    return f"{below[0]}/.../{path.name}" if below[1:] else path.name


def how_checked(status: str, ran_on: str | None) -> str:
    return status + (" under Wine" if ran_on == "wine" else "")


def _check(manifest: Manifest) -> str:
    text = how_checked(manifest.status, manifest.ran_on)
    loaded = sum(library.check == "loaded" for library in manifest.libraries)
    return text + (f" ({loaded} only loaded)" if loaded and manifest.cases else "")


def _caveats(manifest: Manifest) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for item in missing_libraries(manifest):
        by_reason.setdefault(item.reason, []).append(item.library)
    return [f"left out: {', '.join(names)}: {reason}" for reason, names in by_reason.items()] + [
        f"broken: {item.library}: {item.reason}; it works on {item.works_on}"
        for item in manifest.known_broken
    ]


def print_sufficient(hosts: Iterable[str]) -> None:
    for name in dict.fromkeys(hosts):
        say(f"The core of {name} has every op of this model, so there is nothing to build.")


def print_outcome(outcome: Outcome, out: Path) -> None:
    print_sufficient(outcome.sufficient)
    if outcome.bundles:
        print_summary(outcome.bundles, out)
    for lines in outcome.lines_to_paste:
        say(f"\n{lines.where}:\n")
        echo(lines.text.rstrip())
    if outcome.bundles and not outcome.lines_to_paste:
        echo("The README.md in each has the code that loads it.")
        say("With --project, a build ends with the lines to paste in your own build file.")


def print_summary(bundles: Sequence[Bundle], out: Path | None = None) -> None:
    out = out or _written(bundles[0])[0].parent
    rows = [_row(bundle, out) for bundle in bundles]
    echo()
    for names, libraries, ops, check, caveats in rows:
        echo(names)
        say(f"  {check}" + (f"; libraries: {libraries}, ops: {ops}" if ops != "-" else ""))
        for caveat in caveats.splitlines():
            say(f"  {caveat}", hanging=2)
    echo()
    if reused := sum(bundle.reused for bundle in bundles):
        echo(f"{reused} of {len(bundles)} up to date already.")
    summed = any(path.parent == out for bundle in bundles for path in _written(bundle))
    echo(f"Bundles and {SUMS} are in {out}" if summed else f"The packages are in {out}")
    places = {why_not(b.manifest.platform) or "here" for b in bundles if not b.manifest.ran_on}
    for place in sorted(places):
        say(f"For the run check, run `oplink verify BUNDLE.zip` {place}.")
    if any(not b.manifest.ran_on and b.path not in _written(b) for b in bundles):
        echo("It needs the zip, so add zip to --format.")
    if page := os.environ.get("GITHUB_STEP_SUMMARY"):
        with Path(page).open("a", encoding="utf-8") as file:
            file.write(markdown_table(_COLUMNS, rows) + "\n")


def markdown_table(columns: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    def cell(text: str) -> str:
        return "".join(f"&#{ord(c)};" if c in "|<>&[]`*\\" else c for c in text).replace(
            "\n", "<br>"
        )

    lines = [columns, ["---"] * len(columns), *([cell(text) for text in row] for row in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)
