"""Real wheels in real TF Java: run on Linux x86-64, link-checked for the other platforms."""

import zipfile

import pytest
from support.tools import manifest_of, oplink, require

from oplink.binary.macho import read_macho
from oplink.toolchains.machine import why_not

pytestmark = pytest.mark.real
LINUX = "linux-x86_64"


def left_out(manifest):
    return {item["library"]: item["reason"] for item in manifest["left_out"]}


@pytest.mark.parametrize(
    ("host", "version", "count"), [("tfjava-0.3.3", "2.4.3", 13), ("tfjava-1.1.0", "2.18.1", 23)]
)
@pytest.mark.sample
def test_text_runs_in_linux_tf_java(built, host, version, count):
    require(why_not(LINUX) is None, "needs x86-64 Linux")
    bundle = built("build", "--host", host, "--platform", LINUX)
    manifest = manifest_of(bundle)
    assert (manifest["version"], manifest["ran_on"]) == (version, "native")
    libraries = {library["file"]: library["check"] for library in manifest["libraries"]}
    assert len(libraries) == count
    assert libraries["lib/sentencepiece_tokenizer.so"] == "run"
    assert libraries["lib/wordpiece_tokenizer.so"] == "run"
    assert manifest["known_broken"] == manifest["support"] == []
    patched = {"fast-sentencepiece-many-rows", "fast-wordpiece-unknown-marks"}
    assert (patched <= set(manifest["cases"])) == (version == "2.18.1")
    assert all("Python extension" in reason for reason in left_out(manifest).values())
    oplink("verify", bundle, "--require-run")


def test_text_2_10_does_not_fit_linux_tf_java_0_5_0(tmp_path):
    args = ("--host", "tfjava-0.5.0", "--platform", LINUX, "--no-verify", "--out", tmp_path)
    message = oplink("build", "tensorflow-text==2.10.0", *args, code=5).stderr
    assert "tensorflow::OpDefBuilder::Input(std::__cxx11::" in message
    assert "The core has the old libstdc++ ABI, and the library the new one" in message
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("platform", "suffix"), [("linux-arm64", ".so"), ("macosx-arm64", ".dylib")]
)
def test_arm_bundles_hold_upstreams_files_under_plain_names(built, wheel_of, platform, suffix):
    bundle = built("build", "--host", "tfjava-1.1.0", "--platform", platform, "--no-verify")
    manifest = manifest_of(bundle)
    assert (manifest["status"], len(manifest["libraries"])) == ("link-checked, not run", 23)
    assert "tflite_registrar" in left_out(manifest)
    faulty = [item["library"] for item in manifest["known_broken"]]
    assert faulty == ["fast_sentencepiece_tokenizer", "fast_wordpiece_tokenizer"]
    wheel = wheel_of("tensorflow-text==2.18.1", platform)
    with zipfile.ZipFile(bundle) as ours, zipfile.ZipFile(wheel) as theirs:
        for library in manifest["libraries"]:
            assert library["file"] == f"lib/{library['name']}{suffix}"
            assert ours.read(library["file"]) == theirs.read(library["origin"])
    oplink("verify", bundle, "--no-verify")


def test_libraries_that_need_cuda_are_left_out(built):
    args = ("--host", "tfjava-0.3.3", "--platform", LINUX, "--no-verify")
    manifest = manifest_of(built("build", "tensorflow-addons", *args))
    assert [item["name"] for item in manifest["libraries"]] == ["parse_time_op", "skip_gram_ops"]
    assert "CUDA" in left_out(manifest)["image_ops"]


def test_a_wheels_own_core_is_neither_shipped_nor_needed(built):
    args = ("--host", "tfjava-0.5.0", "--platform", "macosx-x86_64", "--no-verify")
    bundle = built("build", "tensorflow-addons==0.18.0", *args)
    with zipfile.ZipFile(bundle) as archive:
        assert not [name for name in archive.namelist() if "framework" in name]
        library = read_macho(archive.read("lib/image_ops.dylib"), "image_ops")
    assert "@rpath/libtensorflow_framework.2.dylib" in library.needs
    assert all(item["rules"] for item in manifest_of(bundle)["libraries"])
