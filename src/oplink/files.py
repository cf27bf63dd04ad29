"""Hashing files, and writing them whole or not at all."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from oplink.errors import DiskError

CHUNK = 1 << 20


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def key(*parts: object) -> str:
    """A name for `parts`, short so that cache paths stay under Windows' length limit."""
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()[:16]


def walk(root: Path, skip: Iterable[Path] = ()) -> Iterator[tuple[Path, list[Path]]]:
    """Each folder and its files, relative to `root`, but no hidden folder, bytecode or `skip`."""
    root, skipped = root.resolve(), {path.resolve() for path in skip}
    for folder, folders, names in os.walk(root):
        here = Path(folder)
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith((".", "__pycache__")) and here / name not in skipped
        )
        inner = here.relative_to(root)
        yield inner, [inner / name for name in sorted(names) if (here / name).is_file()]


def tree_key(root: Path, skip: Iterable[Path] = ()) -> str:
    """A name for the contents of a folder, but for hidden files, bytecode and `skip`."""
    parts = []
    for _, paths in walk(root, skip):
        for path in paths:
            if not path.name.startswith("."):
                parts += [path.as_posix(), sha256(root / path)]
    return key(*parts)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a temporary path that becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        yield temporary
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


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


def remove_tree(root: Path) -> None:
    """Remove what can be removed, read-only files too. Windows keeps files that are open."""
    shutil.rmtree(root, ignore_errors=True)
    for folder, folders, names in os.walk(root):
        for path in (Path(folder, name) for name in folders + names):
            if not path.is_symlink():
                with suppress(OSError):
                    path.chmod(stat.S_IRWXU)
    shutil.rmtree(root, ignore_errors=True)


def require_space(folder: Path, size: int, purpose: str) -> None:
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    free = shutil.disk_usage(existing).free
    if free < size:
        raise DiskError(
            f"{purpose} needs {size >> 20} MB in {folder}, and {free >> 20} MB are free.",
            "Free some space, or move the cache with OPLINK_CACHE and the output with --out.",
        )
