"""What Groovy, Kotlin and Scala build scripts have in common: comments, strings and constants."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path

from oplink.catalog.packages import MENTION, package
from oplink.projects.found import Dependency, Place, Unsure
from oplink.projects.text_file import expand, read_text

# Every repeat is possessive or bounded, so that no text makes a search slow.
_INSIDE = r'\$\{(?:[^{}"]|"(?:\\.|[^"\\\n]){0,200}+"|\{[^{}]{0,200}+\}){0,300}+\}'
_DOUBLE = rf'"(?:\\[\s\S]|{_INSIDE}|[^"\\\n])*+"'
_SINGLE = r"'(?:\\[\s\S]|[^'\\\n])*+'"
STRING = rf"(?:{_DOUBLE}|{_SINGLE})"
_GETTER = r"(?:property|findProperty|getProperty|gradleProperty|get)"
_NAME = (
    rf"(?<![\w.])(?:(?:\w++\.){{0,6}}{_GETTER}\(\s*+{STRING}\s*+\)|"
    rf"[A-Za-z_]\w*+(?:\.(?!get\(|toString\()\w++)*+(?:\[{STRING}\])?)"
    r"(?:\.(?:get|toString)\(\)){0,2}"
)
_TERM = rf"(?:s?{STRING}|{_NAME})"
_GOES_ON = r"\s*+[.?+]|[ \t]*+(?:[-(\[*]|match\b)"
VALUE = rf"(?>{_TERM}(?:\s*+\+\s*+{_TERM}){{0,8}}(?:{_GOES_ON})?)"
"""Strings and names, joined by plus signs, and the first sign of anything more."""

_LONG = r'"""[\s\S]*?"""(?!")'
_OTHER = r"""//[^\n]*|\A#![^\n]*|/\*|["']"""
_SLASHY = r"(?<=[~(,=]) ?/(?![/*])(?:\\.|[^/\n]){1,300}+/"
_MARKED = r"`[^`\n]{0,200}`|'(?:\\.\w{0,4}|[^\\\n])'|'\w"  # names, characters and Scala's symbols
_GROOVY = re.compile(
    rf"(?P<long>{_LONG}|'{{3}}[\s\S]*?'{{3}})|(?P<kept>{STRING})|{_SLASHY}|{_OTHER}"
)
_KOTLIN = re.compile(rf"(?P<long>{_LONG})|(?P<kept>{_DOUBLE})|{_MARKED}|{_OTHER}")
_VARIABLE = re.compile(r"\$\{([^${}]+)\}|\$([A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*)")
_THE_PROJECT = {"", "project", "rootProject", "parent", "this", "ext", "extra", "properties"}
_THE_PROJECT |= {"providers", "gradle"}
_STATEMENT = re.compile(
    # What opens or closes a scope, and may give it a name.
    r"\b(?:object|class)\s++(?P<object>\w++)[^{\n]{0,80}+\{"
    r"|(?<![\w.])(?:\w*+\.){0,6}(?P<map>\w++)\s*+=\s*+(?:\[|mapOf\()"
    # What gives a name a value.
    rf"|(?<![\w.])(?P<name>[\w.]++(?:\[{STRING}\])?)(?:[ \t]*+:[ \t]*+String\??)?"
    r"(?:[ \t]*+=(?![=~>])|(?P<call> by extra\s*+[({]))"
    rf"|(?<![\w.])(?P<setter>(?:\w*+\.){{0,6}}(?:set|put|setProperty)\(\s*+{STRING})\s*+,"
    rf"""|(?<=[\[(,])\s*+["']?(?P<key>\w++)["']?\s*+(?::|to\b)(?=\s*+["'])"""
    rf"|{STRING}|(?P<open>[\[({{])|(?P<close>[\])}}])"
)
_CONSTANT = rf"\s*+({VALUE})(?: as String)?[ \t]*+(?:[%s]|\Z)"
_ASSIGNED, _PASSED = re.compile(_CONSTANT % r"\n;}"), re.compile(_CONSTANT % r"\n,)\]}")
_VARYING = re.compile(
    r"\b(\w++(?:, ?\w++)?)\s*+(?:->|=>|\+=)|\bfor\s*+\(([\w ]{1,80})"
    r"|\b(?:def|fun|void|val|var)\b[ \w.]{0,80}+\(([^()]{0,200})"
    r"|\bva[lr] (\w++)(?: ?: ?\w++\??)?\s++(?:get\(|by (?![\w.]{0,40}?(?:roject|settings|extra)\b))"
)
_ARGUMENT = rf"\s*+(?:\w++\s*+[:=]\s*+)?{STRING}"
_LEFT_OUT = re.compile(
    rf"\b(?:exclude\w*+|include(?:Group|Module)\w*+|ExclusionRule|relocate|classpath)"
    rf"[ \t]*+\(?{_ARGUMENT}(?:,{_ARGUMENT})?"
)
_GROUP = re.compile(
    r"""(\w\s?=\s?|\bgroup )?["'](?:org|ai\.djl)\.tensorflow(?::[0-9][^"'\n]{0,80})?["']"""
    # A jar, by its file's name.
    r"|(?:tensorflow-(?:core-\w{1,10}|engine)|libtensorflow(?:_jni)?)-[0-9][\w.-]{0,60}+"
)


def blank(match: re.Match[str]) -> str:
    return re.sub(r".", " ", match[0])


def code_of(path: Path) -> str:
    """The script with blanks for comments, long strings, exclusions and plugins, line for line."""
    text, groovy = read_text(path), path.suffix.lower() in (".gradle", ".groovy", ".java")
    pieces, end = [], 0
    while token := (_GROOVY if groovy else _KOTLIN).search(text, end):
        if token[0] in ('"', "'"):
            raise Unsure(f"{Place.at(path, text, token.start())}: a string does not end.")
        pieces.append(text[end : token.start()])
        end = _end_of_comment(text, token.end(), groovy) if token[0] == "/*" else token.end()
        if token["long"] and re.fullmatch(r"[\w.:${}-]+", token[0][3:-3]):
            pieces.append(f'"{token[0][3:-3]}"')
        else:
            pieces.append(token["kept"] or re.sub(r".", " ", text[token.start() : end]))
    return _LEFT_OUT.sub(blank, "".join([*pieces, text[end:]]))


def _end_of_comment(text: str, start: int, groovy: bool) -> int:
    """Comments nest in Kotlin and Scala."""
    depth = 1
    for mark in re.compile(r"\*/" if groovy else r"\*/|/\*").finditer(text, start):
        if not (depth := depth + (1 if mark[0] == "/*" else -1)):
            return mark.end()
    return len(text)


def require_understood(rest: str, path: Path) -> None:
    """`rest` is a script without the dependencies that were read. It must name no other."""
    for match in _GROUP.finditer(rest):
        if not match[1]:
            place = Place.at(path, rest, match.start())
            raise Unsure(f"{place}: only the build can tell what the script does with {match[0]}.")


def require_requested(named: Iterable[Dependency], requested: Iterable[Dependency]) -> None:
    """A constraint or a constant that nothing uses does not tell what another library brings."""
    first = next((one for one in named if package(one.package)), None)
    if first and not any(package(one.package) or one.may_be_a_host for one in requested):
        raise Unsure(f"{first.place}: only the build can tell whether it uses {first.package}.")


def overruled(code: str, offset: int, path: Path) -> Unsure:
    place = Place.at(path, code, offset)
    return Unsure(f"{place}: the script has a rule that may change the host's version.")


def may_matter(*values: str) -> bool:
    """Whether these parts of a package's name are a host's, or are filled in later."""
    name = ":".join(":".join(map(_template, values)).split(":")[:2])
    return "$" in name or bool(MENTION.search(name))


class Constants:
    """The names that have one value, wherever the scripts set them."""

    def __init__(self, scripts: Iterable[str], fixed: dict[str, str] | None = None) -> None:
        self._fixed = fixed or {}
        self._tables = list(map(_definitions, scripts))

    def evaluate(self, value: str) -> str:
        """A `VALUE` as text, in which `${name}` stands for what is not known."""
        return self.fill(_template(value))

    def fill(self, text: str) -> str:
        """The inside of a string, with its variables filled in."""
        return expand(text, _VARIABLE, self._value_of)

    def _value_of(self, expression: str) -> str | None:
        if not re.fullmatch(_NAME, expression.strip()):
            return None
        key = _key(expression.strip())
        values = {value for table in self._tables for value in table.get(key, ())}
        values |= {self._fixed[key]} if key in self._fixed else set()
        return values.pop() if len(values) == 1 else None


def _key(name: str) -> str:
    """`tf` of `rootProject.ext.tf` and `property("tf")`, and `versions.tf` of `versions["tf"]`."""
    name = re.sub(r"\.(?:get|toString)\(\)", "", name)
    if quoted := re.fullmatch(r"""([\w.]*?)(?:\b\w+\(|\[)\s*["'](.*)["']\s*[\])]?""", name[:200]):
        owners, last = quoted[1].rstrip(".").split("."), quoted[2]
    else:
        *owners, last = name.split(".")
    kept = [one for one in owners if one not in _THE_PROJECT]
    return ".".join([*(kept if kept[:1] == ["libs"] else kept[-1:]), last])


@lru_cache(maxsize=256)
def _definitions(code: str) -> dict[str, set[str | None]]:
    """Every value that a script gives to each name. None is one that only the build can tell."""
    found: dict[str, set[str | None]] = {}
    for key, value in _assignments(code):
        repeats = (same := _VARIABLE.fullmatch(value or "")) and _key(same[1] or same[2]) == key
        if not repeats:  # as in `val x = property("x")`
            found.setdefault(key, set()).add(value)
    for names in _VARYING.findall(code):  # parameters, variables of loops, getters and delegates
        for name in re.findall(r"\w+", " ".join(names)):
            found.setdefault(name, set()).add(None)
    return found


def _assignments(code: str) -> Iterator[tuple[str, str | None]]:
    scopes = [""]
    for match in _STATEMENT.finditer(code):
        if name := match["name"] or match["setter"] or match["key"]:
            plain = match["name"] and not match["call"]
            constant = (_ASSIGNED if plain else _PASSED).match(code, match.end())
            value = _template(constant[1]) if constant else None
            if not match["key"]:
                yield _key(name), value
            if scopes[-1]:
                yield f"{scopes[-1]}.{name}", value
        if match["close"] and len(scopes) > 1:
            scopes.pop()
        elif any(match.group("object", "map", "open", "call", "setter")):
            scopes.append(match["object"] or match["map"] or "")


def _template(value: str) -> str:
    terms = "".join(
        term.removeprefix("s")[1:-1] if term[-1] in "\"'" else f"${{{term}}}"
        for term in re.findall(_TERM, value)
    )
    return terms + ("${...}" if re.search(r"(?:[-.?+(\[*]|\smatch)\Z", value) else "")
