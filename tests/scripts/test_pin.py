import functools
import hashlib
import http.server
import threading
import tomllib

import pin
import pytest

from oplink.cli.main import invoke

STALE = "0" * 64


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `x.tar.gz`, and a package index that lists it and two wheels."""
    (tmp_path / "www/simple/x").mkdir(parents=True)
    names = ["x-1.tar.gz", "x-1-cp39-cp39-win_amd64.whl", "x-1-cp310-cp310-win_amd64.whl"]
    for name in names:
        (tmp_path / "www" / name).write_bytes(name.encode())
    links = "".join(f'<a href="/{name}">{name}</a>' for name in names)
    (tmp_path / "www/simple/x/index.html").write_text(links)
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "www")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{httpd.server_port}"
        monkeypatch.setenv("OPLINK_PYTHON_INDEX", f"{address}/simple/")
        yield address
        httpd.shutdown()


def pinned(tmp_path, text, *flags, code=0):
    path = tmp_path / "recipe.toml"
    path.write_text(f"# A comment.\n{text}\n")
    assert invoke(pin.command, [str(path), *flags]) == code
    assert path.read_text().startswith("# A comment.\n")
    return tomllib.loads(path.read_text())


def test_an_address_gets_the_hash_and_size_of_its_download(tmp_path, server):
    archive = pinned(tmp_path, f'archive = {{ url = "{server}/x-1.tar.gz" }}')["archive"]
    assert (archive["sha256"], archive["size"]) == (hashlib.sha256(b"x-1.tar.gz").hexdigest(), 10)


def test_a_pin_is_replaced_only_when_asked(tmp_path, server):
    text = f'archive = {{ url = "{server}/x-1.tar.gz", sha256 = "{STALE}", stated_by = "a file" }}'
    assert pinned(tmp_path, text)["archive"]["sha256"] == STALE
    again = pinned(tmp_path, text, "--again")["archive"]
    assert again["sha256"] != STALE
    assert "stated_by" not in again


def test_the_key_chooses_the_newest_wheel_or_the_sources(tmp_path, server):
    text = 'windows-x86_64 = { purl = "pkg:pypi/x@1" }\narchive = { purl = "pkg:pypi/x@1" }'
    pins = pinned(tmp_path, text)
    assert pins["windows-x86_64"]["purl"].endswith("=x-1-cp310-cp310-win_amd64.whl")
    assert pins["archive"]["purl"].endswith("=x-1.tar.gz")


def test_a_failed_download_changes_nothing(tmp_path, server):
    url = f"{server}/absent"
    assert pinned(tmp_path, f'archive = {{ url = "{url}" }}', code=4) == {"archive": {"url": url}}
