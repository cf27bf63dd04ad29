"""Finding Bazel, running one build, and reading how it ended."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PureWindowsPath
from typing import Any

from oplink import files, process
from oplink.cache import place
from oplink.catalog.hosts import version_key
from oplink.errors import CompileError, ToolError

DEFAULT_VERSION = "7.7.1"
_HOW_TO_GET = (
    "Install Bazelisk, which fetches the version that each recipe needs (on Windows: winget "
    "install Bazel.Bazelisk), or set OPLINK_BAZEL to Bazel {version}. See docs/source-builds.md."
)
_MSVC_ERROR = re.compile(r"\berror [A-Z]+\d{4}\b")
_MSVC_ADVICE = {
    r"\bLNK20(01|19)\b": (
        "If it is TensorFlow's, this host's core does not export it. From 2.10 on, try "
        "`--from source-adapter`."
    ),
    r"\bLNK2005\b": "If Abseil or protobuf is linked, list it in `deps` of each rule that uses it.",
    r"TF_LIB_GTL_ALIGNED_CHAR_ARRAY": (
        "TensorFlow 1.5's headers need /DCOMPILER_MSVC, and nsync's headers, which its wheel "
        "lacks. Build for core-1.12.0 or later."
    ),
    r"\b(stdext|hash_map|hash_set|hash_compare)\b": (
        "MSVC 14.51 removed <hash_map>, <hash_set> and stdext's hashes. Patch the sources to use "
        "<unordered_map>, or name an earlier MSVC with OPLINK_MSVC."
    ),
}
"""By a pattern for the first error."""
_BAZEL_ERROR = re.compile(r"ERROR:|Error|FATAL:|  '.+'$")  # the last is an undeclared header
_BAZEL_ADVICE = {
    r"Error downloading|download is disabled": (
        "Bazel fetches rules of its own; see docs/source-builds.md."
    ),
    r"undeclared inclusion": "List each file that is named in the rule's `srcs` or `hdrs`.",
}
_LONGEST_ROOT = 80
"""MSVC opens no path of 260 characters, and Bazel's own below the cache reach about 180."""


@dataclass(frozen=True)
class Bazel:
    program: Path
    version: str
    flags: tuple[str, ...]
    """The user's, which come last."""
    env: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Invocation:
    workspace: Path
    output_base: Path
    downloads: Path
    """Where Bazel keeps what it fetches, by hash. Builds may share it."""
    targets: Sequence[str]
    flags: Sequence[str] = ()
    offline: bool = False
    launcher: Sequence[str] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    user_root: Path | None = None
    """Where Bazel installs itself, if not under the user's profile."""
    repositories: Mapping[str, Path] = field(default_factory=dict)
    """Folders that Bazel takes as repositories, in place of any that the workspace would fetch."""


def require_usable(root: PurePath) -> None:
    """Refuse a cache on Windows under which Bazel or MSVC would fail later, and less clearly."""
    if not isinstance(root, PureWindowsPath):
        return
    problems = {
        "has a space or a character outside ASCII": not place.is_plain(root),
        "is on a network share": root.drive.startswith("\\\\"),
        f"is longer than {_LONGEST_ROOT} characters": len(str(root)) > _LONGEST_ROOT,
    }
    if found := [problem for problem, present in problems.items() if present]:
        raise ToolError(
            f"Bazel cannot build under {root}: the path {' and '.join(found)}.",
            f"{place.SHORT_FOLDER} Your own sources may stay where they are.",
        )


def find_bazel(needed: str | None = None, home: Path | None = None) -> Bazel:
    """A Bazel with the major version of `needed`. Bazelisk gives exactly that version.

    `home` is a plain folder, for what Bazel would keep under a profile whose name it cannot spell.
    """
    version = needed or DEFAULT_VERSION
    fix = _HOW_TO_GET.format(version=version)
    named = os.environ.get("OPLINK_BAZEL")
    program = shutil.which(named) if named else shutil.which("bazelisk") or shutil.which("bazel")
    if not program:
        cause = (
            f"OPLINK_BAZEL names {named}, which is not a program" if named else "Bazel is missing"
        )
        raise ToolError(f"{cause}, and the source route needs it.", fix)
    env = {"USE_BAZEL_VERSION": version}
    if home and place.ON_WINDOWS and not place.is_plain(Path.home()):
        home.mkdir(parents=True, exist_ok=True)
        env |= dict.fromkeys(("TMP", "TEMP"), str(home))
        env["BAZELISK_HOME"] = os.environ.get("BAZELISK_HOME") or str(home / "bazelisk")
    finished = process.run([program, "--version"], env=env, timeout=900)
    found = re.search(r"^bazel (\d+(?:\.\d+)+)", finished.output, re.MULTILINE)
    if not found:
        raise ToolError(f"{program} does not say which Bazel it is:\n{finished.tail()}", fix)
    if found[1].split(".")[0] != version.split(".")[0]:
        raise ToolError(f"{program} is Bazel {found[1]}, and the recipe needs {version}.", fix)
    flags = split_flags(os.environ.get("OPLINK_BAZEL_FLAGS", ""))
    return Bazel(Path(program).absolute(), found[1], flags, env)


def split_flags(text: str) -> tuple[str, ...]:
    """Split at spaces outside quotes. A backslash is part of a path, not an escape."""
    words = shlex.shlex(text, posix=True)
    words.whitespace_split, words.escape, words.commenters = True, "", ""
    try:
        return tuple(words)
    except ValueError:
        raise ToolError("OPLINK_BAZEL_FLAGS has an unclosed quote.", "Close it.") from None


def _shell() -> dict[str, str]:
    """Git's bash for genrules. Left to itself, Bazel may take WSL's, which cannot run them."""
    if sys.platform == "win32" and "BAZEL_SH" not in os.environ and (git := shutil.which("git")):
        for folder in Path(git).parents:
            if (folder / "bin/bash.exe").is_file():
                return {"BAZEL_SH": str(folder / "bin/bash.exe")}
    return {}


def build_groups(
    bazel: Bazel, call: Invocation, log: Path, on_line: Callable[[str], None]
) -> dict[str, list[Path]]:
    """Build the targets, and give their files by output group. `log` and `on_line` get the text."""
    events = call.output_base.with_name("events.json")
    argv = [
        *call.launcher,
        str(bazel.program),
        "--batch",  # leaves no server behind
        "--nosystem_rc",
        "--nohome_rc",
        "--host_jvm_args=-XX:TieredStopAtLevel=1",  # leaves the processors to the compiler
        f"--output_base={call.output_base.as_posix()}",
        *([f"--output_user_root={call.user_root.as_posix()}"] if call.user_root else []),
        "build",
        "--color=no",
        "--curses=no",
        "--show_result=0",
        "--show_progress_rate_limit=5",
        "--experimental_convenience_symlinks=ignore",
        f"--build_event_json_file={events}",
        f"--repository_cache={call.downloads}",
        *(["--noenable_bzlmod"] if version_key(bazel.version) >= (7,) else []),
        *(["--experimental_repository_disable_download"] if call.offline else []),
        *(f"--override_repository={n}={path.as_posix()}" for n, path in call.repositories.items()),
        *call.flags,
        *bazel.flags,
        "--",
        *call.targets,
    ]
    env = {**bazel.env, **_shell(), **call.env}
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8", buffering=1) as file:

        def hear(line: str) -> None:
            file.write(f"{line}\n")
            if line.strip():
                on_line(line)

        try:
            finished = process.run(argv, cwd=call.workspace, env=env, on_line=hear)
            if finished.code != 0:
                raise failure(finished, log)
            return output_groups(events.read_text("utf-8", errors="replace"))
        finally:
            # They repeat the environment, with any credential there.
            for path in (events, *call.output_base.glob("java.log*")):
                files.remove(path)


def failure(finished: process.Finished, log: Path) -> CompileError:
    """The first error of the compiler or the linker, or else Bazel's own."""
    lines = finished.output.splitlines()
    fix = f"The whole log is in {log}"
    if first := next(filter(_MSVC_ERROR.search, lines), None):
        fix = _advised(_MSVC_ADVICE, first, fix)
        return CompileError(f"The build failed. Its first error:\n  {first.strip()}", fix)
    fix = _advised(_BAZEL_ADVICE, finished.output, fix)
    own = list(filter(_BAZEL_ERROR.match, lines))
    return CompileError("Bazel failed:\n  " + "\n  ".join(own[:5] or lines[-10:]), fix)


def _advised(advice: Mapping[str, str], error: str, fix: str) -> str:
    return " ".join([*(text for key, text in advice.items() if re.search(key, error)), fix])


def output_groups(events: str) -> dict[str, list[Path]]:
    """The files of the targets by output group, from Bazel's build events."""
    sets: dict[str, set[Path]] = {}
    groups: dict[str, set[Path]] = {}

    def members(holder: dict[str, Any]) -> set[Path]:
        return {path for inner in holder.get("fileSets", ()) for path in sets[inner["id"]]}

    for event in map(json.loads, events.splitlines()):  # a set comes before whatever names it
        if (named := event.get("namedSetOfFiles")) is not None:
            sets[event["id"]["namedSet"]["id"]] = _paths(named) | members(named)
        for group in event.get("completed", {}).get("outputGroup", ()):
            groups.setdefault(group["name"], set()).update(members(group))
    return {name: sorted(paths) for name, paths in groups.items()}


def _paths(named: dict[str, Any]) -> set[Path]:
    from urllib.request import url2pathname  # slow to import

    uris = (file.get("uri", "") for file in named.get("files", ()))
    return {Path(url2pathname(uri[7:])) for uri in uris if uri.startswith("file://")}
