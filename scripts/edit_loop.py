"""Time a rebuild of a user's op after a change to one file: python scripts/edit_loop.py

Each time is the median of several whole runs of `oplink build --no-verify`. The compiler's and
the linker's share is Bazel's critical path. All the rest, Bazel's start included, is oplink's.
"""

import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

from oplink.cache.store import Cache
from oplink.errors import OplinkError
from oplink.routes.source.scaffold import write_op

HOST = "tfjava-1.1.0"
_CRITICAL_PATH = re.compile(r"Critical Path: ([\d.]+)s")


def edit_loop(work: Path, runs: int = 3) -> dict[str, float]:
    """The seconds of each row of the benchmark. `work` is an empty folder."""
    write_op(work / "op")
    _build(work)
    times = []
    for run in range(runs):
        with (work / "op" / "scale_by.cc").open("a") as source:
            source.write(f"int edit_{run};\n")
        times.append(_build(work))
    return {
        "an op of one's own for TF Java 1.1.0, after an edit": statistics.median(
            total for total, _ in times
        ),
        "peer: MSVC within that": statistics.median(tools for _, tools in times),
        "oplink and Bazel within that": statistics.median(total - tools for total, tools in times),
    }


def _build(work: Path) -> tuple[float, float]:
    argv = [sys.executable, "-m", "oplink", "build", "./op", "--host", HOST, "--no-verify"]
    start = time.perf_counter()
    done = subprocess.run(argv, cwd=work, capture_output=True, text=True)
    total = time.perf_counter() - start
    if done.returncode != 0 or not (tools := _CRITICAL_PATH.search(done.stderr)):
        raise OplinkError(f"The build failed, or compiled nothing:\n{done.stderr[-2000:]}")
    return total, float(tools[1])


if __name__ == "__main__":
    with Cache().scratch() as folder:
        for row, seconds in edit_loop(folder).items():
            print(f"{seconds:6.2f} s  {row}")
