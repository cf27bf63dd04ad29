"""Running trials in a host that has a bundle's libraries loaded."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from oplink.bundles.finished import read_manifest, unpack_libraries
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.hosts.plan import Runner, Step, StepResult, follow
from oplink.hosts.python_runner import SCRIPTS
from oplink.hosts.runners import c_runner, java_runner
from oplink.process import Finished
from oplink.toolchains.machine import machine_for
from trials.graphs import Definitions, Tensor, read_definitions
from trials.trial import Trial

HEAP_CHECKS = {"WINEDEBUG": "-all,warn+heap,err+heap"}
"""Wine then fills new and freed blocks, and reports misuse that it would forgive."""
CRASH = "The host crashed."
_NOT_REACHED = "The host had crashed before."
_TRIALS_A_PROCESS = 1000
"""Their graphs are on disk at once, and some hold a large model."""


@dataclass(frozen=True)
class Result:
    outputs: tuple[Tensor, ...] = ()
    error: str | None = None
    """In TF Java, the class of the exception stands for the status code."""

    def __str__(self) -> str:
        return self.error[-2000:] if self.error else ", ".join(map(repr, self.outputs))

    @property
    def crashed(self) -> bool:
        return (self.error or "").startswith(CRASH)

    def same_as(self, other: "Result") -> bool:
        return (
            _settled(self.error) == _settled(other.error)
            and len(self.outputs) == len(other.outputs)
            and all(map(_same_tensor, self.outputs, other.outputs))
        )


def _settled(error: str | None) -> object:
    """For a missing kernel, the core lists attributes and kernels in a hash table's order."""
    if error and "No OpKernel was registered" in error:
        return sorted(re.findall(r"\w+", error))
    return error


def _same_tensor(left: Tensor, right: Tensor) -> bool:
    if (left.dtype, left.shape) != (right.dtype, right.shape):
        return False
    if not left.dtype.startswith("float"):
        return left.values == right.values
    return all(
        math.isclose(one, other, rel_tol=1e-6) or (math.isnan(one) and math.isnan(other))
        for one, other in zip(left.values, right.values, strict=True)
    )


@dataclass(frozen=True)
class Side:
    runner: Runner
    libraries: Sequence[Path]
    cache: Cache
    _definitions: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def in_java(
        cls, host: Host, platform: Platform, libraries: Sequence[Path], cache: Cache
    ) -> "Side":
        machine = machine_for(platform, cache)
        runner = java_runner(host, replace(machine, env={**machine.env, **HEAP_CHECKS}), cache)
        return cls(runner, libraries, cache)

    def in_c(self, core: Path) -> "Side":
        """In a C client with no heap checks, whose time grows with the square of the strings."""
        machine = machine_for(WINDOWS, self.cache)
        return Side(c_runner("a C client", core, machine, self.cache), self.libraries, self.cache)

    @classmethod
    def in_linux_python(cls, python: Path, cache: Cache) -> "Side":
        """With the libraries of the tensorflow-text that is installed in its environment."""
        machine = machine_for("linux-x86_64", cache)
        package = next(python.parents[1].glob("lib/*/site-packages/tensorflow_text"))

        def start(folder: Path, timeout: float) -> Finished:
            return machine.run(
                python, [str(SCRIPTS / "follow_plan.py")], cwd=folder, timeout=timeout
            )

        return cls(Runner("Linux", machine, start), sorted(package.glob("python/*/*.so")), cache)

    @classmethod
    def of_bundle(cls, bundle: Path, folder: Path, cache: Cache) -> "Side":
        """Unpack the bundle into `folder`, for the Java host that it was built for."""
        manifest, libraries = read_manifest(bundle), [*unpack_libraries(bundle, folder).values()]
        return cls.in_java(lookup.host(manifest.host.name), manifest.platform, libraries, cache)

    @property
    def definitions(self) -> Definitions:
        """What the libraries registered. It starts the host if no trial has."""
        if not self._definitions:
            with self.cache.scratch() as work:
                self._follow([], work)
        return self._definitions

    def run(self, trials: Sequence[Trial], definitions: Definitions) -> list[Result]:
        """A trial that takes the host down gets a result that says so, and the rest go on."""
        results: list[Result] = []
        while batch := trials[len(results) : len(results) + _TRIALS_A_PROCESS]:
            with self.cache.scratch() as work:
                steps = []
                for number, trial in enumerate(batch):
                    graph, fetches = trial.graph(definitions)
                    (work / f"trial{number}").write_bytes(graph)
                    steps.append(
                        Step(trial.name, ("graph", f"trial{number}", "", ",".join(fetches)))
                    )
                outcomes = self._follow(steps, work)[len(self.libraries) :]
            results += [
                Result(tuple(map(Tensor.parse, outcome.outputs)), outcome.error)
                for outcome in outcomes
                if outcome.error != _NOT_REACHED
            ]
        return results

    def _follow(self, steps: list[Step], work: Path) -> list[StepResult]:
        path = self.runner.machine.path
        loads = [Step(f"loading {file.name}", ("load", path(file))) for file in self.libraries]

        def start(folder: Path, timeout: float) -> Finished:
            finished = self.runner.start(folder, timeout)
            if faults := [line for line in finished.output.splitlines() if ":heap:" in line]:
                raise RuntimeError("\n".join(["The heap was misused:", *faults[:10]]))
            if finished.code is None:  # a hang, which `follow` reports
                return finished
            note = f"{CRASH}\n{finished.tail(3)}"
            for number in range(len(loads), len(loads) + len(steps)):
                if not any((folder / f"{number}.{end}").exists() for end in ("ok", "error")):
                    (folder / f"{number}.error").write_text(note, "utf-8")
                    note = _NOT_REACHED
            return finished

        outcomes = follow(replace(self.runner, start=start), loads + steps, work)
        for step, outcome in zip(loads, outcomes, strict=False):
            if outcome.error is not None:
                raise RuntimeError(f"{self.runner.name} failed at {step.title}: {outcome.error}")
            self._definitions.update(read_definitions(outcome.outputs[0]))
        return outcomes
