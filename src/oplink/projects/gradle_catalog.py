"""Gradle's version catalog, libs.versions.toml."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from oplink.catalog.packages import MENTION
from oplink.projects.found import Dependency, Place, of_coordinates
from oplink.projects.text_file import parse, read_text

_USE = re.compile(r"""\blibs\.(?!find)([\w.]++)|\bfind(Library|Bundle)\(\s*["']([\w.-]+)""")


@dataclass
class Catalog:
    aliases: dict[str, list[Dependency]] = field(default_factory=dict)
    """What each `libs.NAME` stands for."""
    versions: dict[str, str] = field(default_factory=dict)
    """The value of each `libs.versions.NAME`."""

    def used_in(self, code: str) -> list[Dependency]:
        names = (
            re.sub(r"\.(?:get|asProvider|map)$", "", name)
            or ("bundles." if kind == "Bundle" else "") + _accessor(alias)
            for name, kind, alias in _USE.findall(code)
        )
        return [one for name in dict.fromkeys(names) for one in self.aliases.get(name, ())]


def read(path: Path) -> Catalog:
    text = read_text(path)
    tables = parse(text, path, dict[str, dict[str, Any]])
    versions = {name: _version(value, {}) for name, value in tables.get("versions", {}).items()}
    rows = re.compile(r"""(?m)^[ \t]*+["']?([\w-]++)""").finditer(text, text.find("[libraries]"))
    offsets = {row[1]: row.end() for row in reversed(list(rows))}
    aliases: dict[str, list[Dependency]] = {}
    for name, entry in tables.get("libraries", {}).items():
        place = Place.at(path, text, offsets.get(name, -1))
        if isinstance(entry, dict):
            module = entry.get("module") or f"{entry.get('group')}:{entry.get('name')}"
            version = _version(entry.get("version", ""), versions)
            found = replace(of_coordinates(str(module), place), version=version or None)
        else:
            found = of_coordinates(str(entry), place)
        aliases[_accessor(name)] = [found] if MENTION.search(found.package) else []
    for name, members in tables.get("bundles", {}).items():
        names = members if isinstance(members, list) else []
        aliases[f"bundles.{_accessor(name)}"] = list(
            dict.fromkeys(one for item in names for one in aliases.get(_accessor(str(item)), ()))
        )
    return Catalog(aliases, {f"libs.versions.{_accessor(name)}": v for name, v in versions.items()})


def _version(value: object, versions: dict[str, str]) -> str:
    if not isinstance(value, dict):
        return str(value).removesuffix("!!")
    if "ref" in value:
        return versions.get(str(value["ref"]), f"${{{value['ref']}}}")
    return str(value.get("strictly") or value.get("require") or value.get("prefer") or "")


def _accessor(alias: str) -> str:
    return re.sub(r"[-_]", ".", alias)
