"""contrib's ImageProjectiveTransform on its own core, and in a guest of TensorFlow 2.22."""

import json
from collections.abc import Iterator
from pathlib import Path

from support.long_running import SERVER, windows_python

from oplink.bundles.build import build
from oplink.bundles.finished import unpack_libraries
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts.provide import own_core
from oplink.routes.job import Options, Subset
from oplink.toolchains.machine import machine_for

COLUMNS = ("Input", "Own core, µs", "Guest, µs", "More, µs", "Ratio of speeds")
JOBS = Path(__file__).parent / "programs/guest_jobs.py"
LIBRARIES = {"core-1.15.5": "image_ops", "core-2.22.0": "tf1_image_ops"}


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    windows, found = machine_for(WINDOWS, cache), []
    for name, library in LIBRARIES.items():
        host = lookup.host(name)
        (target,) = lookup.select("tensorflow-contrib==1.15.5", [host])
        options = Options(work, verify=False, subset=Subset(frozenset([library]), None, "images"))
        path = unpack_libraries(build(target, options, cache).path, work / name)[library]
        args = ["-B", JOBS, work / "result.json", own_core(host, cache).path, path]
        windows_python(windows).run(*args, env={"PYTHONPATH": windows.path(SERVER)})
        found.append(json.loads((work / "result.json").read_bytes()))
    for size in found[0]:
        own, guest = (one[size] for one in found)
        yield size, f"{own:.1f}", f"{guest:.1f}", f"{guest - own:.1f}", f"{own / guest:.2f}"
