"""oplink's packages that a project names, and the files that its build tool would take."""

import pytest
from support import bundles
from support.project_files import API, csproj, dependency, parent, pom, reference, uses, written

from oplink.bundles.manifest import encode
from oplink.bundles.pack import write_zip
from oplink.cache.store import Cache
from oplink.packages import shipped
from oplink.projects.read import read_project

pytestmark = pytest.mark.usefixtures("isolated")
NAME, WINDOWS = "ops-tfjava-0.5.0", "windows-x86_64"
JAR = f"acme/{NAME}/1/{NAME}-1-{WINDOWS}.jar"
BOTH = f"acme/{NAME}-platform/1/{NAME}-platform-1.pom"
HOST = f"api 'org.tensorflow:{API}:0.5.0'"


def needs(*entries):
    return f"<dependencies>{dependency(API, '0.5.0')}\n{''.join(entries)}</dependencies>"


def named(path):
    return [(one.name, [*map(str, one.files)]) for one in read_project(path).packages]


def ours(version="1"):
    return dependency(f"acme:{NAME}", version, f"<classifier>{WINDOWS}</classifier>")


def test_maven_takes_a_jar_from_its_local_repository_before_the_projects(tmp_path):
    url = "<url>file:///${project.basedir}/my%20dist</url>"
    source = f"<repositories><repository>{url}</repository></repositories>"
    version = "<properties><v>1</v></properties>"
    path = written({"pom.xml": pom(source, version, needs(ours("${v}")))}, tmp_path)
    (package,) = read_project(path).packages
    assert (package.name, package.place.line, package.files) == (f"acme:{NAME}:1:{WINDOWS}", 5, ())
    local = "<settings><localRepository>${user.home}/jars</localRepository></settings>"
    for place in ("my dist", "home/jars"):
        written({f"{place}/{JAR}": "", "home/.m2/settings.xml": local}, tmp_path)
        assert read_project(path).packages[0].files == (tmp_path / place / JAR,)


def test_a_parent_is_found_in_the_local_repository_of_the_settings(tmp_path):
    local = f"<settings><localRepository>{tmp_path}/jars</localRepository></settings>"
    files = {"app/pom.xml": pom(parent("<version>1</version>")), "home/.m2/settings.xml": local}
    files["jars/x/top/1/top-1.pom"] = pom(uses(API, "1.1.0"), name="top")
    assert read_project(written(files, tmp_path)).found.host.name == "tfjava-1.1.0"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        (
            "build.gradle",
            "repositories { maven { url = uri(file('dist')) } }\next.v = '1'\n"
            f'{HOST}\napi "acme:{NAME}-platform:$v"',
        ),
        (
            "build.sbt",
            'resolvers += "oplink" at (baseDirectory.value / "dist").toURI.toString\n'
            f'libraryDependencies += "org.tensorflow" % "{API}" % "0.5.0"\n'
            f'libraryDependencies += "acme" % "{NAME}-platform" % "1"',
        ),
    ],
)
def test_a_package_of_several_platforms_stands_for_their_jars(file, text, tmp_path):
    files = {file: text, f"dist/{BOTH}": pom(needs(ours())), f"dist/{JAR}": ""}
    path = written(files, tmp_path)
    assert named(path) == [(f"acme:{NAME}-platform:1", [str(tmp_path / "dist" / JAR)])]


def test_gradle_has_a_servers_jar_in_its_cache(tmp_path):
    kept = f"home/.gradle/caches/modules-2/files-2.1/acme/{NAME}/1/ab/{NAME}-1-{WINDOWS}.jar"
    path = written({"build.gradle": f"{HOST}\napi 'acme:{NAME}:1:{WINDOWS}'", kept: ""}, tmp_path)
    assert named(path)[0][1] == [str(tmp_path / kept)]


def test_nuget_takes_what_it_has_kept_before_a_source(tmp_path):
    name = "oplink.ops.core-2.10.1"
    core, ops = reference("oplink.core", 'Version="2.10.1"'), reference(name, 'Version="[1.0.0]"')
    source = '<packageSources><add key="a" value="..\\dist" /></packageSources>'
    config = f"<configuration>{source}</configuration>"
    path = written({"a/a.csproj": csproj(core, ops), "a/NuGet.Config": config}, tmp_path)
    for place in ("dist", f"home/.nuget/packages/{name}/1.0.0"):
        file = written({f"{place}/{name}.1.0.0.nupkg": ""}, tmp_path)
        assert named(path) == [("oplink.core 2.10.1", []), (f"{name} [1.0.0]", [str(file)])]


def test_a_fat_jar_and_a_nuget_package_give_their_libraries_back(tmp_path):
    made = bundles.made_up(tmp_path, libraries={"lib/a b.dll": b"code"})
    (nupkg,) = bundles.packed([made], ["nupkg"], tmp_path, Cache())[0][0].packages
    members = {"manifest.json": encode(made.manifest)}
    members |= {"lib/a b.dll": b"code", "lib/helper.dll": b""}
    write_zip(tmp_path / "ops", {f"oplink-bundles/b/{n}": data for n, data in members.items()})
    inner = {f"BOOT-INF/lib/{NAME}-1.jar": tmp_path / "ops", "manifest.json": b"the application's"}
    write_zip(tmp_path / "app.jar", inner | {f"BOOT-INF/lib/{API}-0.5.0.jar": b""})
    (fat,) = read_project(tmp_path / "app.jar").packages
    for package in (*fat.files, nupkg):
        ((manifest, folder),) = shipped.unpack(package, tmp_path / package.suffix)
        assert (folder / manifest.libraries[0].file).read_bytes() == b"code"
