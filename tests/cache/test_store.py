import hashlib
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.server import serving

from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.errors import DiskError, DownloadError, InputError

DATA = random.Random(0).randbytes(300_000)
PINNED = {"sha256": hashlib.sha256(DATA).hexdigest(), "size": len(DATA)}


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving({"/a.bin": DATA}) as server:
        server.pin = Pin(url=f"{server.url}/a.bin", **PINNED)
        yield server


def test_downloads_once_even_for_several_builds_at_a_time(server):
    with ThreadPoolExecutor(4) as pool:
        paths = list(pool.map(lambda _: Cache().fetch(server.pin), range(4)))
    assert [path.read_bytes() for path in paths] == [DATA] * 4
    assert Cache(offline=True).fetch(server.pin) == paths[0]
    assert len(server.requests) == 1


@pytest.mark.parametrize("ranges", [True, False])
def test_resumes_a_dropped_connection(server, ranges):
    server.cuts, server.ranges = [1 << 17], ranges
    assert Cache().fetch(server.pin).read_bytes() == DATA
    assert [asked for _, asked in server.requests] == [None, f"bytes={1 << 17}-"]


def test_gives_up_and_the_next_run_resumes(server):
    server.cuts = [1 << 16, 0, 0, 0]
    with pytest.raises(DownloadError, match=r"Cannot download a\.bin"):
        Cache().fetch(server.pin)
    assert not Cache().path_of(server.pin).exists()
    assert Cache().fetch(server.pin).read_bytes() == DATA
    assert server.requests[-1][1] == f"bytes={1 << 16}-"


@pytest.mark.parametrize("served", [DATA[::-1], DATA + b"more", b"<html>Log in</html>"], ids=len)
def test_the_wrong_bytes_are_discarded(server, served):
    server.files["/a.bin"] = served
    with pytest.raises(DownloadError, match=f"does not match its pin(?s:.*){PINNED['sha256']}"):
        Cache().fetch(server.pin)
    assert list(Cache().path_of(server.pin).parent.iterdir()) == []


def test_a_pin_by_sha512(server):
    pin = Pin(url=server.pin.url, sha512=hashlib.sha512(DATA).hexdigest())
    server.files["/a.bin"] = DATA[::-1]
    with pytest.raises(DownloadError, match=f"SHA-512 {pin.sha512}(?s:.*)received: SHA-512"):
        Cache().fetch(pin)
    server.files["/a.bin"] = DATA
    assert Cache().fetch(pin).read_bytes() == DATA


@pytest.mark.parametrize("name", ["a.bin", "partial"])
def test_a_damaged_file_in_the_cache_is_replaced(server, name):
    path = Cache().path_of(server.pin)
    path.parent.mkdir(parents=True)
    path.with_name(name).write_bytes(b"rot")
    with pytest.raises(DownloadError, match="oplink fetch"):
        Cache(offline=True).fetch(server.pin)
    assert Cache().fetch(server.pin).read_bytes() == DATA


def test_a_password_stays_out_of_messages(server):
    pin = Pin(url=server.url.replace("//", "//me:secret@") + "/gone", **PINNED)
    with pytest.raises(DownloadError, match="404") as caught:
        Cache().fetch(pin)
    assert "secret" not in str(caught.value)


def test_nothing_is_asked_for_without_a_pin_or_without_room(server, monkeypatch):
    with pytest.raises(InputError, match="oplink pin"):
        Cache().fetch(Pin(url=server.pin.url))
    usage = shutil.disk_usage(".")._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(DiskError, match="OPLINK_CACHE"):
        Cache().fetch(server.pin)
    assert server.requests == []


@pytest.mark.parametrize(
    ("variable", "purl", "path"),
    [
        ("MAVEN_REPOSITORY", "maven/a.b/c@1?classifier=win", "/m/a/b/c/1/c-1-win.jar"),
        ("CONDA_CHANNEL", "conda/c@1?build=h0&subdir=win-64", "/m/win-64/c-1-h0.conda"),
        ("PYTHON_INDEX", "pypi/c@1?file_name=c-1.tar.gz", "/files/c-1.tar.gz"),
    ],
)
def test_mirrors(server, monkeypatch, variable, purl, path):
    monkeypatch.setenv(f"OPLINK_{variable}", f"{server.url}/m")
    server.files |= {path: DATA, "/m/c/": b'<a href="/files/c-1.tar.gz">c-1.tar.gz</a>'}
    assert Cache().fetch(Pin(f"pkg:{purl}", **PINNED)).read_bytes() == DATA


def test_proxies(server, monkeypatch):
    address = "http://localhost:1/a.bin"
    server.files[address] = DATA
    monkeypatch.setenv("http_proxy", server.url)
    monkeypatch.setenv("no_proxy", "example.invalid")
    assert Cache().fetch(Pin(url=address, **PINNED)).read_bytes() == DATA


DIES = """
import os
from oplink.cache.store import Cache
def make(folder):
    (folder / "half").touch()
    os._exit(9)
with Cache().scratch():
    Cache().folder("things", "key", make)
"""


def test_a_killed_build_leaves_the_cache_sound():
    assert (
        subprocess.run([sys.executable, "-c", DIES], capture_output=True, input=b"").returncode == 9
    )
    cache = Cache()
    (abandoned,) = cache.root.glob("work/*")
    folder = cache.folder("things", "key", lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.iterdir()] == ["whole"]
    with cache.scratch() as first, cache.scratch():
        assert first.exists()
        assert not abandoned.exists()


def fill(folder):
    (folder / "core.dll").write_bytes(DATA)
    (folder / "other.dll").write_bytes(b"other")


def later(path):
    os.utime(path, (path.stat().st_mtime + 5,) * 2)


DAMAGE = {
    "deleted": lambda path: (path.unlink(), later(path.parent)),
    "cut short": lambda path: (path.write_bytes(DATA[:9]), later(path)),
    "zeroed": lambda path: (path.write_bytes(bytes(4096) + DATA[4096:]), later(path)),
}


@pytest.mark.parametrize("written_by", ["this release", "0.1.0"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_folder_is_made_again(damage, written_by):
    cache = Cache()
    core = cache.folder("cores", "key", fill) / "core.dll"
    cache.folder("cores", "key", pytest.fail)
    if written_by == "0.1.0":
        (cache.root / "cores/key.done").write_bytes(b"")
    DAMAGE[damage](core)
    cache.folder("cores", "key", fill)
    assert (core.read_bytes(), cache.known_sha256(core)) == (DATA, PINNED["sha256"])


def test_a_sound_folder_of_0_1_0_is_kept_and_hashed_once(monkeypatch):
    folder = Cache().root / "cores/key"
    folder.mkdir(parents=True)
    fill(folder)
    folder.with_name("key.done").touch()
    Cache().folder("cores", "key", pytest.fail)
    (folder / "added").touch()
    monkeypatch.setattr(hashlib, "file_digest", None)
    cache = Cache()
    assert cache.folder("cores", "key", pytest.fail) == folder
    assert cache.known_sha256(folder / "core.dll") == PINNED["sha256"]


def test_a_large_tree_is_checked_by_its_sizes_and_a_changing_one_not_at_all():
    def many(folder):
        for number in range(101):
            (folder / f"{number}.h").write_bytes(b"header")

    header = Cache().folder("include", "key", many) / "7.h"
    header.write_bytes(b"")
    Cache().folder("include", "key", pytest.fail, changes=True)
    Cache().folder("include", "key", many)
    assert header.read_bytes() == b"header"
