"""What a build tool has resolved or built, and the step that each refusal gives."""

import io
import os
import re
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import programs
from support.fake_pe import fake_dll
from support.programs import succeeded
from support.project_files import (
    API,
    ENCODINGS,
    csproj,
    found_in,
    parent,
    pom,
    reference,
    survives_damage,
    uses,
    written,
)

from oplink.errors import UsageError
from oplink.projects.read import read_project

TF = f"org.tensorflow:{API}"
REPORTS = {
    "maven": f"""\x1b[0m[INFO] Scanning for projects...
[INFO] \\- org.tensorflow:tensorflow-framework:jar:1.0.0:compile
[INFO]    +- ({TF}:jar:1.0.0:compile - omitted for conflict with 1.1.0)
[INFO]    \\- {TF}:jar:1.1.0:compile
[INFO]       \\- org.tensorflow:tensorflow-core-native:jar:linux-x86_64:1.1.0:runtime
""",
    "gradle": f"""Root project 'a'
+--- {TF}:{{strictly [1.0,2.0)}} -> 1.1.0
+--- org.tensorflow:tensorflow:1.15.0 -> {TF}:1.1.0
+--- org.tensorflow:libtensorflow:1.15.0 -> project :a
+--- org.tensorflow:tensorflow-core-platform:0.5.0 (c)
\\--- org.tensorflow:tensorflow-framework:0.4.+ -> 0.4.2
     \\--- {TF}:0.4.2 -> 1.1.0 (*)
""",
}


def jar(version):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(
            f"META-INF/maven/org.tensorflow/{API}/pom.properties", f"version={version}"
        )
    return data.getvalue()


def step_of(path):
    """The command that the refusal gives, up to any redirection."""
    with pytest.raises(UsageError) as raised:
        found_in(path)
    return re.search(r"(?m)^  ([^>\n]+)", raised.value.fix)[1].split()


@pytest.mark.parametrize("encode", ENCODINGS)
@pytest.mark.parametrize("tool", REPORTS)
def test_a_tree_of_dependencies(tool, encode, tmp_path):
    project = read_project(written({"dependencies.txt": REPORTS[tool]}, tmp_path, encode))
    found, named = project.found, project.tool
    assert (found.host.name, named) == ("tfjava-1.1.0", tool)


@pytest.mark.parametrize(
    ("tool", "end"), [("maven", "[INFO] BUILD FAILURE"), ("gradle", "+--- a:b:1 FAILED")]
)
def test_the_tree_of_a_failed_build_is_refused(tool, end, tmp_path):
    with pytest.raises(UsageError, match="could not resolve"):
        found_in(written({"dependencies.txt": REPORTS[tool] + end}, tmp_path))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(sorted(REPORTS)), st.data())
def test_a_damaged_tree_gives_a_host_or_a_clear_error(tmp_path, tool, data):
    survives_damage({"dependencies.txt": REPORTS[tool]}, tmp_path, data)


@pytest.mark.parametrize("where", ["a.jar", "lib/a.jar", "build/install/a/lib/a.jar"])
def test_jars_that_disagree_with_the_build_file_beside_them(where, tmp_path, isolated):
    path = written({"pom.xml": pom(uses(API, "0.5.0")), where: jar("1.1.0")}, tmp_path)
    with pytest.raises(UsageError, match=r"0\.5\.0 in .*pom\.xml, line 2\n.*1\.1\.0 in .*a\.jar"):
        found_in(tmp_path)
    assert found_in(path).host.name == "tfjava-0.5.0"
    written({where: jar("0.5.0"), "lib/cut.jar": jar("1.1.0")[:-30]}, tmp_path)
    assert found_in(tmp_path).place.file == path


def test_a_core_that_disagrees_with_the_project_beside_it(tmp_path, isolated):
    core = "bin/Release/net8.0/runtimes/win-x64/native/tensorflow.dll"
    project = csproj(reference("oplink.core", 'Version="2.18.0"'))
    written({"a.csproj": project, core: fake_dll(version="2.10.0")}, tmp_path)
    with pytest.raises(UsageError, match=r"TensorFlow 2\.10\.0 in .*\n.*core-2\.18\.0 in"):
        found_in(tmp_path)


def test_a_built_jar_tells_what_the_build_file_cannot_unless_it_is_older(tmp_path, isolated):
    written({"pom.xml": pom(uses(API, "${env.TF}")), "target/a.jar": jar("1.1.0")}, tmp_path)
    assert found_in(tmp_path).host.name == "tfjava-1.1.0"
    os.utime(tmp_path / "target/a.jar", (1e9, 1e9))
    assert step_of(tmp_path)[0] == "mvn"


def test_a_java_project_with_python_beside_it(tmp_path, isolated):
    written({"pom.xml": pom(uses(API, "1.1.0")), "requirements.txt": "tensorflow==2.15"}, tmp_path)
    found = found_in(tmp_path)
    assert found.host.name == "tfjava-1.1.0" and "requirements.txt" in found.note
    deployed = written(
        {".d/requirements.txt": "tensorflow", ".d/lib/a.jar": jar("0.5.0")}, tmp_path
    )
    assert found_in(deployed.parent).host.name == "tfjava-0.5.0"
    written({"pom.xml": pom(uses("a:b", "1"))}, tmp_path)
    with pytest.raises(UsageError, match=r"name TensorFlow:\n.*requirements\.txt"):
        found_in(tmp_path)


@pytest.mark.real
def test_mavens_step_works_in_a_build_whose_modules_are_not_built(cache, tmp_path):
    model, inherits = "<modelVersion>4.0.0</modelVersion>", parent("<version>1</version>")
    top = "<version>1</version><packaging>pom</packaging>"
    top += "<modules><module>a</module><module>b</module></modules>"
    files = {
        "pom.xml": pom(model, top, name="top"),
        "a/pom.xml": pom(model, inherits, uses(API, "[0.4.9,0.9)"), name="a"),
        "b/pom.xml": pom(model, inherits, uses("x:a", "1"), name="b"),
    }
    program, *args = step_of(written(files, tmp_path))
    assert program == "mvn"
    tree = written({"dependencies.txt": succeeded(programs.mvn(args, tmp_path, cache))}, tmp_path)
    assert found_in(tree).host.name == "tfjava-0.5.0"


@pytest.mark.real
def test_gradles_step_and_its_lock_give_the_version_that_a_rule_sets(cache, tmp_path):
    published = f"<project><modelVersion>4.0.0</modelVersion><groupId>org.tensorflow</groupId>\
<artifactId>{API}</artifactId><version>0.5.0</version></project>"
    files = {
        "build.gradle": f"""plugins {{ id 'java' }}
            repositories {{ maven {{ url = uri(file('repository')) }} }}
            dependencyLocking {{ lockAllConfigurations() }}
            dependencies {{ implementation('{TF}:1.1.0') {{ version {{ strictly '0.5.0' }} }} }}""",
        "settings.gradle": "",
        f"repository/org/tensorflow/{API}/0.5.0/{API}-0.5.0.pom": published,
    }
    program, *args = step_of(written(files, tmp_path))
    assert program == "gradle"
    output = succeeded(programs.gradle([*args, "--write-locks"], tmp_path, cache))
    for path in (written({"dependencies.txt": output}, tmp_path), tmp_path):
        assert found_in(path).host.name == "tfjava-0.5.0"


@pytest.mark.real
def test_dotnets_step_works_again_after_an_edit(cache, tmp_path):
    sources = '<packageSources><clear/><add key="a" value="."/></packageSources>'
    framework = "<PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>"
    project = csproj(framework, reference("oplink.core", 'Version="2.*"'))
    path = written(
        {"a.csproj": project, "nuget.config": f"<configuration>{sources}</configuration>"}, tmp_path
    )
    about = "<id>oplink.core</id><version>2.18.0</version><authors>a</authors>"
    with zipfile.ZipFile(tmp_path / "oplink.core.2.18.0.nupkg", "w") as package:
        metadata = f"<metadata>{about}<description>a</description></metadata>"
        package.writestr("oplink.core.nuspec", f"<package>{metadata}</package>")
    for _ in range(2):
        succeeded(programs.dotnet_sdk(step_of(path)[1:], tmp_path, cache))
        assert found_in(path).host.name == "core-2.18.0"
        for restored in tmp_path.glob("obj/*"):
            os.utime(restored, (1e9, 1e9))
