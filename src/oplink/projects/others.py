"""The build files of a project that did not decide its host, and may contradict it."""

import fnmatch
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from oplink import files
from oplink.errors import OplinkError, UsageError
from oplink.projects.text_file import GENERATED, existing, read_text

# A project may hold a million pictures, so only its upper folders are searched.
_DEEPEST = 2
_NOT_ITS_OWN = re.compile(r"\..*|node_modules|target|build|obj|bin|tests?|third.?party|vendor")
_ENVIRONMENT = {"pyvenv.cfg", "conda-meta", "site-packages"}
_CHOOSE = "Give --project the file or folder that you mean, or name the host with --host."


def naming(top: Path, names: Iterable[str], mention: re.Pattern[str]) -> list[Path]:
    """The files of these names, in a folder or just below it, that mention TensorFlow."""
    wanted, found = re.compile("|".join(map(fnmatch.translate, names)), re.IGNORECASE), []
    for here, folders, inside in files.tree(top):
        depth = len(here.relative_to(top).parts)
        if _ENVIRONMENT.intersection([*folders, *inside]) and depth:
            folders.clear()
            continue
        folders[:] = [
            one for one in folders if depth < _DEEPEST and not _NOT_ITS_OWN.fullmatch(one)
        ]
        for path in existing(here / name for name in filter(wanted.match, inside)):
            with suppress(OSError, OplinkError):  # too large for a build file
                found += [path] if mention.search(read_text(path, GENERATED)) else []
    return found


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
