"""`list --project` on large and on hostile projects, beside `list --host`, which reads none."""

import os
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from oplink.cache.store import Cache

COLUMNS = ("Project", "Answer", "Processor time", "Against `list --host`")
_TF = "org.tensorflow:tensorflow-core-platform"
_OTHERS = 200
"""The other packages that each build manages."""


def _written(folder: Path, files: dict[str, str]) -> Path:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, "utf-8")
    return folder


def _element(tag: str, *inside: str) -> str:
    return f"<{tag}>{''.join(inside)}</{tag}>"


def _named(coordinates: str) -> str:
    return "".join(map(_element, ("groupId", "artifactId", "version"), coordinates.split(":")))


def _dependencies(*coordinates: str) -> str:
    return _element("dependencies", *(_element("dependency", _named(one)) for one in coordinates))


def maven(folder: Path, count: int) -> Path:
    managed = _dependencies(f"{_TF}:${{tf}}", *(f"x:a{n}:1" for n in range(_OTHERS)))
    top = (
        _named("g:top:1"),
        _element("properties", _element("tf", "1.1.0")),
        _element("modules", *(_element("module", f"m{n}") for n in range(count))),
        _element("dependencyManagement", managed),
        _element("profiles", *(_element("profile", _element("id", f"p{n}")) for n in range(8))),
    )
    child = (
        _element("parent", _named("g:top:1")),
        _dependencies(_TF, *(f"x:a{n}" for n in range(20))),
    )
    modules = {
        f"m{n}/pom.xml": _element("project", _named(f"g:m{n}"), *child) for n in range(count)
    }
    return _written(folder, {"pom.xml": _element("project", *top), **modules})


def _gradle(folder: Path, count: int) -> Path:
    lines = [f'api "{_TF}:$tf"', *(f'api "x:a{n}:$v{n}"' for n in range(20))]
    versions = ["ext.tf = '1.1.0'", *(f"ext.v{n} = '1'" for n in range(_OTHERS))]
    modules = {f"m{n}/build.gradle": "\n".join([f"m = {n}", *lines]) for n in range(count)}
    settings = "\n".join(f"include 'm{n}'" for n in range(count))
    top = {"settings.gradle": settings, "build.gradle": "\n".join(versions)}
    return _written(folder, top | modules)


def _sbt(folder: Path, count: int) -> Path:
    rows = [f"{_TF}:1.1.0", *(f"x:a{n}:1" for n in range(20))]
    text = "".join(
        'libraryDependencies += "{}" % "{}" % "{}"\n'.format(*r.split(":")) for r in rows
    )
    modules = {f"m{n}/build.sbt": f"val m = {n}\n{text}" for n in range(count)}
    return _written(folder, {"build.sbt": "", **modules})


def _dotnet(folder: Path, count: int) -> Path:
    names = ["oplink.core", *(f"a{n}" for n in range(_OTHERS))]
    central = (f'<PackageVersion Include="{name}" Version="2.18.0"/>' for name in names)
    used = (f'<PackageReference Include="{name}"/>' for name in names[:20])
    project = _element("Project", _element("ItemGroup", *used))
    projects = {f"m{n}/m{n}.csproj": project for n in range(count)}
    top = {
        "all.sln": "\n".join(f'Project("") = "", "{name}"' for name in projects),
        "Directory.Packages.props": _element("Project", _element("ItemGroup", *central)),
    }
    return _written(folder, top | projects)


def _uv(folder: Path, count: int) -> Path:
    wheels = f'    {{ url = "{"u" * 150}", hash = "sha256:{"0" * 64}", size = 1 }},\n' * 30
    names = ["tensorflow", *(f"a{n}" for n in range(count))]
    entry = '[[package]]\nname = "{}"\nversion = "2.18.0"\nwheels = [\n{}]\n'
    return _written(folder, {"uv.lock": "".join(entry.format(name, wheels) for name in names)})


def _unending(folder: Path, count: int) -> Path:
    return _written(folder, {"build.gradle": f'println "a:b:{"${x}" * count}\napi "{_TF}:1.1.0"'})


_PROJECTS: dict[str, tuple[Callable[[Path, int], Path], int]] = {
    "Maven, 20 modules": (maven, 20),
    "Maven, 500 modules": (maven, 500),
    "Gradle, 500 projects": (_gradle, 500),
    "sbt, 500 projects": (_sbt, 500),
    ".NET, 500 projects": (_dotnet, 500),
    "uv.lock of 500 packages": (_uv, 500),
    "Gradle, a string of 30 variables with no end": (_unending, 30),
}


def _listed(*options: str | Path) -> tuple[float, str]:
    """The least processor time of three runs, and the host that was found."""
    times = []
    for _ in range(3):
        before = sum(os.times()[2:4])
        argv = [sys.executable, "-m", "oplink", "list", *map(str, options)]
        done = subprocess.run(argv, capture_output=True, text=True, check=False)
        times.append(sum(os.times()[2:4]) - before)
    return min(times), "a refusal" if done.returncode else done.stderr.partition(" (")[0]


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    plain, _ = _listed("--host", "tfjava-1.1.0")
    for index, (name, (write, count)) in enumerate(_PROJECTS.items()):
        seconds, answer = _listed("--project", write(work / f"project-{index}", count))
        yield name, answer.rpartition("Found ")[2], f"{seconds:.2f} s", f"{seconds / plain:.1f}×"
