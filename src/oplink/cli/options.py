"""Options that several commands share."""

from pathlib import Path

import click

EXISTING = click.Path(exists=True, path_type=Path)
EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
CORE_HELP = "A core's DLL, or a jar, zip or nupkg that holds one."

core = click.option("--core", "core_file", type=EXISTING_FILE, help=CORE_HELP)
project = click.option(
    "--project",
    type=EXISTING,
    help="Find the host from a build file, Python project or environment, fat jar or folder.",
)
out = click.option("--out", type=FOLDER, default="dist", show_default=True, help="Output folder.")
offline = click.option("--offline", is_flag=True, help="Use only what the cache holds.")
no_verify = click.option(
    "--no-verify", is_flag=True, help="Skip the run check, not the link check."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON, for errors too.")


def _formats(_context: click.Context, _option: click.Parameter, value: str) -> tuple[str, ...]:
    from oplink.packages import formats as packages  # slow to import, and `relink` does not need it

    return packages.named(value.split(","))


formats = click.option(
    "--format",
    "formats",
    default="zip",
    show_default=True,
    metavar="zip,jar,nupkg,maven,wheel",
    callback=_formats,
    help="The packages to write, between commas.",
)
