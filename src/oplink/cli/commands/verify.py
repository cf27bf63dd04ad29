"""`oplink verify`."""

import textwrap
from pathlib import Path

import click

from oplink.bundles.manifest import Manifest
from oplink.cache.store import Cache
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.reports import counted
from oplink.cli.text import say
from oplink.hosts.cores import file_core
from oplink.verify.verdict import verify


@click.command("verify")
@click.argument(
    "bundles", metavar="BUNDLE.zip...", nargs=-1, required=True, type=options.EXISTING_FILE
)
@options.core
@click.option("--recipe", type=options.EXISTING, help="Your own recipe's folder, for its cases.")
@options.offline
@options.no_verify
@click.option(
    "--require-run",
    is_flag=True,
    help="Run the DLLs even if they are unchecked, and fail unless an op gave the right answer.",
)
def command(
    bundles: tuple[Path, ...],
    core_file: Path | None,
    recipe: Path | None,
    offline: bool,
    no_verify: bool,
    require_run: bool,
) -> None:
    """Check finished bundles: their files, their links and, where they can run, their ops.

    A false claim of a manifest is an error, and one that cannot be checked is shown.
    """
    cache = Cache(offline=offline, progress=TerminalProgress())
    core = file_core(core_file, cache) if core_file else None
    for bundle in bundles:
        verdict = verify(
            bundle, cache, core=core, run=not no_verify, recipe=recipe, require_run=require_run
        )
        cases = f" ({verdict.cases} cases passed)" if verdict.cases else ""
        say(f"{bundle.name}: {verdict.status}{cases}.", hanging=2)
        say(f"  Its manifest says: {_described(verdict.manifest)}.", hanging=2)
        for note in verdict.notes:
            say(textwrap.indent(note, "  "), hanging=2)
        if verdict.signed:
            signed = counted(len(verdict.signed), "file")
            say(
                f"  It differs from what was built only by Authenticode signatures, on {signed}. "
                "Whether the signer is trusted is for Windows to say."
            )
        for item in verdict.unchecked:
            say("  Unchecked: " + str(item).replace("\n", "\\n"), hanging=2)


def _described(manifest: Manifest) -> str:
    what = f"{manifest.recipe} {manifest.version} for {manifest.host.name} on {manifest.platform}"
    return f"{what}, built by oplink {manifest.oplink}"
