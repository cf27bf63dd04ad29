"""A name by which `wheel` opens a wheel. It finds the RECORD by the file's name alone."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from wheel.wheelfile import WHEEL_INFO_RE

from oplink import files

_RECORD = re.compile(r"([\w.+!]{1,99}-[\w.+!]{1,99})\.dist-info/RECORD", re.ASCII)


@contextmanager
def true_name(path: Path, members: Sequence[str]) -> Iterator[Path | None]:
    """`path`, or the same file under a name that fits its contents. None if it is no wheel."""
    named = WHEEL_INFO_RE.match(path.name)
    held = [match[1] for match in map(_RECORD.fullmatch, members) if match]
    if named and (not held or named["namever"] in held):
        yield path
    elif held and path.suffix.lower() == ".whl":
        with tempfile.TemporaryDirectory(prefix="oplink-", ignore_cleanup_errors=True) as folder:
            stand_in = Path(folder, f"{held[0]}-py3-none-any.whl")
            files.link_or_copy(path, stand_in)
            yield stand_in
    else:
        yield None
