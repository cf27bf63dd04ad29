"""One download, with retries, time-outs and resume."""

import re
from collections.abc import Callable
from pathlib import Path

import requests

from oplink.cache.registries import NETWORK_FIX, TIMEOUT, locate, new_session
from oplink.cache.retries import BadAnswer, describe, persistently
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError
from oplink.progress import Progress


def download(pin: Pin, partial: Path, progress: Progress) -> None:
    """Complete `partial`, keeping the bytes that it already holds."""
    partial.touch()
    with new_session() as session:
        url = locate(pin, session, progress)
        try:
            with progress.transfer(pin.file_name, pin.size) as report:
                persistently(
                    lambda: _transfer(session, url, partial, pin.size, report),
                    url,
                    progress,
                    held=lambda: partial.stat().st_size,
                )
        except (requests.RequestException, ValueError) as error:
            cause = f"Cannot download {pin.file_name}: {describe(error, url)}."
            raise DownloadError(cause, NETWORK_FIX) from None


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
        if response.status_code != requests.codes.range_not_satisfiable:
            response.raise_for_status()
        start, total = _range(response)
        if start is None or start > held:
            partial.write_bytes(b"")
            raise BadAnswer("did not resume where it was asked to")
        with partial.open("r+b") as file:
            file.truncate(start)
            file.seek(start)
            for chunk in response.iter_content(1 << 16):
                file.write(chunk)
                report(file.tell())
                if size and file.tell() > size:
                    return  # not the pinned file; the caller's hash check says so
            # With no stated length, a dropped connection looks like the end of the file.
            if file.tell() < ((size or 0) if total is None else total):
                raise BadAnswer("sent only a part")


def _range(response: requests.Response) -> tuple[int | None, int | None]:
    """Where in the file the answer starts and how long the file is, each if the server says."""
    if response.status_code == requests.codes.ok:
        length = response.headers.get("Content-Length", "")
        return 0, int(length) if length.isdecimal() else None
    stated = re.fullmatch(r"bytes (\d+)-\d+/(\d+|\*)", response.headers.get("Content-Range", ""))
    if not stated or response.status_code != requests.codes.partial_content:
        return None, None
    return int(stated[1]), None if stated[2] == "*" else int(stated[2])
