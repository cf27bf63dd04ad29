"""Projects that invite a wrong host. Each gets the one that its build uses, or a refusal."""

import csv
import re
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.project_files import (
    API,
    ENGINE,
    IMPORT,
    PLATFORM,
    csproj,
    dependency,
    found_in,
    manages,
    parent,
    pom,
    profile,
    reference,
    survives_damage,
    tf,
    uses,
    written,
)

from oplink.errors import UsageError

pytestmark = pytest.mark.usefixtures("isolated")
DATA = Path(__file__).parents[1] / "data" / "projects"
with (DATA / "answers.tsv").open(encoding="utf-8") as _table:
    ANSWERS = {row[0]: row[1] for row in list(csv.reader(_table, delimiter="\t"))[1:]}

OLD, NEW = "tfjava-0.5.0", "tfjava-1.1.0"
BOTH, UNKNOWN = "--host tfjava-0.5.0 or --host tfjava-1.1.0", "only the build can tell"
G, K, S, X = "build.gradle", "build.gradle.kts", "settings.gradle", "pom.xml"
TF = f"org.tensorflow:{PLATFORM}"
BY_PROPERTY = uses(API, "${tf.version}")
CATALOG = f'[libraries]\ntf = "{TF}:1.1.0"\n'
TOML = "gradle/libs.versions.toml"
CORE = "oplink.core"
BY_TF = reference(CORE, 'Version="$(Tf)"')
ITEM = "<ItemGroup><PackageReference {}/></ItemGroup>"
SYS = (
    '[[package]]\nname = "tensorflow-sys"\nversion = "{}"\n[[package]]\nname = "a"\nversion = "1"\n'
)
CRATE = '[package]\nname = "a"\n'


def modules(*names):
    return f"<modules>{''.join(f'<module>{name}</module>' for name in names)}</modules>"


def configured(options):
    return {X: pom(tf("0.5.0"), BY_PROPERTY), ".mvn/maven.config": options}


def sbt(version):
    return f'libraryDependencies += "org.tensorflow" % "{PLATFORM}" % {version}\n'


def sets(version, condition=""):
    return f"<PropertyGroup><Tf {condition}>{version}</Tf></PropertyGroup>"


# The files, of which the first is named; and the host, or words of the refusal.
MAVEN = {
    "-D with a space": (configured("-D tf.version=1.1.0"), NEW),
    "--define with an equals sign": (configured("--define=tf.version=1.1.0"), NEW),
    "a quoted option": (configured('-B "-Dtf.version=1.1.0"'), NEW),
    "an option in a comment": (configured("# -Dtf.version=1.1.0"), OLD),
    "the user's settings": (
        {X: pom(tf("0.5.0"), BY_PROPERTY),
         "home/.m2/settings.xml": f"<settings>{profile('a', tf('1.1.0'))}</settings>"}, BOTH,
    ),
    "settings that the options name": (
        configured("-B -s ci.xml")
        | {"ci.xml": f"<settings>{profile('a', tf('1.1.0'))}</settings>"}, BOTH,
    ),
    "Maven 4's properties": (
        configured("") | {".mvn/maven-user.properties": "tf.version=1.1.0"}, BOTH,
    ),
    "another POM that the options name": (configured("-f other.xml"), "another POM"),
    "options that only start alike": (configured("-fae --show-version"), OLD),
    "two profiles together": (
        {X: pom(tf("0.5.0"), profile("a", BY_PROPERTY), profile("b", tf("1.1.0")))}, BOTH,
    ),
    "the one default profile": (
        {X: pom(tf("0.5.0"), BY_PROPERTY, profile(
            "a", "<activation><activeByDefault>true</activeByDefault></activation>" + tf("1.1.0")
        ))},
        NEW,
    ),
    "a default profile that is turned off": (
        configured("-P!a") | {X: pom(tf("0.5.0"), BY_PROPERTY, profile(
            "a", "<activation><activeByDefault>true</activeByDefault></activation>" + tf("1.1.0")
        ))}, BOTH,
    ),
    "a profile over a parent that is not at hand": (
        {X: pom(parent(), profile("a", tf("1.1.0")), BY_PROPERTY)}, UNKNOWN,
    ),
    "a child over its parent's profile": (
        {f"a/{X}": pom(parent(), tf("1.1.0"), BY_PROPERTY),
         X: pom(profile("a", tf("0.5.0")), name="top")}, NEW,
    ),
    "a duplicate in management": (
        {X: pom(manages(API, "0.5.0"), manages(API, "1.1.0"), uses(API))}, BOTH,
    ),
    "a version over management": ({X: pom(manages(API, "0.5.0"), uses(API, "1.1.0"))}, NEW),
    "management of what the platform brings": (
        {X: pom(manages(API, "1.1.0"), uses(PLATFORM, "0.5.0"))}, BOTH,
    ),
    "management of DJL's engine": (
        {X: pom(manages(ENGINE, "0.36.0"),
                uses("ai.djl.tensorflow:tensorflow-model-zoo", "0.27.0"))},
        "djl-0.36.0",
    ),
    "management of legacy's JNI": (
        {X: pom(manages("libtensorflow_jni", "1.15.0"), uses("tensorflow", "1.12.0"))}, "more than",
    ),
    "a BOM over what the framework brings": (
        {X: pom(manages("x:bom", "2", IMPORT), uses("tensorflow-framework", "0.5.0")),
         "home/.m2/repository/x/bom/2/bom-2.pom": pom(manages(API, "1.1.0"), name="bom")}, NEW,
    ),
    "a BOM of the build in another version": (
        {X: pom(modules("a", "b"), name="top"),
         f"a/{X}": pom(parent(), manages("x:bom", "1", IMPORT), uses(API)),
         f"b/{X}": pom("<version>2</version>", manages(API, "1.1.0"), name="bom")}, "no version",
    ),
    "a version that is not at hand beside one that is": (
        {X: pom(parent(), f"<dependencies>{dependency(API)}"
                          f"{dependency('tensorflow-framework', '0.5.0')}</dependencies>")},
        "no version",
    ),
    "a parent of a revision": (
        {f"a/{X}": pom(parent("<version>${revision}</version>"), BY_PROPERTY),
         X: pom("<version>${revision}</version>", tf("1.1.0"), name="top")}, NEW,
    ),
    "a module that a property names": (
        {X: pom(modules("${m}"), uses(API, "0.5.0"))}, "line 2: the module .* is not here",
    ),
    "a profile's module": (
        {X: pom(profile("a", modules("a/b.xml")), uses(API, "0.5.0")),
         "a/b.xml": pom(uses(API, "1.1.0"))}, BOTH,
    ),
    "DJL in one module and TF Java in another": (
        {X: pom(modules("a"), uses(ENGINE, "0.36.0")), f"a/{X}": pom(uses(API, "1.1.0"))}, "more",
    ),
    "an artifact that a property names": (
        {X: pom(uses(API, "0.5.0"), uses("${a}", "1.1.0"))}, UNKNOWN,
    ),
    "a prefix with no namespace": ({X: pom("<Xlint:all/>&nbsp;", uses(API, "1.1.0"))}, NEW),
    "an encoding that is not the file's": (
        {X: '<?xml version="1.0" encoding="UTF-16"?>' + pom(uses(API, "1.1.0"))}, NEW,
    ),
}  # fmt: skip

GRADLE = {
    "a rule for the group": (
        {G: f"api '{TF}:1.1.0'\n\n\nall {{ eachDependency {{ if (it.requested.group == g)"
            " it.useVersion '0.5.0' } }"}, "line 4: the script has a rule",
    ),
    "a rule for another group": (
        {G: f"api '{TF}:1.1.0'\n\n\napi('com.a:b') {{\n version {{ strictly '2' }} }}"}, NEW,
    ),
    "a rule far from its subject": (
        {K: f'api("{TF}:0.5.0") {{\n a = 1\n b = 2\n because("see.it")\n version {{ }} }}'},
        "line 5: the script has a rule",
    ),
    "a rule for every group but one": (
        {G: f"api '{TF}:1.1.0'\nif (g != 'com.a') {{\n it.useVersion v }}"}, "has a rule",
    ),
    "a rule for a version": (
        {G: f"api '{TF}:1.1.0'\nif (v == '1.1.0') {{\n it.useVersion w }}"}, "has a rule",
    ),
    "a rule in a block for another group": (
        {G: f"api '{TF}:1.1.0'\nif (g == 'com.a') {{\n a {{ }}\n b()\n it.useVersion v }}"}, NEW,
    ),
    "a substitute": (
        {G: f"api '{TF}:1.1.0'\nsubstitute module('{TF}') using module('a:b:1')"}, "has a rule",
    ),
    "a substitute for another": (
        {K: f'api("{TF}:1.1.0")\nsubstitute(module("a:b")).using(module("a:c:1"))'}, NEW,
    ),
    "a plugin's file of versions": (
        {G: f"api '{TF}:0.5.0'", "versions.props": "a:b = 1\norg.tensorflow:* = 1.1.0"},
        "versions.props, line 2",
    ),
    "what only the build itself uses": (
        {G: f"buildscript {{ dependencies {{ classpath '{TF}:0.5.0' }} }}"}, "Found no",
    ),
    "a strict version on an alias": (
        {K: 'api(libs.tf) {\n  version { strictly("0.5.0") }\n}', TOML: CATALOG}, "has a rule",
    ),
    "a forced version in the root": (
        {f"a/{G}": f"api '{TF}:0.5.0'", S: "include 'a'",
         G: f"allprojects {{ configurations.all {{ resolutionStrategy.force '{TF}:1.1.0' }} }}"},
        BOTH,
    ),
    "coordinates that the root names": (
        {f"a/{G}": f"api '{TF}:0.5.0'\nruntimeOnly deps.tf", S: "include 'a'",
         G: f"ext.deps = [tf: '{TF}:1.1.0']"}, BOTH,
    ),
    "coordinates in the properties": ({G: "api tf", "gradle.properties": f"tf={TF}:1.1.0"}, NEW),
    "the root's own dependency": (
        {f"a/{G}": f"api '{TF}:0.5.0'", S: "include 'a'", G: f"api '{TF}:1.1.0'"}, OLD,
    ),
    "a project that raises the version": (
        {f"a/{G}": f"api '{TF}:0.5.0'\napi project(':b')", S: "", f"b/{G}": f"api '{TF}:1.1.0'"},
        BOTH,
    ),
    "projects that a loop includes": (
        {G: f"api '{TF}:0.5.0'", S: "dirs.each { include it }", f"x/y/{K}": f'api("{TF}:1.1.0")'},
        BOTH,
    ),
    "a project outside": ({G: f"api '{TF}:0.5.0'", S: "includeFlat 'b'"}, "outside its folder"),
    "a build of its own below": (
        {G: f"api '{TF}:0.5.0'", S: "", f"b/{S}": "", f"b/{G}": f"api '{TF}:1.1.0'"}, OLD,
        "files disagree",
    ),
    "a convention plugin": (
        {K: f'api("{TF}:0.5.0")', f"{S}.kts": 'pluginManagement { includeBuild("logic") }',
         f"logic/{K}": "plugins { `kotlin-dsl` }", TOML: CATALOG,
         "logic/src/main/kotlin/ml.gradle.kts": 'add("api", libs.findLibrary("tf").get())'}, BOTH,
    ),
    "a BOM that raises DJL": (
        {G: f"api platform('ai.djl:bom:0.36.0')\napi '{ENGINE}:0.27.0'"}, "more than one",
    ),
    "Spring's set of versions": (
        {G: f"api '{TF}:0.5.0'\ndependencySet(group: 'org.tensorflow', version: '1.1.0') {{ }}"},
        "line 2: only the build",
    ),
    "Spring Boot, with an exclusion": (
        {G: "plugins { id 'org.springframework.boot' version '3.4.0' }\ngroup = 'org.tensorflow'\n"
            "version = '1.0.0'\n"
            f"api('{TF}:1.1.0') {{ exclude group: 'org.tensorflow', module: 'a' }}",
         S: "dependencyResolutionManagement { repositories { mavenCentral() } }"}, NEW,
    ),
    "artifacts in a loop": (
        {G: f"api '{TF}:0.5.0'\nall.each {{ api \"org.tensorflow:tensorflow-core-$it:1.1.0\" }}"},
        UNKNOWN,
    ),
    "a parameter": (
        {G: f"ext.v = '0.5.0'\ndef add(v) {{ api \"{TF}:$v\" }}\nadd('1.1.0')"}, UNKNOWN,
    ),
    "a closure's parameter": (
        {G: f"ext.v = '0.5.0'\nall.each {{ v -> api \"{TF}:$v\" }}"}, UNKNOWN,
    ),
    "a value that goes on": ({K: f'val v = "0.5.0"\n  .let(::f)\napi("{TF}:$v")'}, UNKNOWN),
    "a value that is added to": ({G: f"v = '1.0.0'\nv += '-rc.1'\napi \"{TF}:$v\""}, UNKNOWN),
    "coordinates that go on": ({G: f"api '{TF}:0.5.0'.replace('0.5', '1.1')"}, UNKNOWN),
    "a choice in a map": (
        {G: f"v = '0.5.0'\napi group: 'org.tensorflow', name: '{API}', version: v ? a : b"},
        UNKNOWN,
    ),
    "the environment": ({G: f"v = '0.5.0'\napi \"{TF}:${{System.getProperty('v')}}\""}, UNKNOWN),
    "another object's member": (
        {K: f'api("{TF}:${{Tf.v}}")', "buildSrc/A.kt": 'object A { val v = "0.5.0" }'}, UNKNOWN,
    ),
    "two objects with one member": (
        {K: f'api("{TF}:${{Tf.v}}")',
         "buildSrc/A.kt": 'object A { val v = "0.5.0" }\nobject Tf { val v = "1.1.0" }'}, NEW,
    ),
    "another map's key": ({G: f"a = [tf: '0.5.0']\napi \"{TF}:$tf\""}, UNKNOWN),
    "a middle project's properties": (
        {f"m/a/{G}": f'api "{TF}:$tf"', S: "", "gradle.properties": "tf=0.5.0",
         "m/gradle.properties": "tf 1.1.0"}, NEW,
    ),
    "the user's properties": (
        {G: f'api "{TF}:$tf"', "gradle.properties": "tf=0.5.0",
         "home/.gradle/gradle.properties": "tf=1.1.0"}, NEW,
    ),
    "a property that goes on in the next line": (
        {G: f'api "{TF}:$tf"', "gradle.properties": "tf=1.\\\n  1.0\na=b\\\n  tf=0.5.0"}, NEW,
    ),
    "a system property": (
        {G: f'api "{TF}:$tf"',
         "gradle.properties": "systemProp.org.gradle.project.tf=1.1.0\ntf=0.5.0"}, NEW,
    ),
    "properties that a loop sets": (
        {G: f'p.each {{ k, w -> ext.set(k, w) }}\napi "{TF}:$tf"', "gradle.properties": "tf=0.5.0"},
        UNKNOWN,
    ),
    "a property with a computed name": (
        {G: f'ext["t$a"] = b\napi "{TF}:$tf"', "gradle.properties": "tf=0.5.0"}, UNKNOWN,
    ),
    "other properties that are set": (
        {G: f'ext["a"] = b\next.set("c", d)\nSystem.setProperty(e, f)\napi "{TF}:$tf"',
         "gradle.properties": "tf=1.1.0"}, NEW,
    ),
    "a delegate": (
        {K: f'val tf by lazy {{ a }}\napi("{TF}:$tf")', "gradle.properties": "tf=0.5.0"}, UNKNOWN,
    ),
    "a getter": (
        {K: f'val tf: String get() = a\napi("{TF}:$tf")', "gradle.properties": "tf=0.5.0"}, UNKNOWN,
    ),
    "the project as a delegate": (
        {K: f'val tf: String by project\napi("{TF}:$tf")', "gradle.properties": "tf=1.1.0"}, NEW,
    ),
    "a property with dots": (
        {K: f'val v = providers.gradleProperty("tf.version").get()\napi("{TF}:$v")',
         "gradle.properties": "version=0.5.0\ntf.version=1.1.0"}, NEW,
    ),
    "a script that is not at hand": (
        {G: f"ext.v = '0.5.0'\napply from: 'https://example.org/a'\napi \"{TF}:$v\""}, UNKNOWN,
    ),
    "a script that applies a script": (
        {G: f"ext.v = '0.5.0'\napply from: 'a.gradle'\napi \"{TF}:$v\"",
         "a.gradle": "apply from: rootProject.file('b.gradle')", "b.gradle": "v = '1.1.0'"},
        UNKNOWN,
    ),
    "a catalog in the settings": (
        {G: "api libs.tf", TOML: CATALOG, S: "versionCatalogs { libs { from files('a.toml') } }"},
        "change the catalog",
    ),
    "a slashy string": ({G: f"a = ~/it's \\/*/\napi '{TF}:1.1.0'"}, NEW),
    "a string in a string": ({K: f'a = "${{b("/*")}}" + \'"\'\napi("{TF}:1.1.0")'}, NEW),
    "nested comments": ({K: f'/* /* a */ api("{TF}:0.5.0") */\napi("{TF}:1.1.0")'}, NEW),
    "a long string": ({K: f'a = """\napi("{TF}:0.5.0")"""\napi("""{TF}:1.1.0""")'}, NEW),
    "a jar beside the coordinates": (
        {G: f"compileOnly '{TF}:0.5.0'\nruntimeOnly files('libs/{API}-1.1.0.jar')"},
        "line 2: only the build",
    ),
    "a constraint alone": (
        {G: f"api 'a:b:1'\nconstraints {{\n api('{TF}:0.5.0') {{ because 'a' }}\n}}"},
        "line 3: only the build can tell whether",
    ),
    "a constraint on an alias alone": ({K: "constraints.api(libs.tf)", TOML: CATALOG}, UNKNOWN),
    "a constraint that gives the version": (
        {G: f"dependencies {{ constraints {{ api '{TF}:1.1.0' }}; api '{TF}' }}"}, NEW,
    ),
    "a constraint in a project of its own": (
        {S: "", f"a/{G}": f"constraints {{ api '{TF}:1.1.0' }}", f"b/{G}": f"api '{TF}'"}, NEW,
    ),
    "Spring's management alone": (
        {G: f"dependencyManagement {{ dependencies {{ dependency '{TF}:0.5.0' }} }}"}, UNKNOWN,
    ),
    "coordinates that nothing uses": (
        {G: f"ext.deps = [\n a: 'a:b:1',\n tf: '{TF}:0.5.0'\n]\napi deps.a"}, UNKNOWN,
    ),
    "coordinates that a map keeps": (
        {G: f"ext.deps = [\n a: 'a:b:1',\n tf: '{TF}:1.1.0'\n]\napi deps.tf"}, NEW,
    ),
    "named arguments": (
        {K: f'a = 1\napi(group = "org.tensorflow",\n name = "{API}", version = "1.1.0")'}, NEW,
    ),
    "another's BOM that is enforced": (
        {G: f"api '{TF}:1.1.0'\napi('a:b:1'); api enforcedPlatform('com.a:bom:2')"},
        "line 2: the script has a rule",
    ),
    "DJL's BOM that is enforced": (
        {K: f'api(enforcedPlatform("ai.djl:bom:0.36.0"))\napi("{ENGINE}")'}, "djl-0.36.0",
    ),
    "a lock that raised the version": (
        {G: f"api '{TF}:0.5.0'", "gradle.lockfile": f"{TF}:1.1.0=runtimeClasspath\nempty="}, NEW,
    ),
    "a lock for a dynamic version": (
        {G: f"api '{TF}:+'",
         "gradle.lockfile": f"{TF}:0.5.0=a,runtimeClasspath\n{TF}:1.1.0=testRuntimeClasspath"}, OLD,
    ),
    "a lock that is out of date": (
        {G: f"api '{TF}:1.1.0'", "gradle.lockfile": f"{TF}:0.5.0=runtimeClasspath"}, BOTH,
    ),
}  # fmt: skip

SBT = {
    "an override at the top": (
        {"b/build.sbt": sbt('"0.5.0"'), "build.sbt": sbt('"1.1.0"').replace("library", "")},
        BOTH,
    ),
    "a constant of the top": (
        {"b/build.sbt": sbt("tf"), "build.sbt": "", "project/D.scala": 'val tf = "1.1.0"'},
        NEW,
    ),
    "a module that nothing uses": (
        {"build.sbt": f'val tf =\n  "org.tensorflow" % "{API}" % "0.5.0"'},
        UNKNOWN,
    ),
    "a module that is used by name": (
        {
            "build.sbt": "libraryDependencies += D.tf",
            "project/D.scala": f'object D {{ val tf = "org.tensorflow" % "{API}" % "1.1.0" }}',
        },
        NEW,
    ),
    "another revision": ({"build.sbt": sbt('"0.5.0"') + "a.withRevision(b)"}, "has a rule"),
    "a setting": ({"build.sbt": 'val v = "0.5.0"\n' + sbt("v.value")}, UNKNOWN),
    "a choice": ({"build.sbt": sbt('"0.5.0"') + sbt('(if (a) "1.1.0" else b)')}, UNKNOWN),
    "a match": ({"build.sbt": 'val v = "0.5.0" match { case _ => b }\n' + sbt("v")}, UNKNOWN),
    "a default argument": ({"build.sbt": 'def f(v: String = "0.5.0") =\n' + sbt("v")}, UNKNOWN),
    "a symbol and an exclusion": (
        {"build.sbt": "val a = 'b\n" + sbt('"1.1.0" exclude("org.tensorflow", "ndarray")')},
        NEW,
    ),
}

DOTNET = {
    "an import before the project's own value": (
        {"a.csproj": csproj('<Import Project="$(MSBuildThisFileDirectory)b\\v.props"/>',
                            sets("2.18.0"), BY_TF), "b/v.props": csproj(sets("2.10.1"))},
        "core-2.18.0",
    ),
    "Directory.Build.targets": (
        {"a.csproj": csproj(sets("2.10.1"), BY_TF),
         "Directory.Build.targets": csproj(sets("2.18.0"))},
        "core-2.18.0",
    ),
    "the props above the props": (
        {"a/a.csproj": csproj(BY_TF), "Directory.Build.props": csproj(sets("2.18.0")),
         "a/Directory.Build.props": csproj(sets("2.10.1"), """<Import Project="$([MSBuild]::\
GetPathOfFileAbove('Directory.Build.props', '$(MSBuildThisFileDirectory)../'))"/>""")},
        "core-2.18.0",
    ),
    "a default": (
        {"a.csproj": csproj(sets("2.10.1", "Condition=\" '$(Tf)' == '' \""), BY_TF),
         "Directory.Build.props": csproj(sets("2.18.0"))}, "core-2.18.0",
    ),
    "a value that is taken at once": (
        {"a.csproj": csproj(sets("2.18.0"), "<PropertyGroup><V>$(Tf)</V></PropertyGroup>",
                            sets("2.10.1"), reference(CORE, 'Version="$(V)"'))}, "core-2.18.0",
    ),
    "a Choose": (
        {"a.csproj": csproj(f"<Choose><When Condition='a'>{sets('2.18.0')}</When><Otherwise>"
                            f"{sets('2.10.1')}</Otherwise></Choose>", BY_TF)}, UNKNOWN,
    ),
    "a conditional import": (
        {"a.csproj": csproj(sets("2.18.0"), '<Import Project="v.props" Condition="a"/>', BY_TF),
         "v.props": csproj(sets("2.10.1"))}, UNKNOWN,
    ),
    "an import by a wildcard": (
        {"a.csproj": csproj(sets("2.18.0"), '<Import Project="*.props"/>', BY_TF)}, "only MSBuild",
    ),
    "an import that is turned off": (
        {"a.csproj": csproj(sets("2.10.1").replace("Tf", "ImportDirectoryBuildTargets"), BY_TF),
         "Directory.Build.targets": csproj(sets("2.18.0"))}, "only MSBuild",
    ),
    "a response file": (
        {"a.csproj": csproj(sets("2.18.0"), BY_TF), "Directory.Build.rsp": "-p:Tf=2.10.1"}, UNKNOWN,
    ),
    "an override of the central version": (
        {"a.csproj": csproj(reference(CORE, 'VersionOverride="2.18.0"')),
         "Directory.Packages.props": csproj(
             reference(CORE, 'Version="2.10.1"').replace("Reference", "Version"))}, "core-2.18.0",
    ),
    "packages.config": (
        {"a.csproj": csproj('<Import Project="$(MSBuildToolsPath)\\Microsoft.CSharp.targets"/>',
                            '<Import Project="$(VSToolsPath)\\a.targets"/>'),
         "packages.config": f'<packages><package id="{CORE}" version="2.10.1"/></packages>'},
        "core-2.10.1",
    ),
    "a packages.config that was left behind": (
        {"a.csproj": csproj(sets("2.18.0"), '<Import Project="*.props"/>', BY_TF),
         "v.props": csproj(sets("2.10.1")), "packages.config": "<packages/>"}, "only MSBuild",
    ),
    "the user's own file": (
        {"a.csproj": csproj(sets("2.10.1"), BY_TF), "a.csproj.user": csproj(sets("2.18.0"))},
        "core-2.18.0",
    ),
    **{
        name: ({"a.csproj": csproj(reference(CORE, 'Version="2.10.1"'), change)}, "can tell")
        for name, change in {
            "an update by a wildcard": ITEM.format('Update="oplink.*" Version="2.18.0"'),
            "a removal": ITEM.format(f'Remove="{CORE}"'),
            "a target before the restore": '<Target BeforeTargets="CollectPackageReferences">'
            + ITEM.format(f'Update="{CORE}" Version="2.18.0"') + "</Target>",
        }.items()
    },
    "a restore": (
        {"a.csproj": csproj(reference(CORE, 'Version="2.*"')),
         "obj/project.assets.json": '{"libraries": {"Oplink.Core/2.18.0": {}}}'}, "core-2.18.0",
    ),
    "a lock for another request": (
        {"a.csproj": csproj(reference(CORE, 'Version="2.18.0"')),
         "packages.lock.json": '{"dependencies": {"net8.0": {"oplink.core": '
                               '{"requested": "[2.10.1, )", "resolved": "2.10.1"}}}}'},
        "core-2.18.0",
    ),
}  # fmt: skip

CARGO = {
    "a lock that is out of date": (
        {"Cargo.toml": CRATE + '[dependencies.tf]\npackage = "tensorflow-sys"\nversion = "0.24"',
         "Cargo.lock": SYS.format("0.23.0")}, r"asks for tensorflow-sys 0\.24(.|\n)*cargo update",
    ),
    "another workspace's lock": (
        {"b/Cargo.toml": CRATE.replace('"a"', '"b"'), "Cargo.toml": "[workspace]",
         "Cargo.lock": SYS.format("0.23.0")}, "has no Cargo.lock",
    ),
    "a lock that a member has left": (
        {"a/Cargo.toml": CRATE, "a/Cargo.lock": SYS.format("0.23.0"), "Cargo.toml": "[workspace]",
         "Cargo.lock": SYS.format("0.24.0")}, "core-2.13.1",
    ),
    "a checkout": (
        {"Cargo.lock": SYS.format('0.24.0"\nsource = "git+https://example.org/a')}, "no host for",
    ),
}  # fmt: skip

TOOLS = {"maven": MAVEN, "gradle": GRADLE, "sbt": SBT, "dotnet": DOTNET, "cargo": CARGO}
CASES = {f"{tool}: {name}": case for tool, cases in TOOLS.items() for name, case in cases.items()}


def answer(path):
    try:
        return found_in(path).host.name
    except UsageError as error:
        assert "--host" in error.fix or "--core" in error.fix
        return f"refused: {error}"


@pytest.mark.parametrize("name", ANSWERS)
def test_a_project_that_was_misread(name, tmp_path):
    right = ANSWERS[name]
    if name == "mvn-20-modules":  # its time is in the benchmark
        from benchmarks.projects import maven

        assert answer(maven(tmp_path, 20)) == NEW
    elif (found := answer(DATA / name)).startswith("refused"):
        assert "refusal" in right
        assert ("more than one host" in found) == ("disagree" in right)
    else:
        assert found == right.partition(",")[0]


@pytest.mark.parametrize("case", CASES)
def test_the_right_host_or_a_refusal(case, tmp_path):
    files, *answers = CASES[case]  # for the file, and for its folder if that differs
    path = written(files, tmp_path)
    for found, expected in ((answer(path), answers[0]), (answer(path.parent), answers[-1])):
        if re.fullmatch(r"\w+-[0-9.]+", expected):
            assert found == expected
        else:
            assert found.startswith("refused") and re.search(expected, found)


@pytest.mark.parametrize("encoding", ["Shift_JIS", "Big5", "windows-1251"])
def test_a_module_is_found_in_the_declared_encoding(encoding, tmp_path):
    name = "модель" if "1251" in encoding else "表"
    top = f'<?xml version="1.0" encoding="{encoding}"?>{pom(modules(name))}'.encode(encoding)
    assert answer(written({X: top, f"{name}/{X}": pom(uses(API, "1.1.0"))}, tmp_path)) == NEW


@pytest.mark.parametrize("tool", TOOLS)
@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_damaged_file_gives_a_host_or_a_clear_error(tool, tmp_path, data):
    index, (files, *_) = data.draw(st.sampled_from(list(enumerate(TOOLS[tool].values()))))
    survives_damage(files, tmp_path / str(index), data)
