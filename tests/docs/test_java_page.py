"""docs/java.md, with the real Maven, Gradle, TF Java and DJL."""

import re
import textwrap

import pytest
from support import pages, programs
from support.programs import succeeded
from support.tools import oplink, unzip

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.steps.packages import jar, parts
from oplink.steps.runcheck import runners
from oplink.tools import jdk

OPS_JAR = "tensorflow-text-tfjava-0.5.0-2.10.0-windows-x86_64.jar"


def test_the_dependency_shown_is_the_examples():
    (shown,) = pages.blocks(pages.page("java.md"), "xml")
    assert textwrap.indent(shown, "    ") in (pages.ROOT / "examples/java/pom.xml").read_text()


def test_the_loader_version_shown_is_the_current_one():
    named = set(re.findall(r"oplink-loader[-:](\d[\d.]*\d)", pages.page("java.md")))
    assert {f"oplink-loader-{version}.jar" for version in named} == {jar.LOADER_JAR}


@pytest.mark.parametrize(("name", "sources"), [("java.md", "java"), ("dotnet.md", "csharp")])
def test_the_messages_listed_are_the_loaders(name, sources):
    table = pages.page(name).partition("| Its message |")[2].partition("\n\n")[0]
    code = "".join(path.read_text("utf-8") for path in (parts.HERE / sources).iterdir())
    messages = re.findall(r"(?m)^\| `(.+?)`", table)
    assert messages
    assert [message for message in messages if message not in code] == []


@pytest.mark.real
def test_the_commands_work(built, windows, cache, tmp_path):
    top = pages.checkout(tmp_path, built("build", "--host", "tfjava-0.5.0"))
    programs.forget_installed_jars(cache)

    def java(args):
        unpacked = cache.root / "java" / f"tfjava-0.5.0-{WINDOWS}"
        options = [f"-Dorg.bytedeco.javacpp.cachedir={windows.path(unpacked)}"]
        options.append(f"-Duser.home={windows.path(top)}")
        program = jdk.program(jdk.pinned(WINDOWS, cache), "java", WINDOWS)
        return succeeded(windows.run(program, options + args, cwd=top, timeout=600))

    pages.follow(
        "java.md",
        {
            "oplink": lambda args: oplink(*args, cwd=top).stdout,
            "mvn": lambda args: succeeded(programs.mvn(args, top, cache)),
            "gradle": lambda args: succeeded(programs.gradle(args, top, cache)),
            "java": java,
        },
    )
    # Only the POM names the loader.
    resolved = top / "examples/java/build/install/tokenize/lib"
    for name in (OPS_JAR, jar.LOADER_JAR):
        assert (resolved / name).read_bytes() == (top / "dist" / name).read_bytes()

    (snippet,) = pages.blocks(pages.page("java.md"), "groovy")
    (top / "settings.gradle").write_text("rootProject.name = 'flat'")
    (top / "build.gradle").write_text(
        f"plugins {{ id 'application' }}\napplication.mainClass = 'Main'\n{snippet}"
    )
    succeeded(programs.gradle(["installDist"], top, cache))
    names = {path.name for path in (top / "build/install/flat/lib").iterdir()}
    assert names == {"flat.jar", OPS_JAR, jar.LOADER_JAR}


@pytest.mark.real
def test_djl_runs_the_example_and_the_bundles_readme(windows, cache, tmp_path):
    host = "djl-0.27.0"
    oplink("build", "tensorflow-text", "--host", host, "--format", "zip,jar", "--out", tmp_path)
    jars = [*tmp_path.glob("*.jar"), *runners.class_path(lookup.host(host), WINDOWS, cache)]
    bundle = unzip(next(tmp_path.glob("*.zip")), tmp_path / "bundle")
    readme = (bundle / "README.md").read_text("utf-8")
    assert "run-checked" in readme
    example = pages.ROOT / "examples/djl/TokenizeWithDjl.java"
    (by_hand,) = pages.blocks(readme.replace("FOLDER_OF_THIS_FILE", "bundle"), "java")
    source = example.read_text("utf-8").replace("oplink.OpLibraries.load();", by_hand)
    (tmp_path / "ByHand.java").write_text(source.replace(example.stem, "ByHand"), "utf-8")
    classes = programs.javac([example, tmp_path / "ByHand.java"], jars, tmp_path / "classes", cache)
    for main in (example.stem, "ByHand"):
        args = [main, windows.path(pages.ROOT / pages.MODEL)]
        finished = programs.java(host, [classes, *jars], args, windows, cache, cwd=tmp_path)
        assert pages.expected_ids() in succeeded(finished).splitlines()
