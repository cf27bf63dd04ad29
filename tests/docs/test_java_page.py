"""docs/java.md, with the real Maven, Gradle, TF Java and DJL."""

import re
from pathlib import Path

import pytest
from support import pages, programs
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
    top, local = pages.checkout(tmp_path / "checkout"), tmp_path / "empty"

    def build(args):
        printed = oplink(*args, cwd=top).stdout
        assert all(shown in printed for shown in pages.blocks(pages.page("java.md"), "xml"))
        return printed

    def mvn(args):
        if "wagon" in args[0]:  # it deploys, which test_paste.py does to a server of its own
            return ""
        return succeeded(programs.mvn([f"-Dmaven.repo.local={local}", "-C", *args], top, cache))

    def java(args):
        for machine in (machine_for(programs.LINUX, cache), windows):
            home = f"-Duser.home={machine.path(tmp_path / machine.platform)}"
            program = jdk.program(jdk.pinned(machine.platform, cache), "java", machine.platform)
            printed = succeeded(machine.run(program, [home, *args], cwd=top, timeout=600))
            assert pages.expected_ids() in printed.splitlines()
            assert list((tmp_path / machine.platform).glob(".oplink/*/*sentencepiece*"))
        return printed

    def gradle(args):
        # Offline, TF Java comes from what Maven fetched, and oplink's jars must not.
        files.remove_tree(local / "oplink")
        script = f"allprojects {{ repositories {{ maven {{ url = uri('{local}') }} }} }}"
        files.write_whole(top / ".gradle-home/init.gradle", script.encode())
        return succeeded(programs.gradle(args, top, cache))

    pages.follow("java.md", {"oplink": build, "mvn": mvn, "gradle": gradle, "java": java})
    resolved = top / "examples/java/build/install/tokenize/lib"
    made = list(top.glob("dist/maven/**/*.jar"))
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
