"""Starting TF Java 1.2.0 from oplink's native jar under Wine, beside 1.1.0 from upstream's."""

import re
import statistics
from collections.abc import Iterator
from pathlib import Path

from support import programs

from oplink import api, files
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts.runners import JAVA_ENV, class_path
from oplink.toolchains import jdk
from oplink.toolchains.machine import machine_for

COLUMNS = ("Start", "Time", "1.1.0, ms", "1.2.0, ms", "Ratio")
PEER, OURS = "tfjava-1.1.0", "tfjava-1.2.0"
TURNS = {"The first, which unpacks the core": 3, "A later one": 11}


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    """Each turn is a new process for each side. The ratio is the median of those of the turns."""
    machine = machine_for(WINDOWS, cache)
    (bundle,) = api.core(OURS, out=work, formats=["jar"], verify=False).bundles
    jars = {
        PEER: class_path(lookup.host(PEER), WINDOWS, cache),
        OURS: [*map(cache.fetch, lookup.host(OURS).jars), bundle.packages[0]],
    }
    source = Path(__file__).with_name("programs") / "Start.java"
    classes = programs.javac([source], jars[PEER], work / "classes", cache)
    java = jdk.program(jdk.pinned(WINDOWS, cache), "java", WINDOWS)

    def start(host: str, *, first: bool) -> list[int]:
        if first:
            files.remove_tree(work / host)
        args = [f"-Dorg.bytedeco.javacpp.cachedir={machine.path(work / host)}", "-cp"]
        args += [machine.path_list([classes, *jars[host]]), "Start"]
        finished = machine.run(java, args, cwd=work, env=JAVA_ENV, timeout=600)
        if not (figures := re.search(r"started 3 (\d+) (\d+)", finished.output)):
            raise RunError(f"{host} did not start:\n{finished.tail()}")
        return list(map(int, figures.groups()))

    for later, (title, turns) in enumerate(TURNS.items()):
        found: dict[str, list[list[int]]] = {PEER: [], OURS: []}
        for turn in range(turns):
            for host in (PEER, OURS) if turn % 2 else (OURS, PEER):
                found[host].append(start(host, first=not later))
        for column, kind in enumerate(("clock", "processor")):
            old, new = ([figures[column] for figures in found[host]] for host in (PEER, OURS))
            ratio = statistics.median(a / b for a, b in zip(new, old, strict=True))
            times = (f"{statistics.median(one):,.0f}" for one in (old, new))
            yield title, kind, *times, f"{ratio:.2f}"
