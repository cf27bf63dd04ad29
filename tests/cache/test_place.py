"""Windows' rules, with a folder named as Microsoft Store Python's in place of its redirection."""

import hashlib
from pathlib import Path

import pytest

from oplink import files
from oplink.cache import conda, place
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools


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
