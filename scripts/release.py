"""The decisions of a release, so that the workflows need make none. See docs/dev/releases.md."""

from pathlib import Path
from typing import TextIO

import click
import msgspec
from releasing import notes
from releasing.collect import ARCHIVES, gather, manifest_of, verified_files, write_assets
from releasing.collect import MOST_ASSETS as MOST_ASSETS
from releasing.plan import MOST_JOBS as MOST_JOBS
from releasing.plan import RUNNERS as RUNNERS
from releasing.plan import SETS, batches, chosen
from releasing.plan import Batch as Batch
from releasing.plan import Job as Job
from releasing.plan import formats as formats
from releasing.plan import job as job

from oplink import files
from oplink.bundles.listing import Entry, entries
from oplink.cli import options
from oplink.cli.main import run
from oplink.cli.text import echo
from oplink.errors import UsageError


def listed() -> list[Entry]:
    return entries()


def selected(only: str, named_set: str | None = None) -> list[Entry]:
    """Patterns choose among all targets, unless a set is named too."""
    name = named_set or ("all" if only.strip() else "recommended")
    return chosen(SETS[name](chosen(listed(), "*")), only.strip() or "*")


only = click.option(
    "--only",
    default="",
    help="Patterns for targets' names, between spaces.  [default: the recommended targets]",
)


@click.group(help=__doc__)
def command() -> None:
    pass


@command.command()
@only
@click.option("--set", "named_set", type=click.Choice(list(SETS)), help="Choose among these.")
@click.option("--required", is_flag=True, help="Let every job's failure fail the run.")
@click.option("--output", type=click.File("a"), default="-", help="The file to append to.")
def plan(only: str, named_set: str | None, required: bool, output: TextIO) -> None:
    """Write the matrix, as a GitHub step's output named `batches`."""
    matrix = batches(selected(only, named_set), required)
    output.write(f"batches={msgspec.json.encode(matrix).decode()}\n")


@command.command()
@click.argument("artifacts", type=options.FOLDER)
@only
@click.option("--out", type=options.FOLDER, required=True, help="A new folder.")
def collect(artifacts: Path, only: str, out: Path) -> None:
    """Merge the jobs' files into OUT/assets, and write OUT/notes.md."""
    if out.exists():
        raise UsageError(f"{out} exists, and its files would be released too.", "Remove it.")
    published, failed = gather(selected(only), artifacts)
    for entry, why in failed.items():
        echo(f"warning: {entry.name} is not published: {why}.", err=True)
    sources = {p: h for entry in published for p, h in verified_files(entry, artifacts).items()}
    described = {entry: manifest_of(entry, artifacts) for entry in published}
    assets = out / "assets"
    try:
        count = write_assets(sources, list(described.values()), assets)
        archives = [name for name in ARCHIVES if (assets / name).exists()]
        text = notes.text(described, failed, {path.name for path in sources}, archives)
        files.write_whole(out / "notes.md", text.encode())
    except BaseException:
        files.remove_tree(out)
        raise
    echo(f"{assets} lists {count} files of {len(published)} targets.")


if __name__ == "__main__":
    run(command)
