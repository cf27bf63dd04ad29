"""Building the wheel for each Python host with a warm cache, beside the last release's for 2.22."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from support.releases import checkout
from support.tools import oplink

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog import lookup

COLUMNS = ("Host", "`--no-verify`, s", "Ratio", "With the run check, s", "Ratio")
RELEASE, PEER = "c344fa4", "python-2.22"


def _times(program: Callable[..., object], host: str, out: Path) -> list[float]:
    def seconds(*options: str) -> float:
        files.remove_tree(out)
        start = time.monotonic()
        program("build", "--host", host, "--out", out, *options)
        return time.monotonic() - start

    return [min(seconds("--no-verify") for _ in range(3)), min(seconds(), seconds())]


def rows(work: Path, _cache: Cache) -> Iterator[tuple[str, ...]]:
    released = {"PYTHONPATH": checkout(RELEASE) / "src", "PYTHONPYCACHEPREFIX": work / "bytecode"}
    peer = _times(partial(oplink, env=released), PEER, work / "out")
    yield f"peer: {PEER} at {RELEASE}", f"{peer[0]:.1f}", "", f"{peer[1]:.1f}", ""
    for host in (name for name, host in lookup.hosts().items() if host.traits.is_python):
        pairs = zip(_times(oplink, host, work / "out"), peer, strict=True)
        cells = [cell for own, theirs in pairs for cell in (f"{own:.1f}", f"{own / theirs:.2f}")]
        yield host, *cells
