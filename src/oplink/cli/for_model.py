"""The arguments of `oplink build --for MODEL`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host
from oplink.cli.text import echo
from oplink.errors import UsageError
from oplink.inputs.cache import Cache
from oplink.inputs.cores import file_core
from oplink.inputs.models import read_model
from oplink.pipeline.bundle import Bundle
from oplink.pipeline.for_model import build_for, require_supplied
from oplink.pipeline.hosts import file_host
from oplink.pipeline.job import Options
from oplink.steps.supply import best_supply, offered, supply


def build_for_model(
    path: Path, selected: dict[str, Any], settings: Options, cache: Cache
) -> list[Bundle]:
    """A RECIPE among the selectors is searched before the catalog's. Exits if nothing is needed."""
    model = read_model(path)
    ops, platforms = model.graph.ops, dict.fromkeys(selected["platforms"] or [WINDOWS])
    hosts: list[Host] = [lookup.host(name) for name in dict.fromkeys(selected["hosts"])]
    if selected["core_file"]:
        if hosts or list(platforms) != [WINDOWS]:
            raise UsageError("--core stands for a Windows host.", "Drop --host and --platform.")
        core = file_core(selected["core_file"], cache)
        hosts, settings = [file_host(core)], replace(settings, core=core)
    elif not hosts and selected["recipe"]:
        hosts = [lookup.select(selected["recipe"], route=selected["route"])[-1].host]
    elif not hosts:
        hosts = [best_supply(ops).host]
    supplies = [
        supply(ops, host, offered(host, platform, selected["route"], selected["recipe"]))
        for host in hosts
        for platform in platforms
    ]
    for found in supplies:
        require_supplied(found)
    for name in dict.fromkeys(found.host.name for found in supplies if not found.supplied):
        echo(f"The core of {name} has every op of this model, so there is nothing to build.")
    bundles = [bundle for found in supplies for bundle in build_for(model, found, settings, cache)]
    if not bundles:
        raise click.exceptions.Exit
    return bundles
