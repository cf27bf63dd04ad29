"""`oplink build`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.cli import options
from oplink.cli.display import TerminalProgress
from oplink.cli.selectors import chosen_targets, selectors
from oplink.cli.summary import print_summary
from oplink.inputs.cache import Cache
from oplink.pipeline import packages
from oplink.pipeline.build import build_all
from oplink.pipeline.job import Options


@click.command("build")
@selectors
@options.out
@options.formats
@options.offline
@options.no_verify
@click.option("--complete", is_flag=True, help="Fail if libraries are left out for lack of MSVC.")
@click.option("--for", "model", type=options.EXISTING, help="Only what this model needs.")
def command(
    out: Path,
    formats: tuple[packages.Format, ...],
    offline: bool,
    no_verify: bool,
    complete: bool,
    model: Path | None,
    **selected: Any,
) -> None:
    """Build, check and pack bundles.

    With no arguments: tensorflow-text for TF Java 0.3.3, 0.4.2 and 0.5.0.
    """
    cache = Cache(offline=offline, progress=TerminalProgress())

    def prepare(uses: list[packages.Use]) -> Options:
        zips = packages.prepare(formats, uses, out, cache, no_verify, complete)
        return Options(zips, not no_verify, complete)

    if model:
        from oplink.cli.for_model import build_for_model

        platforms = selected["platforms"] or [WINDOWS]
        settings = prepare([(lookup.host(h), p) for h in selected["hosts"] for p in platforms])
        bundles = build_for_model(model, selected, settings, cache)
    else:
        targets, core = chosen_targets(cache, **selected)
        settings = prepare([(target.host, target.platform) for target in targets])
        bundles = build_all(targets, replace(settings, core=core), cache)
    print_summary(packages.package(bundles, formats, out, cache))
