"""Sources that are compiled for TensorFlow 2.10, and run through the adapter."""

import math
import random
from dataclasses import replace
from pathlib import Path

import pytest
from support.compiler import build, imported_dlls, require_compiler
from support.long_running import Server
from support.tools import edit, manifest_of, oplink, unzip
from trials.compare import SAME_SHAPES, compare
from trials.graphs import Node, Type, scalar
from trials.sides import HEAP_CHECKS, Side
from trials.trial import Trial

from oplink.bundles.finished import unpack_libraries
from oplink.catalog import lookup
from oplink.catalog.answers import Case, Tensor, TypeAttr
from oplink.hosts.runners import c_runner
from oplink.runcheck.cases import ops_of
from oplink.runcheck.check import run_check

OP = Path(__file__).parents[2] / "data/portable-op"


@pytest.mark.parametrize(
    ("recipe", "host", "route"),
    [
        (OP, "core-2.10.1", "source"),
        (OP, "tfjava-1.1.0", "source-adapter"),
        ("banded-matrices", "core-2.22.0", "source-adapter"),
    ],
)
def test_it_is_the_route_where_no_other_leads(recipe, host, route):
    assert [t.route for t in lookup.select(str(recipe), [lookup.host(host)])] == [route]


@pytest.mark.real
def test_an_op_gives_its_own_core_s_answers_on_later_ones(core_of, windows, tmp_path):
    require_compiler()
    assert manifest_of(build(OP, "core-2.10.1", tmp_path)[0])["status"] == "run-checked"
    for host in ("tfjava-1.1.0", "core-2.22.0"):
        bundle, ran = build(OP, host, tmp_path)
        manifest = manifest_of(bundle)
        assert (manifest["route"], manifest["status"], ran) == ("source-adapter", "run-checked", 0)
        assert Path(manifest["support"][0]["file"]).name in imported_dlls(
            bundle, "lib/portable.dll"
        )
    oplink("verify", bundle, "--recipe", OP, "--require-run")

    server = Server(bundle, core_of(host), tmp_path / "server", windows)
    assert server.run("count_threads", threads=1)[0] == {"count_threads": [1, 1]}
    with_eigen, in_blocks = server.run("count_threads", threads=3)[0]["count_threads"]
    assert 2 <= with_eigen <= 4 and 2 <= in_blocks <= 3  # as in the core, Eigen's caller helps


def shape_trials():
    rng, real = random.Random(0), scalar("float32", 0)
    nodes = [
        Node("Shapes", [real, real, scalar("int32", 0)]),
        Node(
            "Lists", [[scalar("int32", 0)] * 3, real, real], {"M": 2, "Tmixed": [Type("float32")]}
        ),
        Node("Total", [real]),
    ]
    for number, node in enumerate([nodes[0]] * 60 + nodes[1:] * 5):
        ranks = [rng.choice((None, 1, 1, 1, 2, 2, 3)) for _ in node.flat_inputs]
        shapes = tuple(rank and rng.choices((-1, 1, 1, 3, 3, 4), k=rank) for rank in ranks)
        yield Trial(f"{node.op}/{number}", node, "shape inference", shapes=shapes)


@pytest.mark.real
def test_its_shape_functions_give_what_they_give_in_their_own_core(core_of, cache, tmp_path):
    require_compiler()

    def side(host):
        bundle, _ = build(OP, host, tmp_path, "--no-verify")
        libraries = [*unpack_libraries(bundle, tmp_path / host).values()]
        return Side(None, libraries, cache).in_c(core_of(host).path)

    report = compare(side("core-2.10.1"), side("core-2.22.0"), list(shape_trials()))
    assert not report.differences, "\n\n".join(report.differences)
    assert {op for op, verdict in report.verdicts if verdict == SAME_SHAPES} == {
        "Shapes",
        "Lists",
        "Total",
    }


@pytest.mark.real
def test_the_rasterizer_of_tensorflow_graphics_runs_unchanged(tmp_path):
    require_compiler()
    manifest = manifest_of(build(OP.with_name("rasterizer"), "core-2.22.0", tmp_path)[0])
    assert (manifest["route"], manifest["status"]) == ("source-adapter", "run-checked")
    assert len(manifest["cases"]) == 2


@pytest.mark.real
def test_a_symbol_that_the_adapter_lacks_is_named(tmp_path):
    require_compiler()
    oplink("new", tmp_path / "op")
    edit(
        tmp_path / "op/scale_by.cc",
        "    Tensor* y",
        "    if (context->deadline()) Env::Default()->NowMicros();\n    Tensor* y",
    )
    args = ("--host", "core-2.22.0", "--from", "source-adapter", "--out", tmp_path / "dist")
    error = oplink("build", tmp_path / "op", *args, code=5).stderr
    lacking = error.partition("that the adapter lacks:\n")[2].splitlines()
    assert "tensorflow::Env::Default(void)" in lacking[0]
    assert lacking[1].strip() == "tensorflow::OpKernelContext::deadline()"
    assert "Do without" in lacking[2]
    assert not list(tmp_path.glob("dist/*.zip"))


@pytest.mark.real
@pytest.mark.exhaustive
def test_banded_matrices_runs_on_the_newest_core(built):
    require_compiler()
    manifest = manifest_of(built("build", "banded-matrices", "--host", "core-2.22.0"))
    assert manifest["status"] == "run-checked"
    (target,) = lookup.select("banded-matrices", [lookup.host("core-2.22.0")])
    ran = [case for case in target.answers.cases if case.name in manifest["cases"]]
    for failing in (False, True):
        chosen = (case for case in ran if bool(case.error) == failing)
        ops = {op for case in chosen for op in ops_of(case, target.answers_folder)}
        assert ops >= set(manifest["libraries"][0]["ops"])


def ones(*shape):
    return Tensor("float64", (1.0,) * math.prod(shape), shape)


BLOCKS = {"block_size": 0, "symmetric": False, "gradient": False}
WIDE = {"lower_bandwidth": 500, "upper_bandwidth": 500}
OUTER = {"result_lower_bandwidth": 1, "result_upper_bandwidth": 1}
UNSAFE_ON_LINUX = [
    ("BandToBlock", [ones(2, 3, 6)], BLOCKS, "block size must be > 0"),
    ("UnpackBandedMatrixToDense", [ones(2, 3, 1000)], WIDE, "diags do not sum"),
    ("SymmetriseBand", [ones(3, 1000)], {"input_lower_bandwidth": 500}, "do not add up"),
    ("InverseFromCholeskyBand", [ones(40, 500)], {"result_lower_bandwidth": 0}, "at least equal"),
    ("OuterMatMat", [ones(5000, 2), ones(1, 2)], OUTER, "vectors of different lengths"),
    ("OuterMatMat", [ones(5000, 2), ones(5000, 1)], OUTER, "different numbers of vectors"),
]


@pytest.mark.real
@pytest.mark.exhaustive
def test_its_kernels_stop_at_a_failed_check(built, core_of, windows, cache, tmp_path):
    require_compiler()
    folder = unzip(built("build", "banded-matrices", "--host", "core-2.22.0"), tmp_path)
    double, outputs = {"T": TypeAttr("float64")}, (Tensor("float64"),)
    cases = [
        Case(op, "banded", outputs, op, double | attrs, inputs=tuple(inputs), error=error)
        for op, inputs, attrs, error in UNSAFE_ON_LINUX
    ]
    machine = replace(windows, env={**windows.env, **HEAP_CHECKS})
    runner = c_runner("core-2.22.0", core_of("core-2.22.0").path, machine, cache)
    libraries = {"banded": folder / "lib/banded_matrices.dll"}
    assert list(run_check(runner, libraries, cases, folder, cache).passed) == cases
