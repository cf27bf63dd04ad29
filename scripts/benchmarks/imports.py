"""Importing each wheel under Wine and upstream's on Linux, as a share of importing TensorFlow.

Each import has a process of its own, and pays for all that TensorFlow has not imported already.
"""

import json
import statistics
import subprocess
from collections.abc import Iterator, Sequence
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
TURNS = 9
"""After one that compiles the bytecode."""
# The environment of each, with the last TensorFlow that it supports.
LINUX = {
    "tensorflow_text": "text-later",
    "tensorflow_addons": "addons-calls",
    "tensorflow_io": "io-calls",
}
# What a wheel imports at its first use: a part that most programs want, and then the dearest.
PARTS = {"tensorflow_addons": ["image", "layers"], "tensorflow_io": ["audio", "experimental"]}
Times = list[float]
"""The seconds of TensorFlow, of the module, and of the module with each further part."""


def _share(turns: Sequence[Times], step: int) -> tuple[float, str]:
    share = statistics.median(times[step] / times[0] for times in turns)
    tensorflow, own = (statistics.median(times[n] for times in turns) for n in (0, step))
    return share, f"{share:.2%} ({own:.3f} s after {tensorflow:.1f} s)"


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    for module in LINUX:
        api.build(module.replace("_", "-"), hosts=[HOST], out=work, verify=False)
    install(list(work.glob("*.whl")), work / "site")
    windows, result = machine_for(WINDOWS, cache), work / "times.json"
    python, machine = interpreter(lookup.host(HOST), windows, cache, [work / "site"])

    def turn(linux: Path, module: str, parts: list[str]) -> tuple[Times, Times]:
        subprocess.run([linux, PROGRAM, result, module, *parts], capture_output=True, check=True)
        theirs = json.loads(result.read_bytes())
        args = [windows.path(PROGRAM), windows.path(result), module, *parts]
        if (finished := run_python(python, args, machine, work, 1800)).code != 0:
            raise RunError(f"Importing {module} failed under Wine:\n{finished.tail()}")
        return theirs, json.loads(result.read_bytes())

    for module, name in LINUX.items():
        ((environment, version),) = select(name)
        linux = create_environment(environment, [f"{module}=={version}"], work / name)
        parts = PARTS.get(module, [])
        _, *turns = (turn(linux, module, parts) for _ in range(1 + TURNS))
        files.remove_tree(work / name)
        linux_turns, windows_turns = zip(*turns, strict=True)
        for step, job in enumerate([module, *(f"and its {part}" for part in parts)], 1):
            theirs, on_linux = _share(linux_turns, step)
            ours, on_windows = _share(windows_turns, step)
            yield job, on_linux, on_windows, f"{ours / theirs:.2f}"
