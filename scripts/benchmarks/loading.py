"""The Java and .NET loaders under Wine, beside those of the last release."""

import re
import shutil
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from support import pasting, programs, releases

from oplink import api
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts import provide
from oplink.hosts.runners import class_path
from oplink.process import Finished
from oplink.toolchains.machine import Machine, machine_for

COLUMNS = ("Job", "Libraries", "Time", "Released, ms", "Now, ms", "Ratio")
RELEASE = "c344fa4"
PROGRAMS = Path(__file__).with_name("programs")
SIDES = ("released", "now")
TURNS = 21
Start = Callable[[str], Finished]


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    machine = machine_for(WINDOWS, cache)
    jobs: dict[str, Callable[[Path, Machine, Cache], Start]] = {
        "text in .NET, core 2.10.1": partial(_dotnet, "tensorflow-text"),
        "I/O in .NET, core 2.10.1": partial(_dotnet, "tensorflow-io"),
        "text in TF Java 0.5.0": _java,
    }
    for number, (name, prepare) in enumerate(jobs.items()):
        for row in _compare(prepare(work / str(number), machine, cache)):
            yield name, *row


def _compare(start: Start) -> Iterator[tuple[str, ...]]:
    """Each turn is a new process for each side. The ratio is the median of those of the turns."""
    found: dict[str, list[list[int]]] = {side: [] for side in SIDES}
    for turn in range(1 + TURNS):
        for side in SIDES if turn % 2 else SIDES[::-1]:
            finished = start(side)
            if not (figures := re.search(r"loaded (\d+) (\d+) (\d+)", finished.output)):
                raise RunError(f"The {side} loader failed:\n{finished.tail()}")
            found[side] += [list(map(int, figures.groups()))] if turn else []  # the first unpacks
    for column, title in ((1, "clock"), (2, "processor")):
        old, new = ([figures[column] for figures in found[side]] for side in SIDES)
        ratio = statistics.median(a / b for a, b in zip(new, old, strict=True))
        times = (f"{statistics.median(one):,.0f}" for one in (old, new))
        yield str(found["now"][0][0]), title, *times, f"{ratio:.2f}"


def _dotnet(recipe: str, work: Path, machine: Machine, cache: Cache) -> Start:
    """One program holds both loaders, which load the files of one package."""
    host = lookup.host("core-2.10.1")
    built = api.build(recipe, hosts=[host.name], out=work / "feed", formats=["nupkg"], verify=False)
    (old,) = releases.checkout(RELEASE).glob("src/**/OpLibraries.cs")
    renamed = old.read_text("utf-8").replace("namespace Oplink", "namespace Released")
    (work / "Released.cs").write_text(renamed, "utf-8")
    for source in PROGRAMS.glob("LoadTime.cs*"):
        shutil.copy(source, work)
    pasting.paste([one for one in built.lines_to_paste if ".csproj" in one.where], work)
    args = ["publish", "--runtime=win-x64", "--no-self-contained", "--source=feed", "--output=lib"]
    programs.succeeded(programs.dotnet_sdk(args, work, cache))
    shutil.copytree(provide.own_core(host, cache).path.parent, work / "lib", dirs_exist_ok=True)
    return lambda side: programs.windows_dotnet(["lib/LoadTime.dll", side], work, machine, cache)


def _java(work: Path, machine: Machine, cache: Cache) -> Start:
    """Each side has its own release's loader and jar."""
    host = "tfjava-0.5.0"
    api.build(hosts=[host], out=work / "now", formats=["jar"], verify=False)
    args = ("--host", host, "--format", "jar", "--no-verify", "--out", work / "released")
    releases.released_oplink(RELEASE, "build", *args)
    jars = {side: sorted((work / side).glob("*.jar")) for side in SIDES}
    needed = [*jars["now"], *class_path(lookup.host(host), WINDOWS, cache)]
    classes = programs.javac([PROGRAMS / "LoadTime.java"], needed, work / "classes", cache)
    return lambda side: programs.java(
        host, [classes, *jars[side]], ["LoadTime"], machine, cache, cwd=work
    )
