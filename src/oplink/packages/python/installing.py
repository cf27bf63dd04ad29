"""The lines that install a wheel. None of them lets a resolver take another in its place."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from packaging.utils import parse_wheel_filename

from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Paste, seen_from
from oplink.projects.python import pyproject
from oplink.projects.text_file import existing
from oplink.shell import command_lines

_WINDOWS, _OTHERS = "sys_platform == 'win32'", "sys_platform != 'win32'"


def _pip(command: str, wheel: Path, _project: Path | None) -> list[Paste]:
    """It runs in the folder that oplink ran in."""
    name, version, *_ = parse_wheel_filename(wheel.name)
    words = ["install", "--find-links", wheel.parent.as_posix(), f"{name}=={version}"]
    return [Paste("To install it", "\n".join([*command_lines([*command.split(), *words]), ""]))]


def _in_project(wheel: Path, project: Path | None) -> str:
    """As a string of TOML."""
    path = seen_from(wheel.parent, project) / wheel.name
    return json.dumps(path.as_posix(), ensure_ascii=False)


def _uv(wheel: Path, project: Path | None) -> list[Paste]:
    """`uv add` with the wheel's path would make it the source on Linux and macOS too."""
    name, version, *_ = parse_wheel_filename(wheel.name)
    path = _in_project(wheel, project)
    source = f"""{name} = {{ path = {path}, marker = "{_WINDOWS}" }}\n"""
    return [
        Paste("In pyproject.toml, under [tool.uv.sources]", source),
        Paste("Then, in the project's folder", f"uv add {name}=={version.public}\n"),
    ]


def _poetry(wheel: Path, project: Path | None) -> list[Paste]:
    """`poetry add` would replace the project's dependency with one for Windows alone."""
    name, version, *_ = parse_wheel_filename(wheel.name)
    ours = f'{{ path = {_in_project(wheel, project)}, markers = "{_WINDOWS}" }}'
    theirs = f'{{ version = "{version.public}", markers = "{_OTHERS}" }}'
    where = f"In pyproject.toml, in place of any {name} under"
    # Once Poetry has seen the file, it would take that for the other entry too.
    entry = f"{name} = [\n  {theirs},\n  {ours},\n]\n"
    found = [Paste(f"{where} [tool.poetry.dependencies]", entry)]
    # Where [project] has the dependencies, that table only gives each of them its source.
    manifests = existing([project / "pyproject.toml"] if project else [])
    if any(pyproject.load(one).project.dependencies for one in manifests):
        both = "".join(f'"{name}=={version.public}; {one}",\n' for one in (_OTHERS, _WINDOWS))
        found.append(Paste(f"{where} [project]'s dependencies", both))
    return [*found, Paste("Then, in the project's folder", "poetry lock\npoetry install\n")]


TOOLS: dict[str, Callable[[Path, Path | None], list[Paste]]] = {
    "pip": partial(_pip, "pip"),
    "uv-pip": partial(_pip, "uv pip"),
    "pipenv": partial(_pip, "pipenv run pip"),
    "uv": _uv,
    "poetry": _poetry,
}


def install_lines(wheel: Path, tool: str | None, folder: Path | None) -> list[Paste]:
    return TOOLS.get(tool or "", TOOLS["pip"])(wheel, folder)


def lines_to_paste(packed: Sequence[Packed], packing: Packing) -> list[Paste]:
    project = (packing.project.tool, packing.project.folder) if packing.project else (None, None)
    wheels = (one.paths[0] for one in packed if one.artifact)
    return [line for wheel in wheels for line in install_lines(wheel, *project)]
