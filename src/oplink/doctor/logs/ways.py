"""How a user of any language and system gets an op library."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, rank, span
from oplink.catalog.messages import table
from oplink.catalog.recipes import Release
from oplink.catalog.targets import NEVER_BUILT, Target
from oplink.doctor.findings import Command
from oplink.models import prescription
from oplink.models.offers import Supplied, catalog_targets, library_ops, offered, proven, some_hosts
from oplink.models.prescription import Asker

Wanted = Callable[[Target, str], bool]
"""Whether a library of a target is the one that the user lacks."""
_LOCKING = {"uv": "uv", "poetry": "Poetry", "pipenv": "Pipenv"}


@dataclass(frozen=True)
class Way:
    fix: str
    command: Command | None = None
    details: tuple[str, ...] = ()


def way_to(recipe: str, wanted: Wanted, asker: Asker) -> Way:
    if asker.language == "python":
        if special := table().in_python.get(recipe):
            return Way(f"In Python, {special}")
        fix = f"In Python, import {recipe.replace('-', '_')} before loading the model."
        details = (windows_limit(recipe),) if asker.platform == WINDOWS else ()
        minor = asker.host.minor if asker.host else None
        if details and (way := own_wheel(recipe, minor, wanted, asker.tool)):
            return Way(f"{fix} {pairs(recipe)} {way.fix}", way.command, details)
        return Way(f"{fix} {pairs(recipe)}", None, details)
    if asker.language in table().no_loading:
        return Way(table().no_loading[asker.language])
    own = list(_holders(wanted, asker.host, asker)) if asker.host else []
    if working := next((item for item in own if not item.broken), None):
        return _built(working, asker, "Build it")
    hosts = sorted(asker.candidates(), key=rank, reverse=True)
    others = [item for host in hosts for item in _holders(wanted, host, asker) if not item.broken]
    if asker.host:
        return _elsewhere(recipe, asker.host, own, others, asker, wanted)
    if others:
        best = others[0].target.host
        way = _built(others[0], asker, f"Build it (here for {best.name})")
        more = "A bundle fits one host: for yours, ask again with --project, --host or --core."
        return Way(f"{way.fix} {more}", way.command, way.details)
    return Way(
        f"oplink has no bundle of it for this language on {asker.platform}. Take the library from "
        f"the {recipe} wheel for your system and your core's minor version, and load it first."
    )


def _holders(wanted: Wanted, host: Host, asker: Asker) -> Iterator[Supplied]:
    for target in proven(host, asker.platform):
        yield from (Supplied("", one, target) for one in library_ops(target) if wanted(target, one))


def _built(item: Supplied, asker: Asker, start: str) -> Way:
    if lacking := prescription.obstacle([item.target]):
        return Way(lacking)
    file = f"{item.library}.dll" if asker.platform == WINDOWS else item.library
    first = ", after DJL's engine has started" if asker.language == "djl" else ""
    fix = f"{start}, and load {file} before the model{first}."
    return Way(fix, prescription.build(item.target, asker))


def _elsewhere(
    recipe: str,
    host: Host,
    broken: list[Supplied],
    others: list[Supplied],
    asker: Asker,
    wanted: Wanted,
) -> Way:
    """The user's host has no bundle in which the library works."""
    why = f"No release of {recipe} that has it fits TensorFlow {host.minor} on {asker.platform}."
    untried = (t for t in offered(host, asker.platform) if t.status == NEVER_BUILT)
    if any(wanted(target, name) for target in untried for name in library_ops(target)):
        why = f"The bundle of {recipe} that has it has never been built for this host."
    if broken and broken[0].broken:
        why = f"On TensorFlow {host.minor} it loads and then fails: {broken[0].broken.reason}."
    hosts = some_hosts((item.target.host for item in others), like=host)
    return Way(f"{why} Use a host that has it: {hosts}." if hosts else why)


def _with_wheels(recipe: str) -> dict[str, Release]:
    """By TensorFlow's minor version, the newest release that has a Windows wheel."""
    releases = (t.release for t in catalog_targets() if t.recipe.name == recipe)
    return {one.tensorflow[0]: one for one in releases if WINDOWS in one.wheels}


def pairs(recipe: str) -> str:
    """Which release goes with which TensorFlow."""
    found = _with_wheels(recipe)
    if all(release.version.startswith(f"{minor}.") for minor, release in found.items()):
        return f"{recipe} must have the same minor version as TensorFlow."
    listed = ", ".join(f"{release.version} with {minor}" for minor, release in found.items())
    return f"Install the release of {recipe} that goes with your TensorFlow: {listed}."


def windows_limit(recipe: str) -> str:
    if not (found := _with_wheels(recipe)):
        return f"Upstream has no Windows wheel of {recipe}."
    minor, release = found.popitem()
    return (
        f"Upstream has no Windows wheel of {recipe} after {release.version}, which is for "
        f"TensorFlow {minor}."
    )


def own_wheel(
    recipe: str, minor: str | None, wanted: Wanted = lambda *_: True, tool: str | None = None
) -> Way | None:
    """What builds oplink's wheel for that TensorFlow or, with none, for the newest.

    None if oplink makes no wheel of the recipe, or upstream has one for that TensorFlow.
    """
    hosts = sorted((host for host in lookup.hosts().values() if host.traits.is_python), key=rank)
    targets = [t for host in hosts for t in proven(host) if t.recipe.name == recipe]
    targets = [t for t in targets if any(wanted(t, library) for library in library_ops(t))]
    if not targets or minor in _with_wheels(recipe):
        return None
    made = span(one.host.minor for one in targets)
    target = next((one for one in reversed(targets) if minor in (None, one.host.minor)), None)
    if target is None:
        return Way(f"oplink makes a Windows wheel for TensorFlow {made}, and none for {minor}.")
    fix = f"Build oplink's Windows wheel for {target.host.name}, and install it as the build says."
    if minor is None:
        fix += f" It has one for each TensorFlow from {made}: --project or --host names yours."
    if tool in _LOCKING:
        fix += f" With `--project .` in place of --host, it gives the lines for {_LOCKING[tool]}."
    return Way(fix, prescription.build(target, Asker()))


def upstream_release(recipe: str, minor: str | None) -> str | None:
    """The version of upstream's Windows wheel for that TensorFlow."""
    release = _with_wheels(recipe).get(minor or "")
    return release.version if release else None


def without_python(recipe: str, minor: str | None) -> Command | None:
    """What builds a recipe's libraries for a standalone core of that version, or the newest."""
    cores = sorted(lookup.wheel_cores(), key=rank, reverse=True)
    fitting = (target for core in cores if minor in (None, core.minor) for target in proven(core))
    target = next((target for target in fitting if target.recipe.name == recipe), None)
    return prescription.build(target, Asker()) if target else None
