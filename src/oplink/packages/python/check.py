"""The run check of a wheel: install it beside real TensorFlow, and use it as people do."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from oplink.cache.store import Cache
from oplink.catalog.targets import Target
from oplink.errors import RunError
from oplink.hosts.python_packages import install
from oplink.hosts.python_runner import SCRIPTS, interpreter, run_python
from oplink.toolchains.machine import machine_for

CALLS_FILE = "python-calls.json"
"""In the recipe's folder: what PUBLIC_CALLS gives with upstream's wheel on Linux."""
EARLIER_CALLS_FILE = "python-calls-earlier.json"
"""For each earlier release, the calls that give something else. One that it lacks is {}."""
PUBLIC_CALLS = SCRIPTS / "public_calls.py"
MODEL_GRAPH = "sentencepiece.pb"
_SECONDS = 1800


def check_wheel(wheel: Path, target: Target, cache: Cache) -> None:
    """The bundle's own run check has run the recorded cases, on the same libraries and host."""
    machine = machine_for(target.platform, cache)
    step = cache.progress.step(f"Install it, and run it in {target.host.name}")
    with step, cache.scratch() as work:
        install([wheel], work / "site")
        python, machine = interpreter(target.host, machine, cache, [work / "site"])
        args = [machine.path(p) for p in (PUBLIC_CALLS, target.answers_folder / MODEL_GRAPH, work)]
        finished = run_python(python, args, machine, work, _SECONDS)
        if finished.code:
            raise RunError(f"{wheel.name} fails in {target.host.name}:\n{finished.tail(30)}")
        found = json.loads((work / "calls.json").read_bytes())
    if faults := list(differences(found, linux_calls(target))):
        raise RunError("\n  ".join([f"{wheel.name} does not give Linux's answers:", *faults]))


def linux_calls(target: Target) -> dict[str, Any]:
    usual, earlier = (
        json.loads((target.folder / name).read_bytes()) for name in (CALLS_FILE, EARLIER_CALLS_FILE)
    )
    return {**usual, **earlier.get(target.release.version, {})}


def differences(found: Mapping[str, Any], recorded: Mapping[str, Any]) -> Iterator[str]:
    for call, ways in recorded.items():
        for way, expected in ways.items():
            if (got := found.get(call, {}).get(way)) != expected:
                yield f"{call}, {way}: {got}, not {expected}"
