"""What the loader of Linux or macOS needs to know of a library."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from oplink.errors import InputError


@dataclass(frozen=True)
class ImportedSymbol:
    """A symbol without which a library does not load."""

    name: str
    library: str | None
    """Where the loader looks for it. None means in every library that is needed."""


@dataclass(frozen=True)
class SharedLibrary:
    """Symbols are spelled as in ELF, without the underscore that Mach-O puts before each."""

    label: str
    name: str | None
    """Its soname or install name, by which the loader knows it once it is loaded."""
    needs: tuple[str, ...]
    imports: tuple[ImportedSymbol, ...]
    exports: frozenset[str]


def string_at(table: bytes, start: int) -> str:
    return table[start : table.index(b"\0", start)].decode("latin-1")


def part(data: bytes, start: int, size: int) -> bytes:
    if start + size > len(data):
        raise ValueError("a table runs past the end")
    return data[start : start + size]


@contextmanager
def parsing(label: str) -> Iterator[None]:
    try:
        yield
    # pyelftools and macholib answer a damaged file with whichever error they run into.
    except Exception as error:
        raise InputError(
            f"{label} is truncated or damaged: its tables cannot be read.",
            "Download or copy it again.",
        ) from error
