"""TensorFlow I/O's guest in a long-lived process, through the C API of TF Java 1.1.0's core.

The cases in `outside` need servers or a program's memory, so no run check has them. They run here.
"""

import shutil
import sys
from dataclasses import replace
from pathlib import Path

import pytest
import with_servers
from support.long_running import Server
from trials.sides import HEAP_CHECKS

from oplink.binary.protos import message
from oplink.catalog import lookup
from oplink.catalog.answers import Answers
from oplink.catalog.strict import load
from oplink.hosts.plan import StepResult
from oplink.runcheck.cases import as_step, fault, ops_of

pytestmark = [pytest.mark.real, pytest.mark.exhaustive]
HOST = "tfjava-1.1.0"
SCRIPT = Path(__file__).with_name("io_scenarios.py")
(TARGET,) = lookup.select("tensorflow-io", [lookup.host(HOST)])
OUTSIDE = TARGET.answers_folder / "outside"
LOCAL = {case.name: case for case in TARGET.answers.cases if case.graph}
CLIENTS = {case.name: case for case in load(OUTSIDE / "answers.json", Answers).cases}
CASES = LOCAL | CLIENTS
WRITERS = ("plain-files", "write-text")
"""Their threads would write one file."""
NOISE = 900
"""Bytes in a round of 20 sessions or 120 calls. Blocks of up to 600 bytes come and go."""
INVALID_ARGUMENT = 3
INT32, UINT8, INT16, INT64 = 3, 4, 5, 9
ANY_SHAPE, FIRST, SIZE = [INT64, [-1, -1]], [INT64, [0], []], [INT32, [2, 2]]
DECODERS = {
    "IO>AudioDecodeFlac": ([ANY_SHAPE], INT16),
    "IO>AudioDecodeWAV": ([ANY_SHAPE], INT16),
    "IO>AudioDecodeMP3": ([ANY_SHAPE], None),
    "IO>AudioDecodeVorbis": ([ANY_SHAPE], None),
    "IO>DecodeAVIF": ([], None),
    "IO>DecodeDICOMImage": ([], None),
    "IO>DecodeExrInfo": ([], None),
    "IO>DecodeHdr": ([], None),
    "IO>DecodeJPEG2K": ([], UINT8),
    "IO>DecodeJpegExif": ([], None),
    "IO>DecodeNV12": ([SIZE], None),
    "IO>DecodeObj": ([], None),
    "IO>DecodePnm": ([], UINT8),
    "IO>DecodeTiff": ([FIRST], None),
    "IO>DecodeTiffInfo": ([], None),
    "IO>DecodeWebP": ([], None),
    "IO>DecodeYUY2": ([SIZE], None),
}
"""Each one's inputs after the file, and its `dtype`."""


def beside_the_servers(wine, prefix):
    """Wine's server opens the sockets, so it must be a new one. A prefix has one server."""
    shared = Path(wine.env["WINEPREFIX"])
    for path in (*shared.glob("*.reg"), shared / ".update-timestamp"):
        shutil.copy(path, prefix)
    for name in ("dosdevices", "drive_c"):
        (prefix / name).symlink_to(shared / name)
    launcher = (*with_servers.launcher(), *wine.launcher)
    return replace(wine, launcher=launcher, env={**wine.env, "WINEPREFIX": str(prefix)})


class IoServer(Server):
    def __init__(self, bundle, core, folder, windows):
        super().__init__(bundle, core, folder, windows, SCRIPT, stateless=[])
        shutil.copy(OUTSIDE / "memory.bin", folder)
        self.fetches = {}
        for name, case in CASES.items():
            source, path = (
                TARGET.answers_folder if name in LOCAL else OUTSIDE,
                folder / f"{name}.pb",
            )
            self.fetches[name] = as_step(case, source, path).fields[-1].split(",")
            if not any(op.endswith(("File", "Init")) for op in ops_of(case, source)):
                self.setup["stateless"].append(name)
            graph = message("GraphDef", path.read_bytes())
            for node in (node for node in graph.node if node.op == "WriteFile"):
                node.op = "NoOp"
                del node.input[:]
            path.with_suffix(".read.pb").write_bytes(graph.SerializeToString())

    def trial(self, scenario, names, **options):
        """Each case's measures, once every outcome has been found to be Linux's."""
        found, output = self.run(scenario, cases={n: self.fetches[n] for n in names}, **options)
        assert ":heap:" not in output
        faults = {
            name: why
            for name, measures in found[scenario].items()
            for outcome in measures.pop("outcomes")
            if (why := fault(CASES[name], as_result(outcome)))
        }
        assert faults == {}
        return found[scenario]


def as_result(outcome):
    failed = isinstance(outcome, str)
    return StepResult((), outcome) if failed else StepResult((*map(bytes.fromhex, outcome),), None)


@pytest.fixture(scope="module")
def server(windows, built, core_of, tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("needs Linux, for the servers")
    bundle = built("build", "tensorflow-io", "--host", HOST)
    wine = beside_the_servers(windows, tmp_path_factory.mktemp("prefix"))
    return IoServer(bundle, core_of(HOST), tmp_path_factory.mktemp("Łukasz"), wine)


def test_every_case_gives_linux_s_answers_with_heap_checks(server):
    assert server.trial("once", CASES, env=HEAP_CHECKS).keys() == CASES.keys()


def test_eight_threads_get_linux_s_answers(server):
    names = [name for name in LOCAL if name not in WRITERS]
    assert list(server.trial("many_threads", names)) == names


def growing(found):
    return {name: one for name, one in found.items() if one["bytes"] > NOISE or one["threads"] > 0}


def test_a_hundred_sessions_leave_nothing(server):
    assert growing(server.trial("many_sessions", LOCAL, sessions=100)) == {}


def test_memory_is_flat_unless_each_call_makes_a_resource(server):
    names = [name for name in server.setup["stateless"] if name in LOCAL]
    found = server.trial("many_calls", names, calls=600)
    assert 600 * len(names) >= 10_000
    assert [*growing(found)] == ["bigtable-rows", "bigtable-filters"]


def test_an_empty_file_gives_an_error_or_nothing(server):
    found, output = server.run("empty_files", decoders=DECODERS, env=HEAP_CHECKS)
    assert ":heap:" not in output
    shapes = {op: one["shape"] for op, one in found["empty_files"].items() if "error" not in one}
    assert shapes == {"IO>DecodeDICOMImage": [0], "IO>DecodeJpegExif": [], "IO>DecodeObj": [0, 3]}


def test_a_frame_that_is_too_short_is_refused(server):
    least = [("NV12", 4, 6, 36), ("NV12", 3, 6, 30), ("YUY2", 4, 6, 48), ("YUY2", 2, 3, 14)]
    frames = [(*frame, size + more) for *frame, size in least for more in (0, -1)]
    frames.append(("NV12", -1, 2, 100))
    found = server.run("frames", frames=frames, env=HEAP_CHECKS)[0]["frames"]
    assert found[:-1:2] == [{"shape": [height, width, 3]} for _, height, width, _ in least]
    for one, (*_, size) in zip(found[1::2], least, strict=True):
        assert one["error"][0] == INVALID_ARGUMENT and f"at least {size}" in one["error"][1]
    assert "positive height" in found[-1]["error"][1]


def test_empty_and_large_tensors_cross(server):
    found, output = server.run("empty_and_large", env=HEAP_CHECKS)
    assert ":heap:" not in output
    assert found["empty_and_large"] == {"empty": [[0], [0, 2]], "large": True, "many_strings": True}
