"""Applying unified diffs: at any offset, but with every line of context, and never in silence."""

from pathlib import Path, PurePosixPath

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from oplink import files
from oplink.errors import CompileError

_NO_FILE = "/dev/null"
_FIX = "Make the patch again from these sources, with `git diff` or `diff -ruN a b`."


def apply_patch(patch: Path, root: Path) -> None:
    """Change the files under `root`, which keep their own line ends."""
    text = _decode(patch.read_bytes()).removeprefix("\ufeff").replace("\r\n", "\n")
    try:
        changes = PatchSet(text)
    except UnidiffParseError as error:
        raise CompileError(f"{patch} is not a unified diff: {str(error).strip()}", _FIX) from None
    if not changes:
        raise CompileError(f"{patch} changes nothing: it holds no diff.", _FIX)
    for change in changes:
        _apply_file(patch, change, root)


def _decode(data: bytes) -> str:
    return data.decode("utf-8", errors="surrogateescape")


def _apply_file(patch: Path, change: PatchedFile, root: Path) -> None:
    removes = change.target_file == _NO_FILE
    name = _inside(patch, change.source_file if removes else change.target_file)
    path = root / name
    if not change or change.is_rename:
        raise CompileError(f"{patch}: {name} has no hunk, or is renamed or binary.", _FIX)
    from_nothing = all(hunk.source_start == hunk.source_length == 0 for hunk in change)
    creates = change.source_file == _NO_FILE or (from_nothing and not path.exists())
    if path.exists() if creates else not path.is_file():
        state = "exists already" if creates else "is not in the sources"
        raise CompileError(f"{patch} does not apply: {name} {state} (hunk 1).", _FIX)
    text = "" if creates else _decode(path.read_bytes())
    lines = _lines(text.replace("\r\n", "\n"))
    start = shift = 0
    for number, hunk in enumerate(change, 1):
        label = f"hunk {number} of {name} (line {hunk.source_start})"
        old, new = _side(hunk, "-"), _side(hunk, "+")
        if old == new:
            raise CompileError(f"{patch}: {label} changes nothing.", _FIX)
        stated = hunk.source_start - bool(old)
        at = _find(lines, old, start, stated + shift)
        if at is None:
            raise CompileError(f"{patch}: {label} does not apply: {_why(lines, old, new)}.", _FIX)
        lines[at : at + len(old)] = new
        start = at + len(new)
        shift = start - stated - len(old)
    if removes and lines:
        raise CompileError(f"{patch} removes {name}, which holds more than hunk 1 does.", _FIX)
    if removes:
        files.remove(path)
    else:
        result = "".join(lines).replace("\n", "\r\n" if "\r\n" in text else "\n")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(result.encode("utf-8", errors="surrogateescape"))


def _inside(patch: Path, name: str) -> str:
    """A patched file's path without its first folder, as `patch -p1` has it."""
    parts = PurePosixPath(name.strip('"').replace("\\", "/")).parts
    if len(parts) < 2 or parts[0] == "/" or ".." in parts or ":" in name or "\0" in name:
        raise CompileError(f"{patch} names {name!r}, not a path such as b/FILE.", _FIX)
    return "/".join(parts[1:])


def _lines(text: str) -> list[str]:
    *whole, last = text.split("\n")
    return [f"{line}\n" for line in whole] + ([last] if last else [])


def _side(hunk: Hunk, sign: str) -> list[str]:
    """The hunk's lines before (`-`) or after (`+`) the change."""
    lines: list[str] = []
    previous = ""
    for line in hunk:
        if line.line_type in (" ", sign):
            lines.append(line.value.removesuffix("\n") + "\n")
        elif line.line_type == "\\" and previous in (" ", sign):  # "No newline at end of file"
            lines[-1] = lines[-1].removesuffix("\n")
        previous = line.line_type
    return lines


def _find(lines: list[str], wanted: list[str], start: int, expected: int) -> int | None:
    places = range(start, len(lines) - len(wanted) + 1)
    matches = (at for at in places if lines[at : at + len(wanted)] == wanted)
    return min(matches, key=lambda at: abs(at - expected), default=None)


def _why(lines: list[str], old: list[str], new: list[str]) -> str:
    if new and _find(lines, new, 0, 0) is not None:
        return "the file has that change already"
    if missing := [line for line in old if line not in lines]:
        return f"the file has no line {missing[0].rstrip()!r}"
    return "its lines are not together in the file"
