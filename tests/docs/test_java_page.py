"""docs/java.md, with the real Maven, Gradle, TF Java and DJL."""

import re
import shutil
from pathlib import Path

import pytest
from support import pages, pasting, programs
from support.programs import succeeded
from support.tools import oplink, unzip

from oplink import files, packages
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts import runners
from oplink.toolchains import jdk
from oplink.toolchains.machine import machine_for


@pytest.mark.parametrize(("name", "sources"), [("java.md", "*/*.java"), ("dotnet.md", "*/*.cs")])
def test_the_messages_listed_are_the_loaders(name, sources):
    table = pages.page(name).partition("| Its message |")[2].partition("\n\n")[0]
    code = "".join(path.read_text("utf-8") for path in Path(packages.__file__).parent.glob(sources))
    messages = re.findall(r"(?m)^\| `(.+?)`", table)
    assert messages
    assert [message for message in messages if message not in code] == []


@pytest.mark.real
def test_one_command_and_maven_give_one_jar_for_linux_and_windows(windows, cache, tmp_path):
    """The reader's project is the example without oplink's lines."""
    example, local = pages.checkout(tmp_path) / "examples/java", tmp_path / "empty"
    app = shutil.copytree(example, tmp_path / "app", ignore=shutil.ignore_patterns("*.gradle"))
    shutil.copytree(tmp_path / pages.MODEL, app / "my_model")
    ours = r"(?s)<repository>.*?</repository>|<dependency>\s*<groupId>oplink.*?</dependency>"
    (app / "pom.xml").write_text(re.sub(ours, "", (app / "pom.xml").read_text()))
    pasting.follow("java.md", app)
    succeeded(programs.mvn([f"-Dmaven.repo.local={local}", "-C", "package"], app, cache))
    for machine in (machine_for(programs.LINUX, cache), windows):
        args = [f"-Duser.home={machine.path(tmp_path / machine.platform)}"]
        args += ["-jar", "target/tokenize.jar", "my_model"]
        program = jdk.program(jdk.pinned(machine.platform, cache), "java", machine.platform)
        printed = succeeded(machine.run(program, args, cwd=app, timeout=600))
        assert pages.expected_ids() in printed.splitlines()
        assert list((tmp_path / machine.platform).glob(".oplink/*/*sentencepiece*"))

    # The example's own build files take whatever version has been built.
    (app / "dist/maven").rename(tmp_path / "dist/maven")
    files.remove_tree(local / "oplink")
    succeeded(programs.mvn([f"-Dmaven.repo.local={local}", "compile"], example, cache))
    # Offline, TF Java comes from what Maven fetched, and oplink's jars must not.
    files.remove_tree(local / "oplink")
    script = f"allprojects {{ repositories {{ maven {{ url = uri('{local}') }} }} }}"
    files.write_whole(example / ".gradle-home/init.gradle", script.encode())
    succeeded(programs.gradle(["installDist"], example, cache))
    resolved = example / "build/install/tokenize/lib"
    made = list(tmp_path.glob("dist/maven/**/*.jar"))
    assert len(made) == 4
    assert all((resolved / path.name).read_bytes() == path.read_bytes() for path in made)
    files.remove_tree(tmp_path)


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
