"""The build files of a project that did not decide its host, and may contradict it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from oplink.errors import OplinkError, UsageError
from oplink.projects.text_file import GENERATED, read_text, search

# A project may hold a million pictures, so only its upper folders are searched.
_DEEPEST = 2
_NOT_ITS_OWN = re.compile(r"node_modules|target|build|obj|bin|tests?|third.?party|vendor")
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta", "site-packages"}
_CHOOSE = "Give --project the file or folder that you mean, or name the host with --host."


def naming(top: Path, patterns: Sequence[str], mention: re.Pattern[str]) -> list[Path]:
    """The files of these names, in a folder or just below it, that mention TensorFlow."""
    found = []
    for path in search(top, patterns, _is_foreign, _DEEPEST):
        with suppress(OSError, OplinkError):  # too large for a build file
            found += [path] if mention.search(read_text(path, GENERATED)) else []
    return found


def _is_foreign(folder: Path, names: list[str]) -> bool:
    return bool(_NOT_ITS_OWN.fullmatch(folder.name) or _ENVIRONMENT.intersection(names))


def disagreement(found: object, other: object) -> UsageError:
    return UsageError(f"The project's files disagree:\n  {found}\n  {other}", _CHOOSE)


def unread(found: object, file: Path, error: OplinkError) -> UsageError:
    return UsageError(
        f"The project has {found}. But {file} names TensorFlow too, and oplink cannot tell "
        f"whether it agrees:\n  {error.cause}",
        _CHOOSE,
    )


def require_none(project: Path, found: Sequence[Path]) -> None:
    """For a project whose own build files name no host."""
    if found:
        listed = "".join(f"\n  {one}" for one in found[:10])
        raise UsageError(
            f"No main build file of {project} names a host. These files name TensorFlow:{listed}",
            _CHOOSE,
        )
