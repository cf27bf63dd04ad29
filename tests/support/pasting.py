"""Doing what the end of a build says, to the letter, as its reader would."""

import re
import shlex
from pathlib import Path

from oplink import files
from oplink.packages.paste import Paste
from oplink.projects import read
from support import pages
from support.tools import oplink

_AT_A_LINE = re.compile(r"In (.+?), line (\d+), (?:delete|in place of (.+))")


def write(top, texts):
    """Make a project of each file's name and text."""
    for name, text in texts.items():
        files.write_whole(top / name, text.encode())
    return top


def printed(output):
    """The lines to paste in a build's output."""
    found = re.findall(r"(?ms)^\n([^\n]+):\n\n(.+?)(?=^\n|\Z)", output)
    return [Paste(where, text) for where, text in found]


def project_in(folder):
    """As --project reads it, even if its made-up files name no host."""
    builds = read._builds(folder)
    return read.Project(folder, None, builds[0][0], tuple(one for _, one in builds))


def paste(pastes, folder):
    """Give the commands that are to be run then."""
    # Like a reader, it finds each line before any edit moves it.
    numbered = [(m, one) for one in pastes if (m := _AT_A_LINE.fullmatch(one.where))]
    for match, one in sorted(numbered, key=lambda pair: -int(pair[0][2])):
        path, old = folder / match[1], match[3] or one.text.strip()
        lines = path.read_text("utf-8").splitlines(keepends=True)
        start, rest = "".join(lines[: int(match[2]) - 1]), "".join(lines[int(match[2]) - 1 :])
        found = re.search(_spelling(old, path), rest, re.DOTALL)
        assert found and "\n" not in rest[: found.start()], one.where
        new = one.text.strip() if match[3] else ""
        path.write_text(start + rest[: found.start()] + new + rest[found.end() :], "utf-8")
    for one in (one for one in pastes if not _AT_A_LINE.fullmatch(one.where)):
        if place := re.fullmatch(r"In (a new file, )?(.+?)(?:, (.+))?", one.where):
            new, name, how = place.groups()
            (path,) = folder.glob("*.csproj") if name == "the .csproj" else [folder / name]
            assert not (new and path.exists())
            before = path.read_text("utf-8") if path.exists() else ""
            files.write_whole(path, _with(before, one.text, how or "", path).encode())
        else:
            assert one.where.startswith(("Before the first", "Then")), one.where
    return [one.text.strip() for one in pastes if one.where.startswith("Then")]


def _spelling(old, path):
    """A pattern for what a line calls `old`, as the file has it."""
    if old == "the repository oplink":
        return r"<repository>\s*<id>oplink<.*?</repository>"
    if path.name == "pom.xml":
        start = r"<dependency>\s*<groupId>{}</groupId>\s*<artifactId>{}<".format(*old.split(":"))
        return start + ".*?</dependency>"
    return rf"<[^<>]*{re.escape(old.split()[0])}[^<>]*/>" if " " in old else re.escape(old)


def _with(before, text, how, path: Path):
    if how.startswith("in place of "):
        assert how.removeprefix("in place of ") in before
        return before.replace(how.removeprefix("in place of "), text)
    if how.startswith("under <"):
        end = how.replace("under <", "</")
    else:
        end = "</Project>" if path.suffix.endswith(("proj", "props")) else ""
    assert not end or before.count(end) == 1, f"{path} has no place {how}"
    return before.replace(end, text + end) if end else before + text


def follow(page, folder):
    """Run a page's first commands in a project, and paste their lines. The page shows the last."""
    for line in pages.blocks(pages.page(page), "sh")[0].splitlines():
        output = oplink(*shlex.split(line)[1:], cwd=folder).stdout
        paste(printed(output), folder)
    (shown,) = pages.blocks(pages.page(page), "text")
    assert re.sub(r"\d{9}", "123456789", output).endswith(shown)
