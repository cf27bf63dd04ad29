"""Reading and hashing files, and writing them whole or not at all."""

import hashlib
import io
import json
import os
import re
import shutil
import socket
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oplink.errors import DiskError

CHUNK = 1 << 20
_PATIENCE = 10.0
_HELD = (5, 32, 33, 145)  # Windows: access denied, in use, locked, and a folder not yet empty
# A temporary file names its writer, except one of oplink 0.1.0.
_PART = re.compile(
    r"\.((?P<machine>[0-9a-f]{4})-(?P<pid>[0-9]{1,9})-|[0-9a-f]{6})[0-9a-f]{6}\.part"
)
_ABANDONED_AFTER = 3600
_JUNCTION = 0xA0000003


def text(data: bytes, errors: str = "replace") -> str:
    """A user's file, as an editor or a shell saved it: UTF-8, 16 or 32, with any line ends."""
    return io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data), errors).read()


def digest(path: Path, algorithm: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, algorithm).hexdigest()


def sha256(path: Path) -> str:
    return digest(path, "sha256")


def key(*parts: object) -> str:
    """A name for `parts`, short so that cache paths stay under Windows' length limit."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def tree(root: Path) -> Iterator[tuple[Path, list[str], list[str]]]:
    """As `os.walk`, but sorted, and without links to folders. `os.walk` follows junctions."""
    for folder, folders, names in os.walk(root):
        folders[:] = sorted(name for name in folders if not _is_link(Path(folder, name)))
        yield Path(folder), folders, sorted(names)


def _is_link(path: Path) -> bool:
    with suppress(OSError):  # Python has `is_junction` only from 3.12 on
        return path.is_symlink() or getattr(path.lstat(), "st_reparse_tag", 0) == _JUNCTION
    return False


def walk(root: Path, skip: Iterable[Path] = ()) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder and its files, relative to `root`, but no hidden folder, bytecode or `skip`."""
    root, skipped = root.resolve(), {path.resolve() for path in skip}
    for here, folders, names in tree(root):
        hidden = (".", "__pycache__")
        folders[:] = [n for n in folders if not n.startswith(hidden) and here / n not in skipped]
        inner = here.relative_to(root)
        yield inner, [inner / name for name in names if (here / name).is_file()]


def tree_key(root: Path, skip: Iterable[Path] = ()) -> str:
    """A name for the contents of a folder, but for hidden files, bytecode and `skip`."""
    parts = []
    for _, paths in walk(root, skip):
        for path in paths:
            if not path.name.startswith("."):
                parts += [path.as_posix(), sha256(root / path)]
    return key(*parts)


def patiently(action: Callable[[], object], seconds: float = _PATIENCE) -> None:
    """Rename or remove, trying again while a virus scanner or an indexer holds the file."""
    try:
        action()
    except OSError as error:
        if not _is_held(error):
            raise
        import tenacity  # slow to import, and seldom needed

        tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_held),
            wait=tenacity.wait_exponential(0.01, max=0.5),
            stop=tenacity.stop_after_delay(seconds),
            reraise=True,
        )(action)


def _is_held(error: BaseException) -> bool:
    return getattr(error, "winerror", None) in _HELD


def rename(source: Path, destination: Path) -> None:
    """Replace `destination` in one step."""
    patiently(lambda: source.replace(destination))


def remove(path: Path) -> None:
    """Remove a file, if it is there."""
    patiently(lambda: path.unlink(missing_ok=True))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for part in path.parent.glob(".*.part"):
        with suppress(OSError):
            if _is_abandoned(part):
                part.unlink()
    temporary = path.with_name(f".{_machine()}-{os.getpid()}-{os.urandom(3).hex()}.part")
    try:
        yield temporary
        rename(temporary, path)
    finally:
        remove(temporary)


def _machine() -> str:
    """Names the processes whose ids this one can look up."""
    return key(socket.gethostname(), sys.platform)[:4]


def _is_abandoned(part: Path) -> bool:
    """Whether it is the temporary file of an oplink that was killed."""
    if not (match := _PART.fullmatch(part.name)):
        return False
    if not match["pid"] or time.time() - part.stat().st_mtime > _ABANDONED_AFTER:
        return True
    if match["machine"] != _machine() or int(match["pid"]) == os.getpid():
        return False
    import psutil  # slow to import, and seldom needed

    return not psutil.pid_exists(int(match["pid"]))


def write_whole(path: Path, data: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(data)


def link_or_copy(source: Path, destination: Path) -> None:
    """Put a file that nobody will change in a second place."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, destination)
    except OSError:
        shutil.copyfile(source, destination)


def remove_tree(root: Path, seconds: float = _PATIENCE) -> None:
    """Remove what can be removed in that time, read-only files too. Windows keeps open files."""
    if _is_link(root):
        remove(root)
    shutil.rmtree(root, ignore_errors=True)
    for folder, folders, names in tree(root):
        for path in (folder / name for name in folders + names):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    try:
        patiently(lambda: shutil.rmtree(root), seconds)
    except OSError:
        shutil.rmtree(root, ignore_errors=True)


def require_space(folder: Path, size: int, purpose: str) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < size:
        raise DiskError(
            f"{purpose} needs {size >> 20} MB in {folder}, and {free >> 20} MB are free.",
            "Free some space, or move the cache with OPLINK_CACHE and the output with --out.",
        )
