"""The lines that install the wheels. None of them lets a resolver take another in their place."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename

from oplink.cache import archives
from oplink.catalog import records
from oplink.catalog.hosts import version_key
from oplink.hosts.python_packages import python_of
from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Paste, seen_from, shown
from oplink.packages.python.requirements import wheel_metadata
from oplink.projects.python import pyproject, wants
from oplink.projects.python.read import PythonProject
from oplink.projects.text_file import existing, read_text
from oplink.shell import command_lines

_WINDOWS = "sys_platform == 'win32'"
_THEN = "Then, in the project's folder"


class _Wheel:
    """oplink's for Windows, and upstream's for the other systems."""

    def __init__(self, path: Path, project: Path | None) -> None:
        self.name, self.version, *_ = parse_wheel_filename(path.name)
        self.path = path
        self.in_project = (seen_from(path.parent, project) / path.name).as_posix()
        self.toml_path = json.dumps(self.in_project, ensure_ascii=False)
        self.others, self.their_version = "sys_platform != 'win32'", f"=={self.version.public}"
        # A release that is no TensorFlow's own is old. Other systems may need a later one, and
        # have none for a new Python.
        if ".tf" in str(self.version):
            releases = records.releases().get(self.name, {}).values()
            pythons = (
                one for release in releases for one in release.pythons.get("linux-x86_64", ())
            )
            self.others += f" and python_version <= '{max(pythons, key=version_key, default='4')}'"
            self.their_version = ""
        self.their_entry = (
            f'{{ version = "{self.their_version or "*"}", markers = "{self.others}" }}'
        )


def _names(wheels: Sequence[_Wheel], table: str) -> str:
    return f"in place of any {', '.join(wheel.name for wheel in wheels)} under {table}"


def _pip(command: str, wheels: Sequence[_Wheel], _project: Path | None) -> list[Paste]:
    """It runs in the folder that oplink ran in."""
    words = [*command.split(), "install", "--find-links", wheels[0].path.parent.as_posix()]
    words += (f"{wheel.name}=={wheel.version}" for wheel in wheels)
    return [
        Paste(
            f"To install {'them' if wheels[1:] else 'it'}", "\n".join([*command_lines(words), ""])
        )
    ]


def _pipenv(wheels: Sequence[_Wheel], project: Path | None) -> list[Paste]:
    """A Pipfile has one entry for a package, and that stays the other systems'."""
    entries = "".join(f"{one.name} = {one.their_entry}\n" for one in wheels)
    where = f"In Pipfile, {_names(wheels, '[packages]')}"
    return [Paste(where, entries), *_pip("pipenv run pip", wheels, project)]


def _dependencies(wheels: Sequence[_Wheel], ours: Callable[[_Wheel], str] | None = None) -> Paste:
    lines = (
        f'"{one.name}{one.their_version}; {one.others}",\n'
        f'"{one.name}{ours(one) if ours else f"=={one.version.public}"}; {_WINDOWS}",\n'
        for one in wheels
    )
    table = "[project]'s dependencies"
    return Paste(f"In pyproject.toml, {_names(wheels, table)}", "".join(lines))


def _uv(wheels: Sequence[_Wheel], _project: Path | None) -> list[Paste]:
    """`uv add` with a wheel's path would make it the source on Linux and macOS too."""
    sources = (f'{w.name} = {{ path = {w.toml_path}, marker = "{_WINDOWS}" }}\n' for w in wheels)
    under = Paste("In pyproject.toml, under [tool.uv.sources]", "".join(sources))
    return [_dependencies(wheels), under, Paste(_THEN, "uv sync\n")]


def _poetry(wheels: Sequence[_Wheel], project: Path | None) -> list[Paste]:
    """`poetry add` would replace the project's dependency with one for Windows alone."""
    # Once Poetry has seen the file, it would take that for the other entry too.
    entries = "".join(
        f"{one.name} = [\n  {one.their_entry},\n"
        f'  {{ path = {one.toml_path}, markers = "{_WINDOWS}" }},\n]\n'
        for one in wheels
    )
    found = [Paste(f"In pyproject.toml, {_names(wheels, '[tool.poetry.dependencies]')}", entries)]
    # Where [project] has the dependencies, that table only gives each of them its source.
    manifests = existing([project / "pyproject.toml"] if project else [])
    if any(pyproject.load(one).project.dependencies for one in manifests):
        found.append(_dependencies(wheels))
    return [*found, Paste(_THEN, "poetry lock\npoetry install\n")]


def _pdm(wheels: Sequence[_Wheel], _project: Path | None) -> list[Paste]:
    """PDM locks two files of one package only for one platform at a time."""

    def address(wheel: _Wheel) -> str:
        root = "" if Path(wheel.in_project).is_absolute() else "${PROJECT_ROOT}/"
        return f" @ file:///{root}{quote(wheel.in_project.lstrip('/'), safe='/:+')} "

    commands = "pdm lock --platform windows\npdm install\n"
    return [_dependencies(wheels, address), Paste(_THEN, commands)]


TOOLS: dict[str, Callable[[Sequence[_Wheel], Path | None], list[Paste]]] = {
    "pip": partial(_pip, "pip"),
    "uv-pip": partial(_pip, "uv pip"),
    "pipenv": _pipenv,
    "uv": _uv,
    "poetry": _poetry,
    "pdm": _pdm,
}


def install_lines(wheels: Sequence[Path], tool: str | None, folder: Path | None) -> list[Paste]:
    return TOOLS.get(tool or "", TOOLS["pip"])([_Wheel(one, folder) for one in wheels], folder)


def _overlap(pinned: str, needed: SpecifierSet) -> bool:
    """If two ranges share a version, they share one at or just above a bound."""
    both = needed & pinned
    bounds = ["0", *(one.version.removesuffix(".*") for one in both)]
    return any(both.contains(one + more, True) for one in bounds for more in ("", ".0.0.1"))


def pins_to_change(wheels: Sequence[Path], project: PythonProject, python: str) -> Iterator[Paste]:
    """The project's own requirements that leave no version which the wheels can take."""
    needed: list[Requirement] = []
    for wheel in wheels:
        with archives.open_zip(wheel) as archive:
            needed += map(Requirement, wheel_metadata(archive).get_all("Requires-Dist", []))
        if project.tool in ("pip", "uv-pip"):  # the other tools' lines replace these
            needed.append(Requirement("{}=={}".format(*parse_wheel_filename(wheel.name))))
    for want in project.asked_for({canonicalize_name(one.name) for one in needed}):
        for one in (one for one in needed if canonicalize_name(one.name) == want.name):
            marker = str(one.marker or "")
            holds = python in want.pythons & wants.pythons_of(marker, want.place)
            fits = any(_overlap(pinned, one.specifier) for pinned in want.ranges)
            if holds and not fits and "extra" not in marker:
                yield _in_place_of(want, str(one.specifier).partition("+")[0], project.folder)


def _in_place_of(want: wants.Want, versions: str, folder: Path) -> Paste:
    file, line = want.place.file, want.place.line
    where = f"In {shown(file, folder)}" + (f", line {line}" if line else "")
    written = read_text(file).split("\n")[line - 1] if line else ""
    in_a_table = re.match(r"""["']?([\w.-]+)["']? *= *["'{\[]""", written)
    as_key = in_a_table and canonicalize_name(in_a_table[1]) == want.name
    new = f'{want.name} = "{versions}"' if as_key else f"{want.name}{versions}"
    return Paste(f"{where}, in place of {want.name}{' or '.join(want.ranges)}", f"{new}\n")


def lines_to_paste(packed: Sequence[Packed], packing: Packing) -> list[Paste]:
    wheels, project = [one.paths[0] for one in packed if one.artifact], packing.project
    if not (wheels and project):
        return install_lines(wheels, None, None) if wheels else []
    python = python_of(packing.targets[packed[0].manifest.name].host)
    pins = dict.fromkeys(pins_to_change(wheels, PythonProject(project.path), python))
    return [*pins, *install_lines(wheels, project.tool, project.folder)]
