"""A .NET project's properties and items, in the order in which MSBuild comes upon them."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from oplink.projects.found import Place, Unsure
from oplink.projects.text_file import existing, expand, nearest, read_text
from oplink.projects.xml_file import XmlElement, place_of

_PROPERTY = re.compile(r"\$\(([\w.-]+)\)")
_BEFORE, _AFTER = ("Directory.Build.props", "Directory.Packages.props"), "Directory.Build.targets"
_ABOVE = re.compile(r"Get(?:PathOf|DirectoryNameOf)FileAbove\b.{0,200}?(Directory\.\w+\.\w+)")
_MICROSOFTS = re.compile(r"(?i)\bMicrosoft\.[\w.]{1,80}\.(?:props|targets)$")
_IF_IT_EXISTS = re.compile(r"(?i)\s*(?:exists\s*\('[^']*'\)\s*)?")
_MOVES_IMPORTS = re.compile(r"importdirectory\w+|directory(?:build|packages)\w+path")
_DEEPEST = 20


class Item(NamedTuple):
    name: str
    versions: list[str]
    place: Place


def _subject(item: XmlElement) -> str:
    return item.get("Include") or item.get("Update") or item.get("Remove", "")


class Evaluation:
    """A property that is set under a condition is unknown, as only MSBuild can judge that."""

    def __init__(self, project: Path, read: Callable[[Path], XmlElement]) -> None:
        self.files: list[Path] = []
        self.doubt: Unsure | None = None
        self._read = read
        self._values: dict[str, str | None] = {}
        self._items: dict[str, list[tuple[XmlElement, Path]]] = {}
        *before, after = (nearest(project.parent, name) for name in (*_BEFORE, _AFTER))
        own = existing([project.with_name(f"{project.name}.user")])
        for path in filter(None, (*before, project, *own, after)):
            self._import(path, True, 0)
        if moved := next(filter(_MOVES_IMPORTS.fullmatch, self._values), None):
            self.doubt = Unsure(f"{project}: only MSBuild can tell what {moved} makes it import.")
        if options := nearest(project.parent, "Directory.Build.rsp"):
            self.files.append(options)
            self._values |= dict.fromkeys(re.findall(r"\b(\w++)=", read_text(options).lower()))

    def items(self, kind: str, wanted: Callable[[str], object]) -> Iterator[Item]:
        """Those that are added, changed or removed, if their names are wanted."""
        for item, path in self._items.get(kind.lower(), ()):
            names = self._filled(_subject(item), path).split(";")
            for name in filter(wanted, map(str.strip, names)):
                fields = [*item.attrib.items(), *((str(one.tag), one.text or "") for one in item)]
                stated: dict[str, list[str]] = {}
                for key, value in fields:
                    stated.setdefault(key.lower(), []).append(self._filled(value, path).strip())
                versions = stated.get("versionoverride") or stated.get("version", [])
                yield Item(name, ["none"] if item.get("Remove") else versions, place_of(item, path))

    def value(self, name: str) -> str | None:
        return self._values.get(name.lower())

    def sources(self) -> list[str]:
        """The package sources that properties add to those of NuGet's settings."""
        text = ";".join(self.value(f"Restore{n}Sources") or "" for n in ("", "AdditionalProject"))
        return [unquote(one.strip()) for one in text.split(";") if one.strip() and "$" not in one]

    def _filled(self, text: str, path: Path) -> str:
        if "$" not in text:
            return text
        here = {"msbuildthisfiledirectory": f"{path.absolute().parent}/"}
        return expand(text, _PROPERTY, lambda n: here.get(n.lower()) or self._values.get(n.lower()))

    def _import(self, path: Path, sure: bool, depth: int) -> None:
        if (key := path.resolve()) not in self.files:
            self.files.append(key)
            self._walk(self._read(key), path, sure, depth)

    def _walk(self, parent: XmlElement, path: Path, sure: bool, depth: int) -> None:
        """A target's properties come too late for an item, but a restore may see its items."""
        for one in parent:
            holds = sure and not one.get("Condition")
            if parent.tag == "PropertyGroup":
                self._set(one, path, sure)
            elif _subject(one):
                self._items.setdefault(str(one.tag).lower(), []).append((one, path))
            elif one.tag == "Import":
                self._follow(one, path, sure, depth + 1)
            elif (parent.tag != "Target" or one.tag == "ItemGroup") and depth < 2 * _DEEPEST:
                self._walk(one, path, holds and one.tag != "Choose", depth + 1)

    def _set(self, element: XmlElement, path: Path, sure: bool) -> None:
        name, value = str(element.tag).lower(), self._filled((element.text or "").strip(), path)
        condition = element.get("Condition", "").replace(" ", "").lower()
        if condition == f"'$({name})'==''":  # a default
            self._values.setdefault(name, value if sure else None)
        elif self._values.get(name) != value:
            # What is unknown now must not be filled in with a later value.
            self._values[name] = value.replace("$(", "$ (") if sure and not condition else None

    def _follow(self, element: XmlElement, path: Path, sure: bool, depth: int) -> None:
        stated, condition = element.get("Project", ""), element.get("Condition", "")
        if element.get("Sdk") or _MICROSOFTS.search(stated):
            return
        name = self._filled(stated, path).replace("\\", "/")
        if above := _ABOVE.search(name):
            found = list(filter(None, [nearest(path.resolve().parent.parent, above[1])]))
        else:
            found = existing([path.parent / name])
        if found and depth < _DEEPEST:
            self._import(found[0], sure and bool(_IF_IT_EXISTS.fullmatch(condition)), depth)
        elif found or not (above or (condition and not re.search(r"[$*]", name))):
            self.doubt = Unsure(f"{place_of(element, path)}: only MSBuild can import '{stated}'.")
