"""Which cores the adapter serves, and what a build says of each."""

import re

import pytest
from cold_cache import cold_cache
from msgspec.structs import replace
from support.tools import manifest_of, unzip

from oplink.binary.pe import Image
from oplink.bundles.build import build
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.core_layouts import layout_of
from oplink.catalog.hosts import Host
from oplink.errors import CompileError, LinkError, RunError, UsageError
from oplink.hosts.provide import file_host
from oplink.routes.adapter import adapting
from oplink.routes.adapter import dlls as adapter_step
from oplink.routes.adapter.dlls import ADAPTER_FILE, build_adapter, require_supplied
from oplink.routes.job import Options
from oplink.toolchains import zig


def chosen(tensorflow, route=None):
    (target,) = lookup.select(None, [Host("file-0", "file", tensorflow, {})], route=route)
    return target.release.version, target.route, [item.library for item in target.broken]


@pytest.mark.parametrize(
    ("tensorflow", "route", "expected"),
    [
        ("2.10.1", None, ("2.10.0", "wheel", [])),
        ("2.5.0", "adapter", ("2.5.0", "adapter", [])),
        ("2.13.0", None, ("2.13.0", "adapter", [])),
        ("2.16.0-rc0", None, ("2.16.1", "adapter", [])),
        ("2.16.0-dev20231013", None, ("2.16.1", "adapter", ["wordpiece_tokenizer"])),
        ("2.20.0", None, ("2.20.1", "adapter", [])),
        ("2.30.1", None, ("2.22.0", "adapter", ["wordpiece_tokenizer"])),
    ],
)
def test_a_core_of_one_s_own_gets_the_release_of_its_minor(tensorflow, route, expected):
    assert chosen(tensorflow, route) == expected


def test_tensorflow_2_4_cannot_take_it():
    with pytest.raises(UsageError, match="by the adapter route does not fit"):
        chosen("2.4.1", "adapter")


@pytest.mark.real
def test_a_library_that_imports_more_is_refused(wheel_of, cache, tmp_path):
    (path,) = unzip(wheel_of("tensorflow-addons==0.15.0"), tmp_path).rglob("_image_ops.so")
    adapter = build_adapter(ADAPTER_FILE, "tensorflow.dll", cache)
    with pytest.raises(LinkError, match=r"that the adapter lacks:\n.*tensorflow::"):
        require_supplied([Image(path.read_bytes(), path.name)], adapter)


@pytest.fixture
def build_afresh(cache, core_of, tmp_path):
    """Builds the text bundle for TF Java 1.1.0's core, in a cache where nothing is compiled yet."""
    core = core_of("tfjava-1.1.0")
    (target,) = lookup.select(None, [file_host(core)])
    options = Options(tmp_path / "dist", verify=False, core=core)
    fresh = Cache(cold_cache(tmp_path / "cache", [target], options, cache), offline=True)
    return lambda: build(target, options, fresh)


@pytest.mark.real
def test_two_adapters_in_a_bundle_are_compiled_once(build_afresh, monkeypatch):
    compiled, clang = [], zig.clang

    def watched(args, folder, cache):
        compiled.extend(x for unit in folder.glob("all.cc") for x in unit.read_text().splitlines())
        return clang(args, folder, cache)

    monkeypatch.setattr(zig, "clang", watched)
    assert len(build_afresh().manifest.support) == 2
    assert compiled.count('#include "adapter/op.cc"') == 1
    assert compiled.count('#include "kernels/byte_splitter.cc"') == 1


@pytest.mark.real
def test_a_compiler_that_fails_in_the_background_fails_the_build(
    build_afresh, monkeypatch, tmp_path
):
    monkeypatch.setattr(zig, "COMPILE_FLAGS", ("--no-such-flag",))
    with pytest.raises(CompileError, match="no-such-flag"):
        build_afresh()
    assert not list(tmp_path.glob("dist/*.zip"))


@pytest.mark.real
def test_the_oldest_core_runs_every_case_given_as_a_file(built, windows, core_of):
    bundle = built("build", "--core", core_of("core-2.5.3").path, "--from", "adapter")
    assert {"sentencepiece", "wordpiece"} <= set(manifest_of(bundle)["cases"])


@pytest.mark.real
@pytest.mark.parametrize("host", ["tfjava-1.1.0", "core-2.22.0"])
def test_large_calls_tables_and_phrases_are_in_the_run_check(built, windows, host):
    manifest = manifest_of(built("build", "--host", host))
    assert manifest["known_broken"] == manifest["left_out"] == []
    assert sum(len(library["ops"]) for library in manifest["libraries"]) == 38
    wanted = "fast-sentencepiece-many-rows wordpiece-anonymous-table wordpiece phrase-with-endings"
    assert set(wanted.split()) <= set(manifest["cases"])


@pytest.mark.real
@pytest.mark.parametrize(
    "wrong",
    [
        None,
        {"lock": "?lock@Mutex@lts_20990101@absl@@QEAAXXZ"},
        {"manager_in_params": 64},
        {"size_shift": 1},
    ],
    ids=str,
)
def test_on_a_core_that_is_not_as_measured_wordpiece_alone_fails(
    wrong, windows, cache, tmp_path, monkeypatch
):
    layout = layout_of("2.22")
    rows = [replace(layout, manager=replace(layout.manager, **wrong))] if wrong else []
    monkeypatch.setattr(adapter_step, "core_layouts", lambda: (layout_of("2.5"), *rows))
    monkeypatch.setattr(adapting, "adapter_key", lambda: str(tmp_path))
    (target,) = lookup.select(None, [lookup.host("core-2.22.0")])
    with pytest.raises(RunError) as raised:
        build(target, Options(tmp_path), cache)
    faults = re.findall(r"\w+: case .*", raised.value.cause)
    assert faults and all(re.search("wordpiece_tokenizer: .*cannot reach its", f) for f in faults)
