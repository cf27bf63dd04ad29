import struct
import subprocess
import sys

import pytest
from support.fake_pe import BASE, fake_dll
from support.tools import oplink, unzip

from oplink.binary.pe import Image
from oplink.catalog.rules import rules

PYWRAP = "_pywrap_tensorflow_internal.pyd"
VFTABLE = rules().rebinds[0].symbol
GOOD = fake_dll({PYWRAP: ["present"], "KERNEL32.dll": ["Sleep"]})
BAD = fake_dll({PYWRAP: ["?Absent@tensorflow@@YAXH@Z"]})


def dlls_of(path):
    return [item.dll for item in Image(path.read_bytes(), path.name).imports]


@pytest.fixture
def relink(tmp_path):
    """Writes the inputs, relinks their folder to a made-up core, and checks that they are kept."""
    core = tmp_path / "tensorflow_cc.dll"
    core.write_bytes(fake_dll(exports=["present"], version="2.10.1"))

    def run(inputs, *options, code=0, out=tmp_path / "out"):
        for name, data in inputs.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(data)
        result = oplink(
            "relink", tmp_path / "in", "--core", core, "--out", out, *options, code=code
        )
        assert {name: (tmp_path / "in" / name).read_bytes() for name in inputs} == inputs
        return result, sorted(path.name for path in (tmp_path / "out").glob("*"))

    return run


def test_one_misfit_stops_all_unless_asked_to_keep_going(relink):
    result, written = relink({"_good.so": GOOD, "_bad.so": BAD}, code=5)
    assert "void tensorflow::Absent(int)" in result.stderr
    assert "--keep-going" in result.stderr
    assert written == []
    assert relink({"_good.so": GOOD, "_bad.so": BAD}, "--keep-going", code=5)[1] == ["good.dll"]


@pytest.mark.parametrize(
    ("imports", "words"),
    [
        ({PYWRAP: [12]}, "#12"),
        ({PYWRAP: ["present"], "icuuc.dll": ["u"]}, "needs icuuc.dll"),
        ({PYWRAP: ["present"], "MSVCP140.dll": ["_Cnd_timedwait_for_unchecked"]}, "14.29"),
    ],
)
def test_never_writes_what_windows_would_refuse(relink, imports, words):
    result, written = relink({"_x.so": fake_dll(imports)}, code=5)
    assert words in result.stderr
    assert written == []


def test_a_damaged_file_is_an_input_error(relink):
    result, written = relink({"_good.so": GOOD, "_cut.so": GOOD[:600]}, code=3)
    assert "_cut.so is truncated" in result.stderr
    assert written == []


def test_libraries_that_need_each_other_stay_together(relink, tmp_path):
    inputs = {
        "_user.so": fake_dll({PYWRAP: ["present"], "_base.so": ["shared"], "helper.dll": ["h"]}),
        "_base.so": fake_dll({PYWRAP: ["present"]}, ["shared"]),
        "helper.dll": fake_dll(exports=["h"]),
        "_extension.pyd": fake_dll({PYWRAP: ["present"], "python39.dll": ["PyList_New"]}),
    }
    assert relink(inputs)[1] == ["base.dll", "helper.dll", "user.dll"]
    assert dlls_of(tmp_path / "out/user.dll") == ["tensorflow_cc.dll", "base.dll", "helper.dll"]


def test_a_library_goes_down_with_the_one_that_it_needs(relink):
    inputs = {
        "_user.so": fake_dll({PYWRAP: ["present"], "_base.so": ["shared"]}),
        "_base.so": fake_dll({PYWRAP: ["absent"]}, ["shared"]),
        "_good.so": GOOD,
    }
    assert relink(inputs, "--keep-going", code=5)[1] == ["good.dll"]


def test_namesakes_are_told_apart_by_folder(relink):
    inputs = {"data/ops/_dataset.so": GOOD, "kafka/ops/_dataset.so": GOOD + b"\0"}
    assert relink(inputs)[1] == ["data_dataset.dll", "kafka_dataset.dll"]


def test_the_rebind_rule_is_not_applied_to_code_that_reads_the_slot(relink):
    library = bytearray(fake_dll({PYWRAP: [VFTABLE]}, code=bytes(7)))
    (symbol,) = Image(library, "x").imports[0].symbols
    assert "is bound to TF_Version" in relink({"_x.so": bytes(library)})[0].stdout
    library[512:519] = b"\x48\x8b\x05" + struct.pack("<i", symbol.slot - BASE - 7)
    assert "vftable" in relink({"_x.so": bytes(library)}, code=5)[0].stderr


def test_refuses_to_overwrite_an_input(relink, tmp_path):
    assert "never changed" in relink({"x.dll": GOOD}, out=tmp_path / "in", code=2)[0].stderr


def test_a_name_cannot_drive_the_terminal(relink):
    result, _ = relink({"_x.so": fake_dll({PYWRAP: ["\x1b[2Jgone"]})}, code=5)
    assert "\\x1b[2Jgone" in result.stderr


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("tensorflow.dll", GOOD, "not a TensorFlow core"),
        (PYWRAP, fake_dll(version="2.4.1"), "oplink core 2.4.1"),
        ("core.jar", b"PK\x05\x06".ljust(22, b"\0"), "holds no Windows core"),
    ],
    ids=["library", "python", "empty-jar"],
)
def test_a_wrong_core(tmp_path, name, data, words):
    (tmp_path / name).write_bytes(data)
    args = ("relink", tmp_path, "--core", tmp_path / name, "--out", tmp_path / "out")
    assert words in oplink(*args, code=3).stderr


@pytest.mark.real
@pytest.mark.sample
def test_a_real_wheel_twice_over(wheel_of, core_of, tmp_path):
    core = core_of("tfjava-0.3.3").path
    oplink("relink", wheel_of("tensorflow-text==2.4.3"), "--core", core, "--out", tmp_path / "a")
    oplink("relink", tmp_path / "a", "--core", core, "--out", tmp_path / "b")
    oplink("relink", tmp_path / "b", "--core", core, "--out", tmp_path / "b")
    first, second = ({p.name: p.read_bytes() for p in (tmp_path / d).iterdir()} for d in "ab")
    assert len(first) == 13
    assert first == second
    assert "tensorflow_cc.dll" in dlls_of(tmp_path / "a/sentencepiece_tokenizer.dll")


@pytest.mark.real
@pytest.mark.sample
def test_a_core_of_another_version(wheel_of, core_of, tmp_path):
    args = ("--core", core_of("tfjava-0.5.0").path, "--out", tmp_path / "out")
    message = oplink("relink", wheel_of("tensorflow-text==2.4.3"), *args, code=5).stderr
    assert "The library wants TensorFlow 2.4, and the core is 2.10.1" in message
    assert "tensorflow::OpKernelContext::" in message
    assert not (tmp_path / "out").exists()


@pytest.mark.real
def test_a_longer_name_goes_through_delvewheel_and_runs(built, core_of, cache, windows, tmp_path):
    from oplink.catalog import lookup
    from oplink.hosts.provide import start_host
    from oplink.runcheck.check import run_check

    lib = unzip(built("build", "tensorflow-text", "--host", "core-2.10.1"), tmp_path) / "lib"
    source, core = lib / "sentencepiece_tokenizer.dll", core_of("tfjava-0.5.0")
    assert "tensorflow.dll" in dlls_of(source)
    oplink("relink", source, "--core", core.path, "--out", tmp_path / "out")
    moved = tmp_path / "out" / source.name
    needed = subprocess.check_output([sys.executable, "-m", "delvewheel", "needed", moved])
    assert b"tensorflow_cc.dll" in needed.split()

    (target,) = lookup.select(chosen=[lookup.host("tfjava-0.5.0")])
    runner = start_host(target.host, target.platform, core, cache)
    report = run_check(
        runner, {source.stem: moved}, target.answers.cases, target.answers_folder, cache
    )
    assert report.ran(source.stem)


def test_into_the_same_folder_twice(relink, tmp_path):
    inputs, folder = {"_good.so": GOOD, "a/_x.so": GOOD, "b/_x.so": GOOD + b"b"}, tmp_path / "in"
    first = relink(inputs, out=folder)[0].stdout
    written = {path.name: path.read_bytes() for path in folder.glob("*.dll")}
    assert sorted(written) == ["a_x.dll", "b_x.dll", "good.dll"]
    assert relink(inputs, out=folder)[0].stdout == first
    assert {path.name: path.read_bytes() for path in folder.glob("*.dll")} == written
    own = {"good.dll": fake_dll({"tensorflow_cc.dll": ["present"]})}
    assert "inputs are never changed" in relink(own, out=folder, code=2)[0].stderr
