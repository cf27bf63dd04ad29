"""From --host, --core or --project to the hosts that a command works for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from oplink.cache.store import Cache
from oplink.catalog import index, lookup
from oplink.catalog.hosts import WINDOWS, Host, Platform, span
from oplink.errors import UsageError
from oplink.hosts.cores import Core, file_core
from oplink.hosts.provide import file_host
from oplink.hosts.python_packages import in_each_python
from oplink.projects.found import BuildTool

if TYPE_CHECKING:
    from oplink.projects.read import Project


@dataclass(frozen=True)
class Choice:
    hosts: tuple[Host, ...] = ()
    """Empty if the user named none. A core that the catalog lacks is a host of kind `file`."""
    core: Core | None = None
    """The core of a `file` host."""
    core_file: Path | None = None
    """The file that `core` came from, as --core takes it."""
    project: "Project | None" = None
    platforms: tuple[Platform, ...] = ()
    """The platforms whose cores a project depends on, where it says."""
    recipes: tuple[str, ...] = ()
    """Those of which a Python project needs a wheel."""

    @property
    def build_tool(self) -> BuildTool | None:
        return self.project.tool if self.project else None

    @property
    def arguments(self) -> tuple[str, ...]:
        """What makes the same choice in another command, from any folder."""
        if self.core_file:
            return ("--core", str(self.core_file.absolute()))
        return tuple(word for host in self.hosts for word in ("--host", host.name))


def choose_hosts(
    cache: Cache,
    names: Sequence[str] = (),
    core_file: Path | None = None,
    project: Path | None = None,
    platforms: Sequence[Platform] = (),
) -> Choice:
    """Refuses selectors that do not go together, and tells `cache.progress` what it found."""
    selectors = {"--host": names, "--core": core_file, "--project": project}
    given = [option for option, value in selectors.items() if value]
    if len(given) > 1:
        raise UsageError(f"{given[0]} and {given[1]} both name the core.", "Give one of them.")
    if core_file:
        return _of_file(core_file, platforms, cache)
    if project:
        return _of_project(project, platforms, cache)
    hosts = {name: lookup.host(name) for name in names}
    for name, host in hosts.items():
        if name != host.name:
            cache.progress.log(f"{name} takes the bundles of {_described(host)}.")
    return Choice(tuple({host.name: host for host in hosts.values()}.values()))


def _described(host: Host) -> str:
    """A Python host serves every patch release, so it has none to name."""
    return f"{host.name} (TensorFlow {host.minor if host.traits.is_python else host.tensorflow})"


def _of_file(path: Path, platforms: Sequence[Platform], cache: Cache) -> Choice:
    if set(platforms) - {WINDOWS}:
        raise UsageError(
            f"{path} stands for a Windows host that the catalog lacks.",
            "Give it without --platform, or name the host with --host.",
        )
    core = file_core(path, cache)
    return Choice((file_host(core),), core, path)


def _of_project(path: Path, platforms: Sequence[Platform], cache: Cache) -> Choice:
    from oplink.projects.read import read_project  # slow to import

    project = read_project(path)
    found = project.found
    if found.host:
        choice = Choice((found.host,), platforms=found.platforms)
        what = _described(found.host)
    else:
        choice = _of_file(found.place.file, platforms, cache)
        what = f"a core of TensorFlow {choice.hosts[0].tensorflow} that the catalog lacks"
    cache.progress.log(f"Found {what} in {found.place}.")
    if found.note:
        cache.progress.log(found.note)
    if found.host and found.host.traits.is_python:
        choice = _of_python(found.host, path, cache)
    return replace(choice, project=project)


def _of_python(host: Host, path: Path, cache: Cache) -> Choice:
    """The host in the newest Python that the project allows, and the wheels that it needs."""
    from oplink.projects.python.read import PythonProject  # slow to import

    project, hosts = PythonProject(path), in_each_python(host)
    allowed = project.pythons()
    if not (fitting := [one for python, one in hosts.items() if python in allowed]):
        cache.progress.warn(
            f"The project's Python is {span(allowed)}, and {_described(host)} is for Python "
            f"{span(hosts)}. Change one of the two."
        )
    names = {target.recipe.name for target in index.offered(host)}
    offered = sorted(names, key=lambda name: (name != lookup.DEFAULT_RECIPE, name))
    return Choice(tuple(fitting[-1:] or [host]), recipes=tuple(project.needs(offered)))
