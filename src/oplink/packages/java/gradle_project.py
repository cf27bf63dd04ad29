"""Where the lines belong in a Gradle build.

A project with any repository of its own loses those of the settings, unless the settings forbid
that. So the repository goes where the build keeps its others.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oplink.catalog.packages import package
from oplink.errors import OplinkError
from oplink.packages import paste
from oplink.packages.java.pom import Artifact
from oplink.packages.layout import shown, upwards
from oplink.packages.paste import Paste

_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_BUILD = ("build.gradle", "build.gradle.kts")
_CONVENTIONS = ("buildSrc/src/main/*/*.gradle*", "build-logic/**/src/main/*/*.gradle*")
_MANAGEMENT = "dependencyResolutionManagement"
_MANY = ("allprojects", "subprojects")
_NOT_FOR_DEPENDENCIES = {"buildscript", "pluginManagement", "publishing", "uploadArchives"}
_TOKEN = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|[\w.]+|[{}\n;]""")


def lines(
    repository: Path, artifacts: Sequence[Artifact], folder: Path, suffix: str
) -> list[Paste]:
    """`suffix` is that of a build file that has yet to be made."""
    settings = next(upwards(folder, *_SETTINGS), None)
    top = settings.parent if settings else folder
    given, root = _build_file(folder, suffix), _build_file(top, suffix)
    others = _subprojects(settings) if settings else []
    texts: dict[Path, str] = {}
    for file, blocks in _repository_places(settings, root, [*others, given]):
        # A convention plugin runs in projects at any depth.
        rooted = bool(others) and file != settings
        path = paste.seen_from(repository, top if rooted else file.parent)
        texts[file] = paste.gradle_repository(file.name, path, blocks, rooted=rooted)
    for file in list(_with_hosts(others if given == root else ())) or [given]:
        hosts = (around for around, word in _words(file) if "tensorflow" in word.lower())
        around = next((one for one in hosts if "dependencies" in one), ())
        blocks = tuple(name for name in around if name in _MANY)
        texts[file] = texts.get(file, "") + paste.gradle_dependencies(file.name, artifacts, blocks)
    return [Paste(f"In {shown(file, folder)}", text) for file, text in texts.items()]


def _with_hosts(scripts: Sequence[Path]) -> Iterator[Path]:
    from oplink.projects.gradle import GradleBuild  # slow to import

    build = GradleBuild(scripts[0]) if scripts else None
    for one in scripts:
        with suppress(OplinkError, OSError):
            if build and any(package(found.package) for found in build.of_project(one)):
                yield one


def _repository_places(
    settings: Path | None, root: Path, builds: Sequence[Path]
) -> Iterator[tuple[Path, tuple[str, ...]]]:
    """Each file that needs the repository, with the blocks around it."""
    if not settings or not any(_MANAGEMENT in around for around in _repositories(settings)):
        # Projects that depend on the one with the op libraries resolve them too.
        yield root, ("allprojects",) if set(builds) - {root} else ()
        return
    yield settings, (_MANAGEMENT,)
    if re.search("PREFER_SETTINGS|FAIL_ON_PROJECT_REPOS", _code(settings)):
        return
    plugins = [one for pattern in _CONVENTIONS for one in sorted(settings.parent.glob(pattern))]
    for file in dict.fromkeys((root, *builds, *plugins)):
        if found := _repositories(file):
            many = {name for around in found for name in around if name in _MANY}
            only_below = all("subprojects" in around for around in found)
            yield file, (("subprojects" if only_below else "allprojects",) if many else ())


def _repositories(file: Path) -> list[tuple[str, ...]]:
    """The blocks around each place where a script names repositories for dependencies."""
    places = ((*around, *word.split(".")) for around, word in _words(file))
    return [one for one in places if "repositories" in one and not _NOT_FOR_DEPENDENCIES & {*one}]


def _words(file: Path) -> Iterator[tuple[tuple[str, ...], str]]:
    """Each word and string of a script, with the names of the blocks that it is in."""
    blocks: list[list[str]] = []
    statement: list[str] = []
    before: list[str] = []
    for token in _TOKEN.finditer(_code(file)):
        if token[0] in "{}\n;":
            before = statement or before  # a brace may be on a line of its own
            if token[0] == "{":
                blocks.append(before)
            elif token[0] == "}":
                del blocks[-1:]
            statement = []
        else:
            statement += [] if token[1] else token[0].split(".")
            yield tuple(name for block in blocks for name in block), token[0]


def _code(file: Path) -> str:
    from oplink.projects.script import code_of

    with suppress(OplinkError, OSError):
        return code_of(file)
    return ""


def _build_file(folder: Path, suffix: str) -> Path:
    present = (folder / name for name in _BUILD if (folder / name).is_file())
    return next(present, folder / f"build{suffix}")


def _subprojects(settings: Path) -> list[Path]:
    names = set(re.split(r"""[\s"':/,()]+""", _code(settings)))
    folders = [settings.parent]
    for folder in folders:  # which grows
        below = (one for one in sorted(folder.glob("*")) if one.name in names and one.is_dir())
        # One with settings of its own is another build.
        folders += [one for one in below if not any((one / name).exists() for name in _SETTINGS)]
    return [file for one in folders[1:] if (file := _build_file(one, ".gradle")).is_file()]
