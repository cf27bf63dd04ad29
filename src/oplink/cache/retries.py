"""Trying a request again, and saying why it failed without showing its address."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

import requests
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from oplink.progress import Progress

T = TypeVar("T")
LONGEST_WAIT = 60
"""Seconds, whatever the server's Retry-After asks for."""
NETWORK_FAULTS = (requests.RequestException, HTTPError)
_PASSING = (408, 429, 500, 502, 503, 504)


class BadAnswer(requests.RequestException):
    """The server's answer cannot be used. Its text is oplink's own, and follows a server's name."""


# The first kind that fits gives the words, and how many tries in a row may bring nothing.
_FAULTS: dict[type[BaseException], tuple[str, int]] = {
    requests.exceptions.SSLError: ("failed the TLS check; see REQUESTS_CA_BUNDLE", 2),
    requests.exceptions.ProxyError: ("cannot be reached through the proxy", 3),
    requests.Timeout: ("did not answer in time", 3),
    requests.ConnectionError: ("cannot be reached, or dropped the connection", 5),
    requests.exceptions.ChunkedEncodingError: ("dropped the connection", 3),
    HTTPError: ("dropped the connection, or fell silent", 3),
    requests.TooManyRedirects: ("redirects without end", 1),
    ValueError: ("has no valid http or https address, or gave no valid answer", 1),
    BaseException: ("gave no valid answer", 3),
}


def _fault(error: BaseException) -> tuple[str, int]:
    if isinstance(error, BadAnswer):
        return str(error), 3
    if isinstance(error, requests.HTTPError) and error.response is not None:
        status = error.response.status_code
        return f"answered {status} {error.response.reason}", 5 if status in _PASSING else 1
    return next(fault for kind, fault in _FAULTS.items() if isinstance(error, kind))


def server_of(url: str | None) -> str:
    """All that a message says of a mirror's address, since a token may be in its path too."""
    try:
        parts = urlsplit(url or "")
        # A password with a slash in it would be taken for the server's name.
        if parts.hostname and "@" not in parts.path + parts.query + parts.fragment:
            return parts.hostname + (f":{parts.port}" if parts.port else "")
    except ValueError:
        pass
    return "the server"


def describe(error: BaseException, url: str) -> str:
    """What went wrong. The error's own text is not used, because it holds the address."""
    cause: BaseException | None = error
    while cause and not getattr(cause, "strerror", None):
        cause = cause.__cause__ or cause.__context__
    detail = f" ({cause.strerror})" if isinstance(cause, OSError) else ""
    asked = getattr(getattr(error, "request", None), "url", None)
    return f"{server_of(asked or url)} {_fault(error)[0]}{detail}"


def persistently(
    attempt: Callable[[], T], url: str, progress: Progress, held: Callable[[], int] = lambda: 0
) -> T:
    """Call `attempt` until it succeeds. A try after which more is `held` does not count."""
    most, fruitless = held(), 0
    while True:
        try:
            return attempt()
        except NETWORK_FAULTS as error:
            most, fruitless = (held(), 0) if held() > most else (most, fruitless + 1)
            if fruitless >= _fault(error)[1]:
                raise
            wait = min(LONGEST_WAIT, max(0.15 * 2.0**fruitless, _asked_wait(error)))
            progress.warn(f"{describe(error, url)}. Trying again in {wait:.2g} s.")
            time.sleep(wait)


def _asked_wait(error: BaseException) -> float:
    response = getattr(error, "response", None)
    if response is not None and (asked := response.headers.get("Retry-After")):
        with suppress(InvalidHeader, ValueError, OverflowError):
            return Retry().parse_retry_after(asked)
    return 0
