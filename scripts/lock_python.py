"""Choose the wheels that each Python host and its wheel require, and write them to recipes/records.

    python scripts/lock_python.py [HOST...]

They serve only the run check. With hosts named, it keeps what is recorded of the others. It
needs uv.
"""

import sys
import tomllib
from typing import Any

import click
from packageurl import PackageURL
from packaging import tags
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename

from oplink import files, process
from oplink.bundles.manifest import encode
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, version_key
from oplink.catalog.pin import Pin
from oplink.cli.main import run
from oplink.errors import DownloadError
from oplink.hosts.python_packages import REQUIREMENTS, python_of, requirements_of
from oplink.packages.python.requirements import requirements, upstream_metadata
from oplink.routes.adapter.adapting import upstream_pins


def _pin(package: dict[str, Any], python: str) -> Pin:
    version, platforms = version_key(python), ["win_amd64"]
    usable = {*tags.cpython_tags(version, None, platforms)}
    usable |= {*tags.compatible_tags(version, None, platforms)}
    wheels = {wheel["url"].rpartition("/")[2]: wheel for wheel in package["wheels"]}
    fitting = (name for name in sorted(wheels) if parse_wheel_filename(name)[3] & usable)
    name = next(fitting)
    purl = PackageURL("pypi", None, package["name"], package["version"], {"file_name": name})
    return Pin(purl.to_string(), None, wheels[name]["hashes"]["sha256"], wheels[name].get("size"))


def _needed_by_wheel(host: Host, cache: Cache) -> list[str]:
    """What oplink's wheel requires, besides TensorFlow itself."""
    (pin,) = upstream_pins(*lookup.select(chosen=[host]))
    with archives.open_zip(cache.fetch(pin)) as upstream:
        lines = requirements(upstream_metadata(upstream), host.tensorflow)
    return [line for line in lines if Requirement(line).name != "tensorflow"]


def lock(host: Host, cache: Cache) -> list[Pin]:
    own = PackageURL.from_string(host.archives[WINDOWS].address)
    python = python_of(host)
    with cache.scratch() as work:
        wanted = [f"{own.name}=={own.version}", *_needed_by_wheel(host, cache)]
        (work / "wanted.txt").write_text("\n".join(wanted), "utf-8")
        argv = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", "--only-binary", ":all:"]
        argv += ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", python]
        finished = process.run([*argv, "wanted.txt", "-o", "pylock.toml"], cwd=work)
        if finished.code != 0:
            raise DownloadError(f"uv cannot resolve {own.name} {own.version}:\n{finished.tail()}")
        packages = tomllib.loads((work / "pylock.toml").read_text("utf-8"))["packages"]
    return [_pin(package, python) for package in packages if package["name"] != own.name]


@click.command(help=__doc__)
@click.argument("names", nargs=-1)
def command(names: tuple[str, ...]) -> None:
    hosts = [host for host in lookup.hosts().values() if host.traits.is_python]
    chosen = [lookup.host(name) for name in names] or hosts
    found = {h.name: lock(h, Cache()) if h in chosen else requirements_of(h) for h in hosts}
    files.write_whole(REQUIREMENTS, encode(found))


if __name__ == "__main__":
    run(command)
