"""What is installed in a virtual or conda environment, from the names of its files."""

import os
import re
from pathlib import Path

from packaging.utils import canonicalize_name

from oplink.projects.found import Place
from oplink.projects.python.wants import CONDA_BUILD, Install, Want, known
from oplink.projects.text_file import existing, read_text

_SITES = ("[Ll]ib/site-packages", "lib/python3*/site-packages")
_RECORD = re.compile(r"([\w.]+)-([0-9][^-]*)(?:-py[0-9.]+)?\.(?:dist|egg)-info")
_CONDA_RECORD = re.compile(r"(.+)-([0-9][^-]*)-[^-]+\.json")


def is_environment(folder: Path) -> bool:
    marks = ("pyvenv.cfg", "conda-meta", "Lib/site-packages")
    return any(os.path.exists(folder / mark) for mark in marks)  # noqa: PTH110


def environments_in(folder: Path) -> list[Path]:
    if is_environment(folder) or folder.name.lower() in ("site-packages", "dist-packages"):
        return [folder]
    return sorted(filter(is_environment, [*folder.iterdir(), *folder.glob(".pixi/envs/*")]))


def active_environments() -> list[Path]:
    """A virtual environment hides the conda environment from which it was entered."""
    name = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    return [Path(name)] if name else []


def made_by_uv(environment: Path) -> bool:
    settings = existing([environment / "pyvenv.cfg"])
    return any(re.search(r"(?m)^uv *=", read_text(path)) for path in settings)


def _infos(environment: Path) -> list[Path]:
    sites = [environment, *(site for pattern in _SITES for site in environment.glob(pattern))]
    return sorted(one for site in sites for one in site.glob("*-info"))


def names_in(environment: Path) -> set[str]:
    return {canonicalize_name(path.name.partition("-")[0]) for path in _infos(environment)}


def read(environment: Path) -> list[Install]:
    conda = _records(sorted(environment.glob("conda-meta/t*.json")), _CONDA_RECORD, CONDA_BUILD)
    found = _records(_infos(environment), _RECORD)
    # pip may have replaced what conda installed, and conda's record then stays.
    same = [one for one in conda if not found or any(one.ranges == two.ranges for two in found)]
    return [[one] for one in (*same, *found)]


def _records(paths: list[Path], pattern: re.Pattern[str], note: str = "") -> list[Want]:
    found = [
        Want(name, (f"=={match[2]}",), Place(path), note=note)
        for path in paths
        if (match := pattern.fullmatch(path.name)) and (name := known(match[1]))
    ]
    return [one for one in found if one.is_tensorflow]
