"""One download, with retries, time-outs and resume."""

import time
from collections.abc import Callable
from pathlib import Path

import requests

from oplink.catalog.pin import Pin
from oplink.errors import DownloadError
from oplink.inputs.registries import NETWORK_FIX, TIMEOUT, locate, new_session, redacted
from oplink.progress import Progress

_FRUITLESS_TRIES = 3
_MOST_TRIES = 30


def download(pin: Pin, partial: Path, progress: Progress) -> None:
    """Complete `partial`, keeping the bytes that it already holds."""
    partial.touch()
    with new_session() as session:
        url = locate(pin, session)
        with progress.transfer(pin.file_name, pin.size) as report:
            fruitless = 0
            for _ in range(_MOST_TRIES):
                before = partial.stat().st_size
                try:
                    _transfer(session, url, partial, pin.size, report)
                except requests.RequestException as error:
                    problem = redacted(error)
                    fruitless = 0 if partial.stat().st_size > before else fruitless + 1
                    if fruitless == _FRUITLESS_TRIES or isinstance(error, requests.HTTPError):
                        break
                    time.sleep(0.3 * fruitless)
                else:
                    return
    raise DownloadError(f"Cannot download {pin.file_name}: {problem}", NETWORK_FIX)


def _transfer(
    session: requests.Session,
    url: str,
    partial: Path,
    size: int | None,
    report: Callable[[int], None],
) -> None:
    held = partial.stat().st_size
    if size and held >= size:
        return
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
    with session.get(url, headers=headers, stream=True, timeout=TIMEOUT) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            partial.write_bytes(b"")
            raise requests.ConnectionError("the server cannot resume")
        response.raise_for_status()
        resumed = response.status_code == requests.codes.partial_content
        with partial.open("ab" if resumed else "wb") as file:
            for chunk in response.iter_content(1 << 16):
                file.write(chunk)
                report(file.tell())
                if size and file.tell() > size:
                    return  # not the pinned file; the caller's hash check says so
            # With no stated length, a dropped connection looks like the end of the file.
            if size and file.tell() < size and "Content-Length" not in response.headers:
                raise requests.ConnectionError("the connection closed early")
