"""A Maven project on TF Java 1.2.0, from the lines that a build prints. `nox -s tf-java` runs it.

Maven gets the jars that the catalog pins for the host, whose API jar is 1.1.0's. With
OPLINK_TEST_REAL_API set, it downloads 1.2.0 like any user's Maven.
"""

import gzip
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from packageurl import PackageURL
from support import models, pasting
from support.no_avx import nehalem
from support.programs import succeeded
from support.tools import edit, manifest_of, oplink, require

from oplink import files, process
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts import runners
from oplink.packages.java import maven
from oplink.packages.java.pom import Artifact, pom
from oplink.runcheck.check import registered_ops
from oplink.toolchains import jdk

pytestmark = [pytest.mark.real, pytest.mark.exhaustive]

HOST = "tfjava-1.2.0"
HERE = Path(__file__).with_name("tfjava")
MODELS = HERE.parents[1] / "data/text-models/2.18.1"
(CASE,) = (
    case
    for case in json.loads((MODELS / "answers.json").read_bytes())["cases"]
    if case["name"] == "bert"
)
LINUXS_ANSWER = f"2.21.0: {' '.join(map(str, CASE['outputs'][0]['values']))}"
UNRELEASED = "org.tensorflow:tensorflow-core-native:1.2.0:windows-x86_64"


def stand_in(local, cache):
    """Put the host's pinned jars in a local repository, as what TF Java 1.2.0's API depends on."""
    api, *others = ((PackageURL.from_string(one.purl), one) for one in lookup.host(HOST).jars)
    needs = {Artifact(purl.name, purl.version, purl.namespace): pin for purl, pin in others}
    top = Artifact(api[0].name, "1.2.0", api[0].namespace)
    for artifact, pin in {top: api[1], **needs}.items():
        if artifact.group == top.group:
            text = pom(artifact, "A stand-in.", "Apache-2.0", None, [*needs] * (artifact == top))
            files.write_whole(maven.path_of(local, artifact, "pom"), text)
            files.write_whole(maven.path_of(local, artifact, "jar"), cache.fetch(pin).read_bytes())


@pytest.fixture(scope="module")
def top(windows, cache, tmp_path_factory):
    """The project, with its classes and its jars in target/."""
    top = tmp_path_factory.mktemp("project")
    shutil.copy(HERE / "pom.xml", top)
    source = top / "src/main/java/Bert.java"
    files.write_whole(source, (HERE / "Bert.java").read_bytes())
    packed = shutil.copytree(MODELS / "bert", top / "model") / "saved_model.pb.gz"
    packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    packed.unlink()
    (top / "texts.txt").write_text("\n".join(CASE["inputs"][0]["values"]) + "\n", "utf-8")

    output = oplink("build", "--project", "pom.xml", "--for", "model", cwd=top).stdout
    *lines, delete, load = pasting.printed(output)
    assert delete.text.strip() == UNRELEASED
    pasting.paste(lines, top)
    named = r"(?s)<dependency>(?:(?!<dependency>).)*<classifier>windows.*?</dependency>"
    edit(top / "pom.xml", re.search(named, (top / "pom.xml").read_text())[0], "")
    edit(source, "// LOAD", load.text)

    real = bool(os.environ.get("OPLINK_TEST_REAL_API"))
    local = cache.root / "tests" / ("maven" if real else "maven-stand-in")
    if not real:
        stand_in(local, cache)
    copy = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
    mvn = [require(shutil.which("mvn"), "needs Maven on PATH"), "-B", f"-Dmaven.repo.local={local}"]
    succeeded(process.run([*mvn, "compile", copy], cwd=top, timeout=900))
    files.remove_tree(local / "oplink")
    yield top
    files.remove_tree(top)


def run(top, machine, cache, *options):
    """On the pinned JDK, which has VC runtime 14.29 beside java.exe."""
    java = jdk.program(jdk.pinned(WINDOWS, cache), "java", WINDOWS)
    args = [f"-Duser.home={machine.path(top / 'home')}", "-XX:-CreateCoredumpOnCrash", *options]
    args += ["-cp", "target/classes;target/dependency/*", "Bert", "model", "texts.txt"]
    return machine.run(java, args, cwd=top, timeout=1200)


def test_the_printed_lines_give_linuxs_answer(top, windows, cache):
    assert LINUXS_ANSWER in succeeded(run(top, windows, cache)).splitlines()
    unpacked = {path.name: path.stat() for path in top.glob("home/.javacpp/**/*.dll")}
    assert set(unpacked) == {"tensorflow.dll", "jnitensorflow.dll", "mklml.dll"}
    assert LINUXS_ANSWER in succeeded(run(top, windows, cache)).splitlines()
    for path in top.glob("home/.javacpp/**/*.dll"):
        assert path.stat().st_ctime_ns == unpacked[path.name].st_ctime_ns


def test_without_avx_it_gives_the_same(top, windows, cache):
    succeeded(run(top, windows, cache))  # a first start under QEMU takes over five minutes
    finished = run(top, nehalem(windows), cache, "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")
    assert LINUXS_ANSWER in succeeded(finished).splitlines()


def test_without_avx_the_core_of_1_1_0_does_not_load(windows, core_of, cache):
    runner = runners.c_runner("1.1.0", core_of("tfjava-1.1.0").path, nehalem(windows), cache)
    with pytest.raises(RunError, match="0xC000001D"):
        registered_ops(runner, cache)


def test_a_second_build_has_nothing_to_add(top):
    output = oplink("build", "--project", "pom.xml", "--for", "model", cwd=top).stdout
    assert [one.where[:6] for one in pasting.printed(output)] == ["Before"]


def test_a_model_with_no_op_library_gets_the_native_jar_alone(top):
    shutil.copy(HERE / "pom.xml", top / "plain.xml")
    models.echo_model(top / "plain", {"x": ("FLOAT", [1])})
    output = oplink("build", "--project", "plain.xml", "--for", "plain", cwd=top).stdout
    assert re.findall("<artifactId>(.+)<", output) == [f"core-{HOST}"]
    assert "OpLibraries" not in output
    assert "nothing to build" not in output


def test_verify_accepts_the_bundles_which_name_the_api_jar(top):
    bundles = sorted(top.glob("dist/*.zip"))
    assert len(bundles) == 2
    for bundle in bundles:
        assert "API jar of 1.1.0" in manifest_of(bundle)["host"]["note"]
        oplink("verify", bundle, "--require-run")


def test_the_doctor_finds_no_fault_even_without_avx(top):
    report = json.loads(
        oplink("doctor", top / "target/dependency", "--cpu", "no-avx", "--json").stdout
    )
    assert HOST in {file["host"] for file in report["files"]}


def test_needs_and_compare(top):
    oplink("needs", "model", "--project", "pom.xml", cwd=top)
    oplink("compare", "model", "--project", "pom.xml", "--inputs", "texts.txt", cwd=top)
