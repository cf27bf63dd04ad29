import struct
import sys

import msgspec
import pytest

from oplink import process
from oplink.binary.protos import message
from oplink.catalog.answers import Case, Tensor, TypeAttr
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.steps.runcheck.cases import fault
from oplink.steps.runcheck.check import run_check
from oplink.steps.runcheck.plan import Outcome, Runner, Step, follow
from oplink.steps.runcheck.runners import c_runner
from oplink.tools import zig
from oplink.tools.machine import Machine

FLOATS = Case("c", "x", (Tensor("float32", (1.0, 2.0)),), op="Op")


def floats(*values, shape=None):
    proto = message("TensorProto")
    for size in shape or [len(values)]:
        proto.tensor_shape.dim.add(size=size)
    proto.tensor_content = struct.pack(f"<{len(values)}f", *values)
    return Outcome((proto.SerializeToString(),), None)


def test_only_the_right_answer_passes():
    assert fault(FLOATS, floats(1.0, 2.000001)) is None
    assert "position 1" in fault(FLOATS, floats(1.0, 2.01))
    assert "position 0" in fault(FLOATS, floats(float("nan"), 2.0))
    assert "shape [1, 2]" in fault(FLOATS, floats(1.0, 2.0, shape=[1, 2]))
    assert "boom" in fault(FLOATS, Outcome((), "boom"))


def test_only_the_right_error_passes():
    case = msgspec.structs.replace(FLOATS, error="too wide")
    assert fault(case, Outcome((), "Invalid: too wide here")) is None
    assert "should fail" in fault(case, Outcome((), "something else"))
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
