"""Build the op of `oplink new` for every core, and run it.

    nox -s own-op -- [HOST...]

Each minor version has headers of its own, and the catalog's source recipes use only a few.
It needs Windows or Wine, MSVC and Bazel.
"""

import sys

import click

from oplink import process
from oplink.bundles.finished import read_manifest
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.cli.main import run
from oplink.cli.text import echo
from oplink.routes.source.scaffold import write_op


def every_core() -> list[str]:
    """But for 1.5, whose wheel lacks the headers of nsync."""
    return [host.name for host in lookup.wheel_cores() if host.minor != "1.5"]


@click.command(help=__doc__)
@click.argument("hosts", nargs=-1)
def command(hosts: tuple[str, ...]) -> int:
    failed = 0
    with Cache().scratch() as work:
        write_op(work / "op")
        for host in hosts or every_core():
            argv = [sys.executable, "-m", "oplink", "build", "./op", "--host", host, "--out", host]
            finished = process.run(argv, cwd=work)
            bundle = next((work / host).glob("*.zip"), None)
            status = read_manifest(bundle).status if bundle else f"FAILED\n{finished.tail()}"
            echo(f"{host}: {status}")
            failed += status != "run-checked"
    return 1 if failed else 0


if __name__ == "__main__":
    run(command)
