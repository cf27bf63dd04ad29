"""Finding and opening a project's files, and filling in their variables."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase, translate
from itertools import islice
from pathlib import Path
from typing import TypeVar

import msgspec

from oplink import files
from oplink.errors import InputError

T = TypeVar("T")
WRITTEN, GENERATED = 2, 32
"""The most megabytes of a file that a person writes, and of one that a tool writes."""
_MADE = {"target", "node_modules", "obj", "__pycache__"}
_SOURCES = {"main", "test"}
_MOST = 500
_NESTED, _LONGEST = 16, 1000
"""How deep variables are filled in, and the longest value."""
_TOGETHER = 2
"""The seconds within which files count as written at once, as by a checkout."""
CORRECT_IT = "Correct it, or name the host with --host."


def existing(paths: Iterable[Path]) -> list[Path]:
    """Those that are files. A project may name paths that the system does not take."""
    return [path for path in paths if os.path.isfile(path)]  # noqa: PTH113


def in_home(name: str = "") -> Path:
    """A user of a container may have no home, and `Path.home` would raise."""
    return Path(os.path.expanduser("~"), name)  # noqa: PTH111


def upwards(folder: Path) -> list[Path]:
    return [folder, *folder.resolve().parents]


def nearest(folder: Path, *names: str) -> Path | None:
    """The first file of these names in a folder or above it."""
    return next(iter(existing(one / name for one in upwards(folder) for name in names)), None)


def is_like(name: str, patterns: Iterable[str]) -> bool:
    """The patterns are a shell's, in lower case."""
    return any(fnmatchcase(name.lower(), one) for one in patterns)


def search(
    top: Path, patterns: Sequence[str], skip: Callable[[Path, list[str]], object], deepest: int = 99
) -> list[Path]:
    """The files of these names in a tree, outside hidden folders.

    `skip` is given each folder below the top, and the names in that folder.
    """
    wanted, found = re.compile("|".join(map(translate, patterns)), re.IGNORECASE), []
    for here, folders, names in files.tree(top) if os.path.isdir(top) else ():  # noqa: PTH112
        depth = len(here.relative_to(top).parts)
        if depth and skip(here, [*folders, *names]):
            folders.clear()
        else:
            folders[:] = [one for one in folders if one[0] != "." and depth < deepest]
            found += existing(here / name for name in filter(wanted.match, names))
    return found


def below(
    top: Path, patterns: Sequence[str], stops: Sequence[str] = (), *, sources: bool = False
) -> list[Path]:
    """A build's files of these names. A folder with a file of `stops` is another build's."""

    def skip(folder: Path, names: list[str]) -> bool:
        is_output = folder.name == "build" and not any(is_like(one, patterns) for one in names)
        is_source = folder.parent.name == "src" and folder.name in _SOURCES and not sources
        return is_output or is_source or folder.name in _MADE or any(n in names for n in stops)

    return search(top, patterns, skip)


def is_fresh(outputs: Iterable[Path], inputs: Iterable[Path]) -> bool:
    """Whether any of the outputs was written after the last change to the inputs."""
    written = max(path.stat().st_mtime for path in outputs) + _TOGETHER
    return all(path.stat().st_mtime <= written for path in inputs)


def read_bytes(path: Path, megabytes: int = WRITTEN) -> bytes:
    if path.stat().st_size > megabytes << 20:
        raise InputError(
            f"{path} is larger than the {megabytes} MB that oplink reads of such a file.",
            "Name the host with --host.",
        )
    return path.read_bytes()


def read_text(path: Path, megabytes: int = WRITTEN) -> str:
    return files.text(read_bytes(path, megabytes))


def at_most(entries: Iterable[T], path: Path) -> list[T]:
    """The entries of a file that may bear on the host, each of which is weighed with the others."""
    found = list(islice(entries, _MOST + 1))
    if len(found) > _MOST:
        raise InputError(
            f"{path} has more than {_MOST} entries that may bear on the host.",
            "Name the host with --host.",
        )
    return found


@contextmanager
def parsing(path: Path, kind: str, *errors: type[Exception]) -> Iterator[None]:
    """Refuse a file that its parser refuses, or that is nested too deeply for the parser."""
    refusals: tuple[type[Exception], ...] = (ValueError, RecursionError, MemoryError, *errors)
    try:
        yield
    except refusals as error:
        raise InputError(f"{path} is not valid as {kind}: {error}.", CORRECT_IT) from None


def parse(text: str, path: Path, model: type[T], kind: str = "TOML") -> T:
    """The TOML or JSON of `path`, without the keys that the model lacks."""
    with parsing(path, f"{kind} of its kind", msgspec.MsgspecError):
        data = tomllib.loads(text) if kind == "TOML" else msgspec.json.decode(text)
        return msgspec.convert(data, model)


def java_properties(paths: Iterable[Path]) -> dict[str, str]:
    """Those of the files that exist, of which a later one counts before an earlier one."""
    found: dict[str, str] = {}
    for path in existing(paths):
        import javaproperties  # slow to import, and most projects have no such file

        with parsing(path, "properties"):
            found |= javaproperties.loads(read_text(path))
    return {name: value.strip() for name, value in found.items()}


def expand(text: str, pattern: re.Pattern[str], value_of: Callable[[str], str | None]) -> str:
    """A variable that is unknown, or that is defined by itself, stays as it is written."""

    def filled(match: re.Match[str]) -> str:
        value = value_of(match[match.lastindex or 0])
        return match[0] if value is None or len(value) > _LONGEST else value

    for _ in range(_NESTED if len(text) <= _LONGEST else 0):
        longer = pattern.sub(filled, text)
        if longer == text or len(longer) > _LONGEST:
            break
        text = longer
    return text
