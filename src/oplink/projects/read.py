"""From what --project names to its host, by the reader for each file and by what was built."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from oplink.binary.identify import identify, read_head
from oplink.catalog.packages import package
from oplink.errors import OplinkError, UsageError
from oplink.projects import binaries, cargo, dotnet, gradle, maven, resolved, sbt
from oplink.projects.found import BuildTool, Clue, CoreFile, Unsure
from oplink.projects.python.read import Project
from oplink.projects.recognise import Recognised, recognise, reconcile
from oplink.projects.text_file import existing, is_fresh

_Reader = Callable[[Path], Sequence[Clue]]
_Build = tuple[Path, BuildTool, _Reader]
_BUILD_FILES: tuple[tuple[BuildTool, _Reader, tuple[str, ...], tuple[str, ...]], ...] = (
    # The tool, its reader, what is looked for in a folder, and what else may be named.
    ("maven", maven.read, ("pom.xml",), ("*.xml", "*.pom")),
    ("gradle", gradle.read, ("build.gradle", "settings.gradle"), ("*.gradle", "*.versions.toml")),
    ("gradle-kotlin", gradle.read, ("build.gradle.kts", "settings.gradle.kts"), ("*.gradle.kts",)),
    ("gradle", resolved.gradle_lock, (), (resolved.GRADLE_LOCK,)),
    ("sbt", sbt.read, ("*.sbt",), ()),
    ("dotnet", dotnet.read, ("*.csproj", "*.fsproj", "*.vbproj", "*.sln", "*.slnx"), ()),
    ("dotnet", dotnet.read, (), (dotnet.ASSETS, dotnet.LOCK)),
    ("cargo", cargo.read, ("cargo.lock", "cargo.toml"), ()),
)
_OUTPUT = {"target", "build", "bin", "out"}
_GIVE_IT = "and give dependencies.txt to --project. Or name the host with --host."
_RUN_AGAIN = "and try again. Or name the host with --host."
# Maven 3.8's own choice of this plugin cannot list a module whose siblings are not built.
_MAVEN = "mvn -B org.apache.maven.plugins:maven-dependency-plugin:3.8.1:tree > dependencies.txt"
_GRADLE = "gradle -q dependencies --configuration runtimeClasspath > dependencies.txt"
NEXT_STEPS: dict[BuildTool | None, tuple[str, str, str]] = {
    "maven": ("In the build's top folder, run", _MAVEN, _GIVE_IT),
    "gradle": ("In the folder of the project that runs the model, run", _GRADLE, _GIVE_IT),
    "dotnet": ("Run", "dotnet restore --force", _RUN_AGAIN),
    "cargo": ("Run", "cargo update --workspace", _RUN_AGAIN),
}
"""Where to run the command that resolves a build, the command, and what comes after it."""
NEXT_STEPS["gradle-kotlin"] = NEXT_STEPS["gradle"]


def find_host(path: Path) -> tuple[Recognised, BuildTool | None]:
    """What has been built stands in for a build file that cannot tell, and must agree with one."""
    builds = [one for one in _build_files(path) if one[2] is not resolved.read]
    folder, tool = path if path.is_dir() else path.parent, builds[0][1] if builds else None
    try:
        clues, tool = read_project(path)
        stated = recognise(clues, path)
    except Unsure as doubt:
        tool = doubt.tool or tool
        if builds and (built := binaries.beside(folder)) and _are_current(built, builds, folder):
            return replace(
                recognise(built, path),
                note=f"{doubt.cause}\nWhat has been built there counts instead.",
            ), tool
        step = NEXT_STEPS.get(tool) if builds else None
        fix = "{}\n  {}\n{}".format(*step) if step else doubt.fix
        raise UsageError(doubt.cause, "\n".join(filter(None, [fix, _also_python(path)]))) from None
    if builds and path.is_dir() and tool in {one[1] for one in builds}:
        stated = reconcile(stated, clues, binaries.beside(folder), path)
    if not (stated.host and stated.host.traits.is_python):
        stated = replace(stated, note=f"{stated.note} {_also_python(path)}".strip())
    return stated, tool


def _are_current(built: list[Clue], builds: list[_Build], folder: Path) -> bool:
    """What a build left may be older than its files. What was deployed is what runs."""
    files = {one.place.file for one in built}
    left = [one for one in files if one.relative_to(folder).parts[0] in _OUTPUT]
    inputs = [*(one[0] for one in builds), *folder.glob("*.prop*"), *folder.glob("gradle/*.toml")]
    return all(is_fresh([one], existing(inputs)) for one in left)


def _also_python(path: Path) -> str:
    other = path.is_dir() and Project(path).first
    return f"For the Python project beside it, give --project {other}." if other else ""


def read_project(path: Path) -> tuple[list[Clue], BuildTool | None]:
    """What points to a host, and the tool of the first build file that has any of it."""
    builds = _build_files(path)
    found = [(clues, build[1]) for build in builds if (clues := _read(*build))]
    if found:
        return [one for clues, _ in found for one in clues], found[0][1]
    # Cargo's lock is complete, whereas another library may bring the host of any other build.
    if any(tool != "cargo" for _, tool, _ in builds):
        return [], builds[0][1]
    python = Project(path)
    if python.first:
        # Only its top is searched for jars, as such a project may hold a million pictures.
        if clues := binaries.beside(path, 1):
            return clues, None
        if wanted := python.read():
            return list(wanted), python.tool
        if clues := binaries.beside(path):
            return clues, None
        raise UsageError(
            f"Found no TensorFlow host in {path}. Another package may bring it.",
            "Install the project and give --project its environment, or name the host with --host.",
        )
    if builds:
        raise UsageError(f"{path} does not depend on tensorflow-sys.", "Name the host with --host.")
    if clues := binaries.read(path):
        return clues, None
    if wanted := python.read():  # the active environment
        return list(wanted), python.tool
    if path.is_file() and (identity := identify(read_head(path))).format not in ("zip", "pe"):
        raise UsageError(
            f"{path} is {identity}, and not a build file that oplink reads.",
            "Give a pom.xml, a Gradle or sbt build file, a .csproj, a Cargo.lock, a "
            "requirements.txt, a pyproject.toml, a lock file, a folder that holds one of them, a "
            "fat jar, or a folder of jars or DLLs.",
        )
    raise UsageError(
        f"{path} holds no build file, and no core or jar of a TensorFlow host.",
        "Give the build file, the environment or the jar that has the host, or name the host "
        "with --host.",
    )


def scripts_with_hosts(scripts: Sequence[Path]) -> list[Path]:
    """Those of Gradle's scripts that surely have a host's package."""
    found, read = [], gradle.script_reader()
    for script in scripts:
        with suppress(OplinkError, OSError):
            found += [script] if _read(script, "gradle", read) else []
    return found


def _read(file: Path, tool: BuildTool, read: _Reader) -> list[Clue]:
    try:
        found = read(file)
        for one in found:
            if not isinstance(one, CoreFile) and one.may_be_a_host:
                raise Unsure(f"{one.place}: only the build can tell what '{one.package}' is.")
    except Unsure as doubt:
        doubt.tool = tool
        raise
    return [one for one in found if isinstance(one, CoreFile) or package(one.package)]


def _build_files(path: Path) -> list[_Build]:
    folder = path.is_dir()
    if not folder and path.suffix.lower() in (".txt", ".log") and (tool := resolved.tool_of(path)):
        return [(path, tool, resolved.read)]
    found: dict[object, _Build] = {}
    for file in sorted(path.iterdir()) if folder else [path]:
        for tool, read, usual, others in _BUILD_FILES:
            names = (*usual, *(() if folder else others))
            if any(fnmatchcase(file.name.lower(), one) for one in names) and file.is_file():
                # Only .NET has several builds in one folder.
                found.setdefault(file if tool == "dotnet" else read, (file, tool, read))
    return list(found.values())
