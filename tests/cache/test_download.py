import base64
import hashlib
import random
import shutil
import ssl
import subprocess
import sys
from types import SimpleNamespace

import pytest
from support.server import serving
from support.tools import require

from oplink.cache import download, registries, retries
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError
from oplink.progress import Progress

DATA = random.Random(0).randbytes(1000)
PINNED = {"sha256": hashlib.sha256(DATA).hexdigest(), "size": len(DATA)}
SDIST = Pin("pkg:pypi/c@1?file_name=c-1.tar.gz", **PINNED)
HTML = {"Content-Type": "text/html"}


@pytest.fixture
def server(monkeypatch):
    """`.fetch` downloads, and notes each wait in place of sleeping."""
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving({"/a.bin": DATA}) as server:
        server.waits, server.warnings = [], []
        monkeypatch.setattr(retries, "time", SimpleNamespace(sleep=server.waits.append))
        progress = Progress()
        progress.warn = lambda text: "Trying" in text and server.warnings.append(text)
        server.pin = Pin(url=f"{server.url}/a.bin", **PINNED)
        server.fetch = lambda pin=server.pin: Cache(progress=progress).fetch(pin).read_bytes()
        yield server


@pytest.mark.parametrize(
    ("headers", "body", "asked_next"),
    [
        ({"Content-Range": "bytes 0-999/1000"}, DATA, []),
        ({"Content-Range": "bytes 50-999/1000"}, DATA[50:], []),
        ({"Content-Range": "bytes 100-199/1000"}, DATA[100:200], ["bytes=200-"]),
        ({"Content-Range": "bytes 500-999/1000"}, DATA[500:], [None]),
        ({}, DATA[500:], [None]),
    ],
    ids=["from the start", "overlapping", "a part", "with a gap", "unstated"],
)
def test_the_range_that_the_server_states_is_the_one_used(server, headers, body, asked_next):
    partial = Cache().path_of(server.pin).with_name("partial")
    partial.parent.mkdir(parents=True)
    partial.write_bytes(DATA[:100])
    server.answers = [(206, headers, body)]
    assert server.fetch() == DATA
    assert [asked for _, asked in server.requests] == ["bytes=100-", *asked_next]
    assert len(server.warnings) == len(asked_next)


@pytest.mark.parametrize(
    ("asked", "wait"), [("7", 7), ("86400", 60), ("Fri, 31 Dec 2100 23:59:59 GMT", 60), ("x", 0.3)]
)
def test_a_wait_is_announced_and_capped(server, asked, wait):
    server.answers = [(429, {"Retry-After": asked}, b"")]
    assert server.fetch() == DATA
    assert server.waits == [wait]
    (warning,) = server.warnings
    assert warning.endswith(f"answered 429 Too Many Requests. Trying again in {wait} s.")


@pytest.mark.parametrize(("status", "tries"), [(503, 5), (403, 1)])
def test_only_a_passing_fault_is_tried_again(server, status, tries):
    server.answers = [(status, {}, b"")] * 9
    with pytest.raises(DownloadError, match=f"answered {status}"):
        server.fetch()
    assert len(server.requests) == tries


def test_an_index_s_credentials_go_to_its_own_server_and_no_other(server, monkeypatch):
    monkeypatch.setenv("OPLINK_PYTHON_INDEX", server.url.replace("//", "//me:p%40ss@"))
    server.files["/c/"] = f'<a href="{server.url}/c-1.tar.gz">c-1.tar.gz</a>'.encode()
    with serving({"/a.bin": DATA}) as other:
        server.answers = [
            (200, HTML, server.files["/c/"]),
            (302, {"Location": f"{other.url}/a.bin"}, b""),
        ]
        assert server.fetch(SDIST) == DATA
    assert server.logins == [f"Basic {base64.b64encode(b'me:p@ss').decode()}"] * 2
    assert other.logins == [None]


@pytest.mark.parametrize(
    "mirror",
    [
        "http://me:s3cret@{}/m",
        "http://s3cret@{}/m",
        "http://{}/t/s3cret/m",
        "http://{}/m?token=s3cret",
        "http://127.0.0.1:s3cret/x@{}/m",
        "s3cret@{}/m",
    ],
)
@pytest.mark.parametrize(
    ("variable", "purl"),
    [("PYTHON_INDEX", SDIST.purl), ("MAVEN_REPOSITORY", "pkg:maven/a.b/c@1")],
)
def test_no_token_is_printed(server, monkeypatch, mirror, variable, purl):
    monkeypatch.setenv(f"OPLINK_{variable}", mirror.format(server.url.removeprefix("http://")))
    server.answers = [(503, {}, b""), (401, {}, b"")]
    with pytest.raises(DownloadError) as raised:
        server.fetch(Pin(purl, **PINNED))
    assert "s3cret" not in " ".join([str(raised.value), *server.warnings])


def test_an_index_of_an_unknown_version(server, monkeypatch):
    monkeypatch.setenv("OPLINK_PYTHON_INDEX", server.url)
    server.files["/c/"] = b'<meta name="pypi:repository-version" content="9.0">'
    with pytest.raises(DownloadError, match=r"unknown version 9\.0"):
        server.fetch(SDIST)


def test_a_download_that_makes_progress_is_never_given_up(server):
    server.cuts = [10] * 99
    assert server.fetch() == DATA
    assert len(server.requests) == 100


@pytest.mark.parametrize(("seconds", "warns"), [(30, True), (0.001, False)])
def test_a_download_that_drips_says_so(server, monkeypatch, seconds, warns):
    server.cuts, warnings, progress = [100] * 9, [], Progress()
    progress.warn = warnings.append
    clock = SimpleNamespace(monotonic=lambda: len(server.requests) * seconds)
    monkeypatch.setattr(download, "time", clock)
    Cache(progress=progress).fetch(server.pin)
    assert any("a.bin arrives at only 0.0033 kB/s" in text for text in warnings) == warns


@pytest.fixture
def stock_machine(monkeypatch):
    """It has none of the variables by which pip and requests are told of indexes and signers."""
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "OPLINK_PYTHON_INDEX", "PIP_INDEX_URL"):
        monkeypatch.delenv(name, raising=False)
    registries._pip_settings.cache_clear()
    yield
    registries._pip_settings.cache_clear()


def test_the_index_is_the_one_in_pips_file(server, stock_machine, tmp_path, monkeypatch):
    text = f"[global]\nindex-url = {server.url}/general\n[install]\nindex-url = {server.url}/i\n"
    (tmp_path / "pip.ini").write_text(text, newline="\r\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.ini"))
    assert registries._pip_settings()["index-url"].startswith(server.url)  # or ask no server
    server.files |= {"/i/c/": b'<a href="/a.bin">c-1.tar.gz</a>'}
    assert server.fetch(SDIST) == DATA


@pytest.mark.skipif(sys.platform != "linux", reason="only there does a variable name the store")
def test_a_certificate_that_the_system_trusts_is_trusted(stock_machine, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "company.pem"
    make = [require(shutil.which("openssl"), "needs openssl"), "req", "-x509", "-nodes"]
    make += [
        "-newkey",
        "rsa:2048",
        "-subj",
        "/CN=Company",
        "-addext",
        "subjectAltName=IP:127.0.0.1",
    ]
    subprocess.run([*make, "-keyout", key, "-out", certificate], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with serving({"/a.bin": DATA}, context) as server:
        pin = Pin(url=f"{server.url}/a.bin", **PINNED)
        with pytest.raises(DownloadError, match="TLS check"):
            Cache().fetch(pin)
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert Cache().fetch(pin).read_bytes() == DATA
