"""docs/hosts.md agrees with the catalog, and a current DJL runs the example."""

import re

import pytest
from support import pages, programs
from support.programs import succeeded
from support.tools import manifest_of, oplink

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, minor, parse_version
from oplink.hosts import runners
from oplink.projects.read import NEXT_STEPS


def test_the_table_of_djl_is_the_catalogs():
    rows = re.findall(
        r"(?m)^\| (0\S+)(?:,| to) (\S+) \| (\S+) \| `(djl-\S+)` \|$", pages.page("hosts.md")
    )
    hosts = [host for host in lookup.hosts().values() if host.kind == "djl"]
    releases = {version: host for host in hosts for version in (host.version, *host.serves)}
    stated = {
        version: (name, minor(tensorflow))
        for first, last, tensorflow, name in rows
        for version in releases
        if parse_version(first) <= parse_version(version) <= parse_version(last)
    }
    assert stated == {version: (host.name, host.minor) for version, host in releases.items()}


def test_the_commands_are_those_that_a_refusal_gives():
    for _, command, _ in NEXT_STEPS.values():
        assert f"| `{command}` |" in pages.page("hosts.md")


@pytest.mark.real
def test_a_current_djl_tokenizes_from_its_build_file(windows, cache, tmp_path):
    (tmp_path / "build.gradle").write_text(
        "implementation platform('ai.djl:bom:0.36.0')\n"
        "runtimeOnly 'ai.djl.tensorflow:tensorflow-engine'\n"
    )
    model, host = pages.ROOT / pages.MODEL, lookup.host("djl-0.36.0")
    oplink("build", "--project", ".", "--for", model, "--format", "zip,jar", cwd=tmp_path)
    (bundle,) = tmp_path.glob("dist/*.zip")
    assert manifest_of(bundle)["host"]["name"] == host.name
    jars = [*tmp_path.glob("dist/*.jar"), *runners.class_path(host, WINDOWS, cache)]
    example = pages.ROOT / "examples/djl/TokenizeWithDjl.java"
    classes = programs.javac([example], jars, tmp_path / "classes", cache)
    args = [example.stem, windows.path(model)]
    finished = programs.java(host.name, [classes, *jars], args, windows, cache, cwd=tmp_path)
    assert pages.expected_ids() in succeeded(finished).splitlines()
