"""The one source of the build commands that `doctor` and `needs` print."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.index import is_proven
from oplink.catalog.messages import Language
from oplink.catalog.targets import Target
from oplink.errors import ToolError
from oplink.toolchains.msvc import find_msvc

Command = tuple[str, ...]
# The usage template that a host must have, to serve a language.
_USAGE: dict[Language, str] = {
    "java": "java",
    "djl": "djl",
    "dotnet": "c",
    "c": "c",
    "python": "python",
}


@dataclass(frozen=True)
class Asker:
    """What is known of the user who gets the advice."""

    host: Host | None = None
    core_file: str | None = None
    """What stands for `host` after --core, if it is a core of the user's own."""
    platform: Platform = WINDOWS
    language: Language | None = None
    tool: str | None = None
    """What builds the user's project, or installs its packages."""

    def candidates(self) -> list[Host]:
        """The catalog's hosts that serve the user's language and platform."""
        usage = _USAGE.get(self.language) if self.language else None
        return [
            host
            for host in lookup.hosts().values()
            if self.platform in host.archives and usage in (None, *host.traits.usage)
        ]


def language_of(host: Host) -> Language | None:
    """None for a core of the user's own, which may serve any."""
    languages: dict[tuple[str, ...], Language] = {
        ("java",): "java",
        ("djl",): "djl",
        ("c",): "c",
        ("python",): "python",
    }
    return languages.get(host.traits.usage)


def build(target: Target, asker: Asker) -> Command | None:
    """What builds exactly this target. None if it has never been built, or this machine cannot."""
    if not _can_build([target], asker):
        return None
    recipe = target.recipe.name
    (usual,) = lookup.select(recipe, [target.host], target.platform)
    route = () if usual.route == target.route else ("--from", target.route)
    return ("oplink", "build", recipe, *_selectors(target, asker), *route)


def build_for(model: str, targets: Sequence[Target], asker: Asker) -> Command | None:
    """What builds a model's libraries, of targets that share their host."""
    if not (targets and _can_build(targets, asker)):
        return None
    if targets[0].host.traits.is_python:  # a wheel holds every library
        return build(targets[0], asker)
    return ("oplink", "build", "--for", model, *_selectors(targets[0], asker))


def obstacle(targets: Sequence[Target]) -> str:
    """A sentence on the tools that these targets need and this machine lacks. Empty if none."""
    compiled = sorted({target.recipe.name for target in targets if target.rule.compiles})
    if not (lacking := list(_lacking_tools()) if compiled else []):
        return ""
    return (
        f"{' and '.join(compiled)} must be compiled, and this machine has no "
        f"{' and no '.join(lacking)}. Install that, and ask again."
    )


def _can_build(targets: Sequence[Target], asker: Asker) -> bool:
    nameable = targets[0].host.traits.in_catalog or asker.core_file is not None
    return nameable and all(map(is_proven, targets)) and not obstacle(targets)


def _lacking_tools() -> Iterator[str]:
    msvc = None
    with suppress(ToolError):
        msvc = find_msvc()
    if msvc is None:
        yield "MSVC"
    named = os.environ.get("OPLINK_BAZEL")
    if not any(map(shutil.which, [named] if named else ["bazelisk", "bazel"])):
        yield "Bazel"


def _selectors(target: Target, asker: Asker) -> Iterator[str]:
    host = target.host
    yield from ("--host", host.name) if host.traits.in_catalog else ("--core", str(asker.core_file))
    if target.platform != WINDOWS:
        yield from ("--platform", target.platform)
    elif host.traits.is_python:
        yield from ("--format", "wheel")
    elif asker.language == "dotnet" and "c" in host.traits.usage:
        yield from ("--format", "nupkg")
