"""What overrules or only bounds a version in a Gradle script. oplink evaluates none of it."""

import re
from pathlib import Path

from oplink.catalog.packages import MENTION
from oplink.projects.found import Place, Unsure
from oplink.projects.script import STRING, overruled
from oplink.projects.text_file import existing, read_text

_RULE = re.compile(
    rf"\bversion(?=\s*+\{{)|\buse(?:Version|Target)\b|\bsubstitute\b[ (]*+\w++\(\s*+{STRING}?"
    r"|(?P<bom>\benforcedPlatform\b(?![ (]*+(?:project|[^\n)]{0,80}djl)))"
)
_TOKEN = re.compile(rf"(?P<rule>{_RULE.pattern})|{STRING}|[{{}}]")
_BOUNDS = r"\b(?:constraints|dependencyManagement|resolutionStrategy|force)\b"
_ASSIGNS = r"(?<![=!<>+])=(?![=~])\n?"
_PIECE = re.compile(
    rf"(?P<idle>{_BOUNDS}|{_ASSIGNS})|{STRING}|,\s*+"
    rf"|(?P<open>[\[({{])|(?P<close>[\])}}])|(?P<end>[\n;])"
)
_OF_ANOTHER = re.compile(r"""["'][a-zA-Z][\w-]*+[.:][\w.:${}-]++["'][^("'|]*+\Z""")
_OF_PLUGINS = ("versions.props", "versions.lock", "dependencies.lock")


def require_none_in(code: str, path: Path) -> None:
    """A rule is harmless if its line, or the one that opens its block, names another package."""
    opened = [0]
    for token in _TOKEN.finditer(code) if _RULE.search(code) else ():
        if token[0] == "{":
            opened.append(token.start())
        elif token[0] == "}" and len(opened) > 1:
            opened.pop()
        elif token["rule"]:
            subject = _line_up_to(code, opened[-1]) + _line_up_to(code, token.end())
            of_another = "!" not in subject and _OF_ANOTHER.search(subject)
            if token["bom"] or MENTION.search(subject) or not of_another:
                raise overruled(code, token.start(), path)


def requests(code: str) -> str:
    """The script without the statements that bring no package: constraints and assignments."""
    kept, opened, idle_at, end = [], [""], 0, 0
    for piece in _PIECE.finditer(code):
        if idle_at == len(opened) and (piece["end"] or piece["close"]):
            idle_at, end = 0, piece.start()
        if piece["open"]:
            opened.append(piece[0])
        elif piece["close"] and len(opened) > 1:
            opened.pop()
        elif piece["idle"] and not idle_at and opened[-1] != "(":
            idle_at = len(opened)
            kept.append(code[end : piece.start()])
    return "".join(kept) + ("" if idle_at else code[end:])


def _line_up_to(code: str, end: int) -> str:
    return code[max(end - 300, 0) : end].rpartition("\n")[2]


def require_none_beside(root: Path) -> None:
    """Palantir's and Nebula's plugins keep versions in files of their own."""
    for path in existing(root / name for name in _OF_PLUGINS):
        if mention := MENTION.search(text := read_text(path)):
            place = Place.at(path, text, mention.start())
            raise Unsure(f"{place}: a plugin may change the host's version by this file.")
