"""Where the lines belong in a Maven build, and what the user's settings do to them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from oplink.catalog.packages import package
from oplink.packages import paste
from oplink.packages.java.pom import Artifact
from oplink.packages.layout import in_home, shown, upwards, xml_of
from oplink.packages.markup import element, text_of
from oplink.packages.paste import Paste

_POM = "pom.xml"


def lines(repository: Path, artifacts: Sequence[Artifact], folder: Path) -> list[Paste]:
    given = folder / _POM
    top = _top(given)
    modules = _with_modules(top)
    if len(modules) == 1:
        return paste.JVM_TOOLS["maven"](paste.seen_from(repository, folder), artifacts)
    # Maven fills in ${project.basedir} for each module that inherits it. It takes this other
    # folder to be the nearest that has a .mvn, or else the one where it was started.
    marker = next(upwards(top.parent, ".mvn"), None)
    path = paste.seen_from(repository, (marker or top).parent)
    source = paste.maven_repository(path, "maven.multiModuleProjectDirectory")
    # Every module gets the source, since any may depend on one that has the op libraries.
    built = [pom for pom in modules if not _modules(pom)]
    users = [pom for pom in _with_modules(given) if _has_host(pom)] or [given]
    found = [
        Paste(f"In {shown(pom, folder)}, under <repositories>", source)
        for pom in dict.fromkeys(map(_oldest_ancestor, (*built, *users)))
    ]
    needs = paste.maven_dependencies(artifacts)
    found += [Paste(f"In {shown(pom, folder)}, under <dependencies>", needs) for pom in users]
    if not marker:
        note = "This folder lets Maven find the top of the project from inside a module.\n"
        found.append(Paste(f"In a new file, {shown(top.parent / '.mvn/README', folder)}", note))
    return found


def mirror_lines() -> Iterator[Paste]:
    """A mirror of everything would be asked in place of the repository's folder."""
    for mirror in xml_of(_settings()).iterfind("mirrors/mirror/mirrorOf"):
        names = [name.strip() for name in (mirror.text or "").split(",")]
        if "*" in names and "!oplink" not in names:
            where = f"In {_settings()}, in place of {text_of(element('mirrorOf', ','.join(names)))}"
            yield Paste(where.rstrip(), text_of(element("mirrorOf", ",".join([*names, "!oplink"]))))


def _settings() -> Path:
    return in_home(".m2/settings.xml")


def _pom_at(origin: Path, relative: str) -> Path:
    path = (origin.parent / relative.strip().replace("\\", "/")).resolve()
    return path / _POM if path.is_dir() else path


def _top(pom: Path) -> Path:
    """The highest POM that has this one among its modules."""
    return [pom, *(one for one in upwards(pom.parent, _POM) if pom in _with_modules(one))][-1]


def _modules(pom: Path) -> list[Path]:
    named = (_pom_at(pom, one.text or "") for one in xml_of(pom).iterfind(".//modules/module"))
    return [one for one in named if one.is_file()]


def _with_modules(pom: Path) -> list[Path]:
    found = [pom]
    for one in found:  # which grows
        found += [module for module in dict.fromkeys(_modules(one)) if module not in found]
    return found


def _oldest_ancestor(pom: Path) -> Path:
    """Of those in the checkout. The POM that lists a module need not be its parent."""
    lineage = [pom]
    while (parent := xml_of(lineage[-1]).find("parent")) is not None:
        above = _pom_at(lineage[-1], parent.findtext("relativePath", ".."))
        name = xml_of(above).findtext("artifactId", "").strip()
        if above in lineage or name != parent.findtext("artifactId", "?").strip():
            break
        lineage.append(above)
    return lineage[-1]


def _has_host(pom: Path) -> bool:
    root = xml_of(pom)
    return any(
        package(":".join(one.findtext(name, "").strip() for name in ("groupId", "artifactId")))
        for section in (root, *root.iterfind("profiles/profile"))
        for one in section.iterfind("dependencies/dependency")
    )
