"""Measure every host's real Windows core, and write the results to recipes/records.

    python scripts/survey.py [--host HOST]... [runtime] [cores] [symbols] [ops]

runtime  the exports of VC runtime 14.29
cores    each core's size and fingerprint, and whether it needs AVX
symbols  which TF versions export the C API, each C++ name, and what op libraries import
ops      the ops that each core registers when it runs (needs Windows or Wine)

With --host it measures only that host, and keeps what is recorded of the others.
"""

import gzip
from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

import click

from oplink import files
from oplink.binary.avx import needs_avx
from oplink.binary.demangle import qualified
from oplink.binary.pe import Image, open_image
from oplink.bundles.manifest import encode
from oplink.cache import conda
from oplink.cache.store import Cache
from oplink.catalog import fingerprints, lookup, records
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.records import RECORDS, CoreRecord, Group
from oplink.catalog.rules import tools
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.errors import InputError
from oplink.hosts.provide import own_core
from oplink.hosts.runners import c_runner
from oplink.linking.libraries import core_imports, is_python_extension
from oplink.routes.wheel.windows import read_wheel
from oplink.runcheck.check import registered_ops
from oplink.toolchains.machine import machine_for, runtime_dlls

T = TypeVar("T")


def write(name: str, value: object) -> None:
    files.write_whole(RECORDS / f"{name}.json", encode(value))


def grouped(names_by_owner: Mapping[str, set[str]]) -> list[Group]:
    groups: dict[tuple[str, ...], list[str]] = {}
    for name in sorted(set().union(*names_by_owner.values())):
        owners = tuple(owner for owner, names in names_by_owner.items() if name in names)
        groups.setdefault(owners, []).append(name)
    return [Group(owners, tuple(names)) for owners, names in groups.items()]


def by_owner(owners_by_name: Mapping[str, frozenset[str]]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for name, owners in owners_by_name.items():
        for owner in owners:
            found.setdefault(owner, set()).add(name)
    return found


def in_order(found: Mapping[str, T]) -> dict[str, T]:
    """What is known of the catalog's hosts, in its order."""
    return {name: found[name] for name in lookup.hosts() if name in found}


def runtime(_hosts: Sequence[Host], cache: Cache) -> None:
    exports = {}
    for path in runtime_dlls(conda.unpacked(tools().old_vc_runtime, cache)):
        with open_image(path) as image:
            exports[path.name.lower()] = sorted(image.exports)
    write("vc-runtime-14.29", exports)


def cores(hosts: Sequence[Host], cache: Cache) -> None:
    found, prints = dict(records.cores()), dict(fingerprints.recorded())
    for host in hosts:
        core = own_core(host, cache)
        if core.tensorflow != host.tensorflow:
            raise InputError(f"The core of {host.name} says that it is {core.tensorflow}.")
        with core.open() as image:
            found[host.name] = CoreRecord(core.name, len(image.data), needs_avx(image))
        binding = core.path.with_name(fingerprints.JAVA_BINDING)
        prints[host.name] = fingerprints.HostPrint(
            fingerprints.of_file(core.path),
            fingerprints.of_file(binding) if host.traits.takes_jars and binding.exists() else None,
        )
    write("cores", in_order(found))
    write("fingerprints", in_order(prints))


def symbols(hosts: Sequence[Host], cache: Cache) -> None:
    chosen = [host for host in hosts if host.traits.cut_from_wheel]
    if not chosen:
        return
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
    exported, named = by_owner(records.symbols()), by_owner(records.cpp_names())
    for host in chosen:
        with own_core(host, cache).open() as image:
            exported[host.minor] = {
                name for name in image.exports if name in wanted or name.startswith(("TF_", "TFE_"))
            }
            names = map(qualified, image.exports)
            named[host.minor] = {name for name in names if name.startswith(records.CPP_SPACES)}
    minors = [host.minor for host in lookup.wheel_cores() if host.minor in exported]
    write("symbols", grouped({minor: exported[minor] for minor in minors}))
    text = encode(grouped({minor: named[minor] for minor in minors}))
    files.write_whole(RECORDS / records.CPP_NAMES, gzip.compress(text, mtime=0))


def ops(hosts: Sequence[Host], cache: Cache) -> None:
    machine = machine_for(WINDOWS, cache)
    found = by_owner(records.core_ops())
    for host in hosts:
        with cache.progress.step(host.name):
            # Python's core is the one that is cut from its wheel, which starts much sooner.
            standalone = lookup.wheel_core(host.minor) if host.traits.is_python else host
            runner = c_runner(host.name, own_core(standalone, cache).path, machine, cache)
            found[host.name] = set(registered_ops(runner, cache))
    write("core-ops", grouped(in_order(found)))


PARTS: dict[str, Callable[[Sequence[Host], Cache], None]] = {
    f.__name__: f for f in (runtime, cores, symbols, ops)
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--host", "names", multiple=True, help="Measure only this host. Repeatable.")
def command(parts: tuple[str, ...], names: tuple[str, ...]) -> None:
    hosts = [lookup.host(name) for name in names or lookup.hosts()]
    cache = Cache(progress=TerminalProgress())
    for part in parts or [part for part in PARTS if part != "runtime" or not names]:
        with cache.progress.step(part):
            PARTS[part](hosts, cache)


if __name__ == "__main__":
    run(command)
