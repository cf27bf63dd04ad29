"""Choose the wheels that each Python host and its wheel require, and write them to recipes/records.

    python scripts/lock_python.py [HOST...]

They serve only the run check, in each Python that the host supports. With hosts named, it keeps
what is recorded of the others. It needs uv.
"""

import json
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import click
import msgspec
from packageurl import PackageURL
from packaging import tags
from packaging.utils import parse_wheel_filename

from oplink import files, process
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import index, lookup, records
from oplink.catalog.hosts import WINDOWS, Host, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.python_wheels import changes_for, upstream_pins
from oplink.cli.main import run
from oplink.errors import DownloadError
from oplink.hosts.python_packages import REQUIREMENTS, environments
from oplink.packages.python.requirements import requirements, wheel_metadata

UNUSED = ("jax",)
"""TensorFlow 2.12 requires it for a Lite converter, and it has no wheel for Python 3.8."""
FOR_THE_CALLS = ("tqdm",)


def _pin(package: dict[str, Any], python: str) -> Pin:
    version, platforms = version_key(python), ["win_amd64"]
    usable = {*tags.cpython_tags(version, None, platforms)}
    usable |= {*tags.compatible_tags(version, None, platforms)}
    wheels = {wheel["url"].rpartition("/")[2]: wheel for wheel in package["wheels"]}
    fitting = (name for name in sorted(wheels) if parse_wheel_filename(name)[3] & usable)
    name = next(fitting)
    purl = PackageURL("pypi", None, package["name"], package["version"], {"file_name": name})
    return Pin(purl.to_string(), None, wheels[name]["hashes"]["sha256"], wheels[name].get("size"))


def _needed_by_wheels(host: Host, cache: Cache) -> list[str]:
    lines = []
    for target in index.offered(host):
        with archives.open_zip(cache.fetch(*upstream_pins(target))) as upstream:
            lines += requirements(wheel_metadata(upstream), changes_for(target), host.minor)
    return lines


def lock(host: Host, cache: Cache, python: str) -> list[Pin]:
    """TensorFlow's wheel comes first. An old Python may have only an earlier patch release."""
    own = PackageURL.from_string(host.archives[WINDOWS].address)
    with cache.scratch() as work:
        wanted = [f"{name}~={host.minor}.0,<={own.version}" for name in (own.name, "tensorflow")]
        wanted += [*_needed_by_wheels(host, cache), *FOR_THE_CALLS]
        (work / "wanted.txt").write_text("\n".join(wanted), "utf-8")
        (work / "unused.txt").write_text("\n".join(UNUSED), "utf-8")
        argv = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary", ":all:"]
        argv += ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", python]
        argv += ["--excludes", "unused.txt", "wanted.txt", "-o", "pylock.toml"]
        if (finished := process.run(argv, cwd=work)).code != 0:
            raise DownloadError(f"uv cannot resolve {host.name} in {python}:\n{finished.tail()}")
        packages = tomllib.loads((work / "pylock.toml").read_text("utf-8"))["packages"]
    first = [one for one in packages if one["name"] == own.name]
    # The wheel `tensorflow` is an empty shell, or else the same as the host's.
    others = [one for one in packages if one["name"] not in (own.name, "tensorflow")]
    return [_pin(one, python) for one in (*first, *others)]


def _table(rows: dict[str, Any]) -> str:
    lines = (f"{json.dumps(key)}: {msgspec.json.encode(row).decode()}" for key, row in rows.items())
    return "{\n" + ",\n".join(lines) + "\n}"


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    every = (host for host in lookup.hosts().values() if host.traits.is_python)
    hosts, wheels = (dict(environments().hosts), dict(environments().wheels)) if names else ({}, {})
    with ThreadPoolExecutor(8) as pool:  # they mostly wait for the index
        jobs = {
            (host.name, python): pool.submit(lock, host, Cache(), python)
            for host in [lookup.host(name) for name in names] or every
            for python in records.releases()["tensorflow"][host.tensorflow].pythons[WINDOWS]
        }
    hosts |= {name: {} for name, _ in jobs}
    for (name, python), job in jobs.items():
        hosts[name][python] = tuple(pin.file_name for pin in job.result())
        wheels |= {pin.file_name: pin for pin in job.result()}
    used = {name for locked in hosts.values() for listed in locked.values() for name in listed}
    kept = {name: wheels[name] for name in sorted(used)}
    text = f'{{\n"hosts": {_table(hosts)},\n"wheels": {_table(kept)}\n}}\n'
    files.write_whole(REQUIREMENTS, text.encode())


if __name__ == "__main__":
    run(command)
