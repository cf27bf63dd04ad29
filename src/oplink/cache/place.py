"""Where the cache is."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs

ON_WINDOWS = sys.platform == "win32"
DEEPEST = 185
"""The most characters that a path in the cache adds to its root. TF Java's own are the longest."""
_MAX_PATH = 259


def usual_place() -> Path:
    return Path(platformdirs.user_cache_dir("oplink", False))


def choose(given: Path | None = None) -> Path:
    """The cache's folder, as every other program sees it."""
    place = Path(given or os.environ.get("OPLINK_CACHE") or _default()).expanduser()
    if ON_WINDOWS:  # Microsoft Store Python shows where it really keeps a folder once it exists
        with suppress(OSError):
            place.mkdir(parents=True, exist_ok=True)
    return place.resolve()


def _default() -> Path:
    """Microsoft Store Python moves what it writes in AppData to a folder with a far longer name."""
    usual = usual_place()
    if not ON_WINDOWS or (usual.is_dir() and "LocalCache" not in usual.resolve().parts):
        return usual
    return Path.home() / ".oplink"


def former(place: Path) -> Path | None:
    """The cache that Microsoft Store Python had moved, whose downloads `place` takes over."""
    return usual_place() if ON_WINDOWS and place == (Path.home() / ".oplink").resolve() else None


def too_deep(root: Path) -> str | None:
    """A warning, if paths under `root` may pass the length that Windows' programs can open."""
    if not ON_WINDOWS or len(str(root)) + DEEPEST <= _MAX_PATH:
        return None
    return (
        f"Paths in the cache {root} may pass Windows' limit of {_MAX_PATH} characters. "
        r"Set OPLINK_CACHE to a short folder, such as C:\oplink."
    )
