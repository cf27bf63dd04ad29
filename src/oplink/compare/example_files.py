"""The kinds of file in which people keep examples, each read as a stream of entries."""

import csv
import gzip
import io
import json
import re
import struct
import zlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from oplink.compare.defaults import FileKind
from oplink.errors import InputError

LONGEST_LINE = 1 << 24
_HEAD = 1 << 16
_HEAD_ROWS = 20
_FRAME = struct.Struct("<Q4x")  # a record's length and its checksum
_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*"\s*[,\]]')
_ARRAY = re.compile(r"\s*\[(?!.*\]\s*\n\s*\[)", re.DOTALL)  # but not a list on each line
_BEFORE_FIRST, _BEFORE_NEXT = re.compile(r"\s*\[\s*(?=[^\s\]])"), re.compile(r"\s*,\s*")
_Entries = Iterator[tuple[int, str, Any]]


@dataclass(frozen=True)
class ExampleFile:
    path: Path
    names: Sequence[str]
    """The column or key of each input."""
    takes_text: bool
    """Whether one string is all that the model takes."""
    read_as: FileKind | None = None
    has_columns: bool = False
    """Whether the user named any."""

    def __iter__(self) -> _Entries:
        """Each example's number, its text, and its value: bytes, JSON, or a tuple of cells."""
        if self.kind in ("text", "tfrecord") and not self.takes_text:
            cause = f"Each example of {self.path} is one string, and the model takes more."
            raise InputError(cause, "Give JSON or CSV, or choose another --signature.")
        readers: dict[FileKind, Callable[[], _Entries]] = {
            "text": lambda: ((number, line, line.encode()) for number, line in self._lines()),
            "jsonl": self._json_lines,
            "json": self._json_array,
            "tfrecord": self._records,
        }
        return readers.get(self.kind, self._table)()

    def refusal(self, number: int, cause: str, fix: str = "") -> InputError:
        keys = ", ".join(f"{json.dumps(name)}: ..." for name in self.names)
        unit = "example" if self.kind in ("json", "tfrecord") else "line"
        fix = fix or f"Write each example as one line of JSON: {{{keys}}}, or give --read-as."
        return InputError(f"{self.path}: {unit} {number} {cause}.", fix)

    @cached_property
    def kind(self) -> FileKind:
        suffixes = {suffix.lower() for suffix in self.path.suffixes}
        with self._opened() as text:
            is_framed = text.buffer.read(8)[4:] == bytes(4)  # the upper half of a record's length
        if self.read_as or is_framed:
            return self.read_as or "tfrecord"
        if suffixes & {".jsonl", ".ndjson"}:
            return "jsonl"
        is_json = ".json" in suffixes or _LOOKS_LIKE_JSON.match(self.head)
        is_headed = self.has_columns or (not self.takes_text and self._header)
        if suffixes & {".csv", ".tsv"} or (is_headed and not is_json):
            return "csv"
        if ".json" in suffixes or self.has_columns or not self.takes_text:
            return "json" if _ARRAY.match(self.head) else "jsonl"
        if is_json or self._looks_like_a_table():
            how = f"--read-as {'json' if _ARRAY.match(self.head) else 'jsonl'}"
            raise InputError(
                f"{self.path} looks like {'JSON' if is_json else 'a table'}.",
                f"Give {how if is_json else '--column NAME'}, or for whole lines --read-as text.",
            )
        return "text"

    @cached_property
    def head(self) -> str:
        with self._opened() as text:
            return str(text.read(_HEAD))

    @contextmanager
    def _opened(self) -> Iterator[Any]:
        if not self.path.is_file():
            raise InputError(f"{self.path} is not a file.", "It is read twice, so save it as one.")
        try:
            with self.path.open("rb") as raw:
                file: Any = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
                yield io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), "surrogateescape")
        except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeDecodeError):
            raise InputError(f"{self.path} is cut short or damaged.", "Copy it again.") from None

    def _lines(self) -> Iterator[tuple[int, str]]:
        with self._opened() as text:
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
                yield number, self._checked(number, line.removesuffix("\n"))

    def _checked(self, number: int, text: str) -> str:
        if len(text) > LONGEST_LINE:
            cause = f"has more than {LONGEST_LINE:,} characters"
            raise self.refusal(number, cause, "Put one example on each line.")
        try:
            text.encode()
        except UnicodeEncodeError:
            raise self.refusal(number, "is not UTF-8", "Save the file as UTF-8.") from None
        return text

    def _not_json(self, number: int, error: Exception) -> InputError:
        if not isinstance(error, json.JSONDecodeError):
            return self.refusal(number, "is nested too deeply, or has too long a number")
        where = f", at column {error.colno}" * (self.kind == "jsonl")
        return self.refusal(number, f"is not JSON{where}")

    def _json_lines(self) -> _Entries:
        for number, line in self._lines():
            try:
                if line.strip() or self.takes_text:
                    yield number, line, json.loads(line) if line.strip() else b""
            except (ValueError, RecursionError) as error:
                raise self._not_json(number, error) from None

    def _json_array(self) -> _Entries:
        held, end, decode = "", 0, json.JSONDecoder().raw_decode
        with self._opened() as text:
            for number in count(1):
                if len(held) - end < LONGEST_LINE and (more := text.read(LONGEST_LINE)):
                    held, end = held[end:] + more, 0
                if not (before := (_BEFORE_NEXT if number > 1 else _BEFORE_FIRST).match(held, end)):
                    break
                try:
                    value, end = decode(held, before.end())
                except (ValueError, RecursionError) as error:
                    raise self._not_json(number, error) from None
                yield number, self._checked(number, held[before.end() : end]), value
        if "".join(held[end:].split()) != ("]" if number > 1 else "[]"):
            raise self.refusal(number, "is outside the array", "For JSON Lines: --read-as jsonl")

    def _records(self) -> _Entries:
        with self._opened() as text:
            for number, frame in enumerate(iter(partial(text.buffer.read, _FRAME.size), b""), 1):
                (size,) = _FRAME.unpack(frame.ljust(_FRAME.size))
                data = text.buffer.read(size) if size <= 16 * LONGEST_LINE else b""
                if len(data) < size or len(text.buffer.read(4)) < 4:
                    raise self.refusal(number, "is cut short or damaged", "Copy the file again.")
                yield number, data.decode(errors="replace"), data

    def _reader(self, lines: Iterator[str], delimiter: str, **dialect: Any) -> Any:
        csv.field_size_limit(max(LONGEST_LINE, csv.field_size_limit()))
        quote = None if self.read_as == "plain-tsv" else '"'
        return csv.reader(lines, delimiter=delimiter, quotechar=quote, **dialect)

    @cached_property
    def _first_rows(self) -> dict[str, list[list[str]]]:
        """By each delimiter, the likeliest first."""
        has_tabs = self.read_as == "plain-tsv" or ".tsv" in self.path.name.lower()
        readers = {d: self._reader(io.StringIO(self.head), d) for d in "\t" * has_tabs + ",;\t"}
        return {delimiter: list(islice(one, _HEAD_ROWS)) for delimiter, one in readers.items()}

    def _looks_like_a_table(self) -> bool:
        """Whether most rows have one number of cells. Prose has a space after each comma."""
        for rows in self._first_rows.values():
            wide = (row for row in rows if row[1:] and not any(c[:1] == " " for c in row[1:]))
            alike = max(Counter(map(len, wide)).values(), default=0)
            if alike > max(1, sum(map(any, rows)) / 2):
                return True
        return False

    @cached_property
    def _header(self) -> tuple[str, int, list[str]] | None:
        """The delimiter, the number and the cells of the first row that has every name."""
        found = (
            (delimiter, number, row)
            for delimiter, rows in self._first_rows.items()
            for number, row in enumerate(rows)
            if set(map(_folded, row)) >= set(map(_folded, self.names))
        )
        # A title may be a column's name too, and is alone in its row.
        return min(found, key=lambda one: (sum(map(bool, one[2])) < 2, one[1]), default=None)

    def _table(self) -> _Entries:
        if not self.head.strip():
            return
        if not self._header:
            widest = max((row for r in self._first_rows.values() for row in r), key=len, default=[])
            raise InputError(
                f"{self.path} has no header with {', '.join(map(repr, self.names))}.",
                f"Choose from {', '.join(repr(cell[:30]) for cell in widest[:20])} with --column, "
                "or for whole lines give --read-as text.",
            )
        delimiter, above, written = self._header
        header, lines = list(map(_folded, written)), (f"{line}\n" for _, line in self._lines())
        if twice := [name for name in self.names if header.count(_folded(name)) > 1]:
            raise InputError(f"{self.path} has two columns {twice[0]!r}.", "Rename one.")
        places, number = [header.index(_folded(name)) for name in self.names], 1
        is_spaced = "".join(written[1:2]).startswith(" ")  # as in "id, text"
        reader = self._reader(lines, delimiter, strict=True, skipinitialspace=is_spaced)
        try:
            for seen, row in enumerate(reader):
                if seen > above and any(map(str.strip, row)):
                    if any(row[len(header) :]):
                        cause = f"has {len(row)} cells, and the header has {len(header)}"
                        raise self.refusal(number, cause, f"Quote a cell that holds {delimiter!r}.")
                    cells = tuple(row[place] if place < len(row) else "" for place in places)
                    yield number, delimiter.join(cells), cells
                number = reader.line_num + 1
        except csv.Error:
            fix = "For cells between tabs in which quotes are plain text: --read-as plain-tsv"
            raise self.refusal(number, "has a quote that does not end its cell", fix) from None


def _folded(name: str) -> str:
    return name.strip().casefold()
