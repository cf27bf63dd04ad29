"""The lines that install a wheel. None of them lets a resolver take another in its place."""

import json
import os
import re
import shlex
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path, PurePath

from packaging.utils import parse_wheel_filename

from oplink.packages.packing import Packed, Packing, Reader
from oplink.packages.paste import Paste, seen_from

_WHERE = "To install it"


def _word(path: str) -> str:
    """cmd, PowerShell and POSIX shells all take double quotes, but the last two expand in them."""
    if re.fullmatch(r"[\w./:+-]+", path):
        return path
    if os.name != "nt":
        return shlex.quote(path)
    return "'{}'".format(path.replace("'", "''")) if re.search("[$`]", path) else f'"{path}"'


def _pip(command: str, wheel: Path, _project: Path | None) -> list[Paste]:
    """It runs in the folder that oplink ran in."""
    name, version, *_ = parse_wheel_filename(wheel.name)
    folder = _word(wheel.parent.as_posix())
    return [Paste(_WHERE, f"{command} install --find-links {folder} {name}=={version}\n")]


def _in_project(wheel: Path, project: Path | None) -> PurePath:
    return seen_from(wheel.parent, project) / wheel.name


def _uv(wheel: Path, project: Path | None) -> list[Paste]:
    """`uv add` with the wheel's path would make it the source on Linux and macOS too."""
    name, version, *_ = parse_wheel_filename(wheel.name)
    path = json.dumps(_in_project(wheel, project).as_posix(), ensure_ascii=False)
    source = f"""{name} = {{ path = {path}, marker = "sys_platform == 'win32'" }}\n"""
    return [
        Paste("In pyproject.toml, under [tool.uv.sources]", source),
        Paste("Then, in the project's folder", f"uv add {name}=={version.public}\n"),
    ]


def _poetry(wheel: Path, project: Path | None) -> list[Paste]:
    path = _in_project(wheel, project)
    word = _word(("" if path.is_absolute() else "./") + path.as_posix())
    return [Paste(f"{_WHERE}, in the project's folder", f"poetry add {word} --platform win32\n")]


TOOLS: dict[str, Callable[[Path, Path | None], list[Paste]]] = {
    "pip": partial(_pip, "pip"),
    "uv-pip": partial(_pip, "uv pip"),
    "pipenv": partial(_pip, "pipenv run pip"),
    "uv": _uv,
    "poetry": _poetry,
}


def install_lines(wheel: Path, reader: Reader) -> list[Paste]:
    return TOOLS.get(reader.build_tool or "", TOOLS["pip"])(wheel, reader.folder)


def lines_to_paste(packed: Sequence[Packed], _packing: Packing, reader: Reader) -> list[Paste]:
    return [line for one in packed if one.artifact for line in install_lines(one.paths[0], reader)]
