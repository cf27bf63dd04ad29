"""Turning a pin into an address, through each registry's client or the user's mirror."""

import ast
import os
import re
import ssl
import sys
import warnings
from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit

import requests
import truststore
from packageurl import PackageURL
from packageurl.contrib.purl2url import get_download_url
from pypi_simple import (
    PYPI_SIMPLE_ENDPOINT,
    DistributionPackage,
    NoSuchProjectError,
    PyPISimple,
    UnexpectedRepoVersionWarning,
    UnsupportedRepoVersionError,
)
from requests.adapters import HTTPAdapter
from requests.auth import HTTPBasicAuth

from oplink import __version__, process
from oplink.cache.retries import describe, persistently, server_of
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError
from oplink.progress import Progress

TIMEOUT = (15, 120)
"""Seconds to connect, and seconds of silence while reading."""
NETWORK_FIX = (
    "Check the connection and run the command again; a download resumes where it stopped. "
    "docs/commands.md shows how to set a proxy or a mirror."
)


class _SystemCertificates(HTTPAdapter):
    """As pip does, it trusts the system's certificates too, where a company installs its own."""

    def __init__(self) -> None:
        super().__init__()
        self._context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)

    def build_connection_pool_key_attributes(self, *args: Any, **options: Any) -> Any:
        server, settings = super().build_connection_pool_key_attributes(*args, **options)
        return server, {**settings, "ssl_context": self._context}


class _Session(requests.Session):
    """It reuses the credentials of an address for the same server, and for no other."""

    def __init__(self) -> None:
        super().__init__()
        self.headers["User-Agent"] = f"oplink/{__version__}"
        self.mount("https://", _SystemCertificates())
        self._logins: dict[tuple[str, str | None, int | None], HTTPBasicAuth] = {}

    def prepare_request(self, request: requests.Request) -> requests.PreparedRequest:
        prepared = super().prepare_request(request)
        self._log_in(prepared)
        return prepared

    def rebuild_auth(self, request: requests.PreparedRequest, response: requests.Response) -> None:
        super().rebuild_auth(request, response)  # type: ignore[no-untyped-call]
        self._log_in(request)

    def _log_in(self, request: requests.PreparedRequest) -> None:
        with suppress(ValueError):  # sending it reports the bad address
            parts = urlsplit(request.url or "")
            port = parts.port or {"http": 80, "https": 443}.get(parts.scheme)
            server = (parts.scheme, parts.hostname, port)
            if parts.username or parts.password:
                login = (parts.username, parts.password)
                self._logins[server] = HTTPBasicAuth(*(unquote_to_bytes(x or "") for x in login))
            if server in self._logins:
                self._logins[server](request)


def new_session() -> requests.Session:
    return _Session()


@cache
def _pip_settings() -> dict[str, str]:
    """What `pip install` would use here, from pip's files and variables."""
    listing = [sys.executable, "-P", "-m", "pip", "config", "list"]
    listed = process.run(listing, env={"PYTHONIOENCODING": "utf-8"}, timeout=120).output
    return {
        name: ast.literal_eval(value)
        for section in ("global", "install", ":env:")
        for name, value in re.findall(rf"(?m)^{section}\.(index-url|cert)=(['\"].*)$", listed)
    }


def python_files(
    project: str, session: requests.Session, progress: Progress | None = None
) -> list[DistributionPackage]:
    index, fix = os.environ.get("OPLINK_PYTHON_INDEX", ""), NETWORK_FIX
    if not index:
        index = _pip_settings().get("index-url") or PYPI_SIMPLE_ENDPOINT
        session.verify = _pip_settings().get("cert") or True

    def listed() -> list[DistributionPackage]:
        with warnings.catch_warnings(action="ignore", category=UnexpectedRepoVersionWarning):
            return PyPISimple(index, session=session).get_project_page(project, TIMEOUT).packages

    try:
        return persistently(listed, index, progress or Progress())
    except NoSuchProjectError:
        why = f"{server_of(index)} has no such project"
    except UnsupportedRepoVersionError as error:
        why = f"{server_of(index)} has an index of the unknown version {error.declared_version}"
        fix = "Upgrade oplink and pypi-simple, or name another index in OPLINK_PYTHON_INDEX."
    except (requests.RequestException, ValueError) as error:
        why = describe(error, index)
    raise DownloadError(f"Cannot list the files of {project}: {why}.", fix)


def locate(pin: Pin, session: requests.Session, progress: Progress | None = None) -> str:
    if pin.url:
        return pin.url
    purl = PackageURL.from_string(pin.address)
    options = dict(purl.qualifiers)
    if purl.type == "pypi":
        for file in python_files(purl.name, session, progress):
            if file.filename == pin.file_name:
                return file.url
        raise DownloadError(
            f"The package index has no {pin.file_name}.", "Check the recipe and the mirror."
        )
    if purl.type == "maven":
        if mirror := os.environ.get("OPLINK_MAVEN_REPOSITORY"):
            options["repository_url"] = mirror.rstrip("/")
        return str(get_download_url(purl._replace(qualifiers=options).to_string()))
    channel = os.environ.get("OPLINK_CONDA_CHANNEL") or "conda-forge"
    if "://" not in channel:
        from rattler import Channel

        channel = Channel(channel).base_url
    return f"{channel.rstrip('/')}/{options.get('subdir')}/{pin.file_name}"
