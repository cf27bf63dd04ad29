"""Windows' rules, with a folder named as Microsoft Store Python's in place of its redirection."""

import hashlib
import os
import re
import sys
from pathlib import Path

import pytest

from oplink import files
from oplink.cache import conda, place
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.errors import DiskError


@pytest.fixture
def usual(tmp_path, monkeypatch):
    def at(name):
        monkeypatch.setattr(place, "usual_place", lambda: tmp_path / name)
        return tmp_path / name

    monkeypatch.delenv("OPLINK_CACHE")
    monkeypatch.setattr(place, "ON_WINDOWS", True)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    return at


def test_a_new_cache_is_outside_appdata_and_an_existing_one_stays(usual, tmp_path):
    former = usual("AppData/Local/oplink/Cache")
    assert Cache().root == tmp_path.resolve() / ".oplink/v1"
    former.mkdir(parents=True)
    assert Cache().root == former.resolve() / "v1"


def test_the_downloads_of_a_redirected_cache_are_taken_over(usual, tmp_path):
    former = usual("Python/LocalCache/Local/oplink")
    pin = Pin(url="http://localhost/a.bin", sha256=hashlib.sha256(b"held").hexdigest())
    files.write_whole(Cache(former).path_of(pin), b"held")
    path = Cache(offline=True).fetch(pin)
    assert path.is_relative_to(tmp_path.resolve() / ".oplink")
    assert path.read_bytes() == b"held"


@pytest.mark.parametrize("name", ["Łukasz Nowak", "Jo Doe", "Jürgen"])
def test_a_home_that_java_or_bazel_cannot_spell_gets_a_plain_cache(
    usual, tmp_path, monkeypatch, name
):
    usual(f"{name}/AppData/Local/oplink/Cache")
    monkeypatch.setenv("PROGRAMDATA", str(tmp_path / "data"))
    monkeypatch.setattr(Path, "home", lambda: tmp_path / name)
    pin = Pin(url="http://localhost/a.bin", sha256=hashlib.sha256(b"held").hexdigest())
    files.write_whole(Cache(tmp_path / name / ".oplink").path_of(pin), b"held")
    cache = Cache(offline=True)
    assert place.is_plain(cache.root.relative_to(tmp_path.resolve() / "data"))
    assert cache.fetch(pin).read_bytes() == b"held"
    monkeypatch.setattr(Path, "home", lambda: tmp_path / f"{name} 2")
    assert Cache().root != cache.root


def let_everyone_in(folder):
    if sys.platform != "win32":
        return folder.chmod(0o777)
    import win32security as security

    made = security.ConvertStringSecurityDescriptorToSecurityDescriptor("D:(A;OICI;FA;;;WD)", 1)
    return security.SetFileSecurity(str(folder), security.DACL_SECURITY_INFORMATION, made)


def others_have_access(folder):
    if sys.platform != "win32":
        return bool(folder.stat().st_mode & 0o077)
    import win32security as security

    part = security.DACL_SECURITY_INFORMATION
    found = security.GetFileSecurity(str(folder), part)
    rules = security.ConvertSecurityDescriptorToStringSecurityDescriptor(found, 1, part)
    return bool(re.search(r";(WD|AU|BU)\)", rules))  # everyone, whoever is logged in, all users


def test_a_new_cache_is_private_and_a_folder_with_other_uses_stays_as_it_is(tmp_path):
    for name in ("own", "shared"):
        (tmp_path / name).mkdir()
        let_everyone_in(tmp_path / name)
    (tmp_path / "shared/theirs").touch()
    folders = [Cache(tmp_path / name).root for name in ("own", "shared")]
    folders += [tmp_path / "own", tmp_path / "shared"]
    assert list(map(others_have_access, folders)) == [False, False, False, True]


def test_a_cache_that_others_could_write_keeps_only_its_downloads(tmp_path):
    for name in ("downloads/a/a.whl", "jdk/a/java.exe"):
        files.write_whole(tmp_path / "v1" / name, b"")
    let_everyone_in(tmp_path / "v1")
    root = Cache(tmp_path).root
    assert [path.name for path in root.iterdir()] == ["downloads"]
    assert not others_have_access(root)
    (root / "jdk").mkdir()
    assert (Cache(tmp_path).root / "jdk").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="it needs Unix's modes and owners")
def test_a_cache_that_others_could_only_read_keeps_everything(tmp_path):
    files.write_whole(tmp_path / "v1/jdk/java", b"")
    (tmp_path / "v1").chmod(0o775)
    assert (Cache(tmp_path).root / "jdk/java").exists()
    assert not others_have_access(tmp_path / "v1")


@pytest.mark.skipif(sys.platform == "win32", reason="it needs Unix's modes and owners")
def test_another_users_cache_is_refused(tmp_path, monkeypatch):
    (tmp_path / "v1").mkdir()
    if os.geteuid() == 0:
        os.chown(tmp_path / "v1", 54321, -1)
    monkeypatch.setattr(os, "geteuid", lambda: 12345)
    with pytest.raises(DiskError, match="belongs to another user"):
        Cache(tmp_path).lock("any")


def test_a_root_that_leaves_too_little_room_is_named(usual):
    assert place.too_deep(Path("C:/Users/twenty.characters.12/.oplink/v1")) is None
    assert "OPLINK_CACHE" in place.too_deep(Path("C:/", "x" * 80))


@pytest.mark.real
def test_no_path_that_a_real_build_opens_is_deeper_than_stated(built, windows, cache):
    built("build", "--host", "tfjava-0.3.3")
    kinds = ["classes", "cores", "downloads", "include", "java", "jdk", "native", "site"]
    # The tests keep tools of their own beside these, such as the .NET SDK.
    for pins in (tools().vc_runtime, [*tools().python, *tools().vc_runtime]):
        kinds.append(conda.unpacked(pins, cache).relative_to(cache.root))
    depths = {
        len(str(Path(kind, path))) + 1
        for kind in kinds
        for _, paths in files.walk(cache.root / kind)
        for path in paths
    }
    assert 100 < max(depths) <= place.DEEPEST
