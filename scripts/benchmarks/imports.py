"""Importing each wheel under Wine and upstream's on Linux, as a share of importing TensorFlow.

Each import has a process of its own, and pays for all that TensorFlow has not imported already.
"""

import json
import statistics
import subprocess
from collections.abc import Iterator
from pathlib import Path

from record_answers import create_environment, select

from oplink import api, files
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts.python_packages import install
from oplink.hosts.python_runner import interpreter, run_python
from oplink.toolchains.machine import machine_for

COLUMNS = ("Import", "Linux", "Windows", "Ratio")
HOST = "python-2.22"
PROGRAM = Path(__file__).parent / "programs/import_times.py"
TURNS = 5
"""After one that compiles the bytecode."""
# The environment of each, with the last TensorFlow that it supports.
LINUX = {
    "tensorflow_text": "text-later",
    "tensorflow_addons": "addons-calls",
    "tensorflow_io": "io-calls",
}
Times = list[float]
"""The seconds of TensorFlow, and of the module."""


def _share(turns: list[Times]) -> tuple[float, str]:
    share = statistics.median(own / tensorflow for tensorflow, own in turns)
    tensorflow, own = map(statistics.median, zip(*turns, strict=True))
    return share, f"{share:.1%} ({own:.2f} s after {tensorflow:.1f} s)"


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    for module in LINUX:
        api.build(module.replace("_", "-"), hosts=[HOST], out=work, verify=False)
    install(list(work.glob("*.whl")), work / "site")
    windows, result = machine_for(WINDOWS, cache), work / "times.json"
    python, machine = interpreter(lookup.host(HOST), windows, cache, [work / "site"])

    def turn(linux: Path, module: str) -> tuple[Times, Times]:
        subprocess.run([linux, PROGRAM, result, module], capture_output=True, check=True)
        theirs = json.loads(result.read_bytes())
        args = [windows.path(PROGRAM), windows.path(result), module]
        if (finished := run_python(python, args, machine, work, 1800)).code != 0:
            raise RunError(f"Importing {module} failed under Wine:\n{finished.tail()}")
        return theirs, json.loads(result.read_bytes())

    for module, name in LINUX.items():
        ((environment, version),) = select(name)
        linux = create_environment(environment, [f"{module}=={version}"], work / name)
        _, *turns = (turn(linux, module) for _ in range(1 + TURNS))
        (theirs, on_linux), (ours, on_windows) = (_share([t[n] for t in turns]) for n in (0, 1))
        files.remove_tree(work / name)
        yield module, on_linux, on_windows, f"{ours / theirs:.2f}"
