"""The run check of a wheel: install it beside real TensorFlow, and use it as people do."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from oplink.cache.store import Cache
from oplink.catalog.targets import Target
from oplink.errors import RunError
from oplink.hosts.python_packages import install
from oplink.hosts.python_runner import SCRIPTS, python_runner
from oplink.runcheck.check import run_check
from oplink.toolchains.machine import machine_for

CALLS_FILE = "python-calls.json"
"""In the recipe's folder: what PUBLIC_CALLS gives with upstream's wheel on Linux."""
EARLIER_CALLS_FILE = "python-calls-earlier.json"
"""For each earlier release, the calls that give something else. One that it lacks is {}."""
PUBLIC_CALLS = SCRIPTS / "public_calls.py"
MODEL_GRAPH = "sentencepiece.pb"


def check_wheel(wheel: Path, libraries: Mapping[str, str], target: Target, cache: Cache) -> None:
    """`libraries` maps the name of each op library to its place in the wheel."""
    machine = machine_for(target.platform, cache)
    with cache.scratch() as work:
        install([wheel], work / "site")
        args = [machine.path(target.answers_folder / MODEL_GRAPH), machine.path(work)]
        runner = python_runner(target.host, machine, cache, [work / "site"], args)
        paths = {name: work / "site" / place for name, place in libraries.items()}
        cases, folder = target.answers.cases, target.answers_folder
        run_check(runner, paths, cases, folder, cache, broken=target.broken)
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
