"""The lines that add packages to a user's build file, in each build tool's own syntax."""

import os
import re
import textwrap
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from urllib.parse import quote

from oplink.catalog.hosts import minor
from oplink.packages.java.pom import Artifact
from oplink.packages.markup import element, text_of


@dataclass(frozen=True)
class Paste:
    where: str
    """Such as "In pom.xml, under <dependencies>"."""
    text: str


def seen_from(folder: Path, project: Path | None) -> PurePath:
    """Relative to the project, so that the lines work in every colleague's checkout."""
    if project:
        with suppress(ValueError):  # on another drive
            return PurePath(os.path.relpath(folder.resolve(), project.resolve()))
    return folder.resolve()


def _escaped(text: str, characters: str) -> str:
    return re.sub(f"[{re.escape(characters)}]", lambda found: quote(found[0], safe=""), text)


def _literal(text: str, mark: str, *, interpolates: bool = False) -> str:
    special = "\\" + mark + ("$" if interpolates else "")
    return mark + "".join(f"\\{c}" if c in special else c for c in text) + mark


def _blocks(names: Sequence[str], lines: Sequence[str]) -> str:
    """The lines in nested blocks, of which the outermost is named first."""
    text = "".join(f"{line}\n" for line in lines)
    for name in reversed(names):
        text = f"{name} {{\n{textwrap.indent(text, '    ')}}}\n"
    return text


def maven_repository(repository: PurePath, base: str = "project.basedir") -> str:
    """`base` is the property that names the folder from which a relative path starts."""
    # Maven 3.8 decodes %XX byte by byte, so what is not ASCII stays as it is.
    path = _escaped(repository.as_posix(), " %#?${}[]")
    start = path.removeprefix("/") if repository.is_absolute() else f"${{{base}}}/{path}"
    return text_of(
        element("repository", element("id", "oplink"), element("url", f"file:///{start}"))
    )


def maven_dependencies(artifacts: Sequence[Artifact]) -> str:
    return "".join(text_of(element("dependency", *one.elements())) for one in artifacts)


def _maven(repository: PurePath, artifacts: Sequence[Artifact]) -> list[Paste]:
    return [
        Paste("In pom.xml, under <repositories>", maven_repository(repository)),
        Paste("In pom.xml, under <dependencies>", maven_dependencies(artifacts)),
    ]


def _gradle_string(file: str, text: str) -> str:
    return _literal(text, '"', interpolates=True) if file.endswith(".kts") else _literal(text, "'")


def gradle_repository(
    file: str, repository: PurePath, inside: Sequence[str] = (), *, rooted: bool = False
) -> str:
    """`file` decides the language. A `rooted` path starts from the root project."""
    path = f"{'rootProject.' * rooted}file({_gradle_string(file, repository.as_posix())})"
    return _blocks([*inside, "repositories"], [f"maven {{ url = uri({path}) }}"])


def gradle_dependencies(
    file: str, artifacts: Sequence[Artifact], inside: Sequence[str] = ()
) -> str:
    call = "implementation {}"
    if file.endswith(".kts"):  # Kotlin knows only the configurations of the script's own project
        call = '"implementation"({})' if inside else "implementation({})"
    needs = [call.format(_gradle_string(file, str(one))) for one in artifacts]
    return _blocks([*inside, "dependencies"], needs)


def _gradle(file: str) -> "Writer":
    def write(repository: PurePath, artifacts: Sequence[Artifact]) -> list[Paste]:
        text = gradle_repository(file, repository) + gradle_dependencies(file, artifacts)
        return [Paste(f"In {file}", text)]

    return write


def _sbt(repository: PurePath, artifacts: Sequence[Artifact]) -> list[Paste]:
    path = _literal(repository.as_posix(), '"')
    folder = f"file({path})" if repository.is_absolute() else f"(baseDirectory.value / {path})"
    lines = [f'resolvers += "oplink" at {folder}.toPath.normalize.toUri.toString\n']
    for one in artifacts:
        module = f'"{one.group}" % "{one.name}" % "{one.version}"'
        lines.append(f"libraryDependencies += {module}\n")
    return [Paste("In build.sbt", "".join(lines))]


Writer = Callable[[PurePath, Sequence[Artifact]], list[Paste]]
JVM_TOOLS: dict[str, Writer] = {
    "maven": _maven,
    "gradle": _gradle("build.gradle"),
    "gradle-kotlin": _gradle("build.gradle.kts"),
    "sbt": _sbt,
}


NuGetPackages = Sequence[tuple[str, str]]
"""Their ids and versions."""


def _msbuild_path(path: PurePath) -> str:
    base = "" if path.is_absolute() else "$(MSBuildThisFileDirectory)"
    return base + _escaped(path.as_posix(), "%$@';?*")


def msbuild_source(feed: PurePath) -> str:
    sources = "RestoreAdditionalProjectSources"
    return text_of(
        element("PropertyGroup", element(sources, f"$({sources});{_msbuild_path(feed)}"))
    )


def msbuild_items(kind: str, packages: NuGetPackages, *, versions: bool = True) -> str:
    items = (
        element(kind, Include=name, **({"Version": f"[{version}]"} if versions else {}))
        for name, version in packages
    )
    return text_of(element("ItemGroup", *items))


def msbuild_imports(store: PurePath, packages: NuGetPackages) -> str:
    """What installing adds to a project with a packages.config, which is 32-bit by default."""
    paths = (_msbuild_path(store / f"{n}.{v}" / "build" / f"{n}.targets") for n, v in packages)
    imports = (element("Import", Project=path, Condition=f"Exists('{path}')") for path in paths)
    return "".join(
        map(text_of, (element("PropertyGroup", element("Prefer32Bit", "false")), *imports))
    )


def dotnet(feed: PurePath, packages: NuGetPackages) -> list[Paste]:
    text = msbuild_source(feed) + msbuild_items("PackageReference", packages)
    return [Paste("In the .csproj", text)]


def cmake(tensorflow: str) -> Paste:
    return Paste(
        "With the zip unpacked in a folder of CMAKE_PREFIX_PATH, in CMakeLists.txt",
        f"find_package(tensorflow {minor(tensorflow)} CONFIG REQUIRED)\n"
        "target_link_libraries(app PRIVATE tensorflow::tensorflow)\n"
        "tensorflow_copy_dlls(app)\n",
    )
