"""A cache in which nothing has been derived yet, for the benchmark and the tests."""

from collections.abc import Sequence
from pathlib import Path

from oplink import files
from oplink.bundles.build import fetch
from oplink.cache.store import Cache
from oplink.catalog.targets import Target
from oplink.routes.job import Options


def cold_cache(folder: Path, targets: Sequence[Target], options: Options, cache: Cache) -> Path:
    """Make `folder` a cache that holds only the targets' downloads, which `cache` gives."""
    files.remove_tree(folder)
    for path in fetch(targets, options, cache):
        files.link_or_copy(path, folder / path.relative_to(cache.root.parent))
    return folder
