"""`oplink relink --host`."""

import math
import shutil
from pathlib import Path

import pytest
from support.fake_pe import fake_dll
from support.long_running import Server
from support.tools import manifest_of, oplink, require
from trials.sides import HEAP_CHECKS

from oplink.bundles.finished import unpack_libraries
from oplink.cache.headers import tensorflow_headers
from oplink.catalog import lookup
from oplink.catalog.answers import Case, Tensor, TypeAttr
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.errors import InputError, UsageError
from oplink.hosts import provide
from oplink.runcheck.check import run_check
from oplink.toolchains import zig
from oplink.toolchains.msvc import LINK_FLAGS, compile_flags, find_msvc

HERE = Path(__file__).parent
DEEPMD = Pin(
    "pkg:pypi/deepmd-kit@3.2.0?file_name=deepmd_kit-3.2.0-py37-none-win_amd64.whl",
    sha256="c660c234c88cd45a635f40cb5d86637102af7d2209ae599574d86579d52e5e6c",
    size=3658527,
)
USAGE, INPUT = UsageError.exit_code, InputError.exit_code


@pytest.mark.parametrize(
    ("options", "code", "text"),
    [
        ((), USAGE, "Give either --core or --host"),
        (("--host", "tfjava-1.1.0", "--keep-going"), USAGE, "--keep-going is for --core"),
        (("--host", "tfjava-0.5.0"), USAGE, "needs TensorFlow 2.11 or later"),
        (("--host", "python-2.18"), USAGE, "outside Python"),
        (("--host", "tfjava-1.1.0"), USAGE, "Name the version with --built-for"),
        (("--host", "tfjava-1.1.0", "--built-for", "1.12"), USAGE, "needs TensorFlow 1.15"),
    ],
)
def test_what_cannot_work_is_refused_before_any_download(tmp_path, options, code, text):
    (tmp_path / "op.dll").write_bytes(fake_dll({"tensorflow.dll": ["TF_NewStatus"]}))
    result = oplink("relink", tmp_path / "op.dll", "--out", tmp_path / "out", *options, code=code)
    assert text in result.stderr and not (tmp_path / "out").exists()


def test_a_dll_that_imports_no_core_is_refused(tmp_path):
    (tmp_path / "op.dll").write_bytes(fake_dll({"kernel32.dll": ["Sleep"]}))
    args = ("relink", tmp_path / "op.dll", "--out", tmp_path / "out", "--host", "tfjava-1.1.0")
    assert "There is no op library" in oplink(*args, code=INPUT).stderr


@pytest.fixture(scope="module")
def probe(windows, core_of, built, cache, tmp_path_factory):
    msvc, folder = require(find_msvc(), "needs MSVC"), tmp_path_factory.mktemp("probe")
    shutil.copy(HERE / "probe.cc", folder)
    with core_of("core-2.10.1").open() as core:
        zig.import_library(core, "_pywrap_tensorflow_internal.pyd", folder / "core.lib", cache)
    headers = windows.path(tensorflow_headers("2.10", cache))
    args = [*compile_flags("2.10"), f"/I{headers}", "/LD", "probe.cc", "core.lib", "/link"]
    finished = windows.run(msvc.bin / "cl.exe", [*args, *LINK_FLAGS], cwd=folder, env=msvc.env)
    assert finished.code == 0, finished.tail(30)
    return built("relink", folder / "probe.dll", "--host", "core-2.22.0")


@pytest.mark.real
@pytest.mark.exhaustive
def test_state_resources_threads_and_attributes_of_a_user_s_ops(probe, core_of, windows, tmp_path):
    (left_out,) = manifest_of(probe)["guest"]["left_out"]
    assert left_out["ops"] == ["ProbeDataset"] and "variant" in left_out["reason"]
    server = Server(probe, core_of("core-2.22.0"), tmp_path, windows, HERE / "guest_scenarios.py")
    results, output = server.run("probe_nodes", env=HEAP_CHECKS)
    rest = 'DT_HALF;[?,0];["y", "x"];[0, -1];[0.5, -2];[true, false];'
    rest += "[DT_STRING];[[], <unknown>];[];"
    assert ":heap:" not in output
    assert results["probe_nodes"] == {
        "counts": [1, 2, 1, 3, 2],  # two equal nodes count apart
        "tags": list(range(1, 51)),
        "alive": [0, 1, 0],  # an anonymous resource lives as long as its handle
        "threads": [3],
        "defaults": [f'"a\\"b";-3;0.25;true;{rest}'],
        "given": [f'"a\\000b";{-(2**40)};0;false;{rest}'],
    }


@pytest.mark.real
@pytest.mark.exhaustive
def test_a_real_wheel_whose_ops_have_no_shape_functions(windows, built, cache, tmp_path):
    bundle = built("relink", cache.fetch(DEEPMD), "--host", "core-2.22.0")
    manifest = manifest_of(bundle)
    assert (manifest["guest"]["tensorflow"], manifest["licence"]) == ("2.18.0", "LGPL-3.0-or-later")
    values = (-2.0, -0.5, 0.0, 0.25, 3.0)
    scale = math.sqrt(2 / math.pi)
    gelu = tuple(x / 2 * (1 + math.tanh(scale * (x + 0.044715 * x**3))) for x in values)
    given, wanted = Tensor("float64", values), Tensor("float64", gelu)
    attrs = {"T": TypeAttr("float64")}
    case = Case("gelu", "deepmd_op", (wanted,), "GeluCustom", attrs, inputs=(given,))
    host = lookup.host("core-2.22.0")
    runner = provide.start_host(host, WINDOWS, provide.own_core(host, cache), cache)
    libraries = unpack_libraries(bundle, tmp_path)
    assert run_check(runner, libraries, [case], tmp_path, cache).ran("deepmd_op")
