"""A Gradle build, in Groovy or Kotlin.

Gradle takes the highest of the versions that it is asked for, and any script may change one. So
every mention of a host's package counts, in every script that can reach a project.
"""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from oplink.catalog.hosts import parse_version
from oplink.catalog.packages import BOMS, MENTION, package
from oplink.projects import gradle_catalog, gradle_rules, repositories, resolved, script
from oplink.projects.found import BuildFiles, Dependency, Place, Unsure, of_coordinates
from oplink.projects.script import STRING, VALUE, Constants, blank
from oplink.projects.text_file import (
    below,
    existing,
    in_home,
    java_properties,
    nearest,
    read_text,
    upwards,
)

BUILD = ("build.gradle", "build.gradle.kts")
SETTINGS = ("settings.gradle", "settings.gradle.kts")
_LOGIC = ("*.gradle", "*.kts", "*.kt", "*.groovy", "*.java")
_PAIR = rf"""(?<![\w.])["']?(\w++)["']?\s*+(?::|=(?!=)|to\b)\s*+({VALUE})"""
_NAMED = re.compile(rf"(?:{_PAIR}\s*+,\s*+){{1,7}}{_PAIR}")
_POSITIONAL = re.compile(rf"\(\s*+({STRING})\s*+,\s*+({STRING})\s*+,\s*+({VALUE})")
_BY_NAME = re.compile(rf"""\b(?:\w*(?:mplementation|Only)|api|compile)[ (]++(?!["'])({VALUE})""")
_APPLIED = re.compile(rf"\bapply[\s({{]++from\s*+[:=(]?\s*+(?:([\w.]*)file\()?({VALUE})")
_ROOTED = re.compile(r"\$\{?(root)?(?:Dir|Project\.\w+Dir|(?:project\.)?projectDir)\}?/")
_SPELT = r"""\s*+["'][\w.-]++["']\s*+[,\]]"""
_SETS_ANY_NAME = re.compile(
    rf"(?:\bext(?:ra)?\.set|(?<![\w.])(?:\w*roject\.)?setProperty)\((?!{_SPELT})"
    rf"""|\bext(?:ra)?(?:\[(?!{_SPELT})[^\]\n]{{1,80}}\]|\."[^"\n]{{1,80}}")\s*+=(?!=)"""
)
_AS_SYSTEM_PROPERTY = "systemProp.org.gradle.project."
_FOR_OTHERS = re.compile(r"\b(?:subprojects|allprojects|project\s*\(|configure\s*\()")
_ON_OTHERS = re.compile(r"\bproject\s*\(|\bprojects\.")
_MAKES_PLUGINS = re.compile(r"kotlin-dsl|gradle-plugin")
_CONVENTIONS = ("buildSrc/src/main/*/*.gradle*", "build-logic/**/src/main/*/*.gradle*")
_MANAGEMENT, MANY = "dependencyResolutionManagement", ("allprojects", "subprojects")
_FOR_PLUGINS = {"buildscript", "pluginManagement", "publishing", "uploadArchives"}
_WORD = re.compile(rf"({STRING})|[\w.]+|[{{}}\n;]")
_Part = Callable[[str], str]
"""From a script to the part of it that is searched for packages."""


class GradleBuild(BuildFiles):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.code, self._written = cache(script.code_of), cache(self._read_script)
        self._with_applied, self._properties = cache(self._applied), cache(_properties)
        self._check, self.of_project = cache(self._require_understood), cache(self._of_project)
        self.resolved = cache(Path.resolve)
        self.above = cache(lambda path: frozenset(self.resolved(path).parents))
        self._is_catalog, here = path.suffix.lower() == ".toml", path.parent
        if self._is_catalog and self.folder.name == "gradle":
            self.folder = here = self.folder.parent
        self.settings = nearest(here, *SETTINGS)
        self.root = self.settings.parent if self.settings else here
        stands_for = self._is_catalog or path.name in SETTINGS
        self._own = existing([here / name for name in BUILD] if stands_for else [path])

    def clues(self) -> list[Dependency]:
        if self._is_catalog:
            aliases = gradle_catalog.read(self.path).aliases
            return _with_boms([one for entries in aliases.values() for one in entries])
        gradle_rules.require_none_beside(self.root)
        files = self.projects
        found = _with_boms([one for file in files for one in self.of_project(file)])
        requested = (one for file in files for one in self.of_project(file, gradle_rules.requests))
        script.require_requested(found, requested)
        return found

    def parts(self) -> list[Path]:
        return [*self.projects, *self._logic]

    def named(self) -> list[Dependency]:
        """A rule that hides the host's version does not hide these."""
        found = (one for file in self.projects for one in self._declared(file, str, self.code))
        return list(dict.fromkeys(one for one in found if one.is_oplinks))

    def files_of(self, named: Dependency) -> list[Path]:
        """Gradle reads a folder's jars where they are, and keeps only those of a server."""
        parents = self._parents(self.path)
        scripts = filter(None, [self.settings, *self.projects, *parents, *self._logic])
        folders = [folder for one in scripts for folder in self.repository_folders(one)]
        return repositories.jars_of(named, [*folders, _home() / "caches/modules-2/files-2.1"])

    def users(self) -> Iterator[tuple[Path, tuple[str, ...]]]:
        """Each script that names the host, with the blocks around the dependency."""
        given, root = self._build_file(self.folder), self._build_file(self.root)
        found = []
        for file in self._subprojects if given == root else ():
            with suppress(Unsure):
                found += [file] if any(package(d.package) for d in self.of_project(file)) else []
        for file in found or [given]:
            hosts = (around for around, word in self._words(file) if "tensorflow" in word.lower())
            around = next((one for one in hosts if "dependencies" in one), ())
            yield file, tuple(name for name in around if name in MANY)

    def repository_places(self) -> Iterator[tuple[Path, tuple[str, ...]]]:
        """Each script that needs a new repository, with the blocks around it.

        A project with any repository of its own loses those of the settings, unless the settings
        forbid that. So the repository goes where the build keeps its others.
        """
        settings, root = self.settings, self._build_file(self.root)
        if not settings or not any(_MANAGEMENT in one for one in self._repositories(settings)):
            # Projects that depend on the one with the op libraries resolve them too.
            yield root, ("allprojects",) if self._subprojects else ()
            return
        yield settings.resolve(), (_MANAGEMENT,)
        if re.search("PREFER_SETTINGS|FAIL_ON_PROJECT_REPOS", self._setup):
            return
        plugins = [one for pattern in _CONVENTIONS for one in sorted(self.root.glob(pattern))]
        for file in (root, *self._subprojects, *plugins):
            if found := self._repositories(file):
                many = any(name in MANY for around in found for name in around)
                only_below = all("subprojects" in around for around in found)
                yield file, (("subprojects" if only_below else "allprojects",) if many else ())

    def _build_file(self, folder: Path) -> Path:
        """If it has yet to be made, it is in the language of the file that was given."""
        paths = [folder.resolve() / name for name in BUILD]
        return next(iter(existing(paths)), paths[self.path.suffix.lower() == ".kts"])

    @cached_property
    def _subprojects(self) -> list[Path]:
        root = self.root.resolve()
        return [one for one in map(self.resolved, self.scripts) if one.parent != root]

    def _repositories(self, file: Path) -> list[tuple[str, ...]]:
        """The blocks around each place where a script names repositories for dependencies."""
        places = ((*around, *word.split(".")) for around, word in self._words(file))
        return [one for one in places if "repositories" in one and not _FOR_PLUGINS & {*one}]

    def _words(self, file: Path) -> Iterator[tuple[tuple[str, ...], str]]:
        """Each word and string of a script, with the names of the blocks that it is in."""
        blocks: list[list[str]] = []
        statement: list[str] = []
        before: list[str] = []
        for token in _WORD.finditer(self.code(file) if existing([file]) else ""):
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

    def repository_folders(self, file: Path) -> Iterator[Path]:
        """What each string among a script's repositories names, if it is a path."""
        for around, word in self._words(file):
            if "repositories" in around and word[0] in "\"'":
                text = _ROOTED.sub("", re.sub(r"\\(.)", r"\1", word[1:-1]))
                yield from (repositories.folder_of(text, one) for one in (file.parent, self.root))

    @cached_property
    def projects(self) -> list[Path]:
        """The build files that --project stands for: those below it, and those that they use."""
        scripts = [one for one in self.scripts if self.folder in self.above(one)]
        if any(_ON_OTHERS.search(self.code(one)) for one in (*self._own, *scripts)):
            scripts = self.scripts
        unique = {self.resolved(one): one for one in (*scripts, *self._own)}
        return list(unique.values()) or existing([self.path])

    @cached_property
    def _setup(self) -> str:
        return self.code(self.settings) if self.settings else ""

    @cached_property
    def _logic(self) -> list[Path]:
        included = re.findall(r"""\bincludeBuild[\s(]++["']([^"'\n]++)""", self._setup)
        found = below(self.root / "buildSrc", _LOGIC, sources=True)
        for other in (self.root / name for name in dict.fromkeys(included)):
            if tops := existing(other / name for name in (*BUILD, *SETTINGS)):
                plugins = any(_MAKES_PLUGINS.search(read_text(one)) for one in tops)
                found += below(other, _LOGIC if plugins else _LOGIC[:2], sources=True)
        return found

    def _unsure(self, match: re.Match[str], why: str) -> Unsure:
        place = Place.at(self.settings or self.path, self._setup, match.start())
        return Unsure(f"{place}: {why}.")

    @cached_property
    def scripts(self) -> list[Path]:
        """Each build file counts, since the settings may compute which are included."""
        if outside := re.search(r"includeFlat|projectDir[^\n]{0,80}\.\.", self._setup):
            raise self._unsure(outside, "the build has projects outside its folder")
        names = _LOGIC[:2] if "buildFileName" in self._setup else BUILD
        found = below(self.root, names, SETTINGS) if self.settings else []
        return [one for one in found if one not in self._logic and one.name not in SETTINGS]

    @cached_property
    def _catalog(self) -> gradle_catalog.Catalog:
        if changed := re.search(r"versionCatalogs|defaultLibrariesExtensionName", self._setup):
            texts = map(read_text, (*self.root.glob("*.toml"), *self.root.glob("gradle/*.toml")))
            if any(map(MENTION.search, (self._setup, *texts))):
                raise self._unsure(changed, "the settings change the catalog of versions")
        files = [] if changed else existing([self.root / "gradle" / "libs.versions.toml"])
        return gradle_catalog.read(files[0]) if files else gradle_catalog.Catalog()

    def _of_project(self, path: Path, part: _Part = str) -> list[Dependency]:
        """Gradle holds a project to its lock, unless a script has since asked for more."""
        locked = [
            one
            for lock in existing([path.with_name(resolved.GRADLE_LOCK)])
            for one in resolved.gradle_lock(lock)
        ]
        try:
            found = self._declared(path, part, self._check)
        except Unsure:
            if not locked:
                raise
            found = []
        held = {one.package: one for one in locked}

        def settled(one: Dependency) -> Dependency:
            lock = held.get(one.package)
            if lock and parse_version((one.version or "")[:40]) <= parse_version(
                lock.version or ""
            ):
                return replace(lock, classifier=one.classifier)
            return one

        return [*locked, *(settled(one) for one in found if not locked or one.package in held)]

    def _folders(self, path: Path) -> list[Path]:
        """From a script's own folder up to the root."""
        root, inner = self.resolved(self.root), self.resolved(path).parent
        depth = len(inner.relative_to(root).parts) if root in self.above(path) else 0
        return upwards(path.parent)[: depth + 1]

    def _parents(self, path: Path) -> list[Path]:
        return existing(folder / name for folder in self._folders(path)[1:] for name in BUILD)

    def _declared(
        self, path: Path, part: _Part, check: Callable[[Path], object]
    ) -> list[Dependency]:
        folders, parents = self._folders(path), self._parents(path)
        seen = {top: self._with_applied(top) for top in (path, *parents, self.settings) if top}
        visible = [one for files in seen.values() for one in files if one]
        fixed = self._catalog.versions.copy()
        for folder in (*reversed(folders), _home()):
            fixed |= self._properties(folder)
        overriding = [name for name in fixed if name.startswith(_AS_SYSTEM_PROPERTY)]
        fixed |= {name.removeprefix(_AS_SYSTEM_PROPERTY): fixed[name] for name in overriding}
        constants = Constants(map(self.code, (*visible, *self._logic)), fixed)
        if any(None in files for files in seen.values()):
            constants = Constants(())
        reaching = [
            one
            for top, files in seen.items()
            if top not in parents
            or any(one and _FOR_OTHERS.search(self.code(one)) for one in files)
            for one in files
            if one
        ]
        found = []
        for one in (*reaching, *self._logic):
            check(one)
            written, aliased = self._written(one, part)
            found += aliased
            for parts, place in written:
                found.append(of_coordinates(":".join(map(constants.evaluate, parts)), place))
        return found

    def _applied(self, top: Path) -> list[Path | None]:
        """A script and those that it names in `apply from`.

        None stands for what may set any name: a script that is not at hand, or that computes one.
        """
        found: list[Path | None] = [top]
        for one in found:  # which grows
            for owner, value in _APPLIED.findall(self.code(one)) if one else ():
                name = Constants(()).evaluate(value)
                rooted = _ROOTED.match(name)
                base = self.root if "root" in owner or (rooted and rooted[1]) else top.parent
                files = existing([base / name[rooted.end() if rooted else 0 :]])
                if (file := files[0].resolve() if files else None) not in found:
                    found.append(file)
        computes = any(_SETS_ANY_NAME.search(self.code(one)) for one in found if one)
        return [*found, None] if computes else found

    def _require_understood(self, path: Path) -> None:
        """Refuse a script that does with a host's package what only Gradle can tell."""
        code = self.code(path)
        gradle_rules.require_none_in(code, path)
        script.require_understood(_POSITIONAL.sub(blank, _NAMED.sub(_if_whole, code)), path)

    def _read_script(
        self, path: Path, part: _Part
    ) -> tuple[list[tuple[list[str], Place]], list[Dependency]]:
        """The parts of each dependency as they are written, and what it uses of the catalog."""
        code = part(self.code(path))
        written = [
            (parts, Place.at(path, code, offset))
            for parts, offset in _notations(code)
            if script.may_matter(*parts)
        ]
        return written, self._catalog.used_in(code)


def _named(match: re.Match[str]) -> list[str]:
    pairs = dict(re.findall(_PAIR, match[0]))
    parts = [pairs.get(key, "") for key in ("group", "name", "version", "classifier")]
    return parts if all(parts[:2]) else []


def _if_whole(match: re.Match[str]) -> str:
    return blank(match) if _named(match) else match[0]


def _notations(code: str) -> Iterator[tuple[list[str], int]]:
    yield from (([one[0]], one.start()) for one in re.finditer(VALUE, code) if ":" in one[0])
    yield from (([one[1]], one.start()) for one in _BY_NAME.finditer(code))
    yield from ((_named(one), one.start()) for one in _NAMED.finditer(code))
    yield from ((list(one.groups()), one.start()) for one in _POSITIONAL.finditer(code))


def _home() -> Path:
    return Path(os.environ.get("GRADLE_USER_HOME") or in_home(".gradle"))


def _properties(folder: Path) -> dict[str, str]:
    return java_properties([folder / "gradle.properties"])


def _with_boms(dependencies: list[Dependency]) -> list[Dependency]:
    """A BOM's version is one more that is asked for, and a package needs only one to have any."""
    used = {one.package for one in dependencies}
    found = list(dict.fromkeys(dependencies))
    found += [
        replace(bom, package=name, classifier="")
        for bom in found
        for name in BOMS.get(bom.package, ())
        if name in used
    ]
    versions = {one.package: one for one in found if one.version}
    return [
        replace(versions[one.package], classifier=one.classifier)
        if not one.version and one.package in versions
        else one
        for one in found
    ]
