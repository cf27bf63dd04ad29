"""Measure oplink beside a peer, each as a whole process, with the downloads already cached.

    python scripts/benchmark.py [PART...]

A time is the median of several runs, and memory is the largest peak of any one process.
"""

import importlib
import json
import os
import pkgutil
import runpy
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import click
import psutil
from cold_cache import cold_cache
from edit_loop import edit_loop

from oplink import files
from oplink.binary.pe import open_image
from oplink.bundles import build
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.rules import rules
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.cli.summary import markdown_table
from oplink.errors import LinkError, OplinkError
from oplink.hosts import provide
from oplink.hosts.cut_core import STUB_FILE
from oplink.progress import Progress
from oplink.routes.job import Options
from oplink.routes.wheel.windows import read_wheel
from oplink.toolchains import jdk
from oplink.toolchains.machine import machine_for

SCRIPTS = Path(__file__).parent
OPLINK = Path(sys.executable).with_name("oplink")
DELVEWHEEL = Path(sys.executable).with_name("delvewheel")
UNCHECKED = Options(verify=False)
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float | None = None


Rows = Iterator[tuple[str, Cost]]


def measure(
    work: Path, *commands: Command, runs: int = 5, code: int = 0, before: Callable[[], object] = str
) -> Cost:
    """The cost of the commands, one after another. Their output goes to `work/stdout`."""
    times, peak = [], 0.0
    for _ in range(runs):
        before()
        times.append(0.0)
        for command in commands:
            argv: Command = [
                sys.executable,
                "-S",
                SCRIPTS / "measure.py",
                work / "stdout",
                *command,
            ]
            done = subprocess.run(argv, capture_output=True, text=True, check=True)
            seconds, megabytes, status = json.loads(done.stdout)
            if status != code:
                raise OplinkError(f"{command} ended with {status}:\n{done.stderr[-2000:]}")
            times[-1] += seconds
            peak = max(peak, megabytes)
    return Cost(statistics.median(times), peak)


def core_path(host: str, cache: Cache) -> Path:
    return provide.own_core(lookup.host(host), cache).path


def relink(work: Path, cache: Cache) -> Rows:
    members = read_wheel(lookup.select("tensorflow-text==2.4.3")[0], cache)[0]
    libraries = {work / Path(name).name: data for name, data in members.items()}

    def reset() -> None:
        files.remove_tree(work / "out")
        for path, data in libraries.items():
            path.write_bytes(data)

    def ours(host: str) -> Command:
        return [
            OPLINK,
            "relink",
            *libraries,
            "--core",
            core_path(host, cache),
            "--out",
            work / "out",
        ]

    change = ["-change", "_pywrap_tensorflow_internal.pyd", "tensorflow_cc.dll"]
    theirs: list[Command] = [[DELVEWHEEL, "replace-needed", *change, path] for path in libraries]
    yield (
        "`oplink relink`, text 2.4.3 to TF Java 0.3.3",
        measure(work, ours("tfjava-0.3.3"), before=reset),
    )
    yield "peer: `delvewheel replace-needed` on each", measure(work, *theirs, before=reset)
    refused = measure(work, ours("tfjava-1.1.0"), code=LinkError.exit_code, before=reset)
    yield "`oplink relink` refusing them for TF Java 1.1.0's 954 MB core", refused


def rebuild(work: Path, cache: Cache) -> Rows:
    command: Command = [OPLINK, "build", "--out", work]
    measure(work, command, runs=1)
    yield "`oplink build` with nothing changed", measure(work, command)


def adapter(work: Path, cache: Cache) -> Rows:
    """From a cache that holds only the downloads."""
    targets = lookup.select(None, [lookup.host("tfjava-1.1.0")])
    reset = partial(cold_cache, work / "cold", targets, UNCHECKED, cache)
    command: Command = ["env", f"OPLINK_CACHE={work / 'cold'}", OPLINK, "build", "--no-verify"]
    command = [*command, "--host", "tfjava-1.1.0", "--out", work / "cold"]
    yield (
        "text for TF Java 1.1.0, cold, `--no-verify`",
        measure(work, command, runs=3, before=reset),
    )


def core(work: Path, cache: Cache) -> Rows:
    host = lookup.wheel_core("2.21")
    wheel, out = cache.fetch(host.archives[WINDOWS]), work / "core"
    cut = "from oplink.hosts.cut_core import *; import sys; cut(*map(Path, sys.argv[1:]), Cache())"
    ours: Command = [sys.executable, "-c", cut, wheel, out]
    yield "cutting the 1 GB core of 2.21", measure(work, ours, runs=3, before=lambda: renew(out))
    unzip: Command = ["unzip", "-p", wheel, "*/_pywrap_tensorflow_common.dll"]
    yield "peer: `unzip -p` of that member", measure(work, unzip, runs=3)
    member = (work / "stdout").rename(work / "member.dll")
    with open_image(member) as image:
        python = next(item.dll for item in image.imports if rules().is_python(item.dll))
    theirs: Command = [DELVEWHEEL, "replace-needed", "-change", python, STUB_FILE, member]
    yield "peer: `delvewheel replace-needed` on it, once unzipped", measure(work, theirs, runs=1)
    whole: Command = [OPLINK, "core", "2.21", "--no-verify", "--out", work]
    yield "`oplink core 2.21 --no-verify`: link check and zip", measure(work, whole, runs=1)


def renew(folder: Path) -> None:
    files.remove_tree(folder)
    folder.mkdir()


class CompileClock(Progress):
    seconds = 0.0
    busy = 0.0
    """The load on all processors, in percent."""

    @contextmanager
    def step(self, title: str) -> Iterator[None]:
        start = time.perf_counter()
        psutil.cpu_percent()
        yield
        if title.startswith("Compile"):
            self.seconds, self.busy = time.perf_counter() - start, psutil.cpu_percent()


def source(work: Path, cache: Cache) -> Rows:
    """From a cache that holds only the downloads, a Wine prefix and a JDK."""
    (target,) = lookup.select("banded-matrices", [lookup.host("tfjava-1.1.0")])
    options, clock = Options(work / "dist"), CompileClock()
    cold = Cache(cold_cache(work / "cache", [target], options, cache), progress=clock)
    machine_for(WINDOWS, cold)
    jdk.java_home(WINDOWS, cold)
    start = time.perf_counter()
    build.build(target, options, cold)
    total = time.perf_counter() - start
    yield "banded-matrices for TF Java 1.1.0, cold", Cost(total)
    yield (
        f"peer: Bazel and MSVC within that (processors {clock.busy:.0f}% busy)",
        Cost(clock.seconds),
    )
    share = f"{1 - clock.seconds / total:.0%}"
    yield f"oplink within that, run check included ({share})", Cost(total - clock.seconds)
    selectors = ["banded-matrices", "--host", target.host.name]
    again: Command = ["env", f"OPLINK_CACHE={work / 'cache'}", OPLINK, "build", *selectors]
    yield "the same, unchanged", measure(work, [*again, "--out", options.out])


def edit(work: Path, cache: Cache) -> Rows:
    return ((job, Cost(seconds)) for job, seconds in edit_loop(work).items())


def doctor(work: Path, cache: Cache) -> Rows:
    path = core_path("tfjava-1.1.0", cache)
    yield "`oplink doctor` on the 954 MB core", measure(work, [OPLINK, "doctor", path])
    yield "peer: `delvewheel needed` on it", measure(work, [DELVEWHEEL, "needed", path])


def needs(work: Path, cache: Cache) -> Rows:
    synthetic_model = runpy.run_path(f"{SCRIPTS.parent}/tests/support/models.py")["synthetic_model"]
    for nodes in (20_000, 200_000, 2_000_000):
        synthetic_model(work / str(nodes), nodes)
        argv: Command = [OPLINK, "needs", work / str(nodes), "--host", "tfjava-0.5.0"]
        yield f"`oplink needs`, {nodes:,} nodes", measure(work, argv, code=1)


PARTS: dict[str, Callable[[Path, Cache], Rows]] = {
    part.__name__: part for part in (relink, rebuild, adapter, core, source, edit, doctor, needs)
}
TABLES = [module.name for module in pkgutil.iter_modules([SCRIPTS / "benchmarks"])]


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice([*PARTS, *TABLES]))
def command(parts: tuple[str, ...]) -> None:
    # An installed program has its bytecode. Without any, each start would compile every module.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    cache, rows = Cache(progress=TerminalProgress()), []
    for part in (part for part in PARTS if part in parts or not parts):
        with cache.progress.step(part), cache.scratch() as work:
            rows += [
                (job, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}" if cost.megabytes else "")
                for job, cost in PARTS[part](work, cache)
            ]
    if rows:
        click.echo(markdown_table(("Job", "Seconds", "Peak MB"), rows).replace("&#96;", "`"))
    for part in TABLES:
        if part in parts or not parts:
            table = importlib.import_module(f"benchmarks.{part}")
            with cache.progress.step(part), cache.scratch() as work:
                click.echo(markdown_table(table.COLUMNS, list(table.rows(work, cache))))


if __name__ == "__main__":
    run(command)
