"""The lines that add NuGet packages to a .NET project, by the way in which it names them."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import Element

from oplink.packages.java.pom import Artifact
from oplink.packages.markup import element, text_of
from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Artifacts, Paste, escaped, missing, replacing, seen_from, shown
from oplink.projects.dotnet import DotnetBuild

_OURS = "oplink.*"


def lines_to_paste(packed: Sequence[Packed], packing: Packing) -> list[Paste]:
    wanted = {one.manifest.recipe: one.artifact for one in packed if one.artifact}
    given = packing.project.builds if packing.project else ()
    builds = [one for one in given if isinstance(one, DotnetBuild)]
    found: list[Paste] = []
    for build in builds or [DotnetBuild(Path("the .csproj"))]:
        projects = build.projects() or [build.path]
        # Projects that refer to one with the packages need the source too.
        found += (line for one in projects for line in _source(build, one, packing.out.resolve()))
        users = [one for one in projects if build.declared(one)] or projects[: len(builds) < 2]
        found += (line for one in users for line in _references(build, one, wanted))
    if any(one.manifest.kind == "ops" for one in packed):
        found.append(Paste("Before the first model", "Oplink.OpLibraries.Load();\n"))
    return found


def _references(build: DotnetBuild, project: Path, wanted: Artifacts) -> Iterator[Paste]:
    listed, central = build.packages_config(project), build.central_file(project)

    def item(tag: str, *, versioned: bool) -> Callable[[Artifact], Element]:
        return lambda one: element(
            tag, Include=one.name, **({"Version": f"[{one.version}]"} if versioned else {})
        )

    def imported(one: Artifact) -> Element:
        """What installing adds to a project with a packages.config."""
        store = seen_from(build.packages_folder(project), project.parent)
        inside = store / f"{one.name}.{one.version}" / "build" / f"{one.name}.targets"
        base = "" if store.is_absolute() else "$(MSBuildThisFileDirectory)"
        path = base + escaped(inside.as_posix(), "%$@';?*")
        return element("Import", Project=path, Condition=f"Exists('{path}')")

    # For each tag: its file, the place in that file, and how it names a package.
    kinds = {"PackageReference": (project, "", item("PackageReference", versioned=not central))}
    if listed:
        kinds = {"Import": (project, ", at the end", imported)}
        kinds["package"] = (listed, ", under <packages>", _package)
    elif central:
        kinds["PackageVersion"] = (central, "", item("PackageVersion", versioned=True))
    entries = build.entries(project)
    for tag, (file, how, make) in kinds.items():
        yield from replacing(entries[tag], wanted, partial(_spelt, make), build.folder)
        added = list(map(make, missing(entries[tag], wanted)))
        if added and tag == "Import":  # such a project is 32-bit by default
            added.insert(0, element("PropertyGroup", element("Prefer32Bit", "false")))
        if added:
            text = text_of(*added) if how else text_of(element("ItemGroup", *added))
            yield Paste(f"In {shown(file, build.folder)}{how}", text)


def _spelt(make: Callable[[Artifact], Element], one: Artifact) -> str:
    return text_of(make(one))


def _package(one: Artifact) -> Element:
    return element("package", id=one.name, version=one.version)


def _source(build: DotnetBuild, project: Path, feed: Path) -> Iterator[Paste]:
    """The folder as the only source of oplink's ids, which anyone could publish on a public feed.

    With source mapping NuGet takes nothing from a source that has no rule, so the first mapping
    gives every other source all other ids.
    """
    file, rules = build.config_for(project), build.mapping(project)
    sources = build.sources(project)
    # A source that a property names has no key of its own.
    keys = {(f"source-{n}" if k == v else k): v for n, (k, v) in enumerate(sources.items())}
    ours = next((key for key in sources if key in keys and keys[key] == str(feed)), None)
    key = ours or "oplink" + "-folder" * ("oplink" in keys)
    others = [] if rules else [name for name in keys if keys[name] != str(feed)]
    new = {name: keys[name] for name in others if name not in sources}
    new |= {} if ours else {key: str(feed)}
    added = (
        element("add", key=name, value=at if "://" in at else shown(Path(at), file.parent))
        for name, at in new.items()
    )
    if not (rules or build.knows_its_sources(project)):
        others.append("EACH OTHER NAME THAT dotnet nuget list source SHOWS")
    patterns = {name: ["*"] for name in others}
    if _OURS not in rules.get(key, ()):
        patterns[key] = [_OURS, *(["*"] if not rules and not key.startswith("oplink") else [])]
    mapped = (
        element("packageSource", *(element("package", pattern=one) for one in own), key=name)
        for name, own in patterns.items()
    )
    both = element("packageSources", *added), element("packageSourceMapping", *mapped)
    sections, name = [one for one in both if len(one)], shown(file, build.folder)
    if sections and not file.exists():
        yield Paste(f"In a new file, {name}", text_of(element("configuration", *sections)))
    for section in sections if file.exists() else ():
        if build.xml(file).find(section.tag) is None:
            yield Paste(f"In {name}, under <configuration>", text_of(section))
        else:
            yield Paste(f"In {name}, under <{section.tag}>", text_of(*section))
