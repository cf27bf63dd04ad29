"""From a Python project to the one minor version of TensorFlow that it has on Windows."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path

from packaging.utils import canonicalize_name

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, minor, parse_version, span
from oplink.catalog.packages import package
from oplink.errors import OplinkError, UsageError
from oplink.projects import others
from oplink.projects.found import BuildTool, Dependency
from oplink.projects.python import (
    installed,
    locks,
    pyproject,
    requirements_file,
    setup_files,
    wants,
)
from oplink.projects.python.wants import Install, Known, Want
from oplink.projects.text_file import existing, is_like, read_text

_TOML = ("pyproject.toml", "pipfile")
_MANIFESTS = dict.fromkeys(_TOML, pyproject.read)
_MANIFESTS |= {"setup.py": setup_files.read_py, "setup.cfg": setup_files.read_cfg}
_CONDA = ("environment*.y*ml", "*[-_.]environment.y*ml", "env.y*ml", "conda.y*ml", "conda[-_]env*")
_LISTS = ("requirements*.txt", "*[-_.]requirements.txt", "spec-file.txt", *_CONDA)
_NAMED = ("*requirements*.txt", "*requirements*.in", "*constraints*.txt", "spec-file.txt")
_UNREAD = ("pixi.toml", "pixi.lock", "conda-lock.y*ml", "meta.yaml")
_FOR_A_SIDE_JOB = re.compile(
    r"(?i)(?<![a-z])(docs?|old|legacy|examples?|tests?|lint|bench\w*)(?![a-z])"
)
_MENTION = re.compile(
    r"(?im)^[^#\n]{0,200}?(?<![\w.-])tensorflow(?:[-_](?:cpu|gpu|intel))?(?![\w./]|-[a-z])"
)
_TOOLS: dict[str, BuildTool] = {
    "uv.lock": "uv",
    "poetry.lock": "poetry",
    "pdm.lock": "pdm",
    "pipfile.lock": "pipenv",
    "pipfile": "pipenv",
}
_PYTHON = re.compile(r"(?m)^(?:version\w* *= *|c?python[-@]?)?(3\.[0-9]+)")
_INSTALLED = "give --project the environment in which it is installed"


def _like(paths: Iterable[Path], patterns: Collection[str]) -> list[Path]:
    return existing(path for path in paths if is_like(path.name, patterns))


def _read(path: Path, known: Known = wants.known) -> list[Install]:
    """Of a manifest, the plain install comes first."""
    if is_like(path.name, _UNREAD):
        raise UsageError(f"oplink does not read {path.name}.", f"Instead, {_INSTALLED}.")
    if is_like(path.name, locks.NAMES):
        return locks.read(path)
    if is_like(path.name, ["*.y*ml"]):
        from oplink.projects.python import conda  # slow to import

        return conda.read(path, known)
    return _MANIFESTS.get(path.name.lower(), requirements_file.read)(path, known)


def naming_tensorflow(folder: Path) -> list[Path]:
    """Python's build files in and below a folder that name TensorFlow, or may."""
    names = (*_MANIFESTS, *locks.NAMES, *_LISTS, *_NAMED, *_UNREAD)
    found = others.naming(folder, names, _MENTION)
    found += others.naming(folder / "requirements", ("*.txt", "*.in"), _MENTION)
    return list(dict.fromkeys(found))


class PythonProject:
    """A folder or its manifest, or else the one lock or list of requirements that is named."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.folder = path if path.is_dir() else path.parent
        self._beside = sorted(self.folder.iterdir())
        self._whole = path.is_dir() or bool(_like([path], (*_MANIFESTS, "pyvenv.cfg")))
        given = self._beside if self._whole else [path]
        self._environments = installed.environments_in(self.folder) if self._whole else []
        self._manifests = _like(given, _MANIFESTS)
        self._locks = _like(given, locks.NAMES)
        if self._manifests and not self._locks:
            self._locks = locks.of_workspace(self.folder)
        in_folder = self.folder.resolve().name.lower() == "requirements"
        if self._whole:
            lists = _like(given, ("*.txt",) if in_folder else _LISTS)
            lists += existing(sorted(self.folder.glob("requirements/*.txt")))
            self._lists = [one for one in lists if not _FOR_A_SIDE_JOB.search(one.stem)]
        else:
            self._lists = _like(given, ("*.txt", "*.in") if in_folder else (*_NAMED, "*.y*ml"))

    @property
    def first(self) -> Path | None:
        """What shows it to be a Python project, if anything does."""
        return next(iter([*self._environments, *self._locks, *self._lists, *self._manifests]), None)

    @property
    def tool(self) -> BuildTool:
        for path in _like([self.path, *reversed(self._beside), *self._locks], _TOOLS):
            return _TOOLS[path.name.lower()]
        for tool in (pyproject.load(path).tool for path in _like(self._manifests, _TOML)):
            if tool.poetry or tool.uv or tool.pdm:
                return "poetry" if tool.poetry else "uv" if tool.uv else "pdm"
        environments = installed.environments_in(self.folder) or installed.active_environments()
        return "uv-pip" if any(map(installed.made_by_uv, environments)) else "pip"

    def read(self) -> list[Dependency]:
        """What is installed counts first, then what is locked. No other file may disagree."""
        # Conda, Poetry and Pipenv keep a project's environment outside its folder.
        environments = self._environments or (
            installed.active_environments() if self._whole else []
        )
        if any(ways := [way for one in environments for way in installed.read(one)]):
            version, want = _settled(ways, self._allowed_pythons, self.path)
            note = f"{want.note} {self._overruled_by(want, version)}".strip()
            return [Dependency("pypi:tensorflow", version, want.place, note=note)]
        locked = self._locked()
        if any(ways := locked or self._asked_for()):
            version, want = _settled(ways, self._allowed_pythons, self.path)
            self._require_agreement(want, version, locked=bool(locked))
            return [Dependency("pypi:tensorflow", version, want.place, note=want.note)]
        return []

    def asked_for(self, names: Collection[str]) -> list[Want]:
        """What its own files say of these packages, as far as they can be read."""

        def known(name: str) -> str | None:
            return usual if (usual := canonicalize_name(name)) in names else None

        found: list[Want] = []
        for path in (*self._lists, *self._manifests):
            with suppress(OplinkError):  # an environment may have given the host
                found += (one for way in _read(path, known) for one in way)
        return list(dict.fromkeys(found))

    def needs(self, names: Sequence[str]) -> list[str]:
        """Those of the packages that it asks for, has locked or has installed, on any system."""
        found = {one.name for one in self.asked_for(names)}
        found.update(
            *map(locks.names_in, self._locks), *map(installed.names_in, self._environments)
        )
        return [name for name in names if name in found]

    def pythons(self) -> frozenset[str]:
        """The Python of its environment or its .python-version, or else all that it allows."""
        stated = [path for one in self._environments for path in existing([one / "pyvenv.cfg"])]
        texts = [*map(read_text, stated)]
        texts += (p.name for one in self._environments for p in one.glob("conda-meta/python-3*"))
        texts += map(read_text, existing([self.folder / ".python-version"]))
        named = (match[1] for text in texts if (match := _PYTHON.search(text)))
        return frozenset(islice(named, 1)) or self._allowed_pythons

    def _overruled_by(self, want: Want, version: str) -> str:
        """A sentence on a file that differs from the environment, which must then be its own."""
        other = None
        with suppress(OplinkError):
            other = self._differing([*self._locked(), *self._asked_for()], version)
        if other and not self._environments:
            raise UsageError(
                f"The active environment has {want}, and the project has {other}.",
                "Give --project the one that you mean, or name the host with --host.",
            )
        return f"That counts before {other}, which differs." if other else ""

    def _require_agreement(self, want: Want, version: str, *, locked: bool) -> None:
        read = self._locks if locked else [*self._locks, *self._lists, *self._manifests]
        rest = naming_tensorflow(self.folder) if self.path.is_dir() else self._manifests
        for file in (one for one in rest if one not in read):
            try:
                ways = [[one for one in way if one.is_tensorflow] for way in _read(file)]
                other = self._differing(ways, version)
            except OplinkError as error:
                raise others.unread(want, file, error) from None
            if other and file in self._manifests:
                raise UsageError(
                    f"The lock has {want}, and the project now asks for {other}.",
                    "Lock the project again, or name the host with --host.",
                )
            if other:
                raise others.disagreement(want, other)

    def _differing(self, ways: Iterable[Install], version: str) -> Want | None:
        pythons = self._allowed_pythons
        found = [(way, allowed) for way in ways if (allowed := wants.allowed(way, pythons))]
        if any(version in allowed for _, allowed in found):
            return None
        stated = (one for way, _ in found for one in way if one.pythons)
        return next((one for one in stated if version not in one.minors()), None)

    @cached_property
    def _allowed_pythons(self) -> frozenset[str]:
        return frozenset(wants.PYTHONS).intersection(
            *map(pyproject.pythons, _like(self._manifests, _TOML))
        )

    def _locked(self) -> list[Install]:
        return [way for path in self._locks for way in locks.read(path, self.folder)]

    def _asked_for(self) -> list[Install]:
        """Each list is a way to install, within what the manifests allow."""
        lists = [way for path in self._lists for way in _read(path) if way]
        manifests = list(filter(None, map(_read, self._manifests)))
        base = [one for ways in manifests for one in ways[0]]
        extras = [way for ways in manifests for way in ways[1:]]
        return [[*dict.fromkeys([*way, *base])] for way in lists or [[], *extras]]


def _settled(ways: Sequence[Install], pythons: frozenset[str], project: Path) -> tuple[str, Want]:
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
    listed = "".join(f"\n  {one}" for one in [*dict.fromkeys(map(str, holding))][:10])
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
