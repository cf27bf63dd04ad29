"""The wheels for TensorFlow 2.11 to 2.15: the oldest, and the newest as a user meets it."""

import json
import os
import re
import shlex
import shutil
import zipfile
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from support.tools import manifest_of, oplink
from support.wine_python import run_to_success, uv_for_windows

from oplink import files
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts.python_packages import installed, requirements_of
from oplink.hosts.python_runner import interpreter
from oplink.packages.python.check import linux_calls
from oplink.toolchains.machine import Machine

pytestmark = pytest.mark.real
PROGRAM = Path(__file__).with_name("eager_calls.py")
(TARGET,) = lookup.select(chosen=[lookup.host("python-2.15")])


@pytest.mark.exhaustive
def test_the_oldest_runs_with_the_libraries_of_its_own_release(windows, tmp_path):
    oplink("build", "--host", "python-2.11", "--out", tmp_path)
    manifest = manifest_of(next(tmp_path.glob("*.zip")))
    assert (manifest["status"], manifest["known_broken"]) == ("run-checked", [])
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        names = {Path(name).name for name in wheel.namelist()}
    assert "_boise_offset_converter.so" in names
    assert "_phrase_tokenizer.so" not in names


@dataclass(frozen=True)
class Project:
    folder: Path
    machine: Machine

    def run(self, program, *args):
        run_to_success(self.folder / program, args, self.machine, self.folder, 1800)

    def python(self, *args):
        self.run(".venv/Scripts/python.exe", *args)

    def assert_linux_s_tokens(self, *command):
        result = self.folder / "tokens.json"
        result.unlink(missing_ok=True)
        self.run(*command, TARGET.answers_folder / "sentencepiece.pb", result)
        expected = {name: ways["eager"] for name, ways in linux_calls(TARGET).items()}
        assert json.loads(result.read_bytes()) == expected


@pytest.fixture(scope="module")
def project(windows, cache):
    """A new environment with TensorFlow 2.15, after `--project .` and the line that it prints."""
    python, machine = interpreter(TARGET.host, windows, cache)
    with cache.scratch() as folder:
        env = {name: value for name, value in machine.env.items() if not name.startswith("PYTHON")}
        env |= {"WINEPATH": windows.path_list([python.parent, python.parent / "Library/bin"])}
        # pip gets the wheel's requirements from a folder, as it has no network under Wine.
        for pin in requirements_of(TARGET.host):
            files.link_or_copy(cache.fetch(pin), folder / "index" / pin.file_name)
        env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "index", "PIP_COMPILE": "0"}
        env |= {"PYTHONPATH": windows.path(TARGET.folder), "PYTHONDONTWRITEBYTECODE": "1"}
        made = Project(folder, replace(machine, env=env))
        made.run(python, "-m", "venv", ".venv")
        site = folder / ".venv/Lib/site-packages"
        core = installed([TARGET.host.archives[WINDOWS]], cache)  # it is 1 GB, and unpacked already
        shutil.copytree(core, site, copy_function=os.link, dirs_exist_ok=True)
        wanted = ("tensorflow==2.15.1", "setuptools>=82")
        uv_for_windows("3.11", "install", "--target", site, *wanted)

        build = ("build", "tensorflow-text", "--project", ".", "--no-verify")
        (line,) = re.findall(r"(?m)^pip install .*", oplink(*build, cwd=folder).stdout)
        made.python("-m", *shlex.split(line))
        yield made


def test_the_printed_line_leads_to_linux_s_tokens(project):
    assert list(project.folder.glob(".venv/Lib/site-packages/tensorflow-2.15.1.dist-info"))
    project.assert_linux_s_tokens(".venv/Scripts/python.exe", PROGRAM)


@pytest.mark.exhaustive
def test_a_frozen_program_gives_them_too(project, windows, cache):
    site = project.folder / ".venv/Lib/site-packages"
    uv_for_windows("3.11", "install", "--target", site, "pyinstaller")
    project.python("-m", "PyInstaller", "--distpath", "frozen", PROGRAM)
    # PyInstaller leaves the C runtime to Windows, and Wine's own lacks what TensorFlow calls.
    python, _ = interpreter(TARGET.host, windows, cache)
    shutil.copy(python.with_name("ucrtbase.dll"), project.folder / "frozen/eager_calls")
    away = site.rename(site.with_name("away"))
    try:
        project.assert_linux_s_tokens("frozen/eager_calls/eager_calls.exe")
    finally:
        away.rename(site)
