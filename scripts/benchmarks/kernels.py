"""The same libraries of Addons and banded-matrices in the 2.10 core, relinked and adapted."""

import json
from collections.abc import Iterator
from pathlib import Path

from support.long_running import SERVER, windows_python

from oplink.binary.pe import Image, open_image
from oplink.bundles.build import build
from oplink.bundles.finished import unpack_libraries
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts.provide import own_core
from oplink.linking.relink import relink
from oplink.routes.adapter.dlls import build_adapter
from oplink.routes.job import Options
from oplink.toolchains.machine import machine_for

COLUMNS = ("Op", "Relinked, ms", "Ratio, one thread", "Relinked, ms", "Ratio, all threads")
JOBS = Path(__file__).parent / "programs/kernel_jobs.py"


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    """One process holds both, as the adapter registers its copies' ops under other names."""
    host, windows = lookup.host("core-2.10.1"), machine_for(WINDOWS, cache)
    core, paths = own_core(host, cache), []
    for recipe in ("tensorflow-addons", "banded-matrices"):
        (target,) = lookup.select(recipe, [host])
        bundle = build(target, Options(work, verify=False), cache)
        ops = {f"Adapted{op}": op for one in bundle.manifest.libraries for op in one.ops}
        adapter = build_adapter(f"{recipe}.dll", core.name, cache, ops=ops)
        paths.append(adapter)
        with open_image(adapter) as image:
            for path in unpack_libraries(bundle.path, work / recipe).values():
                copy = path.with_stem(f"adapted_{path.stem}")
                copy.write_bytes(
                    relink(Image(path.read_bytes(), path.name), image, adapter.name).image.data
                )
                paths += [path, copy]
    found = []
    for threads in ("1", "0"):
        args = ["-B", JOBS, work / "result.json", threads, core.path, *paths]
        windows_python(windows).run(*args, env={"PYTHONPATH": windows.path(SERVER)})
        found.append(json.loads((work / "result.json").read_bytes()))
    for op in found[0]:
        yield op, *(cell for one in found for cell in (f"{one[op][0]:.0f}", f"{one[op][1]:.2f}"))
