"""Which of a project's files get which lines. The tests that build projects check their syntax."""

from unittest import mock

import pytest
from support import pasting

from oplink.packages.dotnet import project
from oplink.packages.java import gradle_project, maven_project
from oplink.packages.java.pom import Artifact

OPS = [Artifact("ops", "1", "oplink")]
TF = "<groupId>org.tensorflow</groupId><artifactId>tensorflow-core-api</artifactId>"
USES_TF = f"<dependencies><dependency>{TF}</dependency></dependencies>"
CENTRAL = "<PropertyGroup><ManagePackageVersionsCentrally>{}</ManagePackageVersionsCentrally>"
CENTRAL += "</PropertyGroup>"
CORE = '<ItemGroup><PackageReference Include="oplink.core" /></ItemGroup>'


@pytest.fixture
def top(tmp_path):
    return tmp_path.resolve()


def by_place(lines):
    return {one.where.removeprefix("In "): one.text for one in lines}


def maven(top, texts, folder="."):
    pasting.write(top, {name: f"<project>{text}</project>" for name, text in texts.items()})
    return by_place(maven_project.lines(top / "dist", OPS, top / folder))


def parent(name):
    return f"<parent><artifactId>{name}</artifactId></parent>"


MODULES = "<artifactId>top</artifactId><modules><module>a</module><module>b</module></modules>"


def test_a_module_gets_the_repository_from_its_parent_and_the_nearest_mvn_folder(top):
    texts = {"java/pom.xml": MODULES, "java/b/pom.xml": parent("top"), ".mvn/extensions.xml": ""}
    found = maven(top, texts | {"java/a/pom.xml": parent("top") + USES_TF}, "java/a")
    assert list(found) == ["../pom.xml, under <repositories>", "pom.xml, under <dependencies>"]
    assert "${maven.multiModuleProjectDirectory}/dist<" in found["../pom.xml, under <repositories>"]


def test_modules_with_another_parent_get_the_repository_themselves(top):
    boot = parent("spring-boot-starter-parent")
    assert list(
        maven(top, {"pom.xml": MODULES, "a/pom.xml": boot, "b/pom.xml": boot + USES_TF})
    ) == [
        "a/pom.xml, under <repositories>",
        "b/pom.xml, under <repositories>",
        "b/pom.xml, under <dependencies>",
        "a new file, .mvn/README",
    ]


def test_a_broken_or_unrelated_pom_above_is_passed_over(top):
    found = maven(top, {"pom.xml": "<", "x/pom.xml": MODULES, "x/c/pom.xml": USES_TF}, "x/c")
    assert "${project.basedir}/../../dist" in found["pom.xml, under <repositories>"]


@pytest.mark.parametrize(
    ("of", "wanted"),
    [("*", ["*,!oplink"]), ("*,!a", ["*,!a,!oplink"]), ("*, !oplink", []), ("external:*", [])],
)
def test_only_a_mirror_that_hides_the_folder_is_changed(top, monkeypatch, of, wanted):
    mirror = f"<mirrors><mirror><mirrorOf>{of}</mirrorOf></mirror></mirrors>"
    local = "<localRepository>${user.home}/jars</localRepository>"
    pasting.write(top, {".m2/settings.xml": f'<settings xmlns="x">{local}{mirror}</settings>'})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(top))
    texts = [one.text for one in maven_project.mirror_lines()]
    assert texts == [f"<mirrorOf>{one}</mirrorOf>\n" for one in wanted]


MANAGED = "dependencyResolutionManagement\r\n{\r\n  repositories { mavenCentral() }\r\n}\r\n"


@pytest.mark.parametrize(
    ("settings", "build", "places"),
    [
        (MANAGED, "", ["settings"]),
        (f"\ufeff{MANAGED}", "buildscript { repositories { a() } }", ["settings"]),
        (MANAGED, "publishing { repositories { a() } } // repositories {}", ["settings"]),
        (MANAGED, "x = 'repositories {'", ["settings"]),
        (MANAGED, "repositories.mavenCentral()", ["settings", "build"]),
        (f"{MANAGED} mode = PREFER_SETTINGS", "repositories { a() }", ["settings"]),
        ("pluginManagement { repositories { a() } }", "", ["build"]),
        (f"/* {MANAGED} */", "", ["build"]),
        ("dependencyResolutionManagement { versionCatalogs { } }", "", ["build"]),
    ],
)
def test_gradles_repository_goes_where_the_others_are(top, settings, build, places):
    pasting.write(top, {"settings.gradle.kts": settings, "build.gradle.kts": build})
    found = by_place(gradle_project.lines(top / "dist", OPS, top, ".gradle"))
    assert [name.split(".")[0] for name in found if 'file("dist")' in found[name]] == places
    assert found["build.gradle.kts"].endswith('{\n    implementation("oplink:ops:1")\n}\n')


def test_a_convention_plugin_with_repositories_gets_one_from_the_root(top):
    plugin = "build-logic/src/main/groovy/common.gradle"
    texts = {"settings.gradle": f"{MANAGED}include ':app'", "app/build.gradle": ""}
    pasting.write(top, texts | {plugin: "repositories { a() }"})
    found = by_place(gradle_project.lines(top / "dist", OPS, top / "app", ".gradle"))
    assert list(found) == ["../settings.gradle", f"../{plugin}", "build.gradle"]
    assert "rootProject.file('dist')" in found[f"../{plugin}"]


def dotnet(top, texts, folder="."):
    pasting.write(
        top, {n: t if "sln" in n else f"<Project>{t}</Project>" for n, t in texts.items()}
    )
    return by_place(project.lines(top / "dist", [("oplink.ops", "1.0.0")], top / folder))


MANY = [f"m{number}" for number in range(20)]


def test_a_solution_is_not_read_again_for_each_of_its_projects(top):
    texts = {f"{name}/{name}.csproj": CORE for name in MANY}
    with mock.patch.object(project, "_text", wraps=project._text) as read:
        found = dotnet(top, texts | {"all.sln": "\n".join(f'"{name}"' for name in texts)})
    assert list(found) == ["a new file, nuget.config", *texts]
    assert read.call_count == 2


@pytest.mark.parametrize(
    ("central", "shared", "own", "is_central"),
    [
        (CENTRAL.format("true"), "", "", True),
        ("", CENTRAL.format(" True "), "", True),
        (CENTRAL.format("true"), "", CENTRAL.format("false"), False),
        (CENTRAL.format("true"), CENTRAL.format("false"), "", True),
        ("", "", "", False),
    ],
)
def test_the_version_is_central_if_msbuild_would_take_it_so(top, central, shared, own, is_central):
    texts = {"Directory.Packages.props": central, "a/Directory.Build.props": shared}
    found = dotnet(top, texts | {"a/a.csproj": own}, "a")
    assert ("Version=" not in found["the .csproj"]) == is_central
    assert ("<PackageVersion" in found.get("../Directory.Packages.props", "")) == is_central


def test_a_solution_shares_the_source_and_only_the_hosts_project_gets_the_reference(top):
    listed = '<Project Path="a/a.csproj" /><Project Path="src\\b\\b.vbproj" />'
    found = dotnet(top, {"all.slnx": listed, "a/a.csproj": "", "src/b/b.vbproj": CORE})
    assert list(found) == ["a new file, nuget.config", "src/b/b.vbproj"]
    assert '<add key="oplink" value="dist" />' in found["a new file, nuget.config"]


def test_the_source_is_relative_to_the_project_and_not_to_its_solution(top):
    found = dotnet(top, {"all.sln": '"src\\a\\a.csproj"', "src/a/a.csproj": ""})
    assert "$(MSBuildThisFileDirectory)../../dist<" in found["src/a/a.csproj"]


def test_packages_config_imports_from_the_configured_folder(top):
    setting = '<config><add key="repositoryPath" value="third\\party" /></config>'
    found = dotnet(top, {"a/a.csproj": "", "a/packages.config": "", "nuget.config": setting}, "a")
    targets = "../third/party/oplink.ops.1.0.0/build/oplink.ops.targets"
    assert targets in found["the .csproj, at the end"]
