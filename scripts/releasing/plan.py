"""Which targets are built, and the job that builds each."""

from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

import msgspec

from oplink.bundles.listing import Entry
from oplink.bundles.overview import best
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Platform, minor, rank
from oplink.catalog.targets import NEVER_BUILT, ROUTES
from oplink.catalog.traits import TRAITS
from oplink.errors import UsageError
from oplink.packages.formats import Format, obstacle

RUNNERS: dict[Platform, str] = {
    "windows-x86_64": "windows-2022",
    "linux-x86_64": "ubuntu-24.04",
    "linux-arm64": "ubuntu-24.04-arm",
    "macosx-x86_64": "macos-15-intel",
    "macosx-arm64": "macos-15",
}
MOST_JOBS = 256  # in one GitHub matrix
PACKAGES: tuple[Format, ...] = ("jar", "nupkg", "wheel")
"""Beside its zip, a target gets the first of these that it can take."""
PACKAGED_CORES = ("2.10", "2.16")
"""All cores together would pass GitHub's limit on the size of one archive."""
NEWEST_OF = ("tfjava", "core", "python")


class Job(msgspec.Struct, frozen=True):
    """One row of the matrix. `build` and `verify` are arguments of nox, between spaces."""

    name: str
    runner: str
    optional: bool
    minutes: int
    cache: str
    build: str
    verify: str


class Batch(msgspec.Struct, frozen=True):
    title: str
    jobs: list[Job]


def chosen(entries: Sequence[Entry], patterns: str) -> list[Entry]:
    """The targets that match one of the patterns, but for those known not to fit their host."""
    found = [
        entry
        for entry in entries
        if entry.status != "does not fit"
        and any(fnmatchcase(entry.name, pattern) for pattern in patterns.split())
    ]
    if not found:
        raise UsageError(f"No target matches '{patterns}'.", "`oplink list --json` names them.")
    return found


def audience(entry: Entry) -> tuple[str, str]:
    """A bundle serves every host of one family that has the same minor version of TensorFlow."""
    return entry.host_kind, minor(entry.tensorflow)


def recommended(entries: Sequence[Entry]) -> list[Entry]:
    """But for text and wheels, what needs the adapter is released only for the newest hosts.

    So is all that brings a guest: at 220 MB each, the wheels would not fit in one archive.
    """
    hosts = sorted(lookup.hosts().values(), key=rank)
    newest = {host.kind: host.name for host in hosts if host.kind in NEWEST_OF}.values()

    def for_every_host(entry: Entry) -> bool:
        asked_for = entry.recipe == lookup.DEFAULT_RECIPE or TRAITS[entry.host_kind].is_python
        return not ROUTES[entry.route].brings_guest and (asked_for or "adapter" not in entry.route)

    wanted = (entry for entry in entries if for_every_host(entry) or entry.host in newest)
    return best(wanted, lambda entry: (entry.recipe, *audience(entry), entry.platform))


def one_of_each_path(entries: Sequence[Entry]) -> list[Entry]:
    """A target for each way in which a release makes something on Windows."""
    on_windows = [entry for entry in recommended(entries) if entry.platform == WINDOWS]
    return best(on_windows, lambda e: (e.kind, e.route, TRAITS[e.host_kind].borrows_core))


def never_built(entries: Sequence[Entry]) -> list[Entry]:
    return [e for e in entries if e.status == NEVER_BUILT and e.platform == WINDOWS]


SETS: dict[str, Callable[[Sequence[Entry]], list[Entry]]] = {
    "recommended": recommended,
    "paths": one_of_each_path,
    "never-built": never_built,
    "all": list,
}


def can_block(entry: Entry) -> bool:
    """Whether it has run as its job will run it, so that a failure is a regression.

    Wine stands for Windows only where nothing is compiled: a source build that was checked under
    Wine has still never met Bazel for Windows.
    """
    same_tools = entry.ran_on == "native" or not ROUTES[entry.route].compiles
    return entry.status == "run-checked" and same_tools


def formats(entry: Entry) -> str:
    if entry.kind == "core" and minor(entry.tensorflow) not in PACKAGED_CORES:
        return "zip"
    host = lookup.host(entry.host)
    able = [name for name in PACKAGES if not obstacle(name, host, entry.platform)]
    return ",".join(["zip", *able[:1]])


def job(entry: Entry, required: bool = False) -> Job:
    command, *selectors = entry.command
    build = ["-s", "build-windows" if command == "build" else command, "--", *selectors]
    build += ["--format", formats(entry)]
    if entry.kind == "ops" and entry.platform == WINDOWS:
        build.append("--complete")
    compiles = ROUTES[entry.route].compiles
    return Job(
        name=entry.name,
        runner=RUNNERS[entry.platform],
        optional=not (required or can_block(entry)),
        minutes=180 if compiles else 45,
        cache=entry.name if compiles else f"{entry.host}-{entry.platform}",
        build=" ".join(build),
        verify=f"-s verify -- dist/{entry.name}.zip --require-run",
    )


def batches(entries: Sequence[Entry], required: bool = False) -> list[Batch]:
    """Each batch is a matrix of its own, so the catalog can outgrow one."""
    groups: dict[str, list[Job]] = {}
    for entry in entries:
        title = entry.recipe + ("" if can_block(entry) else ", first run")
        groups.setdefault(title, []).append(job(entry, required))
    return [
        Batch(title, jobs[start : start + MOST_JOBS])
        for title, jobs in groups.items()
        for start in range(0, len(jobs), MOST_JOBS)
    ]
