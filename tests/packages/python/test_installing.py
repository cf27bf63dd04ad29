"""The lines that install a wheel, in the installers themselves."""

import functools
import os
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.markers import Marker
from support.linux_tensorflow import linux_python
from support.python_wheels import page_blocks
from support.tools import oplink
from support.wine_python import uv_for_windows

from oplink import files
from oplink.packages.python.installing import install_lines
from oplink.shell import command_lines

PIP, VERSION = ["pip", "install", "--find-links"], "2.22.0+oplink.123456789"
NEWEST = f"tensorflow_text-{VERSION}-py3-none-win_amd64.whl"
PROJECT = """[project]
name = "app"
version = "0"
requires-python = ">=3.11,<3.12"
dependencies = ["tensorflow==2.15.1", "tensorflow-text==2.15.0"]
"""
ON_WINDOWS = {
    "tensorflow": "2.15.1",
    "tensorflow-intel": "2.15.1",
    "tensorflow-io-gcs-filesystem": "0.31.0",
}


def lines(tool, wheel, folder=None):
    return [paste.text.strip() for paste in install_lines(wheel, tool, folder)]


@pytest.mark.parametrize("tool", [None, "uv", "poetry"])
def test_the_page_has_the_lines_that_a_build_prints(tool, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = "".join(page_blocks("sh") + page_blocks("toml"))
    assert [line for line in lines(tool, Path("dist", NEWEST), Path()) if line not in page] == []


@pytest.mark.parametrize("folder", ["my wheels", "it's $HOME", "Jürgen & `co`"])
def test_a_folder_s_name_stays_one_word(folder, tmp_path):
    wheel = tmp_path / folder / NEWEST
    assert tomllib.loads(lines("uv", wheel, tmp_path)[0])["tensorflow-text"]["path"] == (
        f"{folder}/{NEWEST}"
    )
    (line,) = lines("pip", Path(folder, NEWEST))
    assert line.splitlines() == command_lines([*PIP, folder, "tensorflow-text==" + VERSION])


@pytest.fixture(scope="module")
def wheel_for(tmp_path_factory):
    @functools.cache
    def build(minor):
        out = tmp_path_factory.mktemp("wheel")
        oplink("build", "--host", f"python-{minor}", "--no-verify", "--out", out)
        return next(out.glob("*.whl"))

    return build


def resolved(python, wheel, folder, *more):
    """What the pip line installs on Windows, with `more` on it."""
    _, _, *options, pinned = shlex.split(lines("pip", wheel)[0])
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


@pytest.fixture
def wheel(wheel_for, tmp_path):
    """In a project that is in `tmp_path`."""
    (tmp_path / "pyproject.toml").write_text(PROJECT)
    files.link_or_copy(wheel_for("2.15"), tmp_path / "our wheels" / wheel_for("2.15").name)
    return tmp_path / "our wheels" / wheel_for("2.15").name


def run(python, folder, line):
    env = {"POETRY_VIRTUALENVS_CREATE": "false", "POETRY_KEYRING_ENABLED": "false"}
    env |= {"UV_PYTHON": sys.executable}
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
def test_uv_takes_it_on_windows_alone(wheel, tmp_path):
    source, command = lines("uv", wheel, tmp_path)
    (tmp_path / "pyproject.toml").write_text(f"{PROJECT}[tool.uv.sources]\n{source}\n")
    run(sys.executable, tmp_path, f"{command} --no-sync")
    run(sys.executable, tmp_path, "uv export --quiet -o pylock.toml")
    lock = tmp_path / "pylock.toml", "packages", "marker"
    assert locked(*lock, "win32").items() >= ON_WINDOWS.items()
    assert locked(*lock, "win32")["tensorflow-text"] == wheel.name.split("-")[1]
    assert locked(*lock, "linux")["tensorflow-text"] == "2.15.0"


@pytest.mark.real
@pytest.mark.parametrize("in_project", [True, False])
def test_poetry_takes_it_on_windows_alone(in_project, wheel_for, tmp_path):
    """Not with 2.15, whose wheels of upstream's Poetry cannot resolve on any system."""
    wheel = tmp_path / "our wheels" / wheel_for("2.20").name
    files.link_or_copy(wheel_for("2.20"), wheel)
    text = PROJECT.partition("dependencies")[0] + 'dependencies = ["text"]\n' * in_project
    (tmp_path / "pyproject.toml").write_text(text)
    entry, *listed, commands = lines("poetry", wheel, tmp_path)
    assert bool(listed) == in_project
    text = text.replace('"text"', "".join(listed))
    (tmp_path / "pyproject.toml").write_text(f"{text}[tool.poetry.dependencies]\n{entry}\n")
    run(linux_python("poetry==2.5.3"), tmp_path, commands.splitlines()[0])
    lock = tmp_path / "poetry.lock", "package", "markers"
    ours = wheel.name.split("-")[1]
    assert locked(*lock, "win32")["tensorflow-text"] == ours
    assert locked(*lock, "linux")["tensorflow-text"] == ours.partition("+")[0]
