import hashlib
import tomllib

import pytest
from support.server import serving

from oplink.cli.commands import pin
from oplink.cli.main import invoke

STALE = "0" * 64


@pytest.fixture
def server(monkeypatch):
    """Serves `x.tar.gz`, and a package index that lists it and two wheels."""
    names = ["x-1.tar.gz", "x-1-cp39-cp39-win_amd64.whl", "x-1-cp310-cp310-win_amd64.whl"]
    links = "".join(f'<a href="/{name}">{name}</a>' for name in names)
    served = {f"/{name}": name.encode() for name in names} | {"/simple/x/": links.encode()}
    with serving(served) as httpd:
        monkeypatch.setenv("OPLINK_PYTHON_INDEX", f"{httpd.url}/simple/")
        yield httpd.url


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


@pytest.mark.parametrize(
    "pin_text",
    ['archive = {{ url = "{}" }}', 'archive.url = "{}"', '[release.archive]\nurl = "{}"'],
)
def test_a_folders_recipe_keeps_its_layout_and_line_ends(tmp_path, server, pin_text):
    text = f"# Mine.\n{pin_text.format(f'{server}/x-1.tar.gz')}\n"
    (tmp_path / "recipe.toml").write_text(text, newline="\r\n")
    (tmp_path / "pyproject.toml").write_text(other := f'index = {{ url = "{server}/simple/x/" }}')
    assert invoke(pin.command, [str(tmp_path)]) == 0
    saved = (tmp_path / "recipe.toml").read_bytes()
    assert saved.count(b"\n") == saved.count(b"\r\n") and saved.startswith(b"# Mine.\r\n")
    parsed = tomllib.loads(saved.decode())
    assert parsed.get("release", parsed)["archive"]["size"] == 10
    assert (tmp_path / "pyproject.toml").read_text() == other


@pytest.mark.parametrize(
    "text", ["a = {", "a.url = 1", 'a.url = "ftp://x"', 'a.purl = "pkg:pypi/x"']
)
def test_a_mistake_is_named(tmp_path, capsys, text):
    (tmp_path / "recipe.toml").write_text(text)
    assert invoke(pin.command, [str(tmp_path)]) == 3
    assert "recipe.toml" in capsys.readouterr().err
