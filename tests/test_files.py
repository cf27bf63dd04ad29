import os
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from support.wine_python import skip_under_wine

from oplink import files


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_text_is_the_same_however_it_was_saved(encoding, newline):
    assert files.text(f"Jürgen{newline}田中".encode(encoding)) == "Jürgen\n田中"


def test_a_legacy_encoding_loses_only_its_own_letters():
    assert files.text("Jürgen".encode("cp1252")) == "J\ufffdrgen"


@pytest.fixture(params=["real", "as Windows reports it"])
def junction(request, tmp_path, monkeypatch):
    """Bazel's `bazel-out` in the folder `op`, with a file behind it."""
    files.write_whole(tmp_path / "op/BUILD", b"")
    link = target = tmp_path.resolve() / "op/bazel-out"
    if request.param == "real":
        skip_under_wine("there are no junctions")
        (target := tmp_path / "out").mkdir()
        if sys.platform == "win32":
            import _winapi

            _winapi.CreateJunction(str(target), str(link))
        else:
            link.symlink_to(target)
    else:
        lstat, reported = Path.lstat, SimpleNamespace(st_mode=0o40777, st_reparse_tag=0xA0000003)
        monkeypatch.setattr(Path, "lstat", lambda path: reported if path == link else lstat(path))
    files.write_whole(target / "built.dll", b"")
    return target


def test_a_junction_is_not_followed(tmp_path, junction):
    assert list(files.walk(tmp_path / "op")) == [(Path(), [Path("BUILD")])]


def held(winerror):
    error = PermissionError(13, "Access is denied")
    error.winerror = winerror
    return error


def failing(monkeypatch, owner, name, errors):
    real = getattr(owner, name)

    def act(*args, **options):
        if errors:
            raise errors.pop()
        return real(*args, **options)

    monkeypatch.setattr(owner, name, act)


def test_a_write_outlasts_a_virus_scanner(tmp_path, monkeypatch):
    failing(monkeypatch, Path, "replace", [held(5), held(32), held(32)])
    files.write_whole(tmp_path / "a", b"new")
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("a", b"new")]


def test_a_removal_outlasts_a_virus_scanner(tmp_path, monkeypatch):
    files.write_whole(tmp_path / "tree/a", b"")
    failing(monkeypatch, os, "unlink", [held(32)] * 4)
    files.remove_tree(tmp_path / "tree")
    assert list(tmp_path.iterdir()) == []


def test_a_file_that_is_really_open_is_waited_for(tmp_path):
    """On Windows, the rename fails until the file is closed."""
    (tmp_path / "a").write_bytes(b"old")
    with (tmp_path / "a").open("rb") as scanner:
        threading.Timer(0.2, scanner.close).start()
        files.write_whole(tmp_path / "a", b"new")
    assert (tmp_path / "a").read_bytes() == b"new"


@pytest.mark.parametrize("errors", [[PermissionError(13, "for good")], [held(32)] * 99])
def test_patience_ends(tmp_path, monkeypatch, errors):
    failing(monkeypatch, Path, "touch", list(errors))
    with pytest.raises(PermissionError):
        files.patiently((tmp_path / "a").touch, seconds=0)


KILLED = """
import os, pathlib, sys
from oplink import files
with files.replacing(pathlib.Path(sys.argv[1], "killed.zip")) as part:
    part.write_bytes(b"half")
    os._exit(9)
"""


def test_a_rerun_removes_the_parts_of_a_killed_run_and_no_others(tmp_path):
    with files.replacing(tmp_path / "live.zip") as live:
        live.write_bytes(b"live")
        subprocess.run([sys.executable, "-c", KILLED, tmp_path], capture_output=True, input=b"")
        assert len(list(tmp_path.glob(".*.part"))) == 2
        (tmp_path / ".0123456789ab.part").touch()
        (tmp_path / ".mine.part").touch()
        files.write_whole(tmp_path / "again.zip", b"")
    assert {path.name for path in tmp_path.iterdir()} == {".mine.part", "again.zip", "live.zip"}
