"""Where the lines belong in a .NET project, by the way in which it names its packages."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from oplink import files
from oplink.packages import paste
from oplink.packages.layout import shown, upwards, xml_of
from oplink.packages.markup import element, text_of
from oplink.packages.paste import NuGetPackages, Paste

_CENTRAL = "Directory.Packages.props"
_SHARED = "Directory.Build.props"
_CONFIG = "nuget.config"
_HOST = re.compile(r"tensorflow|oplink\.", re.IGNORECASE)


class _Solution(NamedTuple):
    top: Path
    """Its folder or, for a project that is in none, the project's."""
    shared: bool
    """Whether it has other projects."""


def lines(feed: Path, packages: NuGetPackages, folder: Path) -> list[Paste]:
    projects = _projects(folder)
    if not projects:
        return paste.dotnet(paste.seen_from(feed, folder), packages)
    users = _with_solutions(_users(projects))
    found = [one for user in users for one in _for(*user, feed, packages, folder)]
    return list(dict.fromkeys(found))


def _for(
    project: Path, solution: _Solution, feed: Path, packages: NuGetPackages, folder: Path
) -> Iterator[Paste]:
    own = "In the .csproj" if _is_alone(project, folder) else f"In {shown(project, folder)}"
    listed, central = _packages_config(project), _central_file(project)
    # Projects that refer to this one need the source too, so in a solution it is in a shared file.
    source = ""
    if listed or _mapping_file(project) or (solution.shared and not central):
        yield from _configured_source(project, solution.top, feed, folder)
    else:
        source = paste.msbuild_source(paste.seen_from(feed, (central or project).parent))
    if listed:
        entries = (element("package", id=name, version=version) for name, version in packages)
        yield Paste(f"In {shown(listed, folder)}, under <packages>", "".join(map(text_of, entries)))
        store = paste.seen_from(_packages_folder(solution.top), project.parent)
        yield Paste(f"{own}, at the end", paste.msbuild_imports(store, packages))
    elif central:
        versions = paste.msbuild_items("PackageVersion", packages)
        yield Paste(f"In {shown(central, folder)}", source + versions)
        yield Paste(own, paste.msbuild_items("PackageReference", packages, versions=False))
    else:
        yield Paste(own, source + paste.msbuild_items("PackageReference", packages))


def _configured_source(project: Path, top: Path, feed: Path, folder: Path) -> Iterator[Paste]:
    mapping = _mapping_file(project)
    # A <clear /> hides the sources of the files above it.
    nearest = next(upwards(project.parent, _CONFIG), None)
    usable = nearest and (mapping or nearest.is_relative_to(top))
    file = nearest if nearest and usable else top / _CONFIG
    source = element("add", key="oplink", value=shown(feed, file.parent))
    if file.is_file() and xml_of(file).find("packageSources") is not None:
        yield Paste(f"In {shown(file, folder)}, under <packageSources>", text_of(source))
    elif file.is_file():
        section = element("packageSources", source)
        yield Paste(f"In {shown(file, folder)}, under <configuration>", text_of(section))
    else:
        whole = element("configuration", element("packageSources", source))
        yield Paste(f"In a new file, {shown(file, folder)}", text_of(whole))
    if mapping:
        rule = element("packageSource", element("package", pattern="oplink.*"), key="oplink")
        yield Paste(f"In {shown(mapping, folder)}, under <packageSourceMapping>", text_of(rule))


def _mapping_file(project: Path) -> Path | None:
    """With source mapping, NuGet takes nothing from a source that has no rule."""
    configs = upwards(project.parent, _CONFIG)
    return next((one for one in configs if xml_of(one).findall("packageSourceMapping/*")), None)


def _central_file(project: Path) -> Path | None:
    central = next(upwards(project.parent, _CENTRAL), None)
    if not central:
        return None
    shared = (one for name in (_CENTRAL, _SHARED) for one in upwards(project.parent, name))
    for file in (project, *shared):  # the one that MSBuild reads last comes first
        if settings := xml_of(file).findall("PropertyGroup/ManagePackageVersionsCentrally"):
            return None if (settings[-1].text or "").strip().lower() == "false" else central
    versions = xml_of(central).findall("ItemGroup/PackageVersion")
    return central if versions else None


def _packages_config(project: Path) -> Path | None:
    """A project that was moved to PackageReference may have left the file behind."""
    listed, root = project.with_name("packages.config"), xml_of(project)
    modern = root.get("Sdk") or root.findall("ItemGroup/PackageReference")
    return listed if listed.is_file() and not modern else None


def _packages_folder(top: Path) -> Path:
    """Where the packages of a packages.config are unpacked."""
    for config in upwards(top, _CONFIG):
        for setting in xml_of(config).iterfind("config/add"):
            if setting.get("key", "").lower() == "repositorypath":
                return (config.parent / setting.get("value", "").replace("\\", "/")).resolve()
    return top / "packages"


def _projects(folder: Path) -> list[Path]:
    return _beside(folder) or _in_solutions(folder)


def _beside(folder: Path) -> list[Path]:
    return sorted(folder.glob("*.[cfv][sb]proj"))


def _is_alone(project: Path, folder: Path) -> bool:
    return _beside(folder) == [project] and project.suffix == ".csproj"


def _in_solutions(folder: Path) -> list[Path]:
    texts = map(_text, sorted([*folder.glob("*.sln"), *folder.glob("*.slnx")]))
    names = re.findall(r'"([^"\n]+\.(?:cs|fs|vb)proj)"', "\n".join(texts))
    paths = ((folder / name.replace("\\", "/")).resolve() for name in names)
    return [path for path in dict.fromkeys(paths) if path.is_file()]


def _with_solutions(projects: Sequence[Path]) -> Iterator[tuple[Path, _Solution]]:
    members = cache(lambda folder: set(_in_solutions(folder)))
    for project in projects:
        top = next((one for one in project.parents if project in members(one)), None)
        yield project, _Solution(top or project.parent, top is not None and len(members(top)) > 1)


def _users(projects: Sequence[Path]) -> Sequence[Path]:
    """Those that name TensorFlow's packages themselves."""

    def names(project: Path) -> Iterator[str]:
        yield from (one.get("Include", "") for one in xml_of(project).iter("PackageReference"))
        listed = xml_of(project.with_name("packages.config"))
        yield from (one.get("id", "") for one in listed.iter("package"))

    return [one for one in projects if any(map(_HOST.search, names(one)))] or projects


def _text(path: Path) -> str:
    with suppress(OSError):
        return files.text(path.read_bytes())
    return ""
