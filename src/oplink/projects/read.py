"""From what --project names to the one value that says all about it."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from oplink.binary.identify import identify, read_head
from oplink.catalog.packages import package
from oplink.errors import OplinkError, UsageError
from oplink.projects import binaries, cargo, dotnet, dotnet_core, others, resolved
from oplink.projects.dotnet import DotnetBuild
from oplink.projects.found import (
    BuildFiles,
    BuildTool,
    Clue,
    CoreFile,
    NamedPackage,
    NoHost,
    Unsure,
)
from oplink.projects.gradle import GradleBuild
from oplink.projects.maven import MavenBuild
from oplink.projects.python.read import PythonProject, naming_tensorflow
from oplink.projects.recognise import Recognised, recognise, reconcile
from oplink.projects.sbt import SbtBuild
from oplink.projects.text_file import existing, is_fresh, is_like

_BUILD_FILES: dict[BuildTool, tuple[type[BuildFiles], tuple[str, ...], tuple[str, ...]]] = {
    # The reader, what is looked for in a folder, and what else may be named.
    "maven": (MavenBuild, ("pom.xml",), ("*.xml", "*.pom")),
    "gradle": (GradleBuild, ("build.gradle", "settings.gradle"), ("*.gradle", "*.versions.toml")),
    "gradle-kotlin": (GradleBuild, ("build.gradle.kts", "settings.gradle.kts"), ("*.gradle.kts",)),
    "sbt": (SbtBuild, ("*.sbt",), ()),
    "dotnet": (DotnetBuild, ("*.csproj", "*.fsproj", "*.vbproj", "*.sln", "*.slnx"), ()),
    "cargo": (cargo.CargoBuild, ("cargo.lock", "cargo.toml"), ()),
}
_Reading = Callable[[Path], Sequence[Clue]]
_LOCKS: dict[str, tuple[BuildTool, _Reading]] = {
    resolved.GRADLE_LOCK: ("gradle", resolved.gradle_lock),
    dotnet.ASSETS: ("dotnet", dotnet.restored),
    dotnet.LOCK: ("dotnet", dotnet.restored),
}
_MENTION = re.compile(
    r"(?i)org\.tensorflow(?!:tensorflow-lite|\.lite)|ai\.djl\.tensorflow|tensorflow\.redist"
    r"|oplink\.core|tensorflow-sys"
)
_OUTPUT = {"target", "build", "bin", "out"}
_GIVE_IT = "and give dependencies.txt to --project. Or name the host with --host."
_RUN_AGAIN = "and try again. Or name the host with --host."
# Maven 3.8's own choice of this plugin cannot list a module whose siblings are not built.
_MAVEN = "mvn -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:tree > dependencies.txt"
_GRADLE = "gradle -q dependencies --configuration runtimeClasspath > dependencies.txt"
NEXT_STEPS: dict[BuildTool, tuple[str, str, str]] = {
    "maven": ("In the build's top folder, run", _MAVEN, _GIVE_IT),
    "gradle": ("In the folder of the project that runs the model, run", _GRADLE, _GIVE_IT),
    "dotnet": ("Run", "dotnet restore --force", _RUN_AGAIN),
    "cargo": ("Run", "cargo update --workspace", _RUN_AGAIN),
}
"""Where to run the command that resolves a build, the command, and what comes after it."""
NEXT_STEPS["gradle-kotlin"] = NEXT_STEPS["gradle"]


@dataclass(frozen=True)
class Project:
    """A user's project, parsed once."""

    path: Path
    found: Recognised
    """Its host and its platforms, and where it names them."""
    tool: BuildTool | None
    builds: tuple[BuildFiles, ...]
    """Its files of that tool, which tell where new lines go. Only .NET has several in a folder."""

    @property
    def folder(self) -> Path:
        return (self.path if self.path.is_dir() else self.path.parent).resolve()

    @cached_property
    def packages(self) -> tuple[NamedPackage, ...]:
        """oplink's packages that its build files name or, with no such file, that its jars hold."""
        with suppress(Unsure):
            if self.builds:
                named = ((build, one) for build in self.builds for one in build.named())
                found = (NamedPackage(str(d), d.place, tuple(b.files_of(d))) for b, d in named)
                return tuple({one.name: one for one in found}.values())
        if self.tool not in (None, *_BUILD_FILES):  # Python's
            return ()
        return tuple(binaries.packages(self.folder if self.builds else self.path))


_Builds = list[tuple[BuildTool, BuildFiles]]


def read_project(path: Path) -> Project:
    if report := _report(path):
        tool, read = report
        found = recognise(_of_hosts(read(path)), path)
        # The build files beside a report are those that it was made from.
        above = path.parent.parent if path.parent.name == "obj" else path.parent
        alike = [(t, one) for t, one in _builds(above) if t.startswith(tool)]
        return Project(path, found, alike[0][0] if alike else tool, tuple(b for _, b in alike))
    builds = _builds(path)
    try:
        found, its = _host(path, builds)
    except Unsure as doubt:
        raise type(doubt)(doubt.cause, f"{doubt.fix}\n{_also_python(path)}".strip()) from None
    if not (found.host and found.host.traits.is_python):
        found = replace(found, note=f"{found.note} {_also_python(path)}".strip())
    for file in _other_builds(path, builds) if its else ():
        try:
            other = _host(file, _builds(file))[0]
        except NoHost:
            continue
        except OplinkError as error:
            raise others.unread(found, file, error) from None
        if other.host != found.host:
            raise others.disagreement(found, other)
    return Project(path, found, its, tuple(one for name, one in builds if name == its))


def _other_builds(path: Path, builds: _Builds) -> list[Path]:
    """The build files below a folder that name a host, and are no part of the folder's builds."""
    names = [name for _, usual, _ in _BUILD_FILES.values() for name in usual]
    found = [one for one in others.naming(path, names, _MENTION) if one.parent != path]
    parts = {part.resolve() for _, build in builds if found for part in build.parts()}
    return [one for one in found if one.resolve() not in parts]


def _require_no_other(path: Path, builds: _Builds) -> None:
    """Before a refusal says that nothing names a host."""
    if path.is_dir():
        others.require_none(path, [*_other_builds(path, builds), *naming_tensorflow(path)])


def _host(path: Path, builds: _Builds) -> tuple[Recognised, BuildTool | None]:
    """With the tool of the first build file that points to it. What has been built must agree."""
    stated: dict[BuildTool, list[Clue]] = defaultdict(list)
    for tool, build in builds:
        try:
            stated[tool] += _of_hosts(build.clues())
        except Unsure as doubt:
            return _as_built(path, builds, tool, doubt), tool
    clues = [one for own in stated.values() for one in own]
    # Cargo's lock is complete, whereas another library may bring the host of any other build.
    if not clues and stated.keys() <= {"cargo"}:
        elsewhere, its = _other_clues(path, builds)
        return recognise(elsewhere, path), its
    tool = next(filter(stated.get, stated), builds[0][0])
    try:
        found = recognise(clues, path)
    except Unsure as doubt:
        return _as_built(path, builds, tool, doubt), tool
    return reconcile(found, clues, binaries.beside(path), path) if path.is_dir() else found, tool


def _as_built(path: Path, builds: _Builds, tool: BuildTool, doubt: Unsure) -> Recognised:
    """What has been built stands in for a build file that cannot tell."""
    folder = path if path.is_dir() else path.parent
    if (built := binaries.beside(folder)) and _are_current(built, builds, folder):
        note = f"{doubt.cause}\nWhat has been built there counts instead."
        return replace(recognise(built, path), note=note)
    fix = "{}\n  {}\n{}".format(*NEXT_STEPS[tool]) if tool in NEXT_STEPS else doubt.fix
    if isinstance(doubt, NoHost):
        _require_no_other(path, builds)
        if tool == "dotnet":
            fix = dotnet_core.fix_for([one for _, build in builds for one in build.clues()]) or fix
    raise type(doubt)(doubt.cause, fix) from None


def _are_current(built: list[Clue], builds: _Builds, folder: Path) -> bool:
    """What a build left may be older than its files. What was deployed is what runs."""
    files = {one.place.file for one in built}
    left = [one for one in files if one.relative_to(folder).parts[0] in _OUTPUT]
    inputs = [*(b.path for _, b in builds), *folder.glob("*.prop*"), *folder.glob("gradle/*.toml")]
    return all(is_fresh([one], existing(inputs)) for one in left)


def _also_python(path: Path) -> str:
    other = path.is_dir() and PythonProject(path).first
    return f"For the Python project beside it, give --project {other}." if other else ""


def _other_clues(path: Path, builds: _Builds) -> tuple[list[Clue], BuildTool | None]:
    """With no build file to go by: a Python project's, or those of jars and cores."""
    python = PythonProject(path)
    if python.first:
        # Only its top is searched for jars, as such a project may hold a million pictures.
        if clues := binaries.beside(path, 1):
            return clues, None
        if wanted := python.read():
            return list(wanted), python.tool
        if clues := binaries.beside(path):
            return clues, None
        _require_no_other(path, builds)
        raise UsageError(
            f"Found no TensorFlow host in {path}. Another package may bring it.",
            "Install the project and give --project its environment, or name the host with --host.",
        )
    if not builds and (clues := binaries.read(path)):
        return clues, None
    _require_no_other(path, builds)
    if builds:
        raise UsageError(f"{path} does not depend on tensorflow-sys.", "Name the host with --host.")
    if wanted := python.read():  # the active environment
        return list(wanted), python.tool
    if path.is_file() and (identity := identify(read_head(path))).format not in ("zip", "pe"):
        raise UsageError(
            f"{path} is {identity}, and not a build file that oplink reads.",
            "Give a pom.xml, a Gradle or sbt build file, a .csproj, a Cargo.lock, a "
            "requirements.txt, a pyproject.toml, a setup.py, an environment.yml, a lock file, a "
            "folder that holds one of them, a fat jar, or a folder of jars or DLLs.",
        )
    raise UsageError(
        f"Found no TensorFlow host in {path}: no build file at its top, and no core or jar.",
        "Give the build file, the environment or the jar that has the host, or name the host "
        "with --host.",
    )


def _of_hosts(found: Sequence[Clue]) -> list[Clue]:
    for one in found:
        if not isinstance(one, CoreFile) and one.may_be_a_host:
            raise Unsure(f"{one.place}: only the build can tell what '{one.package}' is.")
    return [one for one in found if isinstance(one, CoreFile) or package(one.package)]


def _report(path: Path) -> tuple[BuildTool, _Reading] | None:
    """The tool and the reader of a file in which a build tool says what it has resolved."""
    saved = path.suffix.lower() in (".txt", ".log") and path.is_file()
    if saved and (tool := resolved.tool_of(path)):
        return tool, resolved.read
    return _LOCKS.get(path.name.lower())


def _builds(path: Path) -> _Builds:
    folder = path.is_dir()
    found: dict[object, tuple[BuildTool, Path]] = {}
    for file in sorted(path.iterdir()) if folder else [path]:
        for tool, (reader, usual, named) in _BUILD_FILES.items():
            names = (*usual, *(() if folder else named))
            if is_like(file.name, names) and file.is_file():
                found.setdefault(file if tool == "dotnet" else reader, (tool, file))
    return [(tool, _BUILD_FILES[tool][0](file)) for tool, file in found.values()]
