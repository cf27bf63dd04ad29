"""The lines that a build prints, pasted into real build files."""

import functools
import shlex
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path, PureWindowsPath

import pytest
from support import bundles, pages, pasting, programs
from support.programs import LINUX, succeeded

from oplink import __version__, files, process
from oplink.catalog.hosts import WINDOWS
from oplink.packages.java.lines import gradle_repository, maven_url
from oplink.toolchains import jdk

ODD = "Jürgen's R&D #1 100% $HOME ${x}"
ENDINGS = ("", "-linux", "-windows")
STEMS = sorted([f"oplink-loader-{__version__}", *(f"ops-tfjava-0.5.0{e}-1.2.3" for e in ENDINGS)])


def stems(jars):
    return sorted(path.name.rpartition("-")[0] for path in jars if "-" in path.name)


def test_a_windows_path_is_spelt_for_each_tool():
    path = PureWindowsPath(r"C:\my $dist\maven")
    assert maven_url(path) == "file:///C:/my%20%24dist/maven"
    assert "file('C:/my $dist/maven')" in gradle_repository(".gradle", path, ())
    assert r'file("C:/my \$dist/maven")' in gradle_repository(".kts", path, ())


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
    """Gives a group's repository in an odd folder, and the lines for a build file."""
    programs.require_linux()
    top = tmp_path_factory.mktemp("paste")
    made = [bundles.made_up(top, platform=platform) for platform in (WINDOWS, LINUX)]

    def lines(group, file=None, out=top / ODD):
        if file:
            files.write_whole(file, b"<project />" if file.suffix == ".xml" else b"")
        about = {"group": f"oplink.{group}", "project": file and pasting.project_in(file.parent)}
        return [one.text for one in bundles.packed(made, ["maven"], out, cache, **about)[1]]

    return lines


@pytest.fixture(scope="module")
def deployed(lines_for, cache, tmp_path_factory):
    """The address of a web server, to which the manual's one command has deployed a repository."""
    top = tmp_path_factory.mktemp("deploy")
    (top / "served").mkdir()
    lines_for("web", None, top / "dist")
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
        "relative": lines_for("relative", tmp_path / "relative/pom.xml"),
        "absolute": lines_for("absolute"),
        "web": lines_for("web"),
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
        assert stems(fetched) == STEMS


@pytest.mark.real
def test_gradle_resolves_from_a_folder_and_from_a_web_server(lines_for, deployed, cache, tmp_path):
    web = lines_for("web")[2].partition("dependencies")
    scripts = {
        "relative/build.gradle": lines_for("relative", tmp_path / "relative/build.gradle")[0],
        "absolute/build.gradle": lines_for("absolute")[2],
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
        assert stems(installed) == STEMS
