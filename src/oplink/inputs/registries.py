"""Turning a pin into an address, through each registry's client or the user's mirror."""

import os
import re

import requests
from packageurl import PackageURL
from packageurl.contrib.purl2url import get_download_url
from pypi_simple import PYPI_SIMPLE_ENDPOINT, DistributionPackage, NoSuchProjectError, PyPISimple
from requests.adapters import HTTPAdapter
from urllib3.util import Retry

from oplink import __version__
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError

TIMEOUT = (15, 120)
"""Seconds to connect, and seconds of silence while reading."""
NETWORK_FIX = (
    "Check the connection and run the command again; a download resumes where it stopped. "
    "docs/commands.md shows how to set a proxy or a mirror."
)


def new_session() -> requests.Session:
    session = requests.Session()
    session.headers["User-Agent"] = f"oplink/{__version__}"
    retry = Retry(total=3, backoff_factor=0.3, status_forcelist=(429, 500, 502, 503, 504))
    for scheme in ("http://", "https://"):
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    return session


def redacted(text: object) -> str:
    """Text without the credentials that a mirror's address may hold."""
    return re.sub(r"(?<=://)[^/\s]+@", "", str(text))


def python_files(project: str, session: requests.Session) -> list[DistributionPackage]:
    index = os.environ.get("OPLINK_PYTHON_INDEX") or os.environ.get("PIP_INDEX_URL")
    try:
        client = PyPISimple(index or PYPI_SIMPLE_ENDPOINT, session=session)
        return client.get_project_page(project, timeout=TIMEOUT).packages
    except (NoSuchProjectError, requests.RequestException, ValueError) as error:
        cause = f"Cannot list the files of {project}: {redacted(error)}"
        raise DownloadError(cause, NETWORK_FIX) from None


def locate(pin: Pin, session: requests.Session) -> str:
    if pin.url:
        return pin.url
    purl = PackageURL.from_string(pin.address)
    options = dict(purl.qualifiers)
    if purl.type == "pypi":
        for file in python_files(purl.name, session):
            if file.filename == pin.file_name:
                return file.url
        raise DownloadError(
            f"The package index has no {pin.file_name}.", "Check the recipe and the mirror."
        )
    if purl.type == "maven":
        if mirror := os.environ.get("OPLINK_MAVEN_REPOSITORY"):
            options["repository_url"] = mirror.rstrip("/")
        return str(get_download_url(purl._replace(qualifiers=options).to_string()))
    from rattler import Channel

    channel = Channel(os.environ.get("OPLINK_CONDA_CHANNEL") or "conda-forge")
    return f"{channel.base_url.rstrip('/')}/{options.get('subdir')}/{pin.file_name}"
