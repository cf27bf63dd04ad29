"""The requirements of a setup.cfg, and the literal ones of a setup.py, which is never run."""

import ast
import configparser
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from oplink.errors import InputError
from oplink.projects.found import Place
from oplink.projects.python.requirements_file import name_in, wanted
from oplink.projects.python.wants import GIVE_ENVIRONMENT, Install, Known, Want
from oplink.projects.text_file import at_most, parsing, read_text

_KEYS = ("install_requires", "extras_require")
_START = re.compile(r"\s*([\w-]+?)-?\s*(?:[=<>~!;@[({%]|$)")
_Listed = Iterable[tuple[str, str, Place]]
"""Requirements, each with its extra and its place. An extra may end in a colon and a marker."""


def _installs(listed: _Listed, path: Path, known: Known) -> list[Install]:
    """The plain install, and one for each extra that has TensorFlow."""
    extras: dict[str, list[Want]] = {"": []}
    for key, text, place in at_most((one for one in listed if known(name_in(one[1]))), path):
        extra, _, condition = key.partition(":")
        requirement, _, marker = text.partition(";")
        both = " and ".join(f"({one})" for one in (condition, marker) if one.strip())
        extras.setdefault(extra, []).extend(wanted(f"{requirement};{both}", place, known))
    base = extras.pop("")
    return [base, *([*base, *more] for more in extras.values())]


def read_cfg(path: Path, known: Known) -> list[Install]:
    text, parser = read_text(path), configparser.ConfigParser(interpolation=None, strict=False)
    # The second error is for a value with no key.
    with parsing(path, "a setup.cfg", configparser.Error, AttributeError):
        parser.read_string(text)
    lists = {"": parser.get("options", "install_requires", fallback="")}
    if parser.has_section("options.extras_require"):
        lists |= parser["options.extras_require"]
    # A list on one line has semicolons between its requirements.
    split = ((key, one.split("\n" if "\n" in one else ";")) for key, one in lists.items())
    entries = ((key, one.partition(" #")[0].strip()) for key, lines in split for one in lines)
    placed = ((key, one, Place.at(path, text, text.find(one))) for key, one in entries)
    return _installs(placed, path, known)


class _Script:
    def __init__(self, tree: ast.Module) -> None:
        nodes = list(ast.walk(tree))
        writes = [n for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load)]
        members = (n.value for n in nodes if isinstance(n, ast.Attribute | ast.Subscript))
        uses = Counter(n.id for n in (*writes, *members) if isinstance(n, ast.Name))
        # A name that is set once, outside any condition, and whose value nothing can change.
        self._constants = {
            target.id: one.value
            for one in tree.body
            if isinstance(one, ast.Assign | ast.AnnAssign) and one.value
            for target in (one.targets if isinstance(one, ast.Assign) else [one.target])
            if isinstance(target, ast.Name) and uses[target.id] == 1
        }
        calls = (n for n in nodes if isinstance(n, ast.Call))
        setups = [call for call in calls if re.search(r"\bsetup$", ast.unparse(call.func))]
        self.keywords = setups[0].keywords if len(setups) == 1 else []
        self.is_literal = len(setups) == 1 and all(one.arg for one in self.keywords)
        self.strings = [n for n in nodes if isinstance(n, ast.Constant)]

    def requirements(self, node: ast.expr, extra: str = "") -> Iterator[tuple[str, ast.Constant]]:
        match node:
            case ast.Constant(str()):
                yield extra, node
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                yield from (one for part in parts for one in self.requirements(part, extra))
            case ast.BinOp(left, ast.Add(), right) if not isinstance(left, ast.Constant):
                yield from (one for part in (left, right) for one in self.requirements(part, extra))
            case ast.Name(name) if name in self._constants:
                # Taken out for as long, as a name may be defined by itself.
                value = self._constants.pop(name)
                yield from self.requirements(value, extra)
                self._constants[name] = value
            case ast.Dict(keys, values) if all(isinstance(key, ast.Constant) for key in keys):
                for key, value in zip(keys, values, strict=True):
                    yield from self.requirements(value, str(getattr(key, "value", "")))
            case _:
                self.is_literal = False


def read_py(path: Path, known: Known) -> list[Install]:
    text = read_text(path)
    if "tensorflow" not in text.lower():
        return []
    with parsing(path, "Python 3", SyntaxError), warnings.catch_warnings(action="ignore"):
        script = _Script(ast.parse(text))
        lists = (one.value for one in script.keywords if one.arg in _KEYS)
        found = at_most((one for node in lists for one in script.requirements(node)), path)
    others = (one.value for one in script.keywords if one.arg and one.arg not in _KEYS)
    read = {node for _, node in found} | {node for one in others for node in ast.walk(one)}
    for node in script.strings if known("tensorflow") and not script.is_literal else ():
        start = _START.match(str(node.value))
        if start and node not in read and known(start[1]):
            cause = (
                f"{Place(path, node.lineno)}: only running it can tell which TensorFlow it needs."
            )
            raise InputError(cause, GIVE_ENVIRONMENT)
    placed = (
        (extra, line.strip(), Place(path, node.lineno))
        for extra, node in found
        for line in str(node.value).split("\n")
    )
    return _installs(placed, path, known)
