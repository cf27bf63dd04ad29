"""tf.contrib in org.tensorflow:libtensorflow."""

import zipfile

import pytest
from support.tools import manifest_of

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts.plan import Step, follow
from oplink.hosts.provide import start_host

pytestmark = pytest.mark.real
RUN = {"beam_search_ops", "resampler_ops", "image_ops", "tensor_forest_ops"}


def bundle_for(built, version):
    return built("build", "tensorflow-contrib", "--host", f"tfjava-legacy-{version}")


@pytest.mark.parametrize("version", ["1.12.0", "1.15.0"])
def test_lstm_and_the_rest_run(built, windows, version):
    manifest = manifest_of(bundle_for(built, version))
    libraries = {library["name"]: library for library in manifest["libraries"]}
    assert manifest["libraries"][0]["file"] == "lib/oplink_redirect.dll"
    assert {"block-lstm", "lstm-block-cell"} <= set(manifest["cases"])
    assert {libraries[name]["check"] for name in RUN} == {"run"}
    assert "lib/tensorflow.dll" in [item["file"] for item in manifest["support"]]


def test_the_traps_of_1_12(built, windows):
    manifest = manifest_of(bundle_for(built, "1.12.0"))
    libraries = {library["name"]: library for library in manifest["libraries"]}
    assert (libraries["lstm_ops"]["ops"], libraries["lstm_ops"]["check"]) == ([], "run")
    assert (
        len([item for item in libraries.values() if item["origin"].endswith("/_dataset_ops.so")])
        == 2
    )
    assert "tpu_ops" in [item["library"] for item in manifest["left_out"]]
    assert "loaded" in {library["check"] for library in manifest["libraries"][1:]}


def test_the_redirect_refuses_another_jni_and_leaves_it_working(
    built, windows, core_of, cache, tmp_path
):
    with zipfile.ZipFile(bundle_for(built, "1.12.0")) as bundle:
        bundle.extractall(tmp_path)
    other = lookup.host("tfjava-legacy-1.15.0")
    runner = start_host(other, WINDOWS, core_of(other.name), cache)
    said = []

    def start(folder, timeout):
        said.append(runner.start(folder, timeout))
        return said[0]

    redirect = windows.path(tmp_path / "lib/oplink_redirect.dll")
    steps = [Step("load", ("load", redirect)), Step("ops", ("ops",))]
    load, ops = follow(type(runner)(runner.name, windows, start), steps, tmp_path)
    assert "UnsatisfiedLinkError" in load.error
    assert (
        "made for the tensorflow_jni.dll of org.tensorflow:libtensorflow_jni:1.12.0"
        in said[0].output
    )
    assert b"BlockLSTMV2" in ops.outputs[0]  # an op of 1.15 alone
