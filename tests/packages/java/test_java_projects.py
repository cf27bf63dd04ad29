"""The printed lines in real Maven and Gradle builds, before and after an upgrade."""

import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from support import bundles, pages, pasting, programs, releases
from support.programs import LINUX, succeeded
from support.tools import oplink

from oplink import process
from oplink.catalog import lookup
from oplink.hosts import runners
from oplink.toolchains import jdk

pytestmark = pytest.mark.real
HOST = "tfjava-0.3.3"
TENSORFLOW = ("org.tensorflow", "tensorflow-core-api", "0.3.3")
SHADE = """<plugin><artifactId>maven-shade-plugin</artifactId><version>3.6.0</version>
<executions><execution><goals><goal>shade</goal></goals></execution></executions>
<configuration><createDependencyReducedPom>false</createDependencyReducedPom></configuration>
</plugin>"""
BOOT = """<plugin><groupId>org.springframework.boot</groupId>
<artifactId>spring-boot-maven-plugin</artifactId><version>3.3.5</version>
<executions><execution><goals><goal>repackage</goal></goals></execution></executions>
<configuration><layout>ZIP</layout><mainClass>Tokenize</mainClass></configuration></plugin>"""
COMPILER = """<properties><project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
<maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
</properties>"""


def released(*args, env, cwd):
    return oplink(*args, env=env | {"PYTHONPATH": releases.checkout("9af5707") / "src"}, cwd=cwd)


def named(group, name, version="1"):
    return f"<groupId>{group}</groupId><artifactId>{name}</artifactId><version>{version}</version>"


def pom(name, *, parent="", modules=(), needs=None, more=""):
    if parent:
        more += f"<parent>{named('example', 'top')}<relativePath>{parent}</relativePath></parent>"
    if modules:
        listed = "".join(f"<module>{module}</module>" for module in modules)
        more += f"<packaging>pom</packaging><modules>{listed}</modules>"
    return (
        f"<project><modelVersion>4.0.0</modelVersion>{named('example', name)}{more}"
        "<repositories></repositories><dependencies>"
        f"{f'<dependency>{named(*needs)}</dependency>' if needs else ''}</dependencies></project>"
    )


def bundled(*jars):
    """The hash of each file of op libraries in some jars, and in the jars that they hold."""
    found = []
    for jar in jars:
        with zipfile.ZipFile(jar) as archive:
            for name in archive.namelist():
                if name.endswith(".jar"):
                    found += bundled(BytesIO(archive.read(name)))
                elif name.startswith("oplink-bundles/") and name.count("/") > 1 and name[-1] != "/":
                    found.append((name, bundles.sha256(archive.read(name))))
    return sorted(found)


def build_text(command, version, top, cache):
    """Give the printed lines, and the files of the new jar. `top` is the user's home too."""
    args = (f"tensorflow-text=={version}", "--project=.", f"--platform={LINUX}", "--no-verify")
    env = {"HOME": top, "OPLINK_CACHE": cache.root.parent, "PYTHONDONTWRITEBYTECODE": 1}
    before = set(top.glob("dist/maven/**/*.jar"))
    lines = pasting.printed(command("build", *args, "--format=maven", cwd=top, env=env).stdout)
    return lines, bundled(*set(top.glob("dist/maven/**/*.jar")) - before)


def test_maven_modules_behind_a_mirror_make_shaded_and_spring_boot_jars(cache, tmp_path):
    programs.require_linux()
    programs.forget_installed_jars(cache)
    library, top = ("example", "library"), tmp_path / "my project"
    plugins = "<build><finalName>app</finalName><plugins>{}</plugins></build>".format
    source = pages.ROOT / "examples/java/src/main/java/Tokenize.java"
    settings = (
        f"<settings><localRepository>{cache.root / 'tests/maven'}</localRepository><mirrors>"
        f"<mirror><id>central</id><url>{tmp_path.as_uri()}</url><mirrorOf>*</mirrorOf></mirror>"
        "</mirrors></settings>"
    )
    texts = {
        "pom.xml": pom("top", modules=["library", "apps/shaded", "apps/boot"], more=COMPILER),
        "library/pom.xml": pom("library", parent="..", needs=TENSORFLOW),
        "library/src/main/java/Tokenize.java": source.read_text("utf-8"),
        "apps/shaded/pom.xml": pom("shaded", parent="../..", needs=library, more=plugins(SHADE)),
        "apps/boot/pom.xml": pom("boot", parent="../..", needs=library, more=plugins(BOOT)),
        ".m2/settings.xml": settings,
    }
    pasting.write(top, texts)
    apps = [top / "apps" / name / "target/app.jar" for name in ("shaded", "boot")]

    seen = []
    # First the release's packages, then the same version of upstream's, and then another.
    for command, version in ((released, "2.4.3"), (oplink, "2.4.3"), (oplink, "2.4.1")):
        lines, new = build_text(command, version, top, cache)
        commands = pasting.paste(lines, top)
        assert commands == (["mvn clean"] if seen else [])
        # The first run fetches all but oplink's jars, so that the second's mirror can be empty.
        mirror, major = ["-s", ".m2/settings.xml"] * (len(seen) == 1), 4 if seen[1:] else 3
        succeeded(programs.mvn([*mirror, "clean", "package"], top, cache, major=major))
        assert new and new not in seen
        assert [bundled(app) for app in apps] == [new, new]
        seen.append(new)

    programs.forget_installed_jars(cache)
    succeeded(programs.mvn(["compile"], top / "library", cache))  # from inside a module

    (target,) = lookup.select("tensorflow-text==2.4.1", [lookup.host(HOST)], LINUX)
    natives = [
        str(jar) for jar in runners.class_path(target.host, LINUX, cache) if LINUX in jar.name
    ]
    java = [jdk.program(jdk.pinned(LINUX, cache), "java", LINUX), f"-Duser.home={tmp_path}"]
    for start in (
        ["-cp", ":".join([str(apps[0]), *natives]), "Tokenize"],
        [f"-Dloader.path={','.join(natives)}", "-jar", apps[1]],
    ):
        finished = process.run([*java, *start, target.answers_folder / pages.MODEL.name])
        assert pages.expected_ids() in succeeded(finished).splitlines()


@pytest.mark.parametrize("major", [3, 4])
def test_maven_finds_the_repository_whatever_the_projects_folder_is_named(major, cache, tmp_path):
    programs.forget_installed_jars(cache)
    names = ["My%20Project", "Łukasz Nowak", "Łukasz%20Nowak", "100% #1"]
    for number, name in enumerate(names):
        top = tmp_path / name
        pasting.write(top, {"pom.xml": pom(f"app{number}", more="<properties></properties>")})
        about = {"group": f"oplink.g{number}", "project": pasting.project_in(top)}
        _, lines = bundles.packed([bundles.made_up(top)], ["maven"], top / "dist", cache, **about)
        pasting.paste(lines, top)
    pasting.write(tmp_path, {"pom.xml": pom("top", modules=names)})
    succeeded(programs.mvn(["compile"], tmp_path, cache, major=major))
    assert len(list(cache.root.glob("tests/maven/oplink/g*/*-windows/*/*.jar"))) == len(names)


APPLICATION = "plugins { id 'application' }\napplication.mainClass = 'Main'\n"
NEEDS_TENSORFLOW = f"dependencies {{ implementation '{':'.join(TENSORFLOW)}' }}\n"


def team_repository(top):
    """It stands for the repository that has TensorFlow, and gives the lines that name it."""
    folder = "team/org/tensorflow/tensorflow-core-api/0.3.3/tensorflow-core-api-0.3.3"
    model = f"<project><modelVersion>4.0.0</modelVersion>{named(*TENSORFLOW)}</project>"
    pasting.write(top, {f"{folder}.pom": model})
    zipfile.ZipFile(top / f"{folder}.jar", "w").close()
    return f'repositories {{ maven {{ url = uri("{(top / "team").as_uri()}") }} }}\n'


def test_gradle_upgrades_with_its_repositories_in_the_settings(cache, tmp_path):
    team = team_repository(tmp_path)
    settings = f"rootProject.name = 'app'\ndependencyResolutionManagement {{ {team} }}\n"
    texts = {"settings.gradle": settings, "build.gradle": APPLICATION + NEEDS_TENSORFLOW}
    pasting.write(tmp_path, texts)
    seen = []
    for command, version in ((released, "2.4.3"), (oplink, "2.4.3"), (oplink, "2.4.1")):
        lines, wanted = build_text(command, version, tmp_path, cache)
        pasting.paste(lines, tmp_path)
        succeeded(programs.gradle(["installDist"], tmp_path, cache))
        assert wanted and wanted not in seen
        assert bundled(*tmp_path.glob("build/install/app/lib/*.jar")) == wanted
        seen.append(wanted)


def test_gradle_resolves_wherever_a_build_keeps_its_repositories(cache, tmp_path):
    team = team_repository(tmp_path)
    managed = "dependencyResolutionManagement {{\n{}\n{}}}\n".format
    strict = "repositoriesMode.set(RepositoriesMode.FAIL_ON_PROJECT_REPOS)"
    both = "include('app', 'libs:ml')\n"
    app = APPLICATION + "dependencies { implementation project(':libs:ml') }\n"
    library = "plugins { id 'java-library' }\n" + NEEDS_TENSORFLOW
    modules = {"app/build.gradle": app, "libs/ml/build.gradle": library}
    builds = {
        "strict": {
            "settings.gradle.kts": both.replace("'", '"') + managed(strict, team),
            "app/build.gradle": app,
            "libs/ml/build.gradle.kts": "plugins { `java-library` }\n"
            f'dependencies {{ implementation("{":".join(TENSORFLOW)}") }}\n',
        },
        "mixed": {"settings.gradle": both + managed("", team), **modules}
        | {"app/build.gradle": app + team},
        "own": {"settings.gradle": both, **{name: text + team for name, text in modules.items()}},
        "root": {
            "settings.gradle": "include 'app'\n",
            "app/build.gradle": "application.mainClass = 'Main'\n",
            "build.gradle": f"subprojects {{ apply plugin: 'application'\n{team}"
            f"{NEEDS_TENSORFLOW} }}\n",
        },
    }
    out, made = tmp_path / "Jürgen's $dist", bundles.made_up(tmp_path)
    for name, texts in builds.items():
        project = pasting.project_in(pasting.write(tmp_path / name, texts))
        _, lines = bundles.packed([made], ["maven"], out, cache, project=project)
        pasting.paste(lines, tmp_path / name)
    pasting.write(tmp_path, {"settings.gradle": "".join(f"includeBuild '{n}'\n" for n in builds)})
    succeeded(programs.gradle([f":{name}:app:installDist" for name in builds], tmp_path, cache))
    wanted = {path.name for path in out.rglob("*.jar")}
    for name in builds:
        found = {path.name for path in Path(tmp_path, name).glob("app/build/install/app/lib/*")}
        assert found - {"app.jar", "ml.jar"} == {*wanted, "tensorflow-core-api-0.3.3.jar"}, name
