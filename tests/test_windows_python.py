"""oplink itself on Windows CPython, under Wine. OPLINK_TEST_PYTHON names its python.exe."""

import os
import re
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from cold_cache import cold_cache
from support.tools import manifest_of, require
from support.wine_python import WindowsPython, let_rust_load, uv_for_windows

from oplink.catalog import lookup
from oplink.routes.job import Options

pytestmark = [
    pytest.mark.real,
    pytest.mark.skipif(sys.platform == "win32", reason="it compares Windows with Linux"),
]
ROOT = Path(__file__).parents[1]
REQUIREMENTS = ("-r", "pyproject.toml", "--group", "test")
HOST = "tfjava-1.0.0"
USER = "Łukasz Nowak"
# Wine takes these variables from its registry, so they are set once Python runs.
AS_USER = """
import os, runpy, sys
home, shared = sys.argv.pop(1), sys.argv.pop(1)
os.environ.update(USERPROFILE=home, TEMP=home, TMP=home, PROGRAMDATA=shared)
del os.environ["OPLINK_CACHE"]
runpy.run_module("oplink", run_name="__main__")
"""


@pytest.fixture(scope="module")
def python(windows, cache, tmp_path_factory):
    """Windows CPython, with the checkout and the Windows wheels of its dependencies."""
    program = require(os.environ.get("OPLINK_TEST_PYTHON"), "needs OPLINK_TEST_PYTHON")
    bare = WindowsPython(windows, Path(program), {})
    version = re.search(r"Python (\d+\.\d+)", bare.run("--version"))[1]
    folder = tmp_path_factory.mktemp("windows-python") / USER
    uv_for_windows(version, "install", "--target", folder / "site", *REQUIREMENTS)
    let_rust_load(folder / "site", windows, cache)
    env = {
        "PYTHONPATH": windows.path_list([ROOT / "src", folder / "site"]),
        # NumPy needs what Wine's own C runtime lacks.
        "WINEDLLOVERRIDES": f"ucrtbase=n,b;{windows.env['WINEDLLOVERRIDES']}",
        "PYTHONPYCACHEPREFIX": windows.path(folder / "bytecode"),
        # Never Linux's cache: neither side would see the other's locks.
        "OPLINK_CACHE": windows.path(folder.with_name("cache")),
    }
    return replace(bare, env=env)


def test_the_fast_tests_pass(python, tmp_path):
    args = ("-q", "-m", "not real", "-p", "no:cacheprovider", "--basetemp", tmp_path / "t")
    args += ("--ignore", "tests/models/test_prescription.py")  # slow, and the same on any system
    # On Windows, the package sentencepiece cannot train from a folder whose name is not ASCII.
    args += ("--deselect", "tests/native/test_trials.py::test_a_sized_trial_is_as_large")
    output = python.run("-m", "pytest", *args, cwd=ROOT)
    assert int(re.search(r"(\d+) passed", output)[1]) > 100, output


def dlls(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".dll")}


def test_a_user_whom_java_cannot_spell_builds_the_same_dlls_as_on_linux(
    python, built, cache, tmp_path
):
    """The downloads are where an earlier release kept them."""
    targets, home = lookup.select(None, [lookup.host(HOST)]), tmp_path / USER
    cold_cache(home / ".oplink", targets, Options(), cache)
    args = ("build", "--host", HOST, "--offline", "--out", out := home / "Jürgen 田中")
    python.run("-c", AS_USER, home, tmp_path / "ProgramData", *args)
    (own_cache,) = tmp_path.glob("ProgramData/oplink-*")
    assert own_cache.stat().st_mode & 0o007 == 0  # Wine shows an access list as a mode
    (bundle,) = out.glob("*.zip")
    manifest = manifest_of(bundle)
    assert (manifest["status"], manifest["ran_on"]) == ("run-checked", "native")
    ours, linux = dlls(bundle), dlls(built("build", "--host", HOST))
    assert len(ours) == 25 and "lib/oplink_adapter.dll" in ours
    assert [name for name in ours if ours[name] != linux[name]] == []
