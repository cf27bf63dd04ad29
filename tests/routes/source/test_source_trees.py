"""Pinned dependencies, from the download to the bundle."""

import hashlib
import io
import json
import re
import runpy
import tomllib
import zipfile
from pathlib import Path

import pytest
from support.compiler import build, imported_dlls, require_compiler
from support.server import serving
from support.tools import edit, manifest_of, oplink

from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.errors import CompileError, InputError
from oplink.routes.source import route as source_route
from oplink.routes.source import trees as source_trees
from oplink.routes.source.scaffold import write_op

DATA = Path(__file__).parents[2] / "data"
EXAMPLE = Path(__file__).parents[3] / "examples/sentencepiece"
HOST = "tfjava-1.1.0"
MEMBERS = {"z-1/lib/z.h": "old\n", "z-1/lib/sub/BUILD": "theirs()", "z-1/README": ""}


def target_of(folder, host=HOST):
    (target,) = lookup.select(str(folder), [lookup.host(host)])
    return target


@pytest.fixture
def op(tmp_path):
    """An op with a dependency for TensorFlow 2.18, which a server here offers."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, text in MEMBERS.items():
            archive.writestr(name, text)
    folder = tmp_path / "op"
    write_op(folder)
    (folder / "patches").mkdir()
    (folder / "patches/z.BUILD").write_text("ours()")
    (folder / "patches/z.patch").write_text("--- a/z.h\n+++ b/z.h\n@@ -1 +1 @@\n-old\n+new\n")
    with serving({"/z.zip": data.getvalue()}) as server:
        url = f"http://127.0.0.1:{server.server_port}/z.zip"
        with (folder / "recipe.toml").open("a") as recipe:
            recipe.write(f"""
                [[dependency]]
                name = "z"
                archive.url = "{url}"
                archive.sha512 = "{hashlib.sha512(data.getvalue()).hexdigest()}"
                tensorflow = ["2.18"]
                root = "lib"
                build = "z.BUILD"
                patches = ["z.patch"]
                licence = "Zlib"
            """)
        yield folder


def repository(op):
    target = target_of(op)
    folder = source_trees.repository(target, target.recipe.dependencies[0], Cache())
    paths = filter(Path.is_file, folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_text() for path in paths}


def test_a_dependency_is_patched_and_made_one_package(op):
    assert repository(op) == {"z.h": "new\n", "BUILD.bazel": "ours()", "WORKSPACE.bazel": ""}
    edit(op / "patches/z.patch", "+new", "+newer")
    edit(op / "recipe.toml", "build =", "# build =")
    assert repository(op) == {"z.h": "newer\n", "sub/BUILD": "theirs()", "WORKSPACE.bazel": ""}


@pytest.mark.parametrize(
    ("old", "new", "error", "message"),
    [
        ('root = "lib"', 'root = "li"', InputError, "holds no folder 'li'"),
        ('root = "lib"', "", CompileError, "z.h is not in the sources"),
        ('"z.BUILD"', '"y.BUILD"', InputError, "y.BUILD does not exist"),
    ],
)
def test_a_mistake_in_a_dependency_is_named(op, old, new, error, message):
    edit(op / "recipe.toml", old, new)
    with pytest.raises(error, match=message):
        repository(op)


def test_a_dependency_is_fetched_only_for_the_hosts_that_it_serves(op):
    for host, wanted in ((HOST, True), ("tfjava-0.5.0", False)):
        names = [pin.file_name for pin in source_route.pins(target_of(op, host))]
        assert ("z.zip" in names) is wanted


def test_an_unpinned_dependency_is_refused_before_any_tool_is_looked_for(op, tmp_path):
    edit(op / "recipe.toml", "archive.sha512", "# archive.sha512")
    error = oplink("build", op, "--host", HOST, "--out", tmp_path, code=3).stderr
    assert "z.zip is not pinned" in error


def test_the_examples_answers_are_the_packages():
    record = runpy.run_path(str(EXAMPLE / "record.py"))["case"]
    cases = tomllib.loads((EXAMPLE / "check.toml").read_text("utf-8"))["cases"]
    assert len(cases) == 2
    for case in cases:
        model, texts = (tensor["values"] for tensor in case["inputs"])
        assert tomllib.loads(record(case["name"], bytes(model), texts))["cases"] == [case]


@pytest.mark.real
def test_the_example_links_sentencepiece_offline_after_a_fetch(tmp_path):
    require_compiler()
    oplink("fetch", EXAMPLE, "--host", HOST)
    # With no flags, Bazel has nowhere to get rules of its own from.
    bundle, _ = build(EXAMPLE, HOST, tmp_path, "--offline", env={"OPLINK_BAZEL_FLAGS": ""})
    manifest = manifest_of(bundle)
    assert manifest["cases"] == ["a unigram model", "a bpe model"]
    (used,) = (item for item in manifest["inputs"] if item.get("name") == "sentencepiece")
    with zipfile.ZipFile(bundle) as archive:
        assert b"Apache License" in archive.read("licences/sentencepiece-LICENSE")
        components = json.loads(archive.read("sbom.cdx.json"))["components"]
    (listed,) = (item for item in components if item["name"] == used["name"])
    assert listed["licenses"] == [{"expression": "Apache-2.0 AND BSD-3-Clause"}]


@pytest.mark.real
def test_an_op_uses_static_abseil_a_prebuilt_dll_and_generators(tmp_path):
    require_compiler()
    bundle, _ = build(DATA / "dependencies", HOST, tmp_path)
    manifest = manifest_of(bundle)
    assert manifest["cases"] == ["uses each dependency"]
    (support,) = manifest["support"]
    assert re.fullmatch(r"lib/libbz2-[0-9a-f]{8}\.dll", support["file"])
    imported = imported_dlls(bundle, "lib/needy.dll")
    assert support["file"].removeprefix("lib/") in imported
    assert "libbz2.dll" not in map(str.lower, imported)
    assert "licences/bzip2-info-licenses-LICENSE" in zipfile.ZipFile(bundle).namelist()
    oplink("verify", bundle, "--require-run", "--recipe", DATA / "dependencies")


@pytest.mark.real
def test_the_build_of_tensorflow_text_is_sound_starlark(tmp_path):
    """Bazel analyses the recipe's BUILD files over empty folders. That compiles nothing, and
    says nothing of upstream's sources."""
    require_compiler()
    (target,) = lookup.select("tensorflow-text", [lookup.host(HOST)], route="source")
    kernels = "tensorflow_text/core/kernels"
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name in ("a.exe", "a.h", f"{kernels}/a.fbs", f"{kernels}/sentencepiece/b.fbs"):
            archive.writestr(name, "")
    source, digest = target.release.source, hashlib.sha256(data.getvalue()).hexdigest()
    write_op(tmp_path / "op")
    with serving({"/empty.zip": data.getvalue()}) as server:
        url = f"http://127.0.0.1:{server.server_port}/empty.zip"
        pin = f'archive = {{ url = "{url}", sha256 = "{digest}" }}'
        tables = [
            f"{pin}\npatches = {json.dumps(source.patches)}\ntargets = {json.dumps(source.targets)}"
            '\nflags = ["--nobuild"]',
            *(
                f'[[dependency]]\nname = "{item.name}"\n{pin}\nbuild = "{item.build}"\n'
                f'patches = {json.dumps(item.patches)}\nlicence = "MIT"'
                for item in source_trees.dependencies(target)
            ),
        ]
        edit(tmp_path / "op/recipe.toml", 'targets = ["//:op.dll"]', "\n".join(tables))
        args = (tmp_path / "op", "--host", HOST, "--out", tmp_path / "dist")
        log = oplink("build", *args, code=8, env={"OPLINK_BAZEL_FLAGS": ""}).stderr
    assert "Analyzed 23 targets" in log
    assert "made no .dll" in log
