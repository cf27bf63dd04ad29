"""Record the Unicode tables of tensorflow-text's pinned Linux wheels, for its Windows libraries.

    python scripts/record_unicode.py

It writes recipes/tensorflow-text/unicode. docs/dev/binary-patches.md explains the method.
"""

import gzip
from collections.abc import Iterator
from functools import cache
from pathlib import PurePosixPath

import msgspec
from unicode_tables import normalization, properties, regex
from unicode_tables.binaries import Dll, LinuxLibrary

from oplink import files
from oplink.cache.archives import read_members
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Platform
from oplink.linking.binary_patches import code_hash
from oplink.routes.adapter.unicode_tables import UnicodeTables

FOLDER = lookup.recipe_folder("tensorflow-text")
ADAPTED = "2.10.0"
SETS = {"re2-11.0": "2.7.3", "re2-15.0": "2.18.1", "re2-15.1": "2.22.0", "icu-16.0": "2.22.0"}
"""Each set of tables, and a release that has it."""
_WITH_RE2 = (
    "regex_split_ops",
    # From 2.11 to 2.20 the op uses the core's RE2, and a model builder has a copy of that.
    "pywrap_fast_bert_normalizer_model_builder",
    "libpybinds_library_common",
)


@cache
def _wheel(version: str, platform: Platform) -> dict[str, bytes]:
    releases = (target.release for target in lookup.all_targets() if target.folder == FOLDER)
    pin = next(release for release in releases if release.version == version).wheels[platform]
    members, _ = read_members(Cache().fetch(pin), ["*.so"])
    return {PurePosixPath(name).stem.lstrip("_"): data for name, data in members.items()}


def _linux(version: str, *names: str) -> Iterator[LinuxLibrary]:
    wheel = _wheel(version, "linux-x86_64")
    return (LinuxLibrary(wheel[name]) for name in names if name in wheel)


def translated(name: str, version: str) -> UnicodeTables:
    """The tables of the Linux release `version` that the set `name` holds."""
    windows, (family, _, unicode) = _wheel(ADAPTED, WINDOWS), name.partition("-")
    dlls = {library: Dll(data) for library, data in windows.items()}

    def old_and_new(library: str) -> tuple[LinuxLibrary, LinuxLibrary]:
        return next(_linux(ADAPTED, library)), next(_linux(version, library))

    if family == "re2":
        new = next(one for one in _linux(version, *_WITH_RE2) if "unicode_groups" in one)
        regex.translate(dlls["regex_split_ops"], next(_linux(ADAPTED, "regex_split_ops")), new)
    else:
        properties.translate(dlls, *old_and_new("sentence_breaking_ops"))
        normalization.translate(dlls["normalize_ops"], *old_and_new("normalize_ops"))
    writes = {
        code_hash(windows[library], library): dict(sorted(dll.writes.items()))
        for library, dll in sorted(dlls.items())
        if dll.writes
    }
    return UnicodeTables(1, f"{family.upper()}'s tables of Unicode {unicode}", writes)


if __name__ == "__main__":
    for name, version in SETS.items():
        recorded = gzip.compress(msgspec.json.encode(translated(name, version)), mtime=0)
        files.write_whole(FOLDER / "unicode" / f"{name}.json.gz", recorded)
