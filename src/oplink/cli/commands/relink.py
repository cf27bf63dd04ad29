"""`oplink relink`."""

from pathlib import Path

import click

from oplink.cli import options
from oplink.cli.text import echo, say
from oplink.errors import UsageError
from oplink.hosts.cores import file_core
from oplink.linking.user_files import relink_files


@click.command("relink")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True, type=options.EXISTING)
@options.core
@click.option(
    "--host",
    "hosts",
    multiple=True,
    help="Make a bundle for this later host, with the libraries' own core as a guest. Repeatable.",
)
@click.option("--built-for", metavar="VERSION", help="With --host, the libraries' TensorFlow.")
@click.option("--out", required=True, type=options.FOLDER, help="Output folder.")
@click.option(
    "--format", "formats", metavar="zip,jar,nupkg,maven", help="With --host, the packages."
)
@click.option("--keep-going", is_flag=True, help="Write those that fit, even if some do not.")
def command(
    inputs: tuple[Path, ...],
    core_file: Path | None,
    hosts: tuple[str, ...],
    built_for: str | None,
    out: Path,
    formats: str | None,
    keep_going: bool,
) -> int:
    """Point your own DLLs, wheels or folders at a core, or run them in a later host."""
    if bool(core_file) == bool(hosts):
        raise UsageError(
            "Give either --core or --host.",
            "--core is for a core of the libraries' own TensorFlow, and --host for a later one.",
        )
    if keep_going if hosts else built_for or formats:
        raise UsageError("--keep-going is for --core, and --built-for and --format are for --host.")
    if not core_file:
        _build_with_a_guest(inputs, hosts, built_for, out, formats or "zip")
        return 0
    core = file_core(core_file)
    report = relink_files(inputs, core, out, keep_going=keep_going)
    for written in report.written:
        echo(f"{written.origin}\n  -> {written.path}")
        for rule in written.rules:
            say(f"  {rule}")
    say(f"{len(report.written)} linked to {core.name} {core.tensorflow}: link-checked, not run.")
    for error in report.errors:
        say(f"error: {error}", err=True)
    return report.errors[0].exit_code if report.errors else 0


def _build_with_a_guest(
    inputs: tuple[Path, ...], hosts: tuple[str, ...], built_for: str | None, out: Path, formats: str
) -> None:
    # Slow to import, and --core needs none of them.
    from oplink.cache.store import Cache
    from oplink.cli.display import TerminalProgress
    from oplink.cli.summary import print_outcome
    from oplink.packages.formats import named
    from oplink.packages.produce import Delivery, Wanted, produce
    from oplink.routes.guest import user_recipe

    user_recipe.require_hosts(hosts)
    delivery = Delivery(out=out, formats=named(formats.split(",")))
    cache = Cache(progress=TerminalProgress())
    with cache.scratch() as recipe:
        user_recipe.write_recipe(inputs, built_for, recipe, cache)
        print_outcome(produce(Wanted(recipe=str(recipe), hosts=hosts), delivery, cache), out)
