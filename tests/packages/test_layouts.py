"""Which of a project's files get which lines. The tests that build projects check their syntax."""

import re

import pytest
from support import bundles, pasting

from oplink.packages.dotnet import lines as dotnet_lines
from oplink.packages.java import lines as java_lines
from oplink.packages.java.pom import Artifact
from oplink.packages.packing import Packed, Packing
from oplink.projects.read import read_project

JAR = Artifact("ops-tfjava-0.5.0", "1", "oplink")
NUPKG = Artifact("oplink.ops.core-2.10.1", "1.0.0")
TF = "<groupId>org.tensorflow</groupId><artifactId>tensorflow-core-api</artifactId>"
USES_TF = f"<dependencies><dependency>{TF}</dependency></dependencies>"
CENTRAL = "<PropertyGroup><ManagePackageVersionsCentrally>{}</ManagePackageVersionsCentrally>"
CENTRAL += "</PropertyGroup>"
CORE = '<ItemGroup><PackageReference Include="oplink.core" /></ItemGroup>'
NEW_CONFIG = "a new file, nuget.config"
USERS = "home/.nuget/NuGet/NuGet.Config"


@pytest.fixture
def top(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path.resolve() / "home"))
    monkeypatch.setenv("APPDATA", str(tmp_path.resolve() / "home/.nuget"))
    monkeypatch.setenv("PROGRAMFILES(X86)", str(tmp_path))
    return tmp_path.resolve()


def printed(module, artifact, top, folder="."):
    packed = Packed(bundles.made_up(top).manifest, (), artifact=artifact)
    packing = Packing(top / "dist", None, project=pasting.project_in(top / folder))
    found = dict.fromkeys(module.lines_to_paste([packed], packing))
    return [one for one in found if not one.where.startswith("Before")]


def by_place(lines):
    return {one.where.removeprefix("In "): one.text for one in lines}


def maven(top, texts, folder="."):
    pasting.write(top, {name: f"<project>{text}</project>" for name, text in texts.items()})
    return by_place(printed(java_lines, JAR, top, folder))


def module(name, needs=""):
    needed = USES_TF.replace(TF, f"<artifactId>{needs}</artifactId>")
    return f"<artifactId>{name}</artifactId><parent><artifactId>top</artifactId></parent>{needed}"


@pytest.mark.parametrize("tag", ["module", "subproject"])
def test_each_module_that_gets_the_jars_names_the_repository_from_its_folder(tag, top):
    listed = "".join(f"<{tag}>{name}</{tag}>" for name in ("a", "apps/b", "c", "d"))
    texts = {"pom.xml": f"<artifactId>top</artifactId><{tag}s>{listed}</{tag}s>"}
    texts |= {"a/pom.xml": module("a") + USES_TF, "apps/b/pom.xml": module("b", "c")}
    found = maven(top, texts | {"c/pom.xml": module("c", "a"), "d/pom.xml": module("d")}, "a")
    sources = [f"{name}pom.xml, under <repositories>" for name in ("", "../apps/b/", "../c/")]
    assert list(found) == [*sources, "pom.xml, under <dependencies>"]
    assert "${project.basedir}/../../dist/maven<" in found[sources[1]]


def test_a_broken_or_unrelated_pom_above_is_skipped(top):
    other = "<modules><module>a</module></modules>"
    found = maven(top, {"pom.xml": "<", "x/pom.xml": other, "x/c/pom.xml": USES_TF}, "x/c")
    assert "${project.basedir}/../../dist" in found["pom.xml, under <repositories>"]


@pytest.mark.parametrize(
    ("of", "wanted"),
    [("*", ["*,!oplink"]), ("*,!a", ["*,!a,!oplink"]), ("*, !oplink", []), ("external:*", [])],
)
def test_only_a_mirror_that_hides_the_folder_is_changed(top, of, wanted):
    mirror = f"<mirrors><mirror><mirrorOf>{of}</mirrorOf></mirror></mirrors>"
    found = maven(top, {"pom.xml": "", "home/.m2/settings.xml": mirror})
    assert list(found.values())[2:] == [f"<mirrorOf>{one}</mirrorOf>\n" for one in wanted]


def ours(name, more=""):
    names = f"<groupId>oplink</groupId><artifactId>{name}</artifactId>"
    return f"<dependency>{names}<version>0.9</version>{more}</dependency>\n"


OLD = "ops-tfjava-0.4.2-for-model-4976fd14"
UPGRADES = {
    "pom.xml": "<project><repositories></repositories><dependencies>\n"
    + "".join(ours(OLD, f"<classifier>{name}</classifier>") for name in ("windows", "linux"))
    + ours("other-tfjava-0.5.0")
    + "</dependencies></project>",
    "build.gradle": f"dependencies {{\napi 'oplink:{OLD}:0.9:windows'\n"
    "api 'oplink:other-tfjava-0.5.0:0.9' }\n",
    "a.csproj": '<Project>\n<PackageReference Include="oplink.ops.core-2.9.3" Version="0.9" />\n'
    '<PackageReference Include="oplink.other.core-2.10.1" Version="0.9" /></Project>',
}


@pytest.mark.parametrize("name", UPGRADES)
def test_the_lines_replace_the_recipes_package_and_then_there_are_none(name, top):
    writer = (dotnet_lines, NUPKG) if name == "a.csproj" else (java_lines, JAR)
    pasting.write(top, {name: UPGRADES[name], USERS: "<configuration />"})
    lines = printed(*writer, top)
    assert any(one.where.startswith(f"In {name}, line 2, in place of oplink") for one in lines)
    pasting.paste(lines, top)
    named = [one.name for one in pasting.project_in(top).packages]
    assert [one.strip("]").endswith((":1", "1.0.0")) for one in named] == [True, False]
    assert printed(*writer, top) == []


MANAGED = "dependencyResolutionManagement\r\n{\r\n  repositories { mavenCentral() }\r\n}\r\n"


@pytest.mark.parametrize(
    ("settings", "build", "places"),
    [
        (MANAGED, "", ["settings"]),
        (f"\ufeff{MANAGED}", "buildscript { repositories { a() } }", ["settings"]),
        (MANAGED, "publishing { repositories { a() } } // repositories {}", ["settings"]),
        (MANAGED, 'x = "repositories {"', ["settings"]),
        (MANAGED, "repositories.mavenCentral()", ["settings", "build"]),
        (f"{MANAGED} mode = PREFER_SETTINGS", "repositories { a() }", ["settings"]),
        ("pluginManagement { repositories { a() } }", "", ["build"]),
        (f"/* {MANAGED} */", "", ["build"]),
        ("dependencyResolutionManagement { versionCatalogs { } }", "", ["build"]),
    ],
)
def test_gradles_repository_goes_where_the_others_are(top, settings, build, places):
    pasting.write(top, {"settings.gradle.kts": settings, "build.gradle.kts": build})
    found = by_place(printed(java_lines, JAR, top))
    assert [name.split(".")[0] for name in found if 'file("dist/maven")' in found[name]] == places
    assert found["build.gradle.kts"].endswith(f'{{\n    implementation("{JAR}")\n}}\n')


def test_a_convention_plugin_with_repositories_gets_one_from_the_root(top):
    plugin = "build-logic/src/main/groovy/common.gradle"
    texts = {"settings.gradle": f"{MANAGED}include ':app'", "app/build.gradle": ""}
    pasting.write(top, texts | {plugin: "repositories { a() }"})
    found = by_place(printed(java_lines, JAR, top, "app"))
    assert list(found) == ["../settings.gradle", f"../{plugin}", "build.gradle"]
    assert "rootProject.file('dist/maven')" in found[f"../{plugin}"]


def test_sbt_gets_a_resolver_once(top):
    pasting.write(top, {"build.sbt": ""})
    pasting.paste(printed(java_lines, JAR, top), top)
    assert '(baseDirectory.value / "dist/maven")' in (top / "build.sbt").read_text()
    assert [one.name for one in pasting.project_in(top).packages] == [str(JAR)]
    assert printed(java_lines, JAR, top) == []


def test_each_sbt_project_keeps_its_dependency(top):
    line = f'libraryDependencies += "oplink" % "{JAR.name}" % "0.9"\n'
    pasting.write(top, {"build.sbt": "", "a/build.sbt": line, "b/build.sbt": line})
    found = [where.partition(" of ")[0] for where in by_place(printed(java_lines, JAR, top))]
    assert found == [*(f"{name}/build.sbt, line 1, in place" for name in "ab"), "build.sbt"]


def test_each_gradle_project_with_a_lock_is_locked_again(top):
    names = ("settings.gradle", "build.gradle", "gradle.lockfile", "b/build.gradle")
    pasting.write(top, dict.fromkeys((*names, "a/build.gradle", "a/gradle.lockfile"), ""))
    found = by_place(printed(java_lines, JAR, top))
    locking = {where for where in found if found[where] == "gradle dependencies --write-locks\n"}
    assert locking == {"Then run", "Then, in a, run"}


@pytest.mark.parametrize("script", ["build.gradle", "build.gradle.kts"])
def test_the_lines_for_a_gradle_catalog_go_to_the_build_that_has_it(script, top):
    catalog = "# it's ours\n[libraries]\ntf = 'org.tensorflow:tensorflow-core-api:0.5.0'"
    pasting.write(top, {script: "api(libs.tf)", "gradle/libs.versions.toml": catalog})
    packed = Packed(bundles.made_up(top).manifest, (), artifact=JAR)
    packing = Packing(top / "dist", None, project=read_project(top / "gradle/libs.versions.toml"))
    assert [*java_lines.lines_to_paste([packed], packing)][:-1] == printed(java_lines, JAR, top)


def dotnet(top, texts, folder="."):
    texts[USERS] = '<packageSources><add key="public" value="https://a" /></packageSources>'
    pasting.write(
        top, {n: t if "sln" in n else f"<Project>{t}</Project>" for n, t in texts.items()}
    )
    return by_place(printed(dotnet_lines, NUPKG, top, folder))


def rules(text):
    return re.findall(r'<packageSource key="(.+)">\s+<package pattern="(.+)"', text)


def test_only_the_folder_may_serve_oplinks_ids_and_every_other_source_keeps_the_rest(top):
    more = "<RestoreAdditionalProjectSources>lib</RestoreAdditionalProjectSources>"
    text = dotnet(top, {"a.csproj": f"<PropertyGroup>{more}</PropertyGroup>"})[NEW_CONFIG]
    assert rules(text) == [("public", "*"), ("source-1", "*"), ("oplink", "oplink.*")]
    assert '<add key="source-1" value="lib" />' in text
    mapping = '<packageSource key="public"><package pattern="A.*" /></packageSource>'
    found = dotnet(top, {"nuget.config": f"<packageSourceMapping>{mapping}</packageSourceMapping>"})
    assert rules(found["nuget.config, under <packageSourceMapping>"]) == [("oplink", "oplink.*")]


def test_a_recipe_whose_name_only_starts_alike_keeps_its_package(top):
    other = CORE.replace("oplink.core", "oplink.ops.more.core-2.10.1")
    assert list(dotnet(top, {"a.csproj": other})) == [NEW_CONFIG, "a.csproj"]


def test_where_nuget_has_never_run_the_lines_ask_for_its_sources(top):
    pasting.write(top, {"a.csproj": "<Project />"})
    assert "dotnet nuget list source" in by_place(printed(dotnet_lines, NUPKG, top))[NEW_CONFIG]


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
    assert ("Version=" not in found["a.csproj"]) == is_central
    assert ("<PackageVersion" in found.get("../Directory.Packages.props", "")) == is_central


def test_a_solution_shares_the_source_and_only_the_hosts_project_gets_the_reference(top):
    listed = '<Project Path="a/a.csproj" /><Project Path="src\\b\\b.vbproj" />'
    found = dotnet(top, {"all.slnx": listed, "a/a.csproj": "", "src/b/b.vbproj": CORE})
    assert list(found) == [NEW_CONFIG, "src/b/b.vbproj"]
    assert '<add key="oplink" value="dist" />' in found[NEW_CONFIG]


def test_packages_config_imports_from_the_configured_folder(top):
    setting = '<config><add key="repositoryPath" value="third\\$(party)" /></config>'
    found = dotnet(top, {"a/a.csproj": "", "a/packages.config": "", "nuget.config": setting}, "a")
    targets = f"../third/%24(party)/{NUPKG.name}.1.0.0/build/{NUPKG.name}.targets"
    assert targets in found["a.csproj, at the end"]


def test_a_damaged_file_beside_the_project_does_not_fail_a_finished_build(top, monkeypatch):
    monkeypatch.chdir(top)
    pasting.write(top, {"a/a.csproj": "<Project />", "a/nuget.config": "<"})
    project = pasting.project_in(top / "a")
    _, lines = bundles.packed([bundles.made_up(top)], ["nupkg"], top, project=project)
    assert "the .csproj" in by_place(lines)
