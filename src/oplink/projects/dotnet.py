"""A .NET project or solution: its packages, where they come from, and the cores among them."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path

from lxml import etree
from msgspec import Struct, field

from oplink.catalog.packages import package
from oplink.projects import binaries
from oplink.projects.found import BuildFiles, Clue, Dependency, Place, Unsure
from oplink.projects.msbuild import Evaluation
from oplink.projects.text_file import (
    GENERATED,
    existing,
    in_home,
    is_fresh,
    nearest,
    parse,
    read_text,
    upwards,
)
from oplink.projects.xml_file import XmlElement, place_of, read_xml

ASSETS, LOCK = "project.assets.json", "packages.lock.json"
_PROJECT = re.compile(r'"([^"\n]{1,500}\.(?:cs|fs|vb)proj)"', re.IGNORECASE)
_IS_PROJECT = re.compile(r"\.(?:cs|fs|vb)proj$", re.IGNORECASE)
_IMPORTED = re.compile(r"(oplink\.[\w.-]+)\.(\d[\w.-]*)[/\\]build[/\\]\1\.targets$")
_SOLUTIONS = (".sln", ".slnx")
_CONFIGS = ("nuget.config", "NuGet.config", "NuGet.Config")
_VERSION = re.compile(r"\b[0-9]++(?:\.[0-9]++){2,3}")


class _Entry(Struct):
    version: str = ""
    requested: str = ""
    resolved: str = ""


class _Framework(Struct):
    dependencies: dict[str, _Entry] = {}


class _Restored(Struct):
    frameworks: dict[str, _Framework] = {}


class _Restore(Struct, rename="camel"):
    """Either of the files that a restore writes."""

    libraries: dict[str, _Entry] = {}
    package_folders: dict[str, _Entry] = {}
    project: _Restored = field(default_factory=_Restored)
    dependencies: dict[str, dict[str, _Entry]] = {}

    def was_for(self, declared: Dependency) -> bool:
        """False if it was asked for another version, which a copy's times do not show."""
        tables = [*self.dependencies.values()]
        tables += (one.dependencies for one in self.project.frameworks.values())
        entries = (e for one in tables for key, e in one.items() if _named(key) == declared.package)
        asked = _VERSION.findall(" ".join(f"{one.version} {one.requested}" for one in entries))
        stated = _VERSION.fullmatch(declared.bare_version)
        return not (stated and asked) or stated[0] in asked


class DotnetBuild(BuildFiles):
    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._parsed, self._load = cache(read_xml), cache(_load)
        self.evaluation = cache(lambda project: Evaluation(project, self.xml))
        self._members, self._restore = cache(_members), cache(self._last_restore)

    def xml(self, path: Path) -> XmlElement:
        """Empty for a file that has yet to be made."""
        return self._parsed(path.resolve()) if existing([path]) else etree.Element("absent")

    def clues(self) -> list[Clue]:
        found: list[Clue] = []
        for project in self.projects(all_of_them=True):
            if path := self._restore(project):
                found += _of_restore(self._load(path), path)
                continue
            evaluation, listed = self.evaluation(project), project.with_name("packages.config")
            # No import changes a packages.config.
            only_listed = existing([listed]) and not any(evaluation.items("PackageReference", bool))
            if evaluation.doubt and not only_listed:
                raise evaluation.doubt
            found += [clue for one in self.declared(project) for clue in _with_core(one, ())]
        return found

    def parts(self) -> list[Path]:
        return self.projects()

    def named(self) -> list[Dependency]:
        found = (one for project in self.projects() for one in self.declared(project))
        return list(dict.fromkeys(one for one in found if one.is_oplinks))

    def files_of(self, named: Dependency) -> list[Path]:
        """NuGet never fetches what it has kept."""
        name, version = named.name, named.bare_version
        file, places = f"{name}.{version}.nupkg", []
        for project in (one for one in self.projects() if named in self.declared(one)):
            if self.packages_config(project):
                places.append(self.packages_folder(project) / f"{name}.{version}" / file)
            else:
                path = self._restore(project)
                kept = _kept(self._load(path).package_folders if path else ())
                places += [one / name / version / file for one in kept]
            places += [Path(one, file) for one in self.sources(project).values()]
        return existing(places)[:1]

    def projects(self, *, all_of_them: bool = False) -> list[Path]:
        """The project or those of the solution, and those that they refer to."""
        solution = self.path.suffix.lower() in _SOLUTIONS
        names = _listed(self.path) if solution else [self.path.name]
        queue = [(name, self.path) for name in names]
        found: dict[Path, Path] = {}
        for name, origin in queue:  # which grows
            if not existing([project := origin.parent / name.replace("\\", "/")]):
                if all_of_them:
                    raise Unsure(f"{origin}: the project '{name}' is not here.")
            elif found.setdefault(project.resolve(), project) is project:
                references = self.evaluation(project).items("ProjectReference", _IS_PROJECT.search)
                # A restore has also followed the references that only MSBuild can.
                sure = (r for r in references if "$" not in r.name or not self._restore(project))
                queue += [(one.name, project) for one in sure]
        return list(found.values())

    def declared(self, project: Path) -> list[Dependency]:
        found = list(_declared(self.evaluation(project)))
        for path in existing([project.with_name("packages.config")]):
            found += [
                Dependency(_named(one.get("id", "")), one.get("version"), place_of(one, path))
                for one in self.xml(path).iter("package")
            ]
        return found

    def entries(self, project: Path) -> dict[str, list[Dependency]]:
        """Each element that names one of oplink's packages, by its tag."""
        items = partial(self.evaluation(project).items, wanted=re.compile(r"(?i)oplink\.").match)
        found = {
            tag: [Dependency(_named(i.name), "".join(i.versions), i.place) for i in items(tag)]
            for tag in ("PackageReference", "PackageVersion")
        }
        found["package"] = [d for d in self.declared(project) if d.place.file.suffix == ".config"]
        found["Import"] = [
            Dependency(_named(match[1]), match[2], place_of(one, project))
            for one in self.xml(project).iter("Import")
            if (match := _IMPORTED.search(one.get("Project", "")))
        ]
        return found

    def central_file(self, project: Path) -> Path | None:
        """The file that holds the versions, if the project does not."""
        evaluation = self.evaluation(project)
        stated = (evaluation.value("ManagePackageVersionsCentrally") or "").lower()
        central = stated != "false" and (stated or any(evaluation.items("PackageVersion", bool)))
        return nearest(project.parent, "Directory.Packages.props") if central else None

    def packages_config(self, project: Path) -> Path | None:
        """A project that was moved to PackageReference may have left the file behind."""
        listed, root = project.with_name("packages.config"), self.xml(project)
        modern = root.get("Sdk") or root.findall("ItemGroup/PackageReference")
        return listed if existing([listed]) and not modern else None

    def top_of(self, project: Path) -> Path:
        """The folder of its solution, or else its own."""
        path = project.resolve()
        return next((one for one in path.parents if str(path) in self._members(one)), path.parent)

    def configs(self, folder: Path) -> list[Path]:
        """NuGet's settings in a folder and above it, nearest first, and then the user's."""
        own = [one / name for one in upwards(folder.resolve()) for name in _CONFIGS]
        users = Path(os.environ.get("APPDATA") or in_home(".nuget"), "NuGet")
        machines = Path(os.environ.get("PROGRAMFILES(X86)", "/etc/opt"), "NuGet/Config")
        found = existing([*own, users / "NuGet.Config", *sorted(machines.glob("*.config"))])
        return list(dict.fromkeys(map(Path.resolve, found)))

    def config_for(self, project: Path) -> Path:
        """The settings to which a source is added. A <clear /> hides those of the files above."""
        for file in self.configs(project.parent)[:1]:
            if file.parent in project.resolve().parents:
                return file
        return self.top_of(project) / _CONFIGS[0]

    def mapping(self, project: Path) -> dict[str, list[str]]:
        """The patterns of ids that each source may serve. Empty if any may serve any."""
        rules = self._merged(project, "packageSourceMapping")
        return {key: [p.get("pattern", "") for p in one] for key, (one, _) in rules.items()}

    def knows_its_sources(self, project: Path) -> bool:
        """NuGet writes its default source into the user's settings when it first runs."""
        return any(
            file.parent.name == "NuGet" or self.xml(file).find("packageSources/clear") is not None
            for file in self.configs(project.parent)
        )

    def _merged(self, project: Path, section: str) -> dict[str, tuple[XmlElement, Path]]:
        found: dict[str, tuple[XmlElement, Path]] = {}
        for config in reversed(self.configs(project.parent)):
            for one in self.xml(config).iterfind(f"{section}/*"):
                found = {} if one.tag == "clear" else found | {one.get("key", ""): (one, config)}
        return found

    def sources(self, project: Path) -> dict[str, str]:
        """The folder or the address of each source, by the key that source mapping gives it."""
        named = self._merged(project, "packageSources").items()
        found = {key: _source(one.get("value", ""), file.parent) for key, (one, file) in named}
        added = self.evaluation(project).sources()
        for one in (_source(text, project.parent) for text in added):
            found |= {} if one in found.values() else {one: one}
        return found

    def packages_folder(self, project: Path) -> Path:
        """Where the packages of a packages.config are unpacked."""
        top = self.top_of(project)
        for config in self.configs(top):
            for setting in self.xml(config).iterfind("config/add"):
                if setting.get("key", "").lower() == "repositorypath":
                    return Path(_source(setting.get("value", ""), config.parent))
        return top / "packages"

    def _last_restore(self, project: Path) -> Path | None:
        """The file that holds what it chose, unless the project has changed since."""
        evaluation = self.evaluation(project)
        declared = list(_declared(evaluation))
        above = (one / "artifacts" / "obj" / project.stem for one in upwards(project.parent))
        folders = (project.parent / "obj", *above)
        for path in existing([*(one / ASSETS for one in folders), project.with_name(LOCK)]):
            # A forced restore that changes nothing rewrites only the second of these.
            written = existing([path, path.with_name("project.nuget.cache")])
            if is_fresh(written, evaluation.files) and all(map(self._load(path).was_for, declared)):
                return path
        return None


def restored(path: Path) -> list[Clue]:
    return _of_restore(_load(path), path)


def _listed(solution: Path) -> list[str]:
    return [name.replace("\\", "/") for name in _PROJECT.findall(read_text(solution))]


def _members(folder: Path) -> set[str]:
    """The projects of the solutions in a folder."""
    solutions = existing(one for suffix in _SOLUTIONS for one in folder.glob(f"*{suffix}"))
    return {os.path.normpath(folder / name) for one in solutions for name in _listed(one)}


def _source(text: str, base: Path) -> str:
    return text if "://" in text else os.path.normpath(base.resolve() / text.replace("\\", "/"))


def _kept(folders: Iterable[str]) -> list[Path]:
    """Where NuGet keeps packages. A restore notes the `folders` that any setting chose."""
    usual = os.environ.get("NUGET_PACKAGES") or in_home(".nuget/packages")
    return [Path(one) for one in (*folders, usual)]


def _named(name: str) -> str:
    return f"nuget:{name.lower()}"


def _declared(evaluation: Evaluation) -> Iterator[Dependency]:
    """Where the files give a package more than one version, only a restore can choose."""

    def matters(name: str) -> bool:
        return bool(re.search(r"(?i)[$@*?]|^oplink\.|tensorflow", name))

    kinds = ("PackageReference", "GlobalPackageReference")
    used = [one for kind in kinds for one in evaluation.items(kind, matters)]
    for name, place in {_named(one.name): one.place for one in used}.items():
        if re.search("[$@*?]", name) and not package(name):
            evaluation.doubt = Unsure(f"{place}: only MSBuild can tell which package that is.")
            continue
        stated = [one for one in used if _named(one.name) == name]
        if not all(one.versions for one in stated):
            central = evaluation.items("PackageVersion", matters)
            stated += [one for one in central if _named(one.name) == name]
        versions = dict.fromkeys(version for one in stated for version in one.versions)
        yield Dependency(name, " or ".join(versions) or None, stated[-1].place)


def _load(path: Path) -> _Restore:
    return parse(read_text(path, GENERATED), path, _Restore, "JSON")


def _of_restore(restore: _Restore, path: Path) -> list[Clue]:
    pairs = [key.partition("/")[::2] for key in restore.libraries]
    pairs += [(n, one.resolved) for t in restore.dependencies.values() for n, one in t.items()]
    found = (Dependency(_named(name), version, Place(path)) for name, version in pairs if version)
    return [clue for one in found for clue in _with_core(one, list(restore.package_folders))]


def _with_core(dependency: Dependency, folders: Sequence[str]) -> list[Clue]:
    """For a package whose version does not tell, the core in NuGet's folder of packages."""
    rule, name, version = package(dependency.package), dependency.name, dependency.bare_version
    if rule and not rule.family and re.fullmatch(r"[\w.-]+ \d[\w.-]*", f"{name} {version}"):
        inside = f"{name}/{version.lower()}/runtimes/win-x64/native/tensorflow.dll"
        for core in existing(one / inside for one in _kept(folders)):
            return binaries.read(core)
    return [dependency]
