"""New environments from the printed line, which is resolved afresh and not from a lock."""

import json
import re
import shlex
import shutil
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
from support.tools import oplink
from support.wine_python import run_to_success, uv_for_windows

from oplink.catalog import index, lookup
from oplink.catalog.hosts import Host, minor
from oplink.hosts.python_packages import in_each_python
from oplink.hosts.python_runner import python_with
from oplink.packages.python.check import differences, linux_calls
from oplink.resources import RECIPES
from oplink.toolchains.machine import Machine

pytestmark = [pytest.mark.real, pytest.mark.exhaustive]
HOSTS = [host for host in lookup.hosts().values() if host.traits.is_python]
PROGRAM = Path(__file__).with_name("one_call_each.py")


@contextmanager
def printed_line(host, cache):
    """Its arguments, for a project that needs each package which the host has."""
    with cache.scratch() as folder:
        listed = [f"tensorflow~={host.minor}.0", *(one.recipe.name for one in index.offered(host))]
        (folder / "requirements.txt").write_text("\n".join(listed))
        printed = oplink("build", "--project", ".", "--no-verify", cwd=folder).stdout
        (line,) = re.findall(r"(?m)^pip install --find-links dist (.*)", printed)
        yield ["--find-links", folder / "dist", *shlex.split(line)]


@dataclass(frozen=True)
class Environment:
    host: Host
    version: str
    folder: Path
    python: Path
    machine: Machine

    def run(self, program, *args):
        run_to_success(program, args, self.machine, self.folder, 3600)

    def result(self, *command, after=()):
        path = self.folder / "found.json"
        path.unlink(missing_ok=True)
        self.run(*command, RECIPES, path, *after)
        return json.loads(path.read_bytes())

    def assert_linux_s_answers(self, *command):
        targets = index.offered(self.host)
        found = self.result(*command, after=[target.recipe.name for target in targets])
        assert (found["python"], minor(found["tensorflow"])) == (self.version, self.host.minor)
        for target in targets:
            call, result = found[target.recipe.name]
            recorded = {call: {"eager": linux_calls(target)[call]["eager"]}}
            assert list(differences({call: {"eager": result}}, recorded)) == []


@contextmanager
def environment(host, version, line, windows, cache):
    with cache.scratch() as work:
        # All of these together would leave tens of gigabytes in uv's cache.
        uv_for_windows(version, "install", "--no-cache", "--target", work / "site", *line)
        print("It installed", *sorted(path.stem for path in work.glob("site/*.dist-info")))
        python, machine = python_with([work / "site"], version, windows, cache)
        yield Environment(host, version, work, python, machine)


@pytest.fixture(scope="module", params=HOSTS, ids=lambda host: host.name)
def project(request, cache):
    with printed_line(request.param, cache) as line:
        yield request.param, line


@pytest.mark.parametrize("place", [0, -1], ids=["oldest", "newest"])
def test_the_printed_line_leads_to_linux_s_answers(project, place, windows, cache):
    host, line = project
    with environment(host, list(in_each_python(host))[place], line, windows, cache) as new:
        new.assert_linux_s_answers(new.python, PROGRAM)


class TestAllThree:
    @pytest.fixture(scope="class")
    @classmethod
    def new(cls, windows, cache):
        host = lookup.host("python-2.22")
        with (
            printed_line(host, cache) as line,
            environment(host, "3.13", line, windows, cache) as made,
        ):
            assert not list(made.folder.glob("site/tensorflow_io_gcs*"))
            yield made

    @pytest.fixture(scope="class")
    @classmethod
    def found(cls, new):
        return new.result(new.python, PROGRAM.with_name("beside_keras_3.py"))

    def test_one_program_gives_linux_s_answers(self, new):
        new.assert_linux_s_answers(new.python, PROGRAM)

    def test_addons_leaves_keras_3_alone_and_works_beside_it(self, found):
        assert found["tf.keras is Keras 3"]
        assert set(found["works"].values()) == {None}, found["works"]

    def test_what_cannot_work_says_so(self, found):
        for misuse, message in found["with Keras 3"].items():
            assert "works only with Keras 2" in str(message), misuse
        for misuse, message in found["cannot cross"].items():
            assert "guest core" in str(message), misuse

    def test_a_frozen_program_gives_them_too(self, new, windows):
        site, home = new.folder / "site", new.python.parent
        uv_for_windows(new.version, "install", "--target", site, "pyinstaller")
        env = {**new.machine.env, "WINEPATH": windows.path_list([home, home / "Library/bin"])}
        freezing = replace(new, machine=replace(new.machine, env=env))
        # The recipes' programs, which hold the inputs, import this.
        freezing.run(new.python, "-m", "PyInstaller", "--hidden-import", "doctest", PROGRAM)
        frozen = new.folder / "dist" / PROGRAM.stem
        # PyInstaller leaves the C runtime to Windows, and Wine's own lacks what TensorFlow calls.
        shutil.copy(home / "ucrtbase.dll", frozen)
        away = site.rename(site.with_name("away"))
        try:
            new.assert_linux_s_answers(frozen / f"{PROGRAM.stem}.exe")
        finally:
            away.rename(site)
