"""Build files as people write them."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.project_files import (
    API,
    ENCODINGS,
    ENGINE,
    IMPORT,
    PLATFORM,
    csproj,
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

from oplink.errors import InputError, UsageError
from oplink.projects.read import read_project

pytestmark = pytest.mark.usefixtures("isolated")
DJL_CORE = "ai.djl.tensorflow:tensorflow-native-cpu"
CATALOG = """\
[versions]
tf = "1.0.0"
djl = { strictly = "0.33.0" }
[libraries]
tf-core = { module = "org.tensorflow:tensorflow-core-platform", version.ref = "tf" }
old = "org.tensorflow:tensorflow:1.15.0"
djl_bom = { group = "ai.djl", name = "bom", version.ref = "djl" }
djl-tf = { module = "ai.djl.tensorflow:tensorflow-engine" }
[bundles]
ml = ["tf-core"]
"""
TOML = "gradle/libs.versions.toml"

# The files, of which the first is named; the host; and where it is found.
FOUND = {
    "a property, a comment and a plugin": (
        {
            "pom.xml": pom(
                tf("${real}") + "<properties><real> 1.1.0 </real></properties>",
                f"<!-- {uses(PLATFORM, '0.5.0')} -->",
                f"<build><plugins><plugin>{uses(API, '0.4.0')}</plugin></plugins></build>",
                uses(PLATFORM, "${tf.version}"),
            )
        },
        "tfjava-1.1.0",
        "pom.xml:5",
    ),
    "a child's property in its parent's management": (
        {
            "app/pom.xml": pom(parent(), tf("0.4.2"), uses(API)),
            "pom.xml": pom(tf("0.3.3"), manages(API, "${tf.version}"), name="top"),
        },
        "tfjava-0.4.2",
        "pom.xml:3",
    ),
    "a parent beside it": (
        {
            "app/pom.xml": pom(parent("<relativePath>..\\top</relativePath>")),
            "top/pom.xml": pom(uses("tensorflow", "[1.12.0]"), name="top"),
        },
        "tfjava-legacy-1.12.0",
        "top/pom.xml:2",
    ),
    "a parent in the local repository": (
        {
            "app/pom.xml": pom(parent("<version>3</version>"), uses(API, "${tf.version}")),
            "home/.m2/repository/x/top/3/top-3.pom": pom(tf("1.0.0-rc.2"), name="top"),
        },
        "tfjava-1.0.0-rc.2",
        "app/pom.xml:3",
    ),
    "modules and their own BOM": (
        {
            "pom.xml": pom("<modules><module>a</module><module>b</module></modules>", name="top"),
            "a/pom.xml": pom(parent(), manages("x:bom", "1", IMPORT), uses(PLATFORM)),
            "b/pom.xml": pom(manages(PLATFORM, "0.2.0"), name="bom"),
        },
        "tfjava-0.2.0",
        "b/pom.xml:2",
    ),
    "DJL's BOM": (
        {"pom.xml": pom(manages("ai.djl:bom", "0.31.1", IMPORT), uses(ENGINE))},
        "djl-0.36.0",
        "pom.xml:2",
    ),
    "maven.config": (
        {
            "pom.xml": pom(tf("0.3.3"), uses(API, "${tf.version}")),
            ".mvn/maven.config": "-B\n-Dtf.version=0.5.0\n",
        },
        "tfjava-0.5.0",
        "pom.xml:3",
    ),
    "a GPU profile beside the CPU build": (
        {"pom.xml": pom(uses(PLATFORM, "0.4.1"), profile("g", uses(f"{PLATFORM}-gpu", "0.4.1")))},
        "tfjava-0.4.1",
        "pom.xml:2",
    ),
    "Groovy with ext and comments": (
        {
            "build.gradle": f"""ext {{ tfVersion = '0.4.2' }} // don't use 0.5.0
            repositories {{ maven {{ url 'https://example.org/*' }} }}
            /* implementation 'org.tensorflow:{API}:0.3.3'
            */ // implementation 'org.tensorflow:{API}:0.5.0'
            implementation "org.tensorflow:{API}:$tfVersion:windows-x86_64"
            """
        },
        "tfjava-0.4.2",
        "build.gradle:5",
    ),
    "Groovy's map notation": (
        {
            "build.gradle": f"api group: 'org.tensorflow', name: '{API}',\n  version: tfVersion",
            "gradle.properties": "# tfVersion=0.3.3\ntfVersion = 1.0.0-rc.1\n",
        },
        "tfjava-1.0.0-rc.1",
        "build.gradle:1",
    ),
    "a map of versions in an applied script": (
        {
            "settings.gradle": "include ':lib', 'app:core'",
            "build.gradle": 'apply from: "$rootDir/versions.gradle"',
            "versions.gradle": "ext.versions = [\n  junit: '5',\n  tf: '0.3.1'\n]",
            "app/core/build.gradle": f"api 'org.tensorflow:{API}:' + versions.tf",
        },
        "tfjava-0.3.1",
        "app/core/build.gradle:1",
    ),
    "Kotlin with a BOM": (
        {
            "build.gradle.kts": 'val djl: String by project\n'
            'implementation(platform("ai.djl:bom:${property("djl")}"))\n'
            f'runtimeOnly("{ENGINE}")\nruntimeOnly("ai.djl.tensorflow:tensorflow-native-cpu::x")',
            "gradle.properties": "djl=0.25.0",
        },
        "djl-0.27.0",
        "build.gradle.kts:2",
    ),
    "Kotlin with buildSrc": (
        {
            "build.gradle.kts": f'implementation("org.tensorflow", "{PLATFORM}", Versions.tf)',
            "buildSrc/src/main/kotlin/V.kt": 'object Versions { const val tf = "1.1.0" }',
        },
        "tfjava-1.1.0",
        "build.gradle.kts:1",
    ),
    "only what is used of a catalog": (
        {"app/build.gradle.kts": "api(libs.bundles.ml)", "settings.gradle.kts": "", TOML: CATALOG},
        "tfjava-1.0.0",
        f"{TOML}:5",
    ),
    "a catalog's BOM": (
        {"build.gradle": "api platform(libs.djl.bom)\napi libs.djl.tf", TOML: CATALOG},
        "djl-0.36.0",
        f"{TOML}:7",
    ),
    "a catalog's version": (
        {"build.gradle": f'api "org.tensorflow:{API}:${{libs.versions.tf.get()}}"', TOML: CATALOG},
        "tfjava-1.0.0",
        "build.gradle:1",
    ),
    "sbt": (
        {
            "build.sbt": 'libraryDependencies ++= Seq(\n  "a" %% "b" % "1" % Test,\n'
            f'  "org.tensorflow" % "{API}" % V.tf classifier "windows-x86_64"\n)',
            "project/V.scala": 'object V {\n  lazy val tf = "0.5.0" // or 0.4.2\n}',
        },
        "tfjava-0.5.0",
        "build.sbt:3",
    ),
    "a solution with central versions": (
        {
            "All.sln": 'Project("{F}") = "App", "src\\App.csproj", "{G}"',
            "src/App.csproj": csproj(reference("OpLink.Core")),
            "Directory.Packages.props": csproj(
                "<PropertyGroup><Tf>2.10.1</Tf></PropertyGroup>",
                '<ItemGroup><PackageVersion Include="oplink.core" Version="[$(TF)]" /></ItemGroup>',
            ),
        },
        "core-2.10.1",
        "Directory.Packages.props:3",
    ),
    "Cargo": (
        {
            "Cargo.toml": "",
            "Cargo.lock": 'version = 4\n[[package]]\nname = "tensorflow-sys"\nversion = "0.24.0"\n',
        },
        "core-2.13.1",
        "Cargo.lock:3",
    ),
}  # fmt: skip

REFUSED = {
    "a parent that is not at hand": (
        {"app/pom.xml": pom(parent(), uses(API)), "pom.xml": pom(manages(API, "0.5.0"), name="b")},
        "line 3: .*has no version in the files",
    ),
    "an unknown property": ({"pom.xml": pom(uses(API, "${tf}"))}, r"which version '\$\{tf\}'"),
    "a property made of itself": (
        {"pom.xml": pom(tf("${tf.version}${tf.version}"), uses(API, "${tf.version}"))},
        "only the build can tell",
    ),
    "a range": ({"pom.xml": pom(uses(API, "[0.4.0,)"))}, "only the build can tell"),
    "a profile that changes the version": (
        {"pom.xml": pom(tf("0.5.0"), profile("new", tf("1.1.0")), uses(API, "${tf.version}"))},
        r"more than one host:\n  tfjava-0\.5\.0 in .*\n  tfjava-1\.1\.0 in",
    ),
    "a GPU build": ({"pom.xml": pom(uses(f"{PLATFORM}-gpu", "0.4.2"))}, "is a GPU or MKL build"),
    "a GPU classifier": (
        {"build.gradle": f"api 'org.tensorflow:{API}:0.4.2:windows-x86_64-gpu'"},
        "is a GPU or MKL build",
    ),
    "a release that the catalog lacks": (
        {"pom.xml": pom(uses("tensorflow", "1.13.1"))},
        r"no host for org\.tensorflow:tensorflow 1\.13\.1",
    ),
    "a snapshot": ({"pom.xml": pom(uses(API, "1.1.0-SNAPSHOT"))}, "no host for"),
    "DJL on another core": (
        {"build.gradle": f"api '{ENGINE}:0.36.0', '{DJL_CORE}:2.10.1'"},
        "more than one host",
    ),
    "DJL with another engine": (
        {"pom.xml": pom(manages("ai.djl:bom", "0.31.1", IMPORT), uses("ai.djl:api"))},
        "Found no TensorFlow host",
    ),
    "a dynamic version": ({"build.gradle": f"api 'org.tensorflow:{API}:0.4.+'"}, "only the build"),
    "a conditional version": (
        {"build.gradle": f"def v = old ? '0.4.2' : '0.5.0'\napi \"org.tensorflow:{API}:$v\""},
        "only the build can tell",
    ),
    "a version that is set twice": (
        {"build.gradle": f"v = '0.4.2'\nif (a) {{ v = '0.5.0' }}\napi \"org.tensorflow:{API}:$v\""},
        "only the build can tell",
    ),
    "Spark NLP": (
        {"build.sbt": 'libraryDependencies += "com.johnsnowlabs.nlp" %% "spark-nlp" % "5.5.3"'},
        "brings a core of its own",
    ),
    "a SciSharp core that is not restored": (
        {"a.csproj": csproj(reference("SciSharp.TensorFlow.Redist", 'Version="2.16.0"'))},
        "has not been restored",
    ),
}  # fmt: skip


@pytest.mark.parametrize("encode", ENCODINGS)
@pytest.mark.parametrize("case", FOUND)
def test_the_host_and_its_line_are_found(case, encode, tmp_path):
    files, host, where = FOUND[case]
    path = written(files, tmp_path, encode)
    name, line = where.split(":")
    for found in (found_in(path), found_in(path.parent)):
        assert found.host.name == host
        assert (found.place.file.resolve(), found.place.line) == (tmp_path / name, int(line))


@pytest.mark.parametrize("case", REFUSED)
def test_what_the_files_cannot_tell_is_not_guessed(case, tmp_path):
    files, words = REFUSED[case]
    with pytest.raises(UsageError, match=words) as raised:
        found_in(written(files, tmp_path))
    assert "--host" in raised.value.fix or "--core" in raised.value.fix


@pytest.mark.parametrize(
    ("case", "tool", "platforms"),
    [
        ("a GPU profile beside the CPU build", "maven", "windows linux macosx"),
        ("Groovy with ext and comments", "gradle", "windows"),
        ("Kotlin with a BOM", "gradle-kotlin", ""),
        ("sbt", "sbt", "windows"),
        ("a solution with central versions", "dotnet", ""),
        ("Cargo", "cargo", ""),
    ],
)
def test_the_build_tool_and_the_platforms(case, tool, platforms, tmp_path):
    path = written(FOUND[case][0], tmp_path)
    assert read_project(path).tool == tool
    assert found_in(path).platforms == tuple(f"{name}-x86_64" for name in platforms.split())


@pytest.mark.parametrize(
    ("name", "text", "error", "words"),
    [
        ("pom.xml", "<project>\n<a></project>", InputError, "as XML: .*mismatch.*: line 2"),
        ("pom.xml", '<!DOCTYPE a [<!ENTITY b "c">]><a>&b;</a>', InputError, "as XML"),
        ("pom.xml", "<a>" * 5000, InputError, "as XML: Excessive depth"),
        ("pom.xml", '<?xml version="1.0" encoding="hex"?><a/>', InputError, "as XML"),
        ("pom.xml", "", InputError, "as XML: Start tag"),
        ("Cargo.lock", "[[package]", InputError, "is not valid"),
        ("Cargo.toml", "", UsageError, "has no Cargo.lock"),
        ("notes.txt", "tfjava", UsageError, "not a build file"),
    ],
)
def test_a_bad_file_is_refused(name, text, error, words, tmp_path):
    with pytest.raises(error, match=words):
        found_in(written({name: text}, tmp_path))


@settings(max_examples=200, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(FOUND)), st.data())
def test_a_damaged_file_gives_a_host_or_a_clear_error(tmp_path, case, data):
    survives_damage(FOUND[case][0], tmp_path / str(sorted(FOUND).index(case)), data)
