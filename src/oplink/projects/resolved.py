"""What Maven and Gradle write once they have resolved a build: a tree, a list or a lock."""

import re
from collections.abc import Iterator
from pathlib import Path

from oplink.catalog.packages import package
from oplink.errors import UsageError
from oplink.projects.found import BuildTool, Dependency, Place, without_wrappers
from oplink.projects.text_file import GENERATED, read_text

GRADLE_LOCK = "gradle.lockfile"
_MAVEN = re.compile(
    r" ([\w.-]++:[\w.-]++):[\w-]++(?::([\w.-]++))?:([\w.-]++)"
    r":(?:compile|runtime|provided|system|test)\b"
)
_GRADLE = re.compile(r"[| ]*+[+\\]--- (.{1,300}?)(?: (\(.\)))?$")
_FAILED = re.compile(r"BUILD FAIL|FAILURE: Build| FAILED$", re.MULTILINE)
_MARKS: dict[BuildTool, re.Pattern[str]] = {
    "maven": re.compile(rf"\[INFO\] Scanning for projects|{_MAVEN.pattern}"),
    "gradle": re.compile(r"(?m)^(?:[+\\]--- |Root project |Project ':)"),
}


def tool_of(path: Path) -> BuildTool | None:
    """The tool that wrote a file, if it is such a report."""
    text = read_text(path, GENERATED)
    return next((tool for tool, mark in _MARKS.items() if mark.search(text)), None)


def read(path: Path) -> list[Dependency]:
    text = re.sub(r"\x1b\[[0-9;]*+m", "", read_text(path, GENERATED))
    if _FAILED.search(text):
        raise UsageError(
            f"{path} is from a build that could not resolve its dependencies.",
            "Fix what it reports and write it again, or name the host with --host.",
        )
    return _hosts(list(_reported(text, path)))


def _reported(text: str, path: Path) -> Iterator[Dependency]:
    for number, line in enumerate(text.split("\n"), 1):
        if "tensorflow" not in line and "spark-nlp" not in line:
            continue
        if match := _MAVEN.search(line):
            yield Dependency(match[1], match[3], Place(path, number), match[2] or "")
        elif (match := _GRADLE.match(line)) and match[2] not in ("(c)", "(n)"):
            # After the arrow stands a version, or a whole substitute.
            asked, _, chosen = match[1].rpartition(" -> ")
            name = ":".join((chosen if ":" in chosen else asked).split(":")[:2])
            version = chosen.rpartition(":")[2]
            yield Dependency(name, version, Place(path, number))


def gradle_lock(path: Path) -> list[Dependency]:
    """What runs counts before what is only compiled against or tested with."""
    rows = [
        (Dependency(match[1], match[2], Place(path, number)), match[3].split(","))
        for number, line in enumerate(read_text(path).split("\n"), 1)
        if (match := re.fullmatch(r"([\w.-]+:[\w.-]+):([\w.-]{1,40})=(.*)", line.strip()))
    ]
    running = _hosts([one for one, paths in rows if "runtimeClasspath" in paths])
    return running or _hosts([one for one, _ in rows])


def _hosts(found: list[Dependency]) -> list[Dependency]:
    return without_wrappers([one for one in found if package(one.package)])
