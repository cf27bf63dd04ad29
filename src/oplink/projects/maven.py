"""A Maven build: a pom.xml with its parents, modules, profiles, BOMs and settings."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from oplink.catalog.packages import BOMS, MENTION, package
from oplink.errors import InputError
from oplink.projects import repositories
from oplink.projects.found import BuildFiles, Dependency, Unsure, without_wrappers
from oplink.projects.text_file import (
    at_most,
    existing,
    expand,
    in_home,
    java_properties,
    read_text,
    upwards,
)
from oplink.projects.xml_file import XmlElement, place_of, read_xml, text_of

_PROPERTY = re.compile(r"\$\{([^${}]+)\}")
_DEFINED = re.compile(r"""(?<![^\s"'])(?:-D|--define)[\s="']*([^\s="']+)=["']?([^\s"']*)""")
_SETTINGS = re.compile(r"""(?<![^\s"'])(?:-g?s|--(?:global-)?settings)[\s="']*([^\s"']+)""")
_OTHER_POM = re.compile(r"""(?<![^\s"'])(?:-f|--file)[\s=]""")
_MODULES = ("modules/module", "subprojects/subproject")
_USED, _MANAGED = "dependencies", "dependencyManagement/dependencies"
_TOPS = ("maven.multiModuleProjectDirectory", "project.rootDirectory", "session.rootDirectory")
_DEEPEST = 20

_Values = dict[str, list[str]]
"""What each property may be. Which profiles are active is not in the files."""


class Pom:
    def __init__(self, path: Path, *, profiles_chosen: bool) -> None:
        self.path, self.root = path, read_xml(path)
        self.sections = [self.root, *self.root.iterfind("profiles/profile")]
        self.name = f"{self.inherited('groupId')}:{text_of(self.root, 'artifactId')}"
        self.modules = {_path(one.text or ""): one for one in self.find(*_MODULES)}
        self.entries = {part: at_most(self._entries(part), path) for part in (_USED, _MANAGED)}
        own, *others = map(_properties, self.sections)
        usual = [text_of(s, "activation/activeByDefault") for s in self.sections[1:]] == ["true"]
        self.properties = (own | others[0], []) if usual and not profiles_chosen else (own, others)
        """Those that always hold, and those of each profile that may be active."""

    def inherited(self, name: str) -> str:
        return text_of(self.root, name) or text_of(self.root, f"parent/{name}")

    def find(self, *paths: str) -> list[XmlElement]:
        """In the POM itself and in each profile."""
        return [one for part in self.sections for path in paths for one in part.iterfind(path)]

    def artifacts(self) -> list[str]:
        """Its own artifactId, and those that it depends on."""
        return [text_of(one, "artifactId") for one in (self.root, *self.find(f"{_USED}/*"))]

    def entry(self, element: XmlElement) -> Dependency:
        names = ("groupId", "artifactId", "version", "classifier", "scope")
        group, artifact, version, classifier, scope = (text_of(element, name) for name in names)
        place, kind = place_of(element, self.path), scope if scope == "import" else classifier
        return Dependency(f"{group}:{artifact}", version or None, place, kind)

    def _entries(self, part: str) -> Iterator[tuple[bool, Dependency]]:
        """Those that may bear on the host, and whether each holds whatever the profiles."""
        for section in self.sections:
            for one in map(self.entry, section.iterfind(f"{part}/dependency")):
                if one.classifier == "import" or ":$" in one.package or MENTION.search(one.package):
                    yield section is self.root, one


class MavenBuild(BuildFiles):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._poms: dict[Path, Pom] = {}
        self._managed: dict[Pom, list[Dependency]] = {}
        self._reactors: dict[Pom, dict[tuple[str, str], Pom]] = {}
        marked = (one for one in upwards(path.parent) if (one / ".mvn").is_dir())
        self._top = top = next(marked, path.parent)
        configs = map(read_text, existing([top / ".mvn/maven.config"]))
        self._options = options = re.sub(r"(?m)^#.*", "", "".join(configs))
        self._defined: _Values = {name: [value] for name, value in _DEFINED.findall(options)}
        self._profiles_chosen = bool(re.search(r"-P|--activate-profiles", options))
        named = [top / name for name in (".mvn/settings.xml", *_SETTINGS.findall(options))]
        self.settings = {p: read_xml(p) for p in existing([in_home(".m2/settings.xml"), *named])}
        profiles = (one for s in self.settings.values() for one in s.iterfind("profiles/profile"))
        self._users = list(map(_properties, profiles))
        self._users.append(java_properties(top.glob(".mvn/maven*.properties")))  # of Maven 4

    def clues(self) -> list[Dependency]:
        if _OTHER_POM.search(self._options):
            raise Unsure(f"{self._top / '.mvn/maven.config'} makes Maven read another POM.")
        used: list[Dependency] = []
        managed: list[Dependency] = []
        for pom in self._own:
            for name, module in pom.modules.items():
                if not self._pom(pom.path.parent / name):
                    raise Unsure(f"{place_of(module, pom.path)}: the module '{name}' is not here.")
            own, versions = self.declared(pom, _USED), self.managed(pom)
            used += _versioned(own, versions)
            managed += versions
        # A managed version also holds for a host that only another library brings.
        return used if any(package(one.package) for one in used) else used + managed

    def parts(self) -> list[Path]:
        return [pom.path for pom in self._own]

    def named(self) -> list[Dependency]:
        found = (
            replace(_versioned([one], self.managed(pom))[0], place=one.place)
            for pom in self._own
            for one in self.declared(pom, _USED)
            if one.is_oplinks
        )
        return list(dict.fromkeys(found))

    def files_of(self, named: Dependency) -> list[Path]:
        """Maven never fetches what its local repository has."""
        addresses = (
            self._as_filled(text_of(one, "url"), pom)
            for pom in self.modules
            for ancestor in self.lineage(pom)
            for one in ancestor.find("repositories/repository")
        )
        folders = [repositories.folder_of(one, self.folder) for one in dict.fromkeys(addresses)]
        return repositories.jars_of(named, [self.local_repository, *folders])

    def lists(self) -> Iterator[list[Dependency]]:
        """oplink's packages in each list of dependencies that reaches a module, managed or not."""
        for pom in dict.fromkeys(one for module in self._own for one in self.lineage(module)):
            values = self._values(self.lineage(pom))
            for listed in pom.find(_USED, _MANAGED) if pom in self.modules else ():
                entries = (_filled(pom.entry(one), values)[0] for one in listed.iter("dependency"))
                yield [one for one in entries if one.is_oplinks]

    def users(self) -> list[Pom]:
        """Those that name the host or one of oplink's packages themselves."""
        entries = ((pom, one) for pom in self._own for _, one in pom.entries[_USED])
        found = [pom for pom, one in entries if package(one.package) or one.is_oplinks]
        return list(dict.fromkeys(found)) or self._own[:1]

    def with_dependents(self, poms: list[Pom]) -> list[Pom]:
        """These, and each module that inherits from one of them or depends on one, at any depth."""
        needs = {
            pom: {name for one in self.lineage(pom) for name in one.artifacts()}
            for pom in self.modules
        }
        found = list(poms)
        for one in found:  # which grows
            name = text_of(one.root, "artifactId")
            found += [pom for pom in needs if name in needs[pom] and pom not in found]
        return found

    @cached_property
    def local_repository(self) -> Path:
        options = dict(_DEFINED.findall(f"{os.environ.get('MAVEN_OPTS', '')} {self._options}"))
        stated = [text_of(one, "localRepository") for one in self.settings.values()]
        chosen = [*filter(None, [*stated, options.get("maven.repo.local")])]
        values = {f"env.{name}": value for name, value in os.environ.items()}
        values |= {"user.home": str(in_home())} | dict.fromkeys(_TOPS, str(self._top.resolve()))
        if not chosen:
            return in_home(".m2/repository")
        return self._top / expand(chosen[-1], _PROPERTY, values.get)

    @cached_property
    def modules(self) -> list[Pom]:
        """Every POM of the whole build, whose top is the highest POM that has this one."""
        found = self._own
        for above in existing(one / "pom.xml" for one in self.folder.parents):
            with suppress(InputError):  # it may be no part of this build
                wider = self._with_modules(above)
                found = wider if self._pom(self.path) in wider else found
        return found

    def _as_filled(self, text: str, pom: Pom) -> str:
        """As Maven fills it in for this module, also where a parent has the text."""
        here, top = pom.path.parent.resolve(), self._top.resolve()
        values = self._values(self.lineage(pom)) | {name: [str(top)] for name in _TOPS}
        values |= {name: [str(here)] for name in ("basedir", "project.basedir")}
        return _expanded(text, values | {"project.baseUri": [f"{here.as_uri()}/"]}, 0)

    def _pom(self, path: Path) -> Pom | None:
        for file in existing([path, path / "pom.xml"]):
            if (key := file.resolve()) not in self._poms:
                self._poms[key] = Pom(file, profiles_chosen=self._profiles_chosen)
            return self._poms[key]
        return None

    @cached_property
    def _own(self) -> list[Pom]:
        """The POMs that --project stands for."""
        return self._with_modules(self.path)

    def _with_modules(self, path: Path) -> list[Pom]:
        found = list(filter(None, [self._pom(path)]))
        for pom in found:  # which grows
            listed = (self._pom(pom.path.parent / name) for name in pom.modules)
            found += [one for one in dict.fromkeys(listed) if one and one not in found]
        return found

    def lineage(self, pom: Pom) -> list[Pom]:
        """The oldest ancestor that is at hand comes first."""
        found = [pom]
        while (parent := found[0].root.find("parent")) is not None and len(found) < _DEEPEST:
            name = f"{text_of(parent, 'groupId')}:{text_of(parent, 'artifactId')}"
            version = text_of(parent, "version")
            relative = _path(parent.findtext("relativePath", ".."))
            beside = self._pom(found[0].path.parent / relative) if relative else None
            if not (
                beside and beside.name == name and version in ("", beside.inherited("version"))
            ):
                beside = self._installed(name, version)
            if not beside or beside in found:
                break
            found.insert(0, beside)
        return found

    def declared(self, pom: Pom, part: str) -> list[Dependency]:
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

    def managed(self, pom: Pom, depth: int = 0) -> list[Dependency]:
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

    def _values(self, lineage: list[Pom]) -> _Values:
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

    def _module(self, bom: Dependency, importer: Pom) -> Pom | None:
        """A BOM of the same build, if it has the version that is asked for."""
        for top in self.lineage(importer):
            if top not in self._reactors:
                self._reactors[top] = {
                    (one.name, self._version(one)): one for one in self._with_modules(top.path)
                }
            for version in (bom.version or "", ""):
                if found := self._reactors[top].get((bom.package, version)):
                    return found
        return None

    def _version(self, pom: Pom) -> str:
        stated = pom.inherited("version")
        values = self._values(self.lineage(pom)) if "$" in stated else {}
        return _expanded(stated, values, 0)

    def _installed(self, name: str, version: str | None) -> Pom | None:
        """From the user's local repository, where an earlier build has left it."""
        path = repositories.path_of(name, version, ".pom")
        return self._pom(self.local_repository / path) if path else None


def _properties(section: XmlElement) -> dict[str, str]:
    return {str(item.tag): (item.text or "").strip() for item in section.iterfind("properties/*")}


def _path(text: str) -> str:
    return text.strip().replace("\\", "/")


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
    """Management or a published BOM gives a missing version. It overrules what is only brought."""
    found = []
    for one in dependencies:
        entries = [m for m in managed if _key(m) == _key(one)]
        boms = [m for m in managed if m.version and one.package in BOMS.get(m.package, ())]
        givers = [] if one.version else entries or boms
        found += [replace(one, version=m.version, place=m.place) for m in givers] or [one]
    families = {rule.family for one in found if (rule := package(one.package))} - {None}
    direct = set(map(_key, found))
    brought = [
        replace(one, classifier="")
        for one in managed
        if (rule := package(one.package)) and rule.family in families and _key(one) not in direct
        if not (rule.all_platforms or rule.wraps)
    ]
    return without_wrappers(found + brought)
