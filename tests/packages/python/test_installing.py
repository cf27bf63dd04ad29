"""The lines that install a wheel, in the installers themselves."""

import functools
import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename
from support.linux_tensorflow import linux_python, run_linux
from support.python_wheels import PAGE
from support.tools import oplink
from support.wine_python import uv_for_windows
from wheel.wheelfile import WheelFile

from oplink import files
from oplink.hosts.python_packages import install
from oplink.packages.python.installing import install_lines
from oplink.packages.python.pins import pins_to_change
from oplink.projects.python.read import PythonProject
from oplink.shell import command_lines

PIP, VERSION = ["pip", "install", "--find-links"], "2.22.0+oplink.123456789"
NEWEST = f"tensorflow_text-{VERSION}-py3-none-win_amd64.whl"
THREE = [
    Path("dist", NEWEST),
    Path("dist/tensorflow_addons-0.23.0+oplink.tf2.22.123456789-py3-none-win_amd64.whl"),
    Path("dist/tensorflow_io-0.31.0+oplink.tf2.22.123456789-py3-none-win_amd64.whl"),
]
PROJECT = """[project]
name = "app"
version = "0"
requires-python = ">=3.11,<4"
dependencies = [{dependencies}]
"""
GCS = "tensorflow-io-gcs-filesystem"
FOR_WINDOWS = "--platform win_amd64 --target unused"
PDM = ("pdm==2.29.4", "hishel==1.4.0")  # it allows hishel 2, and fails with it
ON_WINDOWS = {
    "tensorflow": "2.15.1",
    "tensorflow-intel": "2.15.1",
    "tensorflow-io-gcs-filesystem": "0.31.0",
}


def lines(tool, wheels, folder=None):
    return [paste.text.strip() for paste in install_lines(wheels, tool, folder)]


@pytest.mark.parametrize(("tool", "count"), [(None, 3), ("uv", 1)])
def test_the_page_has_the_lines_that_a_build_prints(tool, count, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = PAGE.read_text("utf-8")
    printed = "\n".join(lines(tool, THREE[:count], Path())).splitlines()
    assert [line for line in printed if line not in page] == []


@pytest.mark.parametrize("folder", ["my wheels", "it's $HOME", "Jürgen & `co`"])
def test_a_folder_s_name_stays_one_word(folder, tmp_path):
    wheel = tmp_path / folder / NEWEST
    assert tomllib.loads(lines("uv", [wheel], tmp_path)[1])["tensorflow-text"]["path"] == (
        f"{folder}/{NEWEST}"
    )
    (line,) = lines("pip", [Path(folder, NEWEST)])
    assert line.splitlines() == command_lines([*PIP, folder, "tensorflow-text==" + VERSION])


def pins(folder, name, text, python="3.13", more=()):
    """What a project of one file is told to change, for a wheel with these requirements."""
    required = ["numpy<2.6", "typeguard (<3.0.0,>=2.7)", 'old<1; python_version < "3.12"']
    required += ["tool<1; extra == 'tests'", *more]
    wheel = folder / THREE[1].name
    with WheelFile(wheel, "w") as archive:
        archive.writestr(
            f"{archive.dist_info_path}/METADATA", "".join(f"Requires-Dist: {r}\n" for r in required)
        )
    (folder / name).write_text(text)
    found = pins_to_change([wheel], PythonProject(folder), python)
    return [f"{one.where}: {one.text.strip()}" for one in found]


@pytest.mark.parametrize(
    ("pin", "new"),
    [
        ("numpy==2.6.0", "numpy<2.6"),
        ("numpy>=2.6", "numpy<2.6"),
        ("numpy==2.6.*", "numpy<2.6"),
        ("typeguard~=4.1", "typeguard<3.0.0,>=2.7"),
        ("typeguard<2.7", "typeguard<3.0.0,>=2.7"),
        ("tensorflow-addons==0.22.0", "tensorflow-addons==0.23.0"),
        ("tensorflow-addons==0.23.0+oplink.2", "tensorflow-addons==0.23.0"),
        *((pin, None) for pin in ("numpy", "numpy>2.5", "numpy==2.*", "numpy!=2.5.0,>=2.5")),
        *((pin, None) for pin in ("tensorflow-addons>=0.20", "tensorflow-addons==0.23.0")),
        *((pin, None) for pin in ("numpy==2.6.0; sys_platform == 'linux'", "old==2", "tool==2")),
    ],
)
def test_a_pin_that_leaves_no_version_is_named(pin, new, tmp_path):
    expected = [f"In requirements.txt, line 2, in place of {pin}: {new}"] if new else []
    assert pins(tmp_path, "requirements.txt", f"tensorflow==2.22.0\n{pin}\n") == expected


@pytest.mark.parametrize(
    ("name", "text", "new"),
    [
        ("pyproject.toml", '[project]\ndependencies = ["NumPy>=2.6"]', "numpy<2.6"),
        ("pyproject.toml", '[tool.pdm.dev-dependencies]\na = ["numpy>=2.6"]', "numpy<2.6"),
        ("pyproject.toml", '[tool.poetry.dependencies]\nnumpy = "^2.6"', 'numpy = "<2.6"'),
        ("Pipfile", '[packages]\nnumpy = "==2.6.0"', 'numpy = "<2.6"'),
    ],
)
def test_each_tool_s_pin_is_changed_in_its_own_syntax(name, text, new, tmp_path):
    (found,) = pins(tmp_path, name, text)
    assert found.startswith(f"In {name}, line 2, in place of numpy")
    assert found.endswith(f": {new}")


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("", ['In Pipfile, under [packages]: numpy = "<2.6"']),
        ('numpy = "*"', ['In Pipfile, line 2, in place of numpy: numpy = "<2.6"']),
        ('numpy = ">=2"', ['In Pipfile, line 2, in place of numpy>=2: numpy = ">=2,<2.6"']),
        ('numpy = "==2.4.6"', []),
    ],
)
def test_a_pipfile_gets_the_wheels_upper_limits(entry, expected, tmp_path):
    assert pins(tmp_path, "Pipfile", f"[packages]\n{entry}") == expected


OF_2_19 = [f'{GCS}<=0.31.0; sys_platform == "win32" and python_version < "3.12"']


@pytest.mark.parametrize(
    ("pin", "python", "required", "new"),
    [
        ("==0.37.1", "3.11", OF_2_19, "<=0.31.0"),
        ("==0.37.1", "3.12", OF_2_19, "==0.37.1; sys_platform != 'win32'"),
        ("==0.37.1", "3.11", [], "==0.37.1; sys_platform != 'win32'"),
        ("==0.31.0", "3.12", [], "==0.31.0; sys_platform != 'win32'"),
        ("", "3.13", [], "; sys_platform != 'win32'"),
        ("==0.31.0", "3.11", [], None),
        ("==0.37.1; python_version < '3.12'", "3.13", [], None),
        ("==0.37.1; sys_platform != 'win32'", "3.13", [], None),
    ],
)
def test_a_pin_with_no_wheel_for_windows_is_named(pin, python, required, new, tmp_path):
    expected = [f"In requirements.txt, line 1, in place of {GCS}{pin}: {GCS}{new}"] if new else []
    assert pins(tmp_path, "requirements.txt", GCS + pin, python, required) == expected


@pytest.mark.parametrize(
    ("name", "table"), [("pyproject.toml", "tool.poetry.dependencies"), ("Pipfile", "packages")]
)
@pytest.mark.parametrize("pin", ["*", "==0.37.1"])
def test_a_table_keeps_such_a_pin_for_the_other_systems(name, table, pin, tmp_path):
    table = f'[{table}]\nnumpy = "<2"'
    (found,) = pins(tmp_path, name, f'{table}\n{GCS} = "{pin}"')
    new = found.rpartition(": ")[2]
    assert tomllib.loads(new) == {GCS: {"version": pin, "markers": "sys_platform != 'win32'"}}
    assert pins(tmp_path, name, f"{table}\n{new}") == []


@pytest.fixture(scope="module")
def wheel_for(tmp_path_factory):
    @functools.cache
    def build(minor, recipe="tensorflow-text"):
        out = tmp_path_factory.mktemp("wheel")
        oplink("build", recipe, "--host", f"python-{minor}", "--no-verify", "--out", out)
        return next(out.glob("*.whl"))

    return build


def resolved(python, wheel, folder, *more):
    """What the pip line installs on Windows, with `more` on it."""
    _, _, *options, pinned = shlex.split(lines("pip", [wheel])[0])
    (folder / "wanted.txt").write_text("\n".join([pinned, *more]))
    options += ["--no-header", "--no-annotate", "-o", folder / "found.txt"]
    uv_for_windows(python, "compile", folder / "wanted.txt", *options)
    return dict(line.split("==") for line in (folder / "found.txt").read_text().split())


@pytest.mark.real
@pytest.mark.parametrize(
    ("minor", "python", "package"),
    [("2.15", "3.11", "mediapipe-model-maker"), ("2.20", "3.12", "tf-models-official")],
)
def test_packages_that_need_it_resolve(minor, python, package, wheel_for, tmp_path):
    found = resolved(python, wheel_for(minor), tmp_path, package)
    assert "+oplink." in found["tensorflow-text"]
    assert found["tensorflow"].startswith(f"{minor}.")
    assert found["tf-models-official"].startswith(f"{minor}.")  # old ones need no text


@pytest.mark.real
@pytest.mark.parametrize("python", ["3.7", "3.8", "3.9", "3.10"])
def test_the_oldest_resolves_on_each_python(python, wheel_for, tmp_path):
    found = resolved(python, wheel_for("2.11"), tmp_path)
    assert (found["tensorflow-intel"][:5], found["numpy"][:2]) == ("2.11.", "1.")


@pytest.mark.real
def test_a_pin_with_no_wheel_resolves_only_once_it_is_changed(wheel_for, tmp_path):
    wheel, pin = wheel_for("2.22"), f"{GCS}==0.37.1"
    with pytest.raises(subprocess.CalledProcessError):
        resolved("3.12", wheel, tmp_path, pin)
    (tmp_path / "requirements.txt").write_text(pin)
    (new,) = pins_to_change([wheel], PythonProject(tmp_path), "3.12")
    assert GCS not in resolved("3.12", wheel, tmp_path, new.text)


def placed(folder, *wheels):
    for wheel in wheels:
        files.link_or_copy(wheel, folder / "our wheels" / wheel.name)
    return [folder / "our wheels" / wheel.name for wheel in wheels]


def versions(wheels):
    return {
        name: str(version) for name, version, *_ in (parse_wheel_filename(w.name) for w in wheels)
    }


def run(python, folder, line, **more):
    env = {"POETRY_VIRTUALENVS_CREATE": "false", "POETRY_KEYRING_ENABLED": "false"}
    env |= {"UV_PYTHON": sys.executable, "PDM_PYTHON": sys.executable, "PDM_CHECK_UPDATE": "0"}
    env |= more
    subprocess.run([python, "-m", *shlex.split(line)], cwd=folder, env=os.environ | env, check=True)


def locked(file, table, marker, platform):
    """The versions that a lock file gives a platform."""
    packages = tomllib.loads(file.read_text("utf-8"))[table]
    system = {"sys_platform": platform, "python_version": "3.11", "python_full_version": "3.11.0"}
    return {
        one["name"]: one["version"]
        for one in packages
        if marker not in one or Marker(one[marker]).evaluate(system)
    }


@pytest.mark.real
def test_uv_takes_them_on_windows_alone(wheel_for, tmp_path):
    wheels = placed(tmp_path, wheel_for("2.15"), wheel_for("2.15", "tensorflow-addons"))
    listed, sources, _ = lines("uv", wheels, tmp_path)
    text = PROJECT.format(dependencies=f'"tensorflow==2.15.1",\n{listed}')
    (tmp_path / "pyproject.toml").write_text(f"{text}[tool.uv.sources]\n{sources}\n")
    run(sys.executable, tmp_path, "uv export --quiet -o pylock.toml")
    lock = tmp_path / "pylock.toml", "packages", "marker"
    assert locked(*lock, "win32").items() >= (ON_WINDOWS | versions(wheels)).items()
    theirs = {"tensorflow-text": "2.15.0", "tensorflow-addons": "0.23.0"}
    assert locked(*lock, "linux").items() >= theirs.items()


@pytest.fixture
def wheels(wheel_for, tmp_path):
    """Not for 2.15, whose wheels of upstream's Poetry cannot resolve on any system."""
    return placed(tmp_path, wheel_for("2.22"), wheel_for("2.22", "tensorflow-addons"))


@pytest.mark.real
@pytest.mark.parametrize("in_project", [True, False])
def test_poetry_takes_them_on_windows_alone(in_project, wheels, tmp_path):
    text = PROJECT.format(dependencies='"text"')
    text = text if in_project else text.partition("dependencies")[0]
    (tmp_path / "pyproject.toml").write_text(text)
    entry, *listed, commands = lines("poetry", wheels, tmp_path)
    assert bool(listed) == in_project
    text = text.replace('"text"', "".join(listed))
    (tmp_path / "pyproject.toml").write_text(f"{text}[tool.poetry.dependencies]\n{entry}\n")
    run(linux_python("poetry==2.5.3"), tmp_path, commands.splitlines()[0])
    lock = tmp_path / "poetry.lock", "package", "markers"
    assert locked(*lock, "win32").items() >= versions(wheels).items()
    assert locked(*lock, "linux")["tensorflow-text"] == "2.22.0"


@pytest.mark.real
@pytest.mark.exhaustive
def test_poetry_resolves_once_the_named_pin_is_changed(wheel_for, tmp_path):
    sample = Path(__file__).parents[2] / "data/python-projects/poetry-pins-gcs/pyproject.toml"
    project, wheels = Path(shutil.copy(sample, tmp_path)), placed(tmp_path, wheel_for("2.12"))
    (pin,) = pins_to_change(wheels, PythonProject(tmp_path), "3.11")
    entry, commands = lines("poetry", wheels, tmp_path)
    text = project.read_text().replace('tensorflow-io-gcs-filesystem = "0.32.0"', pin.text + entry)
    project.write_text(text)
    # It finds a Python that the project allows only if it may make an environment.
    own = {"POETRY_VIRTUALENVS_CREATE": "true", "POETRY_VIRTUALENVS_IN_PROJECT": "true"}
    run(linux_python("poetry==2.5.3"), tmp_path, commands.splitlines()[0], **own)
    found = locked(tmp_path / "poetry.lock", "package", "markers", "win32")
    assert found.items() >= versions(wheels).items()


@pytest.mark.real
@pytest.mark.exhaustive
def test_pdm_takes_them(wheels, tmp_path):
    listed, commands = lines("pdm", wheels, tmp_path)
    (tmp_path / "pyproject.toml").write_text(PROJECT.format(dependencies=listed))
    run(linux_python(*PDM), tmp_path, commands.splitlines()[0])
    packages = tomllib.loads((tmp_path / "pdm.lock").read_text("utf-8"))["package"]
    assert {tmp_path / one["path"] for one in packages if "path" in one} == set(wheels)


@pytest.mark.real
@pytest.mark.exhaustive
def test_pipenv_locks_what_the_pip_line_can_keep(wheel_for, tmp_path):
    """With TensorFlow 2.14.0 alone, it would lock NumPy 2, and each sync would bring that back."""
    wheels, pipfile = placed(tmp_path, wheel_for("2.14")), tmp_path / "Pipfile"
    pipfile.write_text('[packages]\ntensorflow = "==2.14.0"\n')
    limits = [one.text for one in pins_to_change(wheels, PythonProject(tmp_path), "3.11")]
    entries, command = lines("pipenv", wheels, tmp_path)
    pipfile.write_text("".join([pipfile.read_text(), *limits, entries]))
    own = {"PIPENV_IGNORE_VIRTUALENVS": "1", "PIPENV_VENV_IN_PROJECT": "1"}
    pipenv = linux_python("pipenv==2026.14.2", base="3.11")
    run(pipenv, tmp_path, "pipenv lock", PIPENV_CACHE_DIR=str(tmp_path / "cache"), **own)
    lock = json.loads((tmp_path / "Pipfile.lock").read_bytes())["default"]
    theirs = lock.pop("tensorflow-text")
    assert (theirs["version"], theirs["markers"]) == ("==2.14.0", "sys_platform != 'win32'")

    del lock[GCS]  # a lock that is made on Linux has a release that Windows lacks
    found = resolved("3.11", wheels[0], tmp_path, *(name + lock[name]["version"] for name in lock))
    assert found.items() >= versions(wheels).items()
    run(pipenv, tmp_path, f"{command} --dry-run --no-deps {FOR_WINDOWS}", **own)


@pytest.mark.real
@pytest.mark.exhaustive
@pytest.mark.parametrize("recipe", ["tensorflow-text", "tensorflow-addons", "tensorflow-io"])
def test_pyinstaller_s_hook_adds_every_library(recipe, wheel_for, tmp_path):
    install([wheel_for("2.22", recipe)], tmp_path)
    program, env = Path(__file__).with_name("hooked_files.py"), {"PYTHONPATH": str(tmp_path)}
    printed = run_linux(linux_python("pyinstaller"), program, recipe.replace("-", "_"), env=env)
    libraries = [path for path in tmp_path.rglob("*") if path.suffix in (".so", ".dll")]
    assert libraries
    assert dict(json.loads(printed)) == {
        str(path): str(path.parent.relative_to(tmp_path)) for path in libraries
    }
