"""The dependencies of a Gradle build, in Groovy or Kotlin.

Gradle takes the highest of the versions that it is asked for, and any script may change one. So
every mention of a host's package counts, in every script that can reach a project.
"""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path

from oplink.catalog.hosts import parse_version
from oplink.catalog.packages import BOMS, MENTION
from oplink.projects import gradle_catalog, gradle_rules, resolved, script
from oplink.projects.found import Dependency, Place, Unsure, line_of, of_coordinates
from oplink.projects.script import STRING, VALUE, Constants, blank
from oplink.projects.text_file import below, existing, java_properties, nearest, read_text, upwards

_BUILD = ("build.gradle", "build.gradle.kts")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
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
_Part = Callable[[str], str]
"""From a script to the part of it that is searched for packages."""


def read(path: Path) -> list[Dependency]:
    if path.suffix.lower() == ".toml":
        aliases = gradle_catalog.read(path).aliases
        return _with_boms([one for entries in aliases.values() for one in entries])
    return script_reader()(path)


def script_reader() -> Callable[[Path], list[Dependency]]:
    """For any number of scripts, it reads the files of their build once."""
    build_of = cache(_Build)

    def of_script(path: Path) -> list[Dependency]:
        settings = nearest(path.parent, *_SETTINGS)
        return _of_script(path, build_of(settings.parent if settings else path.parent, settings))

    return of_script


def _of_script(path: Path, build: "_Build") -> list[Dependency]:
    gradle_rules.require_none_beside(build.root)
    own = existing(path.parent / name for name in _BUILD) if path.name in _SETTINGS else [path]
    folder = path.parent.resolve()
    scripts = [one for one in build.scripts if folder in build.above(one)]
    if any(_ON_OTHERS.search(build.code(one)) for one in (*own, *scripts)):
        scripts = build.scripts
    unique = {build.resolved(one): one for one in (*scripts, *own)}.values() or [path]
    found = _with_boms([one for file in unique for one in build.of_project(file)])
    requested = (one for file in unique for one in build.of_project(file, gradle_rules.requests))
    script.require_requested(found, requested)
    return found


class _Build:
    def __init__(self, root: Path, settings: Path | None) -> None:
        self.code, self._written = cache(script.code_of), cache(self._read_script)
        self._with_applied, self._properties = cache(self._applied), cache(_properties)
        self._understood, self.of_project = cache(self._checked_code), cache(self._of_project)
        self.resolved = cache(Path.resolve)
        self.above = cache(lambda path: frozenset(self.resolved(path).parents))
        self.root = root
        self._settings = [settings] if settings else []
        self._setup = self.code(settings) if settings else ""
        included = re.findall(r"""\bincludeBuild[\s(]++["']([^"'\n]++)""", self._setup)
        self._logic = below(self.root / "buildSrc", _LOGIC, sources=True)
        for other in (self.root / name for name in dict.fromkeys(included)):
            if tops := existing(other / name for name in (*_BUILD, *_SETTINGS)):
                plugins = any(_MAKES_PLUGINS.search(read_text(one)) for one in tops)
                self._logic += below(other, _LOGIC if plugins else _LOGIC[:2], sources=True)

    @cached_property
    def scripts(self) -> list[Path]:
        """Each build file counts, since the settings may compute which are included."""
        if outside := re.search(r"includeFlat|projectDir[^\n]{0,80}\.\.", self._setup):
            place = Place(self._settings[0], line_of(self._setup, outside.start()))
            raise Unsure(f"{place}: the build has projects outside its folder.")
        names = _LOGIC[:2] if "buildFileName" in self._setup else _BUILD
        found = below(self.root, names, _SETTINGS) if self._settings else []
        return [one for one in found if one not in self._logic and one.name not in _SETTINGS]

    @cached_property
    def _catalog(self) -> gradle_catalog.Catalog:
        if changed := re.search(r"versionCatalogs|defaultLibrariesExtensionName", self._setup):
            texts = map(read_text, (*self.root.glob("*.toml"), *self.root.glob("gradle/*.toml")))
            if any(map(MENTION.search, (self._setup, *texts))):
                place = Place(self._settings[0], line_of(self._setup, changed.start()))
                raise Unsure(f"{place}: the settings change the catalog of versions.")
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
            found = self._declared(path, part)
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

    def _declared(self, path: Path, part: _Part) -> list[Dependency]:
        root, inner = self.resolved(self.root), self.resolved(path).parent
        depth = len(inner.relative_to(root).parts) if root in self.above(path) else 0
        folders = upwards(path.parent)[: depth + 1]
        parents = existing(folder / name for folder in folders[1:] for name in _BUILD)
        seen = {top: self._with_applied(top) for top in (path, *parents, *self._settings)}
        visible = [one for files in seen.values() for one in files if one]
        home = Path(os.environ.get("GRADLE_USER_HOME") or "~/.gradle").expanduser()
        fixed = self._catalog.versions.copy()
        for folder in (*reversed(folders), home):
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

    def _checked_code(self, path: Path) -> str:
        """The script, unless it does with a host's package what only Gradle can tell."""
        code = self.code(path)
        gradle_rules.require_none_in(code, path)
        script.require_understood(_POSITIONAL.sub(blank, _NAMED.sub(_if_whole, code)), path)
        return code

    def _read_script(
        self, path: Path, part: _Part
    ) -> tuple[list[tuple[list[str], Place]], list[Dependency]]:
        """The parts of each dependency as they are written, and what it uses of the catalog."""
        code = part(self._understood(path))
        written = [
            (parts, Place(path, line_of(code, offset)))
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
