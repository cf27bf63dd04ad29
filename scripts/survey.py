"""Measure every host's real Windows core, and write the results to recipes/records.

    python scripts/survey.py [runtime] [cores] [symbols] [ops]

runtime  the exports of VC runtime 14.29
cores    each core's size, and whether it needs AVX
symbols  which TF versions export the C API, and the imports of the catalog's op libraries
ops      the ops that each core registers when it runs (needs Windows or Wine)
"""

from collections.abc import Callable, Mapping

import click

from oplink import files
from oplink.binary.avx import needs_avx
from oplink.binary.pe import Image, open_image
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.records import RECORDS, CoreRecord, Group
from oplink.catalog.rules import tools
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.errors import InputError
from oplink.inputs import conda
from oplink.inputs.cache import Cache
from oplink.pipeline.hosts import own_core
from oplink.pipeline.wheel_route import read_wheel
from oplink.steps.libraries import core_imports, is_python_extension
from oplink.steps.manifest import encode
from oplink.steps.runcheck.check import registered_ops
from oplink.steps.runcheck.runners import c_runner
from oplink.tools.machine import machine_for, runtime_dlls


def write(name: str, value: object) -> None:
    files.write_whole(RECORDS / f"{name}.json", encode(value))


def grouped(names_by_owner: Mapping[str, set[str]]) -> list[Group]:
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(set().union(*names_by_owner.values())):
        owners = tuple(owner for owner, names in names_by_owner.items() if name in names)
        groups.setdefault(owners, []).append(name)
    return [Group(owners, tuple(names)) for owners, names in groups.items()]


def runtime(cache: Cache) -> None:
    exports = {}
    for path in runtime_dlls(conda.unpacked(tools().old_vc_runtime, cache)):
        with open_image(path) as image:
            exports[path.name.lower()] = sorted(image.exports)
    write("vc-runtime-14.29", exports)


def cores(cache: Cache) -> None:
    found = {}
    for host in lookup.hosts().values():
        core = own_core(host, cache)
        if core.tensorflow != host.tensorflow:
            raise InputError(f"The core of {host.name} says that it is {core.tensorflow}.")
        with core.open() as image:
            found[host.name] = CoreRecord(core.name, len(image.data), needs_avx(image))
    write("cores", found)


def symbols(cache: Cache) -> None:
    releases = {
        (target.recipe.name, target.release.version): target
        for target in lookup.all_targets()
        if (target.platform, target.route) == (WINDOWS, "wheel")
    }
    wanted = {
        name
        for target in releases.values()
        for origin, data in read_wheel(target, cache)[0].items()
        if not is_python_extension(image := Image(data, origin))
        for name in core_imports(image)
    }
    exported = {}
    for host in lookup.wheel_cores():
        with own_core(host, cache).open() as image:
            exported[host.minor] = {
                name for name in image.exports if name in wanted or name.startswith(("TF_", "TFE_"))
            }
    write("symbols", grouped(exported))


def ops(cache: Cache) -> None:
    machine = machine_for(WINDOWS, cache)
    found = {}
    for host in lookup.hosts().values():
        with cache.progress.step(host.name):
            runner = c_runner(host.name, own_core(host, cache).path, machine, cache)
            found[host.name] = set(registered_ops(runner, cache))
    write("core-ops", grouped(found))


PARTS: dict[str, Callable[[Cache], None]] = {f.__name__: f for f in (runtime, cores, symbols, ops)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
def command(parts: tuple[str, ...]) -> None:
    cache = Cache(progress=TerminalProgress())
    for part in parts or PARTS:
        with cache.progress.step(part):
            PARTS[part](cache)


if __name__ == "__main__":
    run(command)
