"""The protocol between oplink and the small program that runs inside a host.

The program reads `plan.txt` in its working folder: UTF-8, one step a line, fields between tabs,
lists between commas.

    ops                                       output 0 is the OpList of all registered ops
    load   PATH                               output 0 is the library's OpList
    graph  FILE TARGETS FETCHES               import, run each target, then fetch
    model  FOLDER TAGS FEED FETCHES xHEX...   load a SavedModel; feed it strings, if FEED is set
    serve  FOLDER TAGS xSIGNATURE FEEDS FETCHES CODEC INPUTS OUTPUTS
                                              load a SavedModel, and keep it for calls
    ports  FOLDER TAGS TENSORS                only in the reference: load a SavedModel; output 0 is
                                              JSON, with the type and the shape of each tensor

For step N it writes each output's raw bytes to `N.0`, `N.1`..., and then `N.ok`; or else `N.error`,
and then `N.failed`. A step with neither is the one that took the host down. Whatever the program is
doing, it ends when `plan.txt` is removed.

`serve` is a plan's last step, and each later number is a call, which starts when `N.go` appears.
The graph in the file CODEC makes and stores the call's tensors, so that no program needs to know
their types. Fed N as `call:0`, it reads `N.in` and gives INPUTS, which the program feeds to the
model as FEEDS. Fed N again, and the model's FETCHES as OUTPUTS, its node `write` writes `N.0`.
A call's error starts with `status CODE: `, or with the class of Java's exception.

Each side waits only for empty files. On Windows, one that was just renamed may still be locked.
"""

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

from oplink.errors import InputError, RunError, UsageError
from oplink.process import Finished
from oplink.toolchains.machine import Machine

ASK_DOCTOR = "`oplink doctor --error -` explains the known messages."


@dataclass(frozen=True)
class Runner:
    """A host that is ready to follow plans."""

    name: str
    machine: Machine
    start: Callable[[Path, float], Finished]
    """Takes the working folder and a time-out."""


@dataclass(frozen=True)
class Step:
    title: str
    fields: tuple[str, ...]


@dataclass(frozen=True)
class StepResult:
    outputs: tuple[bytes, ...]
    error: str | None


def load_step(library: Path, runner: Runner) -> Step:
    return Step(f"loading {library.name}", ("load", runner.machine.path(library)))


def write_plan(steps: Sequence[Step], folder: Path) -> None:
    for step in steps:
        # A model's tags and names are in the fields, and must not become steps of their own.
        if field := next(filter(re.compile(r"[\t\n\r\0]").search, step.fields), None):
            raise InputError(f"{field!r} has a control character, which stops {step.title}.")
    plan = "".join("\t".join(step.fields) + "\n" for step in steps)
    (folder / "plan.txt").write_bytes(plan.encode())


def outcome_of(number: int, folder: Path) -> StepResult | None:
    """None if the step has not ended."""
    error = folder / f"{number}.error"
    if error.exists():
        return StepResult((), error.read_text("utf-8", errors="replace"))
    if (folder / f"{number}.ok").exists():
        outputs = takewhile(Path.exists, (folder / f"{number}.{index}" for index in count()))
        return StepResult(tuple(path.read_bytes() for path in outputs), None)
    return None


def follow(runner: Runner, steps: Sequence[Step], folder: Path) -> list[StepResult]:
    """Run the steps in one process of the host."""
    write_plan(steps, folder)
    timeout = run_timeout()
    finished = runner.start(folder, timeout)
    outcomes = []
    for number, step in enumerate(steps):
        if (outcome := outcome_of(number, folder)) is None:
            raise fallen(runner, step, finished, timeout)
        outcomes.append(outcome)
    return outcomes


def run_timeout() -> float:
    with suppress(ValueError):
        if (seconds := float(os.environ.get("OPLINK_RUN_TIMEOUT", "600"))) > 0:
            return seconds
    raise UsageError("OPLINK_RUN_TIMEOUT is not a number above 0.", "Give it in seconds.")


def fallen(runner: Runner, step: Step, finished: Finished, timeout: float) -> RunError:
    if finished.code is None:
        return RunError(
            f"{runner.name} hung at {step.title}, and was stopped after {timeout:g} s.",
            "If the machine is only slow, raise OPLINK_RUN_TIMEOUT.",
        )
    code = exit_code(finished.code)
    return RunError(
        f"{runner.name} crashed at {step.title} (exit code {code}):\n{finished.tail(25)}",
        ASK_DOCTOR,
    )


def exit_code(code: int) -> str:
    """As Windows' documents write it."""
    return f"0x{code:X}" if code > 255 else str(code)
