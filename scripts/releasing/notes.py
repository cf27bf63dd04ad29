"""A release's notes. Links to its files start with `./`, which the publisher completes."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from string import Template

from oplink.bundles.listing import Entry
from oplink.bundles.manifest import Manifest, missing_libraries
from oplink.catalog import lookup
from oplink.catalog.hosts import PLATFORMS, parse_version, span
from oplink.packages.dotnet import nupkg
from oplink.packages.java import jar
from oplink.packages.java.pom import GROUP
from oplink.packages.python.repack import wheel_version
from releasing.collect import MAVEN, NUGET, WHEELS
from releasing.plan import audience

CURRENT_SINCE = parse_version("2.16")
"""The TensorFlow of TF Java 1.0."""
FAMILIES = {
    "tfjava": "TF Java {versions} (TensorFlow {minor})",
    "djl": "DJL {versions} (TensorFlow {minor})",
    "python": "Python with TensorFlow {minor}",
    "tfjava-legacy": "Legacy TF Java {versions}",
    "libtensorflow": "The `tensorflow.dll` of libtensorflow {minor}",
    "core": "C or .NET, with this release's core {minor}",
}
"""What people call each kind of host, in the order of the tables."""
_HOW = {
    MAVEN: "For Maven, Gradle or sbt, unpack {}, name its folder as a repository, and depend on "
    "the package of each platform.",
    NUGET: "For .NET, unpack {} and name its folder as a package source.",
    WHEELS: "For Python, unpack {}, and run `pip install --find-links wheels PACKAGE`.",
}


def _link(text: str, file: str) -> str:
    return f"[{text}](./{file})"


def _you_have(entry: Entry) -> str:
    kind, minor = audience(entry)
    hosts = [host for host in lookup.hosts().values() if (host.kind, host.minor) == (kind, minor)]
    versions = (n.removeprefix(f"{kind}-") for host in hosts for n in (host.name, *host.serves))
    title = FAMILIES.get(kind, kind + " {versions}")
    return title.format(versions=span(versions), minor=minor)


def _order(entry: Entry) -> tuple[object, ...]:
    family = [*FAMILIES, entry.host_kind].index(entry.host_kind)
    newest_first = [-number for number in parse_version(audience(entry)[1]).release]
    recipe = (entry.kind != "core", entry.recipe != lookup.DEFAULT_RECIPE, entry.recipe)
    return family, newest_first, recipe, PLATFORMS.index(entry.platform), entry.name


def _download(manifest: Manifest) -> str:
    counts = {"left out": len(missing_libraries(manifest)), "broken": len(manifest.known_broken)}
    caveats = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return _link(manifest.platform, f"{manifest.name}.zip") + (f" ({caveats})" if caveats else "")


def _package(manifest: Manifest, names: Collection[str]) -> str:
    """What a project names. Only the file's own name tells the number in its version."""
    for number in sorted(set(re.findall(r"[0-9]{9}", " ".join(names)))):
        java = jar.artifact_of(manifest, GROUP, number)
        dotnet = nupkg.package_id(manifest), nupkg.package_version(manifest.version, number)
        python = wheel_version(manifest, number)
        if java.file_name("jar") in names:
            return f"`{java}`"
        if "{}.{}.nupkg".format(*dotnet) in names:
            return "`{} {}`".format(*dotnet)
        if manifest.host.traits.is_python and any(f"-{python}-" in name for name in names):
            return f"`{manifest.recipe}=={python}`"
    return ""


def _table(published: Mapping[Entry, Manifest], names: Collection[str]) -> str:
    rows: dict[tuple[str, str, str], list[Manifest]] = {}
    for entry in sorted(published, key=_order):
        manifest = published[entry]
        what = "the core" if entry.kind == "core" else f"{entry.recipe} {entry.version}"
        rows.setdefault((_you_have(entry), what, _package(manifest, names)), []).append(manifest)
    lines: list[Sequence[str]] = [("You have", "You want", "Download", "Package"), ["---"] * 4]
    for (host, what, package), same in rows.items():
        lines.append((host, what, ", ".join(map(_download, same)), package))
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def text(
    published: Mapping[Entry, Manifest],
    failed: Iterable[Entry],
    packages: Collection[str],
    archives: Collection[str],
) -> str:
    """`packages` and `archives` are the names of the files that there are."""
    parts: dict[str, dict[Entry, Manifest]] = {"Current hosts": {}, "Older hosts": {}}
    for entry, manifest in published.items():
        current = parse_version(entry.tensorflow) >= CURRENT_SINCE
        parts["Current hosts" if current else "Older hosts"][entry] = manifest
    notes = Template(Path(__file__).with_name("notes.md").read_text("utf-8")).substitute(
        tables="\n".join(
            f"### {k}\n\n{_table(some, packages)}" for k, some in parts.items() if some
        ),
        packages=" ".join(how.format(_link(n, n)) for n, how in _HOW.items() if n in archives),
    )
    if names := [entry.name for entry in failed]:
        notes += "\nThese did not pass on their first run, and are not published:\n\n"
        notes += "".join(f"- `{name}`\n" for name in names)
    return notes
