"""From a Python project to the one minor version of TensorFlow that it has on Windows."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, minor, parse_version, span
from oplink.catalog.packages import package
from oplink.errors import OplinkError, UsageError
from oplink.projects.found import BuildTool, Dependency
from oplink.projects.python import installed, locks, pyproject, requirements_file, wants
from oplink.projects.python.wants import Want, Way
from oplink.projects.text_file import existing

_MANIFESTS = ("pyproject.toml", "pipfile")
_REQUIREMENTS = ("requirements*.txt", "*[-_.]requirements.txt")
_NAMED = ("*requirements*.txt", "*requirements*.in", "*constraints*.txt")
_TOOLS: dict[str, BuildTool] = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pipfile.lock": "pipenv",
    "pipfile": "pipenv",
}
_INSTALLED = "give --project the environment in which it is installed"


def _like(paths: Iterable[Path], patterns: Sequence[str]) -> list[Path]:
    return existing(p for p in paths if any(fnmatchcase(p.name.lower(), one) for one in patterns))


class Project:
    """A folder or its manifest, or else the one lock or requirements file that is named."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path if path.is_dir() else path.parent
        self._beside = sorted(self.folder.iterdir())
        self._whole = path.is_dir() or bool(_like([path], (*_MANIFESTS, "pyvenv.cfg")))
        given = self._beside if self._whole else [path]
        listed = self.folder.resolve().name.lower() == "requirements"
        names = _REQUIREMENTS if self._whole else ("*.txt", "*.in") if listed else _NAMED
        self._environments = installed.environments_in(self.folder) if self._whole else []
        self._locks = _like(given, locks.NAMES)
        self._lists = _like(given, names)
        self._manifests = _like(given, _MANIFESTS)

    @property
    def first(self) -> Path | None:
        """What shows it to be a Python project, if anything does."""
        return next(iter([*self._environments, *self._locks, *self._lists, *self._manifests]), None)

    @property
    def tool(self) -> BuildTool:
        for path in _like([self.path, *reversed(self._beside)], list(_TOOLS)):
            return _TOOLS[path.name.lower()]
        for tool in (pyproject.load(path).tool for path in self._manifests):
            if tool.poetry or tool.uv:
                return "poetry" if tool.poetry else "uv"
        environments = installed.environments_in(self.folder) or installed.active_environments()
        return "uv-pip" if any(map(installed.made_by_uv, environments)) else "pip"

    def read(self) -> list[Dependency]:
        """The first source that has TensorFlow counts, and a later one that differs is named."""
        sources = (self._installed, self._active, self._locked, self._asked_for)
        for index, source in enumerate(sources):
            if any(ways := source()):
                version, want = _settled(ways, self._pythons(), self.path)
                other = None
                with suppress(OplinkError):
                    later = (way for one in sources[max(index + 1, 2) :] for way in one())
                    other = self._differing(later, version)
                if other and source == self._active:
                    raise UsageError(
                        f"The active environment has {want}, and the project has {other}.",
                        "Give --project the one that you mean, or name the host with --host.",
                    )
                if other and source == self._locked and other.place.file in self._manifests:
                    raise UsageError(
                        f"The lock has {want}, and the project now asks for {other}.",
                        "Lock the project again, or name the host with --host.",
                    )
                differs = f"That counts before {other}, which differs." if other else ""
                note = f"{want.note} {differs}".strip()
                return [Dependency("pypi:tensorflow", version, want.place, note=note)]
        return []

    def _differing(self, ways: Iterable[Way], version: str) -> Want | None:
        pythons = self._pythons()
        found = [(way, allowed) for way in ways if (allowed := wants.allowed(way, pythons))]
        if any(version in allowed for _, allowed in found):
            return None
        stated = (one for way, _ in found for one in way if one.pythons)
        return next((one for one in stated if version not in one.minors()), None)

    def _pythons(self) -> frozenset[str]:
        return frozenset(wants.PYTHONS).intersection(*map(pyproject.pythons, self._manifests))

    def _installed(self) -> list[Way]:
        return [way for one in self._environments for way in installed.read(one)]

    def _active(self) -> list[Way]:
        """Conda, Poetry and Pipenv keep a project's environment outside its folder."""
        counts = self._whole and not self._environments
        return [w for one in installed.active_environments() if counts for w in installed.read(one)]

    def _locked(self) -> list[Way]:
        return [way for path in self._locks for way in locks.read(path)]

    def _asked_for(self) -> list[Way]:
        """Each requirements file is a way to install, within what the manifest allows."""
        lists = [way for path in self._lists for way in requirements_file.read(path) if way]
        manifests = [way for path in self._manifests for way in pyproject.read(path)]
        return [[*way, *(manifests[0] if manifests else ())] for way in lists] or manifests


def _settled(ways: Sequence[Way], pythons: frozenset[str], project: Path) -> tuple[str, Want]:
    ways = [way for way in ways if any(one.is_tensorflow and one.pythons for one in way)] or ways
    every = list(dict.fromkeys(one for way in ways for one in way))
    holding = [one for one in every if one.pythons & pythons]
    if not holding:
        raise UsageError(
            f"{every[0]} has a marker that leaves Windows out.",
            "Add TensorFlow for Windows there, or name the host with --host.",
        )
    for one in holding:
        if (rule := package(f"pypi:{one.name}")) and rule.why_not:
            raise UsageError(f"{one} {rule.why_not}.", "Use a release that `oplink list` shows.")
    listed = "".join(f"\n  {one}" for one in holding[:10])
    hosts = {host.minor: host.name for host in lookup.hosts().values() if host.traits.is_python}
    # A resolver takes the newest, so a range's versions without a host count only if it has none.
    found: set[str] = set()
    for way in ways:
        for python in pythons:
            allowed = wants.allowed(way, [python])
            if not allowed and any(python in one.pythons for one in way):
                raise UsageError(
                    f"No TensorFlow fits all that {project} asks for:{listed}",
                    f"Correct it, {_INSTALLED}, or name the host with --host.",
                )
            found |= allowed & hosts.keys() or set(sorted(allowed, key=parse_version)[-1:])
    versions = sorted(found, key=parse_version)
    want = min(holding, key=lambda one: (len(one.minors()), not one.is_tensorflow))
    if not found & hosts.keys():
        raise _no_host(want, versions[-1], list(hosts))
    if len(versions) > 1:
        options = ", ".join(f"--host {hosts[one]}" for one in versions if one in hosts)
        raise UsageError(
            f"{project} allows more than one TensorFlow:{listed}",
            f"Pin one minor version, {_INSTALLED}, or give one of: {options}.",
        )
    return versions[0], want


def _no_host(want: Want, version: str, known: list[str]) -> UsageError:
    targets = lookup.recipe_targets(lookup.recipe_folder(lookup.DEFAULT_RECIPE))
    if version in {minor(one.release.version) for one in targets if WINDOWS in one.release.wheels}:
        return UsageError(
            f"{want}: TensorFlow {version} needs nothing from oplink, as upstream still made "
            "Windows wheels of its op packages.",
            f'Install upstream\'s: pip install "tensorflow-text=={version}.*"',
        )
    return UsageError(
        f"{want}: the catalog has no Python host for TensorFlow {version}.",
        f"Move to one of TensorFlow {span(known)}.",
    )
