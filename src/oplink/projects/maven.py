"""The dependencies of a pom.xml, with its parents, modules, profiles and BOMs."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from oplink.catalog.packages import BOMS, MENTION, package
from oplink.projects.found import Dependency, Unsure, with_boms, without_wrappers
from oplink.projects.text_file import at_most, existing, java_properties, read_text, upwards
from oplink.projects.variables import expand
from oplink.projects.xml_file import place_of, read_xml, text_of

_PROPERTY = re.compile(r"\$\{([^${}]+)\}")
_PLAIN = re.compile(r"\w[\w.-]*")
_DEFINED = re.compile(r"""(?<![^\s"'])(?:-D|--define)[\s="']*([^\s="']+)=["']?([^\s"']*)""")
_SETTINGS = re.compile(r"""(?<![^\s"'])(?:-g?s|--(?:global-)?settings)[\s="']*([^\s"']+)""")
_OTHER_POM = re.compile(r"""(?<![^\s"'])(?:-f|--file)[\s=]""")
_MODULES = ("modules/module", "subprojects/subproject")
_USED, _MANAGED = "dependencies", "dependencyManagement/dependencies"
_DEEPEST = 20

_Values = dict[str, list[str]]
"""What each property may be. Which profiles are active is not in the files."""


class _Pom:
    def __init__(self, path: Path, *, profiles_chosen: bool) -> None:
        self.path, self.root = path, read_xml(path)
        self.profiles = self.root.findall("profiles/profile")
        self.name = f"{self.inherited('groupId')}:{text_of(self.root, 'artifactId')}"
        self.entries = {part: at_most(self._entries(part), path) for part in (_USED, _MANAGED)}
        own, *others = map(_properties, (self.root, *self.profiles))
        usual = [text_of(one, "activation/activeByDefault") for one in self.profiles] == ["true"]
        self.properties = (own | others[0], []) if usual and not profiles_chosen else (own, others)
        """Those that always hold, and those of each profile that may be active."""

    def inherited(self, name: str) -> str:
        return text_of(self.root, name) or text_of(self.root, f"parent/{name}")

    def _entries(self, part: str) -> Iterator[tuple[bool, Dependency]]:
        """Those that may bear on the host, and whether each holds whatever the profiles."""
        for section in (self.root, *self.profiles):
            for entry in section.iterfind(f"{part}/dependency"):
                group, artifact, version, classifier, scope = (
                    text_of(entry, name)
                    for name in ("groupId", "artifactId", "version", "classifier", "scope")
                )
                name, kind = f"{group}:{artifact}", scope if scope == "import" else classifier
                if scope == "import" or artifact.startswith("$") or MENTION.search(name):
                    place = place_of(entry, self.path)
                    yield section is self.root, Dependency(name, version or None, place, kind)


def read(path: Path) -> list[Dependency]:
    reader = _Reader(path.parent)
    used: list[Dependency] = []
    managed: list[Dependency] = []
    for pom in reader.with_modules(path):
        own, versions = reader.declared(pom, _USED), reader.managed(pom)
        used += _versioned(own, versions)
        managed += versions
    # A managed version also holds for a host that only another library brings.
    return used if any(package(one.package) for one in used) else used + managed


class _Reader:
    def __init__(self, folder: Path) -> None:
        self._poms: dict[Path, _Pom] = {}
        self._managed: dict[_Pom, list[Dependency]] = {}
        self._reactors: dict[_Pom, dict[tuple[str, str], _Pom]] = {}
        top = next((one for one in upwards(folder) if (one / ".mvn").is_dir()), folder)
        configs = existing([top / ".mvn/maven.config"])
        options = re.sub(r"(?m)^#.*", "", "".join(map(read_text, configs)))
        if _OTHER_POM.search(options):
            raise Unsure(f"{configs[0]} makes Maven read another POM.")
        self._defined: _Values = {name: [value] for name, value in _DEFINED.findall(options)}
        self._profiles_chosen = bool(re.search(r"-P|--activate-profiles", options))
        named = [top / name for name in (".mvn/settings.xml", *_SETTINGS.findall(options))]
        settings = map(read_xml, existing([Path("~/.m2/settings.xml").expanduser(), *named]))
        self._users = [_properties(one) for s in settings for one in s.iterfind("profiles/profile")]
        self._users.append(java_properties(top.glob(".mvn/maven*.properties")))  # of Maven 4

    def pom(self, path: Path) -> _Pom | None:
        for file in existing([path, path / "pom.xml"]):
            if (key := file.resolve()) not in self._poms:
                self._poms[key] = _Pom(file, profiles_chosen=self._profiles_chosen)
            return self._poms[key]
        return None

    def with_modules(self, path: Path, *, all_of_them: bool = True) -> list[_Pom]:
        found = list(filter(None, [self.pom(path)]))
        for pom in found:  # which grows
            sections = (pom.root, *pom.profiles)
            for module in (m for one in sections for tag in _MODULES for m in one.iterfind(tag)):
                name = (module.text or "").strip()
                child = self.pom(pom.path.parent / name.replace("\\", "/"))
                if not child and all_of_them:
                    raise Unsure(f"{place_of(module, pom.path)}: the module '{name}' is not here.")
                if child and child not in found:
                    found.append(child)
        return found

    def lineage(self, pom: _Pom) -> list[_Pom]:
        """The oldest ancestor that is at hand comes first."""
        found = [pom]
        while (parent := found[0].root.find("parent")) is not None and len(found) < _DEEPEST:
            name = f"{text_of(parent, 'groupId')}:{text_of(parent, 'artifactId')}"
            version = text_of(parent, "version")
            relative = parent.findtext("relativePath", "..").strip().replace("\\", "/")
            beside = self.pom(found[0].path.parent / relative) if relative else None
            if not (
                beside and beside.name == name and version in ("", beside.inherited("version"))
            ):
                beside = self._installed(name, version)
            if not beside or beside in found:
                break
            found.insert(0, beside)
        return found

    def declared(self, pom: _Pom, part: str) -> list[Dependency]:
        """A child's entry replaces its parent's. An imported BOM has the classifier `import`."""
        lineage = self.lineage(pom)
        values = self._values(lineage) if any(one.entries[part] for one in lineage) else {}
        found: dict[tuple[str, str], list[Dependency]] = {}
        for ancestor in lineage:
            seen = set()
            for always, entry in ancestor.entries[part]:
                for index, one in enumerate(_filled(entry, values)):
                    # Of two managed entries in one POM, Maven takes now the first, now the last.
                    if always and not index and (part == _USED or _key(one) not in seen):
                        found.pop(_key(one), None)
                    found.setdefault(_key(one), []).append(one)
                    seen.add(_key(one))
        return [one for entries in found.values() for one in entries]

    def managed(self, pom: _Pom, depth: int = 0) -> list[Dependency]:
        """Its own entries, and then those of each BOM for the packages that are still open."""
        if pom not in self._managed:
            found = self._managed[pom] = self.declared(pom, _MANAGED)
            for bom in [one for one in found if one.classifier == "import" and depth < _DEEPEST]:
                other = self._module(bom, pom) or self._installed(bom.package, bom.version)
                taken = {_key(one) for one in found if one.package != bom.package}
                rivals = sum(_key(one) == _key(bom) for one in found) > 1
                entries = self.managed(other, depth + 1) if other else []
                found += [
                    one
                    for one in entries
                    if one.classifier != "import" or one.package in BOMS
                    if rivals or _key(one) not in taken
                ]
        return self._managed[pom]

    def _values(self, lineage: list[_Pom]) -> _Values:
        pom = lineage[-1]
        found: _Values = {}
        # With the profile off, a parent that is not at hand may give the value.
        unset = ["${...}"] if lineage[0].root.find("parent") is not None else []
        for own, profiles in (*(one.properties for one in lineage), ({}, self._users)):
            found |= {name: [value] for name, value in own.items()}
            for name, value in (item for profile in profiles for item in profile.items()):
                found[name] = list(dict.fromkeys([*found.get(name, unset), value]))
        model = {
            "project.version": [pom.inherited("version")],
            "project.groupId": [pom.inherited("groupId")],
            "project.parent.version": [text_of(pom.root, "parent/version")],
        }
        return found | self._defined | model

    def _module(self, bom: Dependency, importer: _Pom) -> _Pom | None:
        """A BOM of the same build, if it has the version that is asked for."""
        for top in self.lineage(importer):
            if top not in self._reactors:
                self._reactors[top] = {
                    (one.name, self._version(one)): one
                    for one in self.with_modules(top.path, all_of_them=False)
                }
            for version in (bom.version or "", ""):
                if found := self._reactors[top].get((bom.package, version)):
                    return found
        return None

    def _version(self, pom: _Pom) -> str:
        stated = pom.inherited("version")
        values = self._values(self.lineage(pom)) if "$" in stated else {}
        return _expanded(stated, values, 0)

    def _installed(self, name: str, version: str | None) -> _Pom | None:
        """From the user's local repository, where an earlier build has left it."""
        group, _, artifact = name.partition(":")
        if not (version and all(map(_PLAIN.fullmatch, (group, artifact, version)))):
            return None
        folder = Path("~/.m2/repository", *group.split("."), artifact, version).expanduser()
        return self.pom(folder / f"{artifact}-{version}.pom")


def _properties(section: Element) -> dict[str, str]:
    return {item.tag: (item.text or "").strip() for item in section.iterfind("properties/*")}


def _key(one: Dependency) -> tuple[str, str]:
    return one.package, one.classifier


def _expanded(text: str, values: _Values, choice: int) -> str:
    return expand(text, _PROPERTY, lambda name: values.get(name, [None])[: choice + 1][-1])


def _filled(entry: Dependency, values: _Values) -> list[Dependency]:
    """The entry with each value that profiles may give to its properties."""
    parts = entry.package, entry.version or "", entry.classifier
    choices = range(max(map(len, values.values())) if "$" in "".join(parts) else 1)
    filled = dict.fromkeys(tuple(_expanded(part, values, n) for part in parts) for n in choices)
    return [Dependency(name, version or None, entry.place, kind) for name, version, kind in filled]


def _versioned(dependencies: list[Dependency], managed: list[Dependency]) -> list[Dependency]:
    """Management gives a missing version, and overrules that of what a dependency brings."""
    found = [
        replace(one, version=entry.version, place=entry.place)
        for one in dependencies
        for entry in [m for m in managed if not one.version and _key(m) == _key(one)] or [one]
    ]
    families = {rule.family for one in found if (rule := package(one.package))} - {None}
    direct = set(map(_key, found))
    brought = [
        replace(one, classifier="")
        for one in managed
        if (rule := package(one.package)) and rule.family in families and _key(one) not in direct
        if not (rule.all_platforms or rule.wraps)
    ]
    return without_wrappers(with_boms(found, managed) + brought)
