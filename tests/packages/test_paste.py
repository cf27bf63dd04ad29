"""The lines that a build prints, pasted into real build files."""

import functools
import shlex
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PurePosixPath, PureWindowsPath
from xml.etree import ElementTree

import pytest
from support import bundles, pages, programs
from support.programs import LINUX, succeeded

from oplink import __version__, files, process
from oplink.catalog.hosts import WINDOWS
from oplink.packages import formats as packages
from oplink.packages import paste
from oplink.packages.java.pom import Artifact, Publisher
from oplink.packages.packing import Packing, Reader
from oplink.toolchains import jdk

ODD = "Jürgen's R&D #1 100% $HOME ${x}"
JARS = {
    f"oplink-loader-{__version__}.jar",
    f"ops-tfjava-0.5.0-1.2.3-{LINUX}.jar",
    f"ops-tfjava-0.5.0-1.2.3-{WINDOWS}.jar",
    "ops-tfjava-0.5.0-platform-1.2.3-linux-windows.jar",
}


def test_a_windows_path_is_spelt_for_each_tool():
    def lines(tool):
        write = paste.JVM_TOOLS[tool]
        return write(PureWindowsPath(r"C:\my $dist\maven"), [Artifact("a", "1", "g")])[0].text

    assert "<url>file:///C:/my%20%24dist/maven</url>" in lines("maven")
    assert "file('C:/my $dist/maven')" in lines("gradle")
    assert r'file("C:/my \$dist/maven")' in lines("gradle-kotlin")
    assert 'file("C:/my $dist/maven")' in lines("sbt")
    assert 'libraryDependencies += "g" % "a" % "1"' in lines("sbt")


def test_a_path_stays_text_in_a_csproj():
    (lines,) = paste.dotnet(PurePosixPath("../a;$(b) <c>"), [("oplink.core", "2.10.1")])
    project = ElementTree.fromstring(f"<Project>{lines.text}</Project>")
    assert project.findtext("*/RestoreAdditionalProjectSources") == (
        "$(RestoreAdditionalProjectSources);$(MSBuildThisFileDirectory)../a%3B%24(b) <c>"
    )
    assert project.find("*/PackageReference").get("Version") == "[2.10.1]"


class _Manager(SimpleHTTPRequestHandler):
    """A static web server that also takes uploads, as a repository manager does."""

    def do_PUT(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        files.write_whole(Path(self.translate_path(self.path)), data)
        self.send_response(201)
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.fixture(scope="module")
def lines_for(cache, tmp_path_factory):
    """Gives a group's repository in an odd folder, and the lines for a reader."""
    programs.require_linux()
    top = tmp_path_factory.mktemp("paste")
    made = [bundles.made_up(top, platform=platform) for platform in (WINDOWS, LINUX)]

    def lines(group, reader, out=top / ODD):
        packing = Packing(out, cache, Publisher(f"oplink.{group}"))
        done = bundles.packed(made, ["maven"], out, cache, packing.publisher)[0]
        return [one.text for one in packages.lines_to_paste(done, ["maven"], packing, reader)]

    return lines


@pytest.fixture(scope="module")
def deployed(lines_for, cache, tmp_path_factory):
    """The address of a web server, to which the manual's one command has deployed a repository."""
    top = tmp_path_factory.mktemp("deploy")
    (top / "served").mkdir()
    lines_for("web", Reader(), top / "dist")
    commands = "".join(pages.blocks(pages.page("java.md"), "sh")).splitlines()
    (command,) = (line for line in commands if "wagon" in line)
    handler = functools.partial(_Manager, directory=top / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/releases"
        assert "https://repo.example.com/releases" in command
        args = shlex.split(command.replace("https://repo.example.com/releases", url))[1:]
        try:
            succeeded(programs.mvn(args, top, cache))
            shutil.rmtree(top / "dist")
            yield url
        finally:
            server.shutdown()


@pytest.mark.real
def test_maven_resolves_from_a_folder_and_from_a_web_server(lines_for, deployed, cache, tmp_path):
    programs.forget_installed_jars(cache)
    projects = {
        "relative": lines_for("relative", Reader("maven", tmp_path / "relative")),
        "absolute": lines_for("absolute", Reader("maven")),
        "web": lines_for("web", Reader("maven")),
    }
    projects["web"][0] = f"<repository><id>team</id><url>{deployed}</url></repository>"

    def pom(folder, body):
        names = f"<groupId>example</groupId><artifactId>{folder.name}</artifactId>"
        text = f"<project><modelVersion>4.0.0</modelVersion>{names}<version>1</version>{body}"
        files.write_whole(folder / "pom.xml", f"{text}</project>".encode())

    for name, (source, needs, *_) in projects.items():
        pom(
            tmp_path / name,
            f"<repositories>{source}</repositories><dependencies>{needs}</dependencies>",
        )
    modules = "".join(f"<module>{name}</module>" for name in projects)
    pom(tmp_path, f"<packaging>pom</packaging><modules>{modules}</modules>")
    succeeded(programs.mvn(["--strict-checksums", "compile"], tmp_path, cache))
    for name in projects:
        fetched = (cache.root / "tests/maven/oplink" / name).rglob("*.jar")
        assert {path.name for path in fetched} == JARS


@pytest.mark.real
def test_gradle_resolves_from_a_folder_and_from_a_web_server(lines_for, deployed, cache, tmp_path):
    web = lines_for("web", Reader("gradle"))[0].partition("dependencies")
    scripts = {
        "relative/build.gradle": lines_for("relative", Reader("gradle", tmp_path / "relative"))[0],
        "absolute/build.gradle": lines_for("absolute", Reader("gradle"))[0],
        "web/build.gradle": f"repositories {{ maven {{ url = '{deployed}' }} }}\n{web[1]}{web[2]}",
    }
    for name, lines in scripts.items():
        start = "plugins { id 'application' }\napplication.mainClass = 'Main'\n"
        files.write_whole(tmp_path / name, (start + lines).encode())
    (tmp_path / "settings.gradle").write_text("include 'relative', 'absolute', 'web'")
    env = {"JAVA_HOME": str(jdk.pinned(LINUX, cache)), "GRADLE_USER_HOME": str(tmp_path / "home")}
    argv = [programs.fetched("gradle", cache) / "bin/gradle", "--no-daemon", "installDist"]
    succeeded(process.run(argv, cwd=tmp_path, env=env | {"LC_ALL": "C.UTF-8"}, timeout=900))
    for name in ("relative", "absolute", "web"):
        installed = (tmp_path / name / "build/install" / name / "lib").iterdir()
        assert {path.name for path in installed} == {f"{name}.jar", *JARS}
