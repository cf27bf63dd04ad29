"""The packages of a .NET project, and the cores among those that have been restored."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from msgspec import Struct, field

from oplink.catalog.packages import package
from oplink.projects import binaries
from oplink.projects.found import Clue, Dependency, Place, Unsure
from oplink.projects.msbuild import Evaluation
from oplink.projects.text_file import GENERATED, existing, is_fresh, parse, read_text, upwards
from oplink.projects.xml_file import place_of, read_xml

ASSETS, LOCK = "project.assets.json", "packages.lock.json"
_PROJECT = re.compile(r'"([^"\n]{1,500}\.(?:cs|fs|vb)proj)"', re.IGNORECASE)
_VERSION = re.compile(r"\b[0-9]++\.[0-9]++\.[0-9]++")


class _Entry(Struct):
    version: str = ""
    requested: str = ""
    resolved: str = ""


class _Framework(Struct):
    dependencies: dict[str, _Entry] = {}


class _Project(Struct):
    frameworks: dict[str, _Framework] = {}


class _Restore(Struct, rename="camel"):
    """Either of the files that a restore writes."""

    libraries: dict[str, _Entry] = {}
    package_folders: dict[str, _Entry] = {}
    project: _Project = field(default_factory=_Project)
    dependencies: dict[str, dict[str, _Entry]] = {}

    def was_for(self, declared: Dependency) -> bool:
        """False if it was asked for another version, which a copy's times do not show."""
        tables = [*self.dependencies.values()]
        tables += (one.dependencies for one in self.project.frameworks.values())
        entries = (e for one in tables for key, e in one.items() if _named(key) == declared.package)
        asked = _VERSION.findall(" ".join(f"{one.version} {one.requested}" for one in entries))
        stated = _VERSION.fullmatch((declared.version or "").strip("[]"))
        return not (stated and asked) or stated[0] in asked


def read(path: Path) -> list[Clue]:
    if path.name.lower() in (ASSETS, LOCK):
        return _of_restore(_load(path), path)
    solution = path.suffix.lower() in (".sln", ".slnx")
    names = _PROJECT.findall(read_text(path)) if solution else [path.name]
    queue = [(name, Place(path)) for name in names]
    found: list[Clue] = []
    seen: set[Path] = set()
    parsed: dict[Path, Element] = {}
    for name, place in queue:  # which grows
        if not existing([project := place.file.parent / name.replace("\\", "/")]):
            raise Unsure(f"{place}: the project '{name}' is not here.")
        if project.resolve() not in seen:
            seen.add(project.resolve())
            evaluation = Evaluation(project, parsed)
            restored = _restored(project, evaluation)
            found += _unrestored(project, evaluation) if restored is None else restored
            queue += [
                (one.name, Place(project))
                for one in evaluation.items("ProjectReference", lambda n: _PROJECT.match(f'"{n}"'))
                # A restore has also followed the references that only MSBuild can.
                if restored is None or "$" not in one.name
            ]
    return found


def _named(name: str) -> str:
    return f"nuget:{name.lower()}"


def _declared(evaluation: Evaluation) -> Iterator[Dependency]:
    """Where the files give a package more than one version, only a restore can choose."""

    def matters(name: str) -> bool:
        return bool(re.search("[$@*?]", name) or package(_named(name)))

    kinds = ("PackageReference", "GlobalPackageReference")
    used = [one for kind in kinds for one in evaluation.items(kind, matters)]
    for name, place in {_named(one.name): one.place for one in used}.items():
        if not package(name):
            evaluation.doubt = Unsure(f"{place}: only MSBuild can tell which package that is.")
            continue
        stated = [one for one in used if _named(one.name) == name]
        if not all(one.versions for one in stated):
            central = evaluation.items("PackageVersion", matters)
            stated += [one for one in central if _named(one.name) == name]
        versions = dict.fromkeys(version for one in stated for version in one.versions)
        yield Dependency(name, " or ".join(versions) or None, stated[-1].place)


def _unrestored(project: Path, evaluation: Evaluation) -> list[Clue]:
    found = list(_declared(evaluation))
    if old := existing([project.with_name("packages.config")]):
        found += [
            Dependency(_named(one.get("id", "")), one.get("version"), place_of(one, old[0]))
            for one in read_xml(old[0]).iter("package")
        ]
    elif evaluation.doubt:
        raise evaluation.doubt
    return [clue for one in found for clue in _with_core(one, ())]


def _restored(project: Path, evaluation: Evaluation) -> list[Clue] | None:
    """What the last restore chose, unless the project has changed since."""
    above = (one / "artifacts" / "obj" / project.stem for one in upwards(project.parent))
    folders = (project.parent / "obj", *above)
    for path in existing([*(one / ASSETS for one in folders), project.with_name(LOCK)]):
        # A forced restore that changes nothing rewrites only the second of these.
        if is_fresh(existing([path, path.with_name("project.nuget.cache")]), evaluation.files):
            restore = _load(path)
            if all(map(restore.was_for, _declared(evaluation))):
                return _of_restore(restore, path)
    return None


def _load(path: Path) -> _Restore:
    return parse(read_text(path, GENERATED), path, _Restore, "JSON")


def _of_restore(restore: _Restore, path: Path) -> list[Clue]:
    pairs = [key.partition("/")[::2] for key in restore.libraries]
    pairs += [(n, one.resolved) for t in restore.dependencies.values() for n, one in t.items()]
    found = (Dependency(_named(name), version, Place(path)) for name, version in pairs if version)
    return [clue for one in found for clue in _with_core(one, list(restore.package_folders))]


def _with_core(dependency: Dependency, folders: Sequence[str]) -> list[Clue]:
    """For a package whose version does not tell, the core in NuGet's folder of packages."""
    rule, version = package(dependency.package), (dependency.version or "").strip("[]")
    name = dependency.package.removeprefix("nuget:")
    if rule and not rule.family and re.fullmatch(r"[\w.-]+ \d[\w.-]*", f"{name} {version}"):
        usual = Path(os.environ.get("NUGET_PACKAGES") or "~/.nuget/packages").expanduser()
        inside = f"{name}/{version.lower()}/runtimes/win-x64/native/tensorflow.dll"
        for core in existing(one / inside for one in (*map(Path, folders), usual)):
            return binaries.read(core)
    return [dependency]
