import pytest

from oplink import files
from oplink.catalog.hosts import WINDOWS
from oplink.errors import ToolError
from oplink.toolchains import jdk
from oplink.toolchains.machine import Machine


@pytest.fixture(autouse=True)
def _western_windows(monkeypatch):
    monkeypatch.setattr(jdk.place, "ON_WINDOWS", True)
    monkeypatch.setattr(jdk.locale, "getencoding", lambda: "cp1252")


@pytest.mark.parametrize(("user", "starts"), [("Jürgen Doe", True), ("Łukasz Nowak", False)])
def test_a_jdk_that_cannot_start_from_its_folder_is_skipped(tmp_path, monkeypatch, user, starts):
    home = tmp_path / user / ".jdks/17"
    files.write_whole(home / "bin/javac.exe", b"")
    (home / "release").write_text('JAVA_VERSION="17.0.9"\nOS_ARCH="x86_64"\n')
    monkeypatch.setenv("OPLINK_JAVA_HOME", str(home))
    assert (jdk.installed(WINDOWS) == home) == starts


def test_a_cache_that_java_cannot_open_is_named(tmp_path):
    with pytest.raises(ToolError, match=r"(?s)code page.*Set OPLINK_CACHE"):
        jdk.javac(tmp_path, Machine(WINDOWS), [], [], tmp_path / "Łukasz", "")
