"""The run check: load every library in order, then run each case."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from oplink.binary.protos import op_names
from oplink.cache.store import Cache
from oplink.catalog.answers import CORE as CORE
from oplink.catalog.answers import Case
from oplink.catalog.recipes import Broken
from oplink.errors import RunError
from oplink.hosts.plan import ASK_DOCTOR, Runner, Step, StepResult, follow, load_step
from oplink.runcheck.cases import as_step, fault, ops_of


@dataclass(frozen=True)
class UserModel:
    """A model that the host must be able to load."""

    path: Path
    """A SavedModel folder, or a binary GraphDef."""
    tags: tuple[str, ...] = ("serve",)
    name: str = ""
    """What the user knows it as."""


@dataclass(frozen=True)
class RunReport:
    ops: dict[str, tuple[str, ...]]
    """What each library registered."""
    passed: tuple[Case, ...]
    idle: tuple[Case, ...] = ()
    """Those of `passed` in which their library took no part."""

    def ran(self, library: str) -> bool:
        """Whether an op of the library gave a right answer. An expected error is not one."""
        answered = (case for case in self.passed if case.error is None and case not in self.idle)
        return any(case.library == library for case in answered)


def run_check(
    runner: Runner,
    libraries: Mapping[str, Path],
    cases: Sequence[Case],
    folder: Path,
    cache: Cache,
    *,
    broken: Sequence[Broken] = (),
    model: UserModel | Sequence[UserModel] | None = None,
) -> RunReport:
    """`libraries` maps names to files in load order, and `folder` holds the cases' files."""
    cases = [case for case in cases if case.library in (*libraries, CORE)]
    models = [model] if isinstance(model, UserModel) else model or []
    outcomes = iter(_outcomes(runner, libraries, cases, folder, cache, models))
    ops, passed, faults = {}, [], []
    for (name, path), outcome in zip(libraries.items(), outcomes, strict=False):
        if outcome.error is not None:
            raise RunError(f"{runner.name} did not load {path.name}: {outcome.error}", ASK_DOCTOR)
        ops[name] = op_names(outcome.outputs[0])
    for case, outcome in zip(cases, outcomes, strict=False):
        problem = fault(case, outcome)
        if case.op and ops.get(case.library) and case.op not in ops[case.library]:
            problem = f"runs {case.op}, but the library has {', '.join(ops[case.library])}"
        if problem is None:
            passed.append(case)
        elif not any(b.library == case.library and b.error in problem for b in broken):
            faults.append(f"  {case.library}: case '{case.name}' {problem}")
    for one, outcome in zip(models, outcomes, strict=True):
        if outcome.error is not None:
            which = f"{one.name}: " if models[1:] else ""
            faults.append(f"  {which}the model did not load: {outcome.error}")
    if faults:
        raise RunError("\n".join([f"The run check failed in {runner.name}:", *faults]))
    idle = _idle(runner, libraries, ops, passed, folder, cache)
    for case in idle:
        cache.progress.warn(f"Case '{case.name}' runs no op of {case.library}.")
    return RunReport(ops, tuple(passed), tuple(idle))


def _outcomes(
    runner: Runner,
    libraries: Mapping[str, Path],
    cases: Sequence[Case],
    folder: Path,
    cache: Cache,
    models: Sequence[UserModel] = (),
) -> list[StepResult]:
    with cache.scratch() as work:
        steps = [load_step(path, runner) for path in libraries.values()]
        steps += [as_step(case, folder, work / f"case{n}") for n, case in enumerate(cases)]
        steps += [_model_step(one, runner, work / f"model{n}") for n, one in enumerate(models)]
        return follow(runner, steps, work)


def _idle(
    runner: Runner,
    libraries: Mapping[str, Path],
    ops: Mapping[str, Sequence[str]],
    passed: Sequence[Case],
    folder: Path,
    cache: Cache,
) -> list[Case]:
    """The cases that show nothing of their library.

    A library that registers no op may hold kernels for the core's. Its cases are run once more
    without it, and must then fail.
    """
    answered = [case for case in passed if case.library != CORE and case.error is None]
    idle = [c for c in answered if ops[c.library] and ops_of(c, folder).isdisjoint(ops[c.library])]
    if doubtful := [case for case in answered if not ops[case.library]]:
        absent = {case.library for case in doubtful}
        others = {name: path for name, path in libraries.items() if name not in absent}
        outcomes = _outcomes(runner, others, doubtful, folder, cache)[len(others) :]
        idle += [c for c, outcome in zip(doubtful, outcomes, strict=True) if not fault(c, outcome)]
    return idle


def _model_step(model: UserModel, runner: Runner, copy: Path) -> Step:
    if model.path.is_dir():
        fields = ("model", runner.machine.path(model.path), ",".join(model.tags), "", "")
        return Step("loading the model", fields)
    copy.write_bytes(model.path.read_bytes())
    return Step("importing the graph", ("graph", copy.name, "", ""))


def registered_ops(runner: Runner, cache: Cache) -> tuple[str, ...]:
    """The ops of the host's own core."""
    with cache.scratch() as work:
        (outcome,) = follow(runner, [Step("listing its ops", ("ops",))], work)
    if outcome.error is not None:
        raise RunError(f"{runner.name} cannot list its ops: {outcome.error}")
    return op_names(outcome.outputs[0])
