"""One download, with retries, time-outs and resume."""

import re
import time
from collections.abc import Callable
from pathlib import Path

import requests

from oplink.cache.registries import NETWORK_FIX, TIMEOUT, locate, new_session
from oplink.cache.retries import NETWORK_FAULTS, BadAnswer, describe, persistently
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError
from oplink.progress import Progress

_SLOW, _SPAN = 20_000, 60
"""So few bytes a second, for so many seconds, get a warning."""


def download(pin: Pin, partial: Path, progress: Progress) -> None:
    """Complete `partial`, keeping the bytes that it already holds."""
    partial.touch()
    with new_session() as session:
        url = locate(pin, session, progress)
        try:
            with progress.transfer(pin.file_name, pin.size) as show:
                report = _watching_speed(show, pin, progress)
                persistently(
                    lambda: _transfer(session, url, partial, pin.size, report),
                    url,
                    progress,
                    held=lambda: partial.stat().st_size,
                )
        except (*NETWORK_FAULTS, ValueError) as error:
            cause = f"Cannot download {pin.file_name}: {describe(error, url)}."
            raise DownloadError(cause, NETWORK_FIX) from None


def _watching_speed(
    show: Callable[[int], None], pin: Pin, progress: Progress
) -> Callable[[int], None]:
    """A log has no progress bar, and there a download that drips looks like a hang."""
    marks: list[tuple[float, int]] = []

    def report(held: int) -> None:
        show(held)
        if not marks or held < marks[-1][1]:
            marks.append((time.monotonic(), held))
        elif (seconds := time.monotonic() - marks[-1][0]) >= _SPAN:
            if (speed := (held - marks[-1][1]) / seconds) < _SLOW:
                left = f", and {(pin.size - held) / 1e6:.1f} MB are left" if pin.size else ""
                progress.warn(f"{pin.file_name} arrives at only {speed / 1e3:.2g} kB/s{left}.")
            marks.append((time.monotonic(), held))

    return report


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
            # Unlike `iter_content`, this gives whatever has arrived, however little.
            while chunk := response.raw.read1(1 << 16, decode_content=True):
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
