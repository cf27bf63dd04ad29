"""The order of a whole comparison: refuse what cannot be done, prepare each side, and run."""

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oplink import __version__
from oplink.bundles import for_model
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host
from oplink.compare import answers, record
from oplink.compare import reference as references
from oplink.compare.answers import Header, Live, Recorded
from oplink.compare.defaults import BATCH, SHOW, TOLERANCE, FileKind
from oplink.compare.examples import Example, Examples, Survey
from oplink.compare.judge import Judge
from oplink.compare.libraries import libraries_for
from oplink.compare.reference import LINUX, Reference
from oplink.compare.report import CompareReport
from oplink.compare.signature import choose_signature, comparable, frozen_signature
from oplink.compare.verdict import concluded
from oplink.errors import InputError, ToolError, UsageError
from oplink.hosts import provide
from oplink.models.reach import reached_ops
from oplink.models.read import Model, read_model
from oplink.models.signatures import Signature
from oplink.models.supply import Supply, best_supply
from oplink.projects.choice import Choice, choose_hosts
from oplink.runcheck.check import UserModel
from oplink.runcheck.loadable import as_loadable, as_saved_model, contents_hash
from oplink.runcheck.serving import Reply, Server
from oplink.toolchains.machine import machine_for, native_platform, why_not

_BATCH_OUTPUT = 8 << 20
_RECORD = "Record its answers on Linux or in WSL, for `against` here."


@dataclass(frozen=True, kw_only=True)
class Comparison:
    """The fields are the options of `oplink compare`."""

    model: Path
    inputs: Path
    host: str | None = None
    core_file: Path | None = None
    project: Path | None = None
    columns: Sequence[str] = ()
    read_as: FileKind | None = None
    signature: str | None = None
    feeds: Sequence[str] = ()
    fetches: Sequence[str] = ()
    reference: str | None = None
    tolerance: float = TOLERANCE
    batch: int | None = None
    show: int = SHOW
    record: Path | None = None
    against: Path | None = None

    def __post_init__(self) -> None:
        settled = {"--record": self.record, "--reference": self.reference, "--batch": self.batch}
        for option, value in (settled | {"--feed": self.feeds or None}).items():
            if self.against and value is not None:
                raise UsageError(
                    f"{option} does not go with --against.", "It is for the run that records."
                )
        if bool(self.feeds) != bool(self.fetches):
            raise UsageError("--feed and --fetch go together.", "Give each at least once.")
        if not (math.isfinite(self.tolerance) and self.tolerance >= 0):
            raise UsageError("--tolerance is not a number from 0 up.", "Give one such as 1e-5.")
        if (self.batch is not None and self.batch < 1) or self.show < 0:
            raise UsageError("--batch must be at least 1, and --show at least 0.")


@dataclass(frozen=True)
class _Subject:
    """What is compared."""

    wanted: Comparison
    model: Model
    loadable: UserModel
    examples: Examples
    survey: Survey
    work: Path

    @property
    def signature(self) -> Signature:
        return self.examples.signature

    def report(self, reference: tuple[str, ...], **more: Any) -> CompareReport:
        """A comparison is not `ok` until its verdict says so."""
        ok, model, name = bool(self.wanted.record), str(self.wanted.model), self.signature.name
        return CompareReport(1, ok, model, name, reference, self.survey.count, **more)


def compare(
    wanted: Comparison, cache: Cache, two_machines: Callable[[Choice], str] = lambda _: _RECORD
) -> CompareReport:
    """`two_machines` gives the fix for a machine on which the reference cannot run."""
    names = [wanted.host] if wanted.host else []
    choice = choose_hosts(cache, names, wanted.core_file, wanted.project)
    if not wanted.against and why_not(LINUX):
        cause = f"The reference runs only on x86-64 Linux, and this machine is {native_platform()}."
        raise ToolError(cause, two_machines(choice))
    if wanted.record:
        answers.require_replaceable(wanted.record)
    elif reason := why_not(WINDOWS):
        raise ToolError(
            "Programs for Windows cannot run here.",
            f"Run this {reason}. --record and --against share the work between two machines.",
        )
    model = read_model(wanted.model)
    graph = model.graph
    host = choice.hosts[0] if choice.hosts else best_supply(graph.ops, graph.attrs).host
    with ExitStack() as stack:
        work = stack.enter_context(cache.scratch())
        if wanted.record:
            reference = references.choose(graph.ops, host.minor, wanted.reference, cache)
            subject = _subject(wanted, model, reference, work, cache)
            return _record(wanted.record, subject, reference, cache)
        (found,) = for_model.supplies_for([model], [host], [WINDOWS], compared=True)
        source: Recorded | Reference
        if wanted.against:
            source = Recorded(stack.enter_context(wanted.against.open("rb")), wanted.against)
        else:
            source = references.choose(graph.ops, host.minor, wanted.reference, cache)
        subject = _subject(wanted, model, source, work, cache)
        return _compare(subject, source, found, choice, cache)


def _subject(
    wanted: Comparison, model: Model, source: Recorded | Reference, work: Path, cache: Cache
) -> _Subject:
    is_frozen = model.graph.form == "GraphDef"
    if wanted.feeds and not is_frozen:
        cause = f"--feed and --fetch are for a frozen graph, and this is a {model.graph.form}."
        raise UsageError(cause, "--signature chooses its inputs and outputs.")
    loadable = (as_saved_model if is_frozen else as_loadable)(model, work / "model")
    if isinstance(source, Recorded):
        source.require_model(wanted.model, _hash(model, loadable), wanted.signature)
        frozen = source.header.frozen
        signature = (
            comparable(frozen) if frozen else choose_signature(model, source.header.signature)
        )
    elif wanted.feeds:
        installed = references.installed(source, model.graph.ops, cache)
        signature = frozen_signature(loadable, wanted.feeds, wanted.fetches, *installed)
    else:
        signature = choose_signature(model, wanted.signature)
    if not loadable.path.is_dir():
        raise InputError(f"{model.path} is not in its SavedModel.", "Give the model's folder.")
    examples = Examples(wanted.inputs, signature, wanted.columns, wanted.read_as)
    survey = examples.survey()
    if isinstance(source, Recorded):
        source.require_examples(wanted.inputs, survey.sha256, survey.count)
    return _Subject(wanted, model, loadable, examples, survey, work)


def _hash(model: Model, loadable: UserModel) -> str:
    is_frozen = model.graph.form == "GraphDef"
    return hashlib.sha256(model.data).hexdigest() if is_frozen else contents_hash(loadable)


@contextmanager
def _running(reference: Reference, subject: _Subject, cache: Cache) -> Iterator[Live]:
    graph = subject.model.graph
    with cache.progress.step(f"Get the reference, TensorFlow {reference.version} for Linux"):
        runner, libraries = references.installed(reference, graph.ops, cache)
    saved = f"TensorFlow {graph.tensorflow} saved the model. " if graph.tensorflow else ""
    fix = f"This is no failure of Windows. {saved}--reference chooses another version."
    place = subject.work / "reference"
    with Server(runner, libraries, subject.loadable, subject.signature, place, fix) as server:
        yield Live(server, cache.progress)


def _windows(
    subject: _Subject, host: Host, paths: list[Path], choice: Choice, cache: Cache
) -> Server:
    core = choice.core or provide.link_core(host, WINDOWS, cache)
    runner = provide.start_host(host, WINDOWS, core, cache)
    return Server(runner, paths, subject.loadable, subject.signature, subject.work / "windows")


def _fitting_batch(subject: _Subject, ask: Callable[[Example], Reply]) -> int:
    """How many examples a call may have, so that its outputs are small."""
    largest = max(len(ask(example).outputs) for example in subject.survey.samples)
    return max(1, min(BATCH, _BATCH_OUTPUT // max(1, largest)))


def _compare(
    subject: _Subject, source: Recorded | Reference, found: Supply, choice: Choice, cache: Cache
) -> CompareReport:
    wanted, graph = subject.wanted, subject.model.graph
    libraries = libraries_for(subject.model, found, choice, subject.work / "libraries", cache)
    with ExitStack() as stack:
        linux: Live | Recorded
        size = wanted.batch
        if isinstance(source, Recorded):
            linux, packages, size = source, source.header.reference, source.header.batch
        else:
            linux = stack.enter_context(_running(source, subject, cache))
            packages = references.packages_of(source, graph.ops)
        windows = stack.enter_context(_windows(subject, found.host, libraries.paths, choice, cache))
        reached = reached_ops(subject.model, subject.signature)
        stack.enter_context(cache.progress.step(f"Compare in {found.host.name}"))
        advance = stack.enter_context(cache.progress.count("lines", subject.survey.count))
        judge = Judge(subject.examples, linux, windows.ask, wanted.tolerance, wanted.show)
        tally = judge.run(size or _fitting_batch(subject, judge.try_out), advance)
    report = subject.report(
        packages,
        host=found.host.name,
        ran_on=machine_for(WINDOWS, cache).name,
        tolerance=wanted.tolerance,
        reaches_library=any(item.op in reached for item in found.supplied),
        packages=libraries.packages,
        lines_to_add=libraries.lines_to_add,
    )
    return concluded(report, tally, found.host, graph.tensorflow)


def _record(path: Path, subject: _Subject, reference: Reference, cache: Cache) -> CompareReport:
    wanted, examples, count = subject.wanted, subject.examples, subject.survey.count
    packages = references.packages_of(reference, subject.model.graph.ops)
    hashes = _hash(subject.model, subject.loadable), subject.survey.sha256
    name, frozen = subject.signature.name, subject.signature if wanted.feeds else None
    notes: dict[str, str] = {}
    with (
        _running(reference, subject, cache) as live,
        cache.progress.step("Record the reference's answers"),
        cache.progress.count("lines", count) as advance,
    ):
        size = wanted.batch or _fitting_batch(subject, lambda e: live.ask(examples.request([e]))())
        header = Header(answers.FORMAT, __version__, *hashes, count, name, size, packages, frozen)
        answers.write(path, header, record.frames(examples, size, live, notes, advance))
    return subject.report(packages, notes=tuple(notes.values()))
