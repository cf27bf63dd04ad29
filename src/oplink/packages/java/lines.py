"""The lines that add jars to a Maven, Gradle or sbt build."""

import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path, PurePath

from oplink.packages.java.maven import FOLDER
from oplink.packages.java.pom import Artifact
from oplink.packages.markup import element, fields, text_of
from oplink.packages.packing import Packed, Packing
from oplink.packages.paste import Artifacts, Paste, escaped, missing, replacing, seen_from, shown
from oplink.projects.found import BuildFiles
from oplink.projects.gradle import MANY, GradleBuild
from oplink.projects.maven import MavenBuild
from oplink.projects.resolved import GRADLE_LOCK
from oplink.projects.sbt import SbtBuild
from oplink.projects.text_file import existing

_URI = "project.basedir.uri"


def lines_to_paste(packed: Sequence[Packed], packing: Packing) -> Iterator[Paste]:
    wanted = {one.manifest.recipe: one.artifact for one in packed if one.artifact}
    root, project = (packing.out / FOLDER).resolve(), packing.project
    build = project.builds[0] if project and project.builds else None
    if isinstance(build, MavenBuild):
        yield from _maven(build, root, wanted)
    elif isinstance(build, GradleBuild):
        yield from _gradle(build, root, wanted)
    elif isinstance(build, SbtBuild):
        yield from _sbt(build, root, wanted)
    else:
        yield Paste("In pom.xml, under <repositories>", _maven_repository(maven_url(root)))
        yield Paste("In pom.xml, under <dependencies>", _maven_dependency(*wanted.values()))
        needs = _gradle_dependencies(".gradle", wanted.values(), ())
        yield Paste("In build.gradle", gradle_repository(".gradle", root, ()) + needs)
    for one in project.found.unreleased if project and "core" in wanted else ():
        yield Paste("Delete this dependency, which upstream has not released", f"{one}\n")
    if any(one.manifest.kind == "ops" for one in packed):
        yield Paste("Before the first graph, tensor or model", "oplink.OpLibraries.load();\n")


def maven_url(repository: PurePath, base: str = "file:///${project.basedir}/") -> str:
    # Maven 3.8 decodes %XX byte by byte, so what is not ASCII stays as it is.
    path = escaped(repository.as_posix(), " %#?${}[]")
    return f"file:///{path.removeprefix('/')}" if repository.is_absolute() else base + path


def _maven_repository(url: str) -> str:
    return text_of(element("repository", *fields(id="oplink", url=url)))


def _maven_dependency(*artifacts: Artifact) -> str:
    return text_of(*(element("dependency", *one.elements()) for one in artifacts))


def _maven(build: MavenBuild, root: Path, wanted: Artifacts) -> Iterator[Paste]:
    """Each module names the repository from its own folder, as Maven 3 and 4 share no other."""
    users, folder = build.users(), build.folder
    needing = build.with_dependents(users)
    for pom in build.modules:
        here, where = pom.path.parent.resolve(), f"In {shown(pom.path, folder)}"
        url = maven_url(seen_from(root, here))
        # Maven decodes a % in basedir. Maven 3.8 misreads a baseUri that is not ASCII, and
        # Maven 4 takes it only under this other name.
        if "%" in str(here):
            url = maven_url(seen_from(root, here if str(here).isascii() else None), f"${{{_URI}}}")
        if pom in needing and _URI in url and not pom.find(f"properties/{_URI}"):
            alias = text_of(element(_URI, "${project.baseUri}"))
            yield Paste(f"{where}, under <properties>", alias)
        ours = (x for x in pom.find("repositories/repository") if x.findtext("id") == "oplink")
        old = next(ours, None)
        if old is None:
            if pom in needing:
                yield Paste(f"{where}, under <repositories>", _maven_repository(url))
        elif pom in needing and old.findtext("url") != url:
            where += f", line {old.sourceline}, in place of the repository oplink"
            yield Paste(where, _maven_repository(url))
        elif "multiModuleProjectDirectory" in old.findtext("url", ""):  # which Maven 4 refuses
            yield Paste(f"{where}, line {old.sourceline}, delete", "the repository oplink\n")
    lists = build.lists()
    changes = [c for one in lists for c in replacing(one, wanted, _maven_dependency, folder)]
    yield from changes
    if needs := _maven_dependency(*missing(build.named(), wanted)):
        for pom in users:
            yield Paste(f"In {shown(pom.path, folder)}, under <dependencies>", needs)
    for path, settings in build.settings.items():
        # A mirror of everything would be asked in place of the repository's folder.
        for mirrored in (one.text or "" for one in settings.iterfind("mirrors/mirror/mirrorOf")):
            if "*" in (names := mirrored.replace(" ", "").split(",")) and "!oplink" not in names:
                where = f"In {path}, in place of {text_of(element('mirrorOf', mirrored)).strip()}"
                yield Paste(where, text_of(element("mirrorOf", f"{mirrored},!oplink")))
    if changes and needing[1:]:  # a module whose own files are the same starts from its last jar
        yield Paste("Then, so that no shaded jar keeps the old libraries, run", "mvn clean\n")


def _literal(text: str, mark: str, *, interpolates: bool = False) -> str:
    special = "\\" + mark + ("$" if interpolates else "")
    return mark + "".join(f"\\{c}" if c in special else c for c in text) + mark


def _gradle_string(suffix: str, text: str) -> str:
    return _literal(text, '"', interpolates=True) if suffix == ".kts" else _literal(text, "'")


def _blocks(names: Sequence[str], lines: Iterable[str]) -> str:
    """The lines in nested blocks, of which the outermost is named first."""
    text = "".join(f"{line}\n" for line in lines)
    for name in reversed(names):
        text = f"{name} {{\n{textwrap.indent(text, '    ')}}}\n"
    return text


def gradle_repository(suffix: str, path: PurePath, inside: Sequence[str], owner: str = "") -> str:
    folder = f"{owner}file({_gradle_string(suffix, path.as_posix())})"
    return _blocks([*inside, "repositories"], [f"maven {{ url = uri({folder}) }}"])


def _gradle_dependencies(suffix: str, artifacts: Iterable[Artifact], inside: Sequence[str]) -> str:
    call = "implementation {}"
    if suffix == ".kts":  # Kotlin knows only the configurations of the script's own project
        call = '"implementation"({})' if inside else "implementation({})"
    needs = (call.format(_gradle_string(suffix, str(one))) for one in artifacts)
    return _blocks([*inside, "dependencies"], needs)


def _in_place(
    build: BuildFiles, wanted: Artifacts, spell: Callable[[Artifact], str]
) -> list[Paste]:
    """No line is deleted, since each line of a script may be another project's."""
    return [new for one in build.named() for new in replacing([one], wanted, spell, build.folder)]


def _gradle(build: GradleBuild, root: Path, wanted: Artifacts) -> Iterator[Paste]:
    texts: dict[Path, str] = {}
    for file, blocks in build.repository_places():
        if root not in map(Path.resolve, build.repository_folders(file)):
            # A convention plugin runs in projects at any depth.
            alone = file.parent == build.root.resolve() and not {*blocks} & {*MANY}
            path, owner = seen_from(root, build.root), "" if alone else "rootProject."
            texts[file] = gradle_repository(file.suffix, path, blocks, owner)
    added = missing(build.named(), wanted)
    for file, blocks in build.users() if added else ():
        texts[file] = texts.get(file, "") + _gradle_dependencies(file.suffix, added, blocks)
    changes = _in_place(build, wanted, "{}\n".format)
    yield from changes
    yield from (Paste(f"In {shown(file, build.folder)}", text) for file, text in texts.items())
    locks = existing(one.resolve().with_name(GRADLE_LOCK) for one in build.projects)
    for folder in (one.parent for one in locks if added or changes):
        where = "Then" if folder == build.folder else f"Then, in {shown(folder, build.folder)},"
        yield Paste(f"{where} run", "gradle dependencies --write-locks\n")


def _sbt_module(one: Artifact) -> str:
    return f'"{one.group}" % "{one.name}" % "{one.version}"\n'


def _sbt(build: SbtBuild, root: Path, wanted: Artifacts) -> Iterator[Paste]:
    yield from _in_place(build, wanted, _sbt_module)
    named = build.named()
    lines = [f"libraryDependencies += {_sbt_module(one)}" for one in missing(named, wanted)]
    if root not in map(Path.resolve, build.repository_folders()):
        path = seen_from(root, build.folder)
        text = _literal(path.as_posix(), '"')
        folder = f"file({text})" if path.is_absolute() else f"(baseDirectory.value / {text})"
        lines.insert(0, f'resolvers += "oplink" at {folder}.toPath.normalize.toUri.toString\n')
    if lines:
        yield Paste("In build.sbt", "".join(lines))
