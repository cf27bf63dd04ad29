"""Making oplink's copies of sources into a Bazel workspace and its repositories."""

import ast
import os
import re
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template

from oplink import files
from oplink.errors import InputError
from oplink.toolchains.toolchain import REPOSITORY

BUILD_FILES = ("BUILD", "BUILD.bazel")
WORKSPACE_FILES = ("WORKSPACE.bazel", "WORKSPACE")
"""In the order in which Bazel prefers them."""
_ALWAYS_THERE = {"", "bazel_tools", "oplink", "oplink_tf", "platforms"}
_NAMED = re.compile(rb"""["']@+([\w.-]*)""")
_BUILDS_A_TOOL = re.compile(rb"\b(tools|cfg)\s*=")
_RUNS_A_COMMAND = re.compile(rb"\b(genrule|use_default_shell_env)\b")


def make_repository(folder: Path, build: Path | None) -> None:
    """With `build`, the whole folder becomes one package that it describes."""
    if build:
        for path in [path for path in folder.rglob("BUILD*") if _is_build_file(path)]:
            files.remove(path)
        (folder / "BUILD.bazel").write_bytes(build.read_bytes())
    if not _has_workspace_file(folder):
        (folder / "WORKSPACE.bazel").touch()


def add_default_build(workspace: Path, targets: Sequence[str]) -> None:
    """Give sources that have no BUILD file one for their single target, such as `//:x.dll`."""
    named = re.fullmatch(r"//:([\w.-]+)", " ".join(targets))
    if named and not any(map(_is_build_file, workspace.rglob("BUILD*"))):
        template = Template((REPOSITORY / "default.BUILD").read_text("utf-8"))
        (workspace / "BUILD.bazel").write_bytes(template.substitute(name=named[1]).encode())


def shared_libraries(workspace: Path, build: Path) -> Iterator[str]:
    """The labels of the rules of one BUILD file that are `linkshared`, or named like a DLL."""
    try:
        with warnings.catch_warnings(action="ignore"):  # of escapes that only Python frowns on
            tree = ast.parse((workspace / build).read_bytes())  # Starlark's syntax is Python's
    except (SyntaxError, ValueError) as error:
        raise InputError(f"{workspace / build} is not Starlark: {error}.", "Correct it.") from None
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        given = {k.arg: k.value.value for k in call.keywords if isinstance(k.value, ast.Constant)}
        name = given.get("name")
        if isinstance(name, str) and (given.get("linkshared") or name.endswith((".so", ".dll"))):
            yield f"//{'/'.join(build.parent.parts)}:{name}"


def skip_unused_defaults(workspace: Path, repositories: Mapping[str, Path]) -> None:
    """Keep Bazel from fetching and loading its default rules, if nothing here can need them.

    They are the only downloads that oplink does not make itself, and half of Bazel's start.
    """
    if _is_plain(workspace, repositories, _BUILDS_A_TOOL):
        (workspace / "WORKSPACE.bazel").write_bytes((REPOSITORY / "WORKSPACE.bare").read_bytes())


def path_flags(workspace: Path, repositories: Mapping[str, Path]) -> list[str]:
    """Flags that hide the user's PATH from Bazel's actions, if none here can read it.

    Bazel would compile everything again from a shell with another PATH, though MSVC gets its own.
    """
    unread = _is_plain(workspace, repositories, _BUILDS_A_TOOL, _RUNS_A_COMMAND)
    return [f"--action_env=PATH={os.defpath}"] if unread else []


def _is_plain(
    workspace: Path, repositories: Mapping[str, Path], *unwanted: re.Pattern[bytes]
) -> bool:
    """Whether all of the build's Starlark is in these folders, and has nothing `unwanted`."""
    supplied = _ALWAYS_THERE | set(repositories)
    texts = (text for folder in (workspace, *repositories.values()) for text in _starlark(folder))
    return not _has_workspace_file(workspace) and not any(
        {name.decode() for name in _NAMED.findall(text)} - supplied
        or any(pattern.search(text) for pattern in unwanted)
        for text in texts
    )


def _is_build_file(path: Path) -> bool:
    return path.name in BUILD_FILES and path.is_file()


def _has_workspace_file(folder: Path) -> bool:
    return any((folder / name).is_file() for name in WORKSPACE_FILES)


def _starlark(folder: Path) -> Iterator[bytes]:
    for path in folder.rglob("*"):
        if _is_build_file(path) or (path.suffix == ".bzl" and path.is_file()):
            yield path.read_bytes()
