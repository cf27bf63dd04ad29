import shutil
import zipfile

import pytest
from support import no_avx
from support.tools import manifest_of, oplink, unzip

from oplink.binary.pe import open_image
from oplink.bundles.core_bundle import core_answers
from oplink.catalog import lookup
from oplink.catalog.answers import Case, Tensor
from oplink.errors import RunError
from oplink.hosts.runners import c_runner
from oplink.runcheck.check import run_check

pytestmark = pytest.mark.real


@pytest.mark.parametrize(("version", "avx"), [("1.12", True), ("2.10", False)])
def test_a_core_runs_with_no_python(built, windows, core_of, version, avx):
    bundle = built("core", version)
    manifest = manifest_of(bundle)
    assert (manifest["status"], manifest["host"]["needs_avx"]) == ("run-checked", avx)
    assert {"matmul", "conv2d"} <= set(manifest["cases"])
    with zipfile.ZipFile(bundle) as archive:
        names = set(archive.namelist())
    assert {"lib/tensorflow.dll", "lib/tensorflow.lib", "include/tensorflow/c/c_api.h"} <= names
    assert any(name.startswith("licences/") for name in names)
    for path in core_of(manifest["host"]["name"]).path.parent.iterdir():
        assert f"lib/{path.name}" in names
        with open_image(path) as image:
            assert not [item.dll for item in image.imports if "python" in item.dll.lower()]


def test_a_core_bundle_verifies_and_serves_as_a_core(built, windows, wheel_of, tmp_path):
    bundle = built("core", "1.12")
    assert "run-checked" in oplink("verify", bundle).stdout
    oplink(
        "relink", wheel_of("tensorflow-text==2.4.3"), "--core", bundle, "--out", tmp_path, code=5
    )


@pytest.mark.parametrize("host", ["core-1.12.0", "core-2.10.1"])
def test_a_call_into_python_ends_in_a_message(core_of, windows, cache, host):
    case = Case("py", "tensorflow", (Tensor("float32", tensor="out0:0"),), graph="py_func.pb")
    runner = c_runner(host, core_of(host).path, windows, cache)
    with pytest.raises(RunError, match=r"calls back into Python|Python interpreter state is not"):
        run_check(runner, {}, [case], core_answers()[1], cache)


def test_all_text_libraries_fit_the_wheel_s_core_with_no_adapter(built, windows):
    manifest = manifest_of(built("build", "tensorflow-text", "--host", "core-2.10.1"))
    assert [library["check"] for library in manifest["libraries"]] == ["run"] * 19
    assert manifest["support"] == manifest["left_out"] == []


def test_on_a_processor_without_avx(built, windows, core_of, cache, tmp_path):
    nehalem = no_avx.nehalem(windows)
    answers, folder = core_answers()
    stock = c_runner("stock", core_of("tfjava-0.5.0").path, nehalem, cache)
    with pytest.raises(RunError, match="0xC000001D"):
        run_check(stock, {}, answers.cases, folder, cache)

    runner = c_runner("core", core_of("core-2.10.1").path, nehalem, cache)
    passed = run_check(runner, {}, answers.cases, folder, cache).passed
    assert {"matmul", "conv2d"} <= {case.name for case in passed}
    (text,) = lookup.select(chosen=[lookup.host("core-2.10.1")])
    lib = unzip(built("build", "tensorflow-text", "--host", "core-2.10.1"), tmp_path) / "lib"
    name = "sentencepiece_tokenizer"
    libraries = {name: lib / f"{name}.dll"}
    assert run_check(runner, libraries, text.answers.cases, text.answers_folder, cache).ran(name)


def test_too_little_disk_is_reported_before_the_download(tmp_path, monkeypatch):
    from oplink.bundles.core_bundle import build_core
    from oplink.cache.store import Cache
    from oplink.errors import DiskError

    usage = shutil.disk_usage(".")._replace(free=600 << 20)  # enough for the wheel alone
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with pytest.raises(DiskError, match="600 MB are free"):
        build_core(lookup.wheel_core("2.22"), tmp_path, Cache(tmp_path / "cache", offline=True))
