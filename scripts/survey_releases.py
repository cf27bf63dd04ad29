"""Record which TensorFlow and which Pythons each upstream release is for, in recipes/records.

    python scripts/survey_releases.py

The Pythons come from the names of the wheels. A package that does not share TensorFlow's version
numbers says in its wheel which TensorFlow it was compiled for, so a new release is downloaded once.
"""

import re
from collections import defaultdict
from fnmatch import fnmatchcase

import click
from packageurl import PackageURL
from packaging.utils import parse_wheel_filename
from packaging.version import Version
from pypi_simple import DistributionPackage

from oplink import files
from oplink.bundles.manifest import encode
from oplink.cache import archives
from oplink.cache.registries import new_session, python_files
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import Platform, minor, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.records import ReleaseRecord
from oplink.cli.main import run

SAME_NUMBERS = ("tensorflow", "tensorflow-text")
STATED = {
    "tensorflow-addons": ("/resource_loader.py", r'MIN_TF_VERSION_FOR_ABI\w* = "(\d+\.\d+)'),
    "tensorflow-io": ("/METADATA", r"(?m)^Requires-Dist: tensorflow(?!-)[^;\n]*?[>=]=(\d+\.\d+)"),
}
"""The file of a wheel that names its TensorFlow, and how."""
TAGS: dict[str, Platform] = {
    "win_amd64": "windows-x86_64",
    "manylinux*_x86_64": "linux-x86_64",
    "manylinux*_aarch64": "linux-arm64",
    "macosx*_x86_64": "macosx-x86_64",
    "macosx*_arm64": "macosx-arm64",
}


def stated(name: str, wheel: DistributionPackage) -> str | None:
    ending, pattern = STATED[name]
    purl = PackageURL("pypi", None, name, wheel.version, {"file_name": wheel.filename})
    pin = Pin(purl.to_string(), None, wheel.digests["sha256"], wheel.size)
    with Cache().scratch() as folder, archives.open_zip(Cache(folder).fetch(pin)) as archive:
        texts = (archive.read(one).decode() for one in archive.namelist() if one.endswith(ending))
        return next(iter(re.findall(pattern, "\n".join(texts))), None)


def pythons(wheels: list[DistributionPackage]) -> dict[Platform, tuple[str, ...]]:
    found: dict[Platform, set[str]] = defaultdict(set)
    for tag in (tag for wheel in wheels for tag in parse_wheel_filename(wheel.filename)[3]):
        for pattern, platform in TAGS.items():
            if tag.interpreter.startswith("cp3") and fnmatchcase(tag.platform, pattern):
                found[platform].add(f"3.{tag.interpreter[3:]}")
    return {one: tuple(sorted(found[one], key=version_key)) for one in sorted(found)}


def releases(name: str) -> dict[str, ReleaseRecord]:
    wheels: dict[Version, list[DistributionPackage]] = defaultdict(list)
    for file in python_files(name, new_session()):
        if file.package_type == "wheel" and file.version and not file.is_yanked:
            wheels[Version(file.version)].append(file)
    found = {}
    known = {version: one.tensorflow for version, one in records.releases().get(name, {}).items()}
    # What has run counts before what a wheel states.
    ran = (t for t in lookup.all_targets() if t.recipe.name == name and t.status == "run-checked")
    known |= {target.release.version: target.release.tensorflow[0] for target in ran}
    for version in (one for one in sorted(wheels) if not one.is_prerelease):
        if name in SAME_NUMBERS:
            tensorflow = minor(str(version)) if version.major else None
        elif str(version) in known:
            tensorflow = known[str(version)]
        else:
            tensorflow = stated(name, max(wheels[version], key=lambda f: "win_amd" in f.filename))
        if tensorflow:
            found[str(version)] = ReleaseRecord(tensorflow, pythons(wheels[version]))
    return found


@click.command(help=__doc__)
def command() -> None:
    found = {name: releases(name) for name in (*SAME_NUMBERS, *STATED)}
    files.write_whole(records.RECORDS / "releases.json", encode(found))


if __name__ == "__main__":
    run(command)
