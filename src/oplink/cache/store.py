"""The cache: private to one user, safe to share between builds, and sound after one is killed.

downloads/DIGEST/FILE   a pinned input, renamed into place after its hash matched
KIND/KEY/               something derived, valid once KIND/KEY.done exists, which lists its files
work/ID/                scratch space, swept when its owner's lock is gone
"""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout

from oplink import files
from oplink.cache import ledger, place
from oplink.catalog.pin import Pin
from oplink.errors import DownloadError, InputError
from oplink.progress import Progress

_LAYOUT = "v1"


class Cache:
    def __init__(
        self, root: Path | None = None, *, offline: bool = False, progress: Progress | None = None
    ) -> None:
        self._place = place.choose(root)
        self.offline = offline
        self.progress = progress or Progress()
        self._verified: set[Path] = set()
        self._read: set[tuple[Path, int, int]] = set()
        self._ledgers: dict[Path, ledger.Ledger] = {}

    @cached_property
    def root(self) -> Path:
        """It is made, and made private, when it is first needed."""
        root = self._place / _LAYOUT
        if warning := place.too_deep(root):
            self.progress.warn(warning)
        with suppress(OSError):  # the first write reports it
            root.mkdir(parents=True, exist_ok=True)
        # Only downloads are checked against something that other users could not change.
        if root.is_dir() and place.make_private(root):
            if derived := [path for path in root.iterdir() if path.name != "downloads"]:
                self.progress.warn(f"Other users could write to {root}. Only its downloads stay.")
            for folder in derived:
                files.remove_tree(folder)
        return root

    def lock(self, *parts: object) -> FileLock:
        (self.root / "locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.root / "locks" / files.key(*parts))

    def path_of(self, pin: Pin) -> Path:
        if not pin.digest:
            raise unpinned(pin)
        return self.root / "downloads" / pin.digest[:16] / pin.file_name

    def missing_bytes(self, pins: Sequence[Pin]) -> int:
        return sum(pin.size or 0 for pin in set(pins) if not self.path_of(pin).exists())

    def fetch(self, pin: Pin) -> Path:
        """The pinned file, downloaded unless the cache holds a sound copy."""
        path = self.path_of(pin)
        if path not in self._verified or not path.exists():
            with self.lock(path.parent.name):
                self._take_over(path)
                if not path.exists() or not _matches(path, pin):
                    self._download(pin, path)
            self._verified.add(path)
        return path

    def _take_over(self, path: Path) -> None:
        for former in place.former(self._place):
            held = former / path.relative_to(self._place)
            if not path.exists() and held.is_file():
                files.link_or_copy(held, path)  # Windows cannot rename a link to an open file

    def _download(self, pin: Pin, path: Path) -> None:
        if self.offline:
            raise DownloadError(
                f"The cache has no sound copy of {pin.file_name}, and --offline was given.",
                "While connected, run `oplink fetch` with the same selectors, or this command.",
            )
        from oplink.cache.download import download  # slow to import, and seldom needed

        files.require_space(self.root, pin.size or 0, f"Downloading {pin.file_name}")
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name("partial")
        resumed = partial.exists() and partial.stat().st_size > 0
        download(pin, partial, self.progress)
        if resumed and not _matches(partial, pin):
            files.remove(partial)
            download(pin, partial, self.progress)
        if not _matches(partial, pin):
            hashes = {name: files.digest(partial, name) for name in pin.hashes}
            found = _described(hashes, partial.stat().st_size)
            files.remove(partial)
            raise DownloadError(
                f"{pin.file_name} does not match its pin.\n"
                f"  pinned:   {_described(pin.hashes, pin.size)}\n"
                f"  received: {found}",
                "It was discarded. Check the mirror or proxy; pin it again only if you trust it.",
            )
        files.rename(partial, path)

    def folder(
        self, kind: str, key: str, make: Callable[[Path], object], *, changes: bool = False
    ) -> Path:
        """A folder that `make` fills once. Others wait for it, and never see half of it.

        It is made again if its files are damaged, unless its users are meant to make `changes`.
        """
        folder = self.root / kind / key
        done = folder.with_name(f"{key}.done")
        with self.lock(kind, key):
            found = None
            if done.exists() and folder.is_dir():
                found = {} if changes else ledger.check(folder, done, self._read)
                if found is None:
                    self.progress.warn(f"{folder} was damaged, so it is made again.")
            if found is None:
                files.remove(done)
                files.remove_tree(folder)
                folder.mkdir(parents=True, exist_ok=True)
                try:
                    make(folder)
                except BaseException:
                    files.remove_tree(folder)
                    raise
                if changes:
                    done.touch()
                found = {} if changes else ledger.write(folder, done)
        self._ledgers[folder] = found
        return folder

    def known_sha256(self, path: Path) -> str | None:
        """The hash of a file in what `folder` has just given, without reading it."""
        top = next((folder for folder in path.parents if folder in self._ledgers), path.parent)
        entry = self._ledgers.get(top, {}).get(path.relative_to(top).as_posix())
        return entry.sha256 if entry else None

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """An empty folder for the length of the block."""
        self._sweep()
        folder = self.root / "work" / os.urandom(4).hex()
        lock = self.lock("work", folder.name)
        try:
            with lock:
                folder.mkdir(parents=True)
                try:
                    yield folder
                finally:
                    files.remove_tree(folder, seconds=2)  # what stays is swept later
        finally:
            with suppress(OSError):
                Path(lock.lock_file).unlink()

    def _sweep(self) -> None:
        for folder in self.root.glob("work/*"):
            with suppress(Timeout), self.lock("work", folder.name).acquire(blocking=False):
                files.remove_tree(folder, seconds=0)


def unpinned(pin: Pin, recipe: Path | str = "RECIPE_FOLDER") -> InputError:
    return InputError(
        f"{pin.file_name} is not pinned, so oplink will not use it.",
        f'On a connected machine, run: oplink pin "{recipe}"',
    )


def _matches(path: Path, pin: Pin) -> bool:
    if pin.size not in (None, path.stat().st_size):
        return False
    return all(files.digest(path, name) == value for name, value in pin.hashes.items())


def _described(hashes: Mapping[str, str], size: int | None) -> str:
    words = [f"{name.replace('sha', 'SHA-')} {value}" for name, value in hashes.items()]
    return ", ".join([*words, f"{'any number of' if size is None else size} bytes"])
