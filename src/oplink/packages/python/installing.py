"""The lines that install the wheels. None of them lets a resolver take another in their place."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from urllib.parse import quote

from packaging.utils import parse_wheel_filename

from oplink.catalog import records
from oplink.catalog.hosts import version_key
from oplink.hosts.python_packages import python_of
from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Paste, seen_from
from oplink.packages.python.pins import ELSEWHERE, pins_to_change
from oplink.projects.python import pyproject
from oplink.projects.python.read import PythonProject
from oplink.projects.text_file import existing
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
        self.others, self.their_version = ELSEWHERE, f"=={self.version.public}"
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


def lines_to_paste(packed: Sequence[Packed], packing: Packing) -> list[Paste]:
    wheels, project = [one.paths[0] for one in packed if one.artifact], packing.project
    if not (wheels and project):
        return install_lines(wheels, None, None) if wheels else []
    python = python_of(packing.targets[packed[0].manifest.name].host)
    pins = pins_to_change(wheels, PythonProject(project.path), python)
    return [*pins, *install_lines(wheels, project.tool, project.folder)]
