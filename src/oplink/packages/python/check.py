"""The run check of a wheel: install it beside real TensorFlow, and use it as people do."""

import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from oplink.cache.store import Cache
from oplink.catalog.python_wheels import folder_of
from oplink.catalog.targets import Target
from oplink.errors import RunError
from oplink.hosts.python_packages import install, python_of
from oplink.hosts.python_runner import interpreter, run_python
from oplink.toolchains.machine import machine_for

PROGRAM = "python_calls.py"
"""In the recipe's folder, as the next two are. It calls the package's public API."""
CALLS_FILE = "python-calls.json"
"""What PROGRAM gives with upstream's wheel on Linux."""
EARLIER_CALLS_FILE = "python-calls-earlier.json"
"""For each earlier release, the calls that give something else. One that it lacks is {}."""
_SECONDS = 1800


def check_wheel(wheel: Path, target: Target, cache: Cache) -> None:
    """The bundle's own run check has run the recorded cases, on the same libraries and host."""
    machine = machine_for(target.platform, cache)
    step = cache.progress.step(f"Install it, and run it in Python {python_of(target.host)}")
    with step, cache.scratch() as work:
        install([wheel], work / "site")
        python, machine = interpreter(target.host, machine, cache, [work / "site"])
        paths = (folder_of(target) / PROGRAM, target.answers_folder, work)
        finished = run_python(python, list(map(machine.path, paths)), machine, work, _SECONDS)
        if finished.code:
            raise RunError(f"{wheel.name} fails in {target.host.name}:\n{finished.tail(30)}")
        found = json.loads((work / "calls.json").read_bytes())
    if faults := list(differences(found, linux_calls(target))):
        raise RunError("\n  ".join([f"{wheel.name} does not give Linux's answers:", *faults]))


def linux_calls(target: Target) -> dict[str, Any]:
    usual, earlier = (folder_of(target) / name for name in (CALLS_FILE, EARLIER_CALLS_FILE))
    others = json.loads(earlier.read_bytes()) if earlier.exists() else {}
    return {**json.loads(usual.read_bytes()), **others.get(target.release.version, {})}


def differences(found: Mapping[str, Any], recorded: Mapping[str, Any]) -> Iterator[str]:
    for call, ways in recorded.items():
        for way, expected in ways.items():
            if not _agree(got := found.get(call, {}).get(way), expected):
                yield f"{call}, {way}: {got}, not {expected}"


def _agree(got: object, expected: object) -> bool:
    """Another compiler, or another processor, rounds in another order."""
    if isinstance(got, list) and isinstance(expected, list):
        return len(got) == len(expected) and all(map(_agree, got, expected))
    if isinstance(got, float) and isinstance(expected, float):
        return math.isclose(got, expected, rel_tol=1e-4, abs_tol=1e-5)
    return got == expected
