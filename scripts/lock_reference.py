"""Choose what the reference of `oplink compare` is made of, and write it to recipes/records.

    python scripts/lock_reference.py

For each minor version of TensorFlow that has a core, it pins upstream's Linux wheel, the wheels of
the op packages that were made for it, and a CPython of conda-forge.
"""

import asyncio
import os
import tomllib
from functools import cache
from pathlib import Path

import click
import msgspec
import rattler
from packageurl import PackageURL
from pypi_simple import DistributionPackage

from oplink import files
from oplink.cache import archives
from oplink.cache.registries import new_session, python_files
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import Host, minor, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.targets import Target
from oplink.cli.main import run
from oplink.compare import reference
from oplink.compare.reference import Reference
from oplink.errors import DownloadError

CASES = Path(__file__).with_name("cases")
PYTHONS = {(1, 0): "3.6", (2, 0): "3.8", (2, 14): "3.11"}
"""From which TensorFlow on."""
RUNTIME = ("python", "libffi", "libgcc", "libstdcxx")
"""The client uses ctypes and little else, so the rest of Python's requirements are left out."""
SMALL = ((2, 15), (2, 18))
"""The first and last that take tensorflow-cpu. Addons' libraries import what only the full wheel
exports, and the later releases of tensorflow-text have been run with no other."""

listed = cache(lambda project: python_files(project, new_session()))


def wheel(project: str, version: str, python: str) -> Pin:
    """Only its op libraries are used, so a package's wheel for another Python will do."""

    def fits(file: DistributionPackage) -> bool:
        return file.version == version and "linux" in file.filename and "x86_64" in file.filename

    tag = f"-cp{python.replace('.', '')}-"
    found = sorted(filter(fits, listed(project)), key=lambda f: (tag in f.filename, f.filename))
    if not found or (project in ("tensorflow", "tensorflow-cpu") and tag not in found[-1].filename):
        raise DownloadError(f"{project} {version} has no Linux wheel for Python {python}.")
    file = found[-1]
    purl = PackageURL("pypi", None, project, version, {"file_name": file.filename})
    return Pin(purl.to_string(), None, file.digests["sha256"], file.size)


def absent_ops(target: Target, pin: Pin) -> tuple[str, ...]:
    """Those of its answers whose names are in no library of the release's own wheel."""
    if target.answers_folder.name == target.release.version:
        return ()
    with archives.open_zip(Cache().fetch(pin)) as archive:
        data = b"".join(archive.read(name) for name in archive.namelist() if name.endswith(".so"))
    ops = sorted(op for library in target.answers.ops.values() for op in library)
    return tuple(op for op in ops if f"{op}\0".encode() not in data)


def lock(core: Host) -> Reference:
    version = version_key(core.minor)
    python = PYTHONS[max(start for start in PYTHONS if start <= version)]
    project = "tensorflow-cpu" if SMALL[0] <= version <= SMALL[1] else "tensorflow"
    tensorflow, packages = wheel(project, core.tensorflow, python), {}
    lacks: tuple[str, ...] = ()
    targets = lookup.recipe_targets(lookup.recipe_folder("tensorflow-text"), [core])
    for target in targets[-1:]:  # the newest release, if there is any
        packages["tensorflow-text"] = wheel("tensorflow-text", target.release.version, python)
        lacks = absent_ops(target, packages["tensorflow-text"])
    # The others load only in the TensorFlow in which their answers were recorded.
    for one in tomllib.loads((CASES / "environments.toml").read_text("utf-8"))["environment"]:
        recipe, recorded_in = one["recipe"], minor(one["tensorflow"].partition("==")[2])
        if recorded_in == core.minor and recipe in lookup.recipe_names() and recipe not in packages:
            own = "package" in one
            packages[recipe] = wheel(recipe, one["versions"][-1], python) if own else tensorflow
    return Reference(python, tensorflow, packages, lacks)


def cpython(version: str) -> list[Pin]:
    channel = os.environ.get("OPLINK_CONDA_CHANNEL") or "conda-forge"
    system = rattler.VirtualPackage.detect()
    specs = [f"python {version}.* *_cpython", "libstdcxx"]
    solving = rattler.solve(
        [channel], specs, platforms=["linux-64", "noarch"], virtual_packages=system
    )
    solved = {record.name.normalized: record for record in asyncio.run(solving)}
    pins = []
    for name in RUNTIME:
        record = solved[name]
        options = {"build": str(record.build), "subdir": record.subdir}
        options |= {"type": "tar.bz2"} if record.file_name.endswith(".tar.bz2") else {}
        purl = PackageURL("conda", None, name, str(record.version), options)
        pins.append(Pin(purl.to_string(), None, (record.sha256 or b"").hex(), record.size))
    return pins


def table(rows: dict[str, object]) -> str:
    """A line for each row."""
    lines = (f'    "{key}": {msgspec.json.encode(row).decode()}' for key, row in rows.items())
    return "{\n" + ",\n".join(lines) + "\n  }"


@click.command(help=__doc__)
def command() -> None:
    pythons = table({version: cpython(version) for version in PYTHONS.values()})
    references = table({core.minor: lock(core) for core in lookup.wheel_cores()})
    text = f'{{\n  "pythons": {pythons},\n  "references": {references}\n}}\n'
    files.write_whole(reference.RECORD, text.encode())


if __name__ == "__main__":
    run(command)
