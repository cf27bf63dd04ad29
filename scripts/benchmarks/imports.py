"""Importing each wheel under Wine and upstream's on Linux, as a share of importing TensorFlow."""

import json
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from record_answers import create_environment, select
from support.linux_tensorflow import run_linux

from oplink import api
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
RUNS = 3
"""The first compiles the bytecode."""
# The environment of each, with the last TensorFlow that it supports.
LINUX = {
    "tensorflow_text": "text-later",
    "tensorflow_addons": "addons-calls",
    "tensorflow_io": "io-calls",
}


def _least(run: Callable[[], object], result: Path) -> dict[str, float]:
    runs = []
    for _ in range(RUNS):
        run()
        runs.append(json.loads(result.read_bytes()))
    return {name: min(one[name] for one in runs[1:]) for name in runs[0]}


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    for module in LINUX:
        api.build(module.replace("_", "-"), hosts=[HOST], out=work, verify=False)
    install(list(work.glob("*.whl")), work / "site")
    windows, result = machine_for(WINDOWS, cache), work / "shares.json"
    python, machine = interpreter(lookup.host(HOST), windows, cache, [work / "site"])

    def under_wine() -> None:
        args = [windows.path(PROGRAM), windows.path(result), "tf_keras", *LINUX]
        if (finished := run_python(python, args, machine, work, 1800)).code != 0:
            raise RunError(f"The imports failed under Wine:\n{finished.tail()}")

    ours = _least(under_wine, result)
    for module, name in LINUX.items():
        ((environment, version),) = select(name)
        linux = create_environment(environment, [f"{module}=={version}"], work / name)
        on_linux = partial(run_linux, linux, PROGRAM, result, module)
        theirs = _least(on_linux, result)[module]
        yield module, f"{theirs:.1%}", f"{ours[module]:.1%}", f"{ours[module] / theirs:.2f}"
    yield "tf_keras, which TensorFlow 2.15 imports itself", "", f"{ours['tf_keras']:.1%}", ""
