import struct
import sys
from pathlib import Path

import pytest
from msgspec.structs import replace
from support.models import field

from oplink import process
from oplink.binary.protos import message
from oplink.bundles.checks import status
from oplink.cache.store import Cache
from oplink.catalog.answers import Case, Tensor, TypeAttr
from oplink.catalog.hosts import WINDOWS
from oplink.errors import InputError, RunError
from oplink.hosts.plan import Runner, Step, StepResult, follow
from oplink.hosts.runners import c_runner
from oplink.runcheck.cases import fault
from oplink.runcheck.check import run_check
from oplink.toolchains import zig
from oplink.toolchains.machine import Machine

FLOATS = Case("c", "x", (Tensor("float32", (1.0, 2.0)),), op="Op")


def floats(*values, shape=None):
    proto = message("TensorProto")
    for size in shape or [len(values)]:
        proto.tensor_shape.dim.add(size=size)
    proto.tensor_content = struct.pack(f"<{len(values)}f", *values)
    return StepResult((proto.SerializeToString(),), None)


def test_only_the_right_answer_passes():
    assert fault(FLOATS, floats(1.0, 2.000001)) is None
    assert "position 1" in fault(FLOATS, floats(1.0, 2.01))
    assert "position 0" in fault(FLOATS, floats(float("nan"), 2.0))
    assert "shape [1, 2]" in fault(FLOATS, floats(1.0, 2.0, shape=[1, 2]))
    assert "boom" in fault(FLOATS, StepResult((), "boom"))


def test_only_the_right_error_passes():
    case = replace(FLOATS, error="too wide")
    assert fault(case, StepResult((), "Invalid: too wide here")) is None
    assert "should fail" in fault(case, StepResult((), "something else"))
    assert "no error" in fault(case, floats(1.0, 2.0))


@pytest.mark.parametrize(
    ("then", "timeout", "words"),
    [
        ("sys.exit('last words')", "600", "crashed at second(?s:.*)last words"),
        ("time.sleep(600)", "0.5", "hung at"),
    ],
)
def test_a_crash_or_hang_is_reported(tmp_path, monkeypatch, then, timeout, words):
    monkeypatch.setenv("OPLINK_RUN_TIMEOUT", timeout)
    argv = [sys.executable, "-c", f"import sys, time; open('0.ok', 'w'); {then}"]

    def start(folder, seconds):
        return process.run(argv, cwd=folder, timeout=seconds)

    steps = [Step("first", ("ops",)), Step("second", ("ops",))]
    with pytest.raises(RunError, match=words):
        follow(Runner("host", Machine(WINDOWS), start), steps, tmp_path)


def scripted_host(registers, kernels=""):
    """Each library registers its ops. Every case passes, if the library `kernels` is loaded."""

    def start(folder, _timeout):
        loaded = {""}
        for number, line in enumerate((folder / "plan.txt").read_text("utf-8").splitlines()):
            output = floats(1.0, 2.0).outputs[0]
            if line.startswith("load"):
                loaded.add(name := Path(line.split("\t")[1]).stem)
                output = b"".join(field(1, field(1, op)) for op in registers[name])
            (folder / f"{number}.0").write_bytes(output)
            works = line.startswith("load") or kernels in loaded
            (folder / f"{number}.{'ok' if works else 'error'}").write_text("no kernel")
        return process.Finished(0, "")

    return Runner("host", Machine(WINDOWS), start)


def node(name, op, *inputs):
    return field(1, field(1, name) + field(2, op) + b"".join(field(3, one) for one in inputs))


def from_graph(name):
    return Case("c", "x", (Tensor("float32", (1.0, 2.0), tensor="out:0"),), graph=name)


@pytest.mark.parametrize(
    ("case", "registers", "kernels", "shown"),
    [
        pytest.param(FLOATS, ["Op"], "", True, id="its op"),
        pytest.param(replace(FLOATS, library="tensorflow"), ["Op"], "", False, id="the core's"),
        pytest.param(FLOATS, [], "x", True, id="its kernel"),
        pytest.param(FLOATS, [], "", False, id="the core's kernel"),
        pytest.param(from_graph("g.pb"), ["Used"], "", True, id="its op in a graph"),
        pytest.param(from_graph("g.pb"), ["Aside"], "", False, id="a node that is not run"),
        pytest.param(from_graph("g.pb"), ["Op"], "", False, id="a graph of others"),
    ],
)
def test_a_case_counts_only_if_its_library_took_part(tmp_path, case, registers, kernels, shown):
    graph = node("in", "Used") + node("out", "Neg", "in:0") + node("aside", "Aside", "in")
    (tmp_path / "g.pb").write_bytes(graph)
    host = scripted_host({"x": registers}, kernels)
    report = run_check(host, {"x": tmp_path / "x.dll"}, [case], tmp_path, Cache())
    assert report.passed == (case,)
    assert status(report) == ("run-checked" if shown else "loaded, not run")


@pytest.mark.parametrize(
    ("name", "words"),
    [("absent.pb", "does not exist"), ("a.pb", "not a binary GraphDef"), ("a.pb.gz", "not a bin")],
)
def test_a_case_s_file_that_cannot_be_read(tmp_path, name, words):
    for present in ("a.pb", "a.pb.gz"):
        (tmp_path / present).write_text("node { op: 'Text' }")
    with pytest.raises(InputError, match=words):
        run_check(scripted_host({}), {"x": tmp_path}, [from_graph(name)], tmp_path, Cache())


@pytest.fixture
def runner(core_of, windows, cache):
    return c_runner("host", core_of("tfjava-0.3.3").path, windows, cache)


@pytest.mark.real
def test_a_real_host_is_held_to_the_answer(runner, cache, tmp_path):
    def join(answer):
        inputs = (Tensor("string", ("grüß",), ()), Tensor("string", ("東京",), ()))
        attrs = {"N": 2, "separator": "🙂"}
        outputs = (Tensor("string", (answer,), ()),)
        return Case("join", "tensorflow", outputs, "StringJoin", attrs, inputs=inputs)

    assert run_check(runner, {}, [join("grüß🙂東京")], tmp_path, cache).ran("tensorflow")
    negate = Case(
        "neg", "tensorflow", (Tensor("int64", (-1, 3)),), "Neg", {"T": TypeAttr("int64")},
        inputs=(Tensor("int64", (1, 3)),),
    )  # fmt: skip
    with pytest.raises(RunError, match=r"gave 'grüß🙂東京', not 'gruss'(?s:.*)gave -3, not 3"):
        run_check(runner, {}, [join("gruss"), negate], tmp_path, cache)


@pytest.mark.real
def test_a_library_that_takes_a_real_host_down(runner, cache, tmp_path):
    source = tmp_path / "dies.c"
    source.write_text('#include "win32.h"\nint start(void) { say("oh no"); quit(3); }\n')
    library = zig.build(source, "dies.dll", cache)
    with pytest.raises(RunError, match=r"crashed at loading dies\.dll(?s:.*)oh no"):
        run_check(runner, {"dies": library}, [], tmp_path, cache)
