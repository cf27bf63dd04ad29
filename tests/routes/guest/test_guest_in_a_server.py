"""contrib's guest in a long-lived process, driven through the C API of TF Java 1.1.0's core."""

from pathlib import Path

import pytest
from msgspec.structs import replace
from support.long_running import Server
from support.no_avx import nehalem
from support.tools import manifest_of
from trials.sides import HEAP_CHECKS

from oplink.bundles.finished import unpack_libraries
from oplink.catalog import lookup
from oplink.hosts.runners import c_runner
from oplink.runcheck.check import run_check

pytestmark = pytest.mark.real
HOST = "tfjava-1.1.0"
SCRIPT = Path(__file__).with_name("guest_scenarios.py")
INVALID_ARGUMENT, NOT_FOUND, FAILED_PRECONDITION, UNIMPLEMENTED = 3, 5, 9, 12


@pytest.fixture(scope="module")
def server(windows, built, core_of, tmp_path_factory):
    bundle = built("build", "tensorflow-contrib", "--host", HOST)
    guest = Path(manifest_of(bundle)["guest"]["files"][0]).name
    folder = tmp_path_factory.mktemp("Łukasz")
    return Server(bundle, core_of(HOST), folder, windows, SCRIPT, guest=guest, calls=10_000)


@pytest.fixture(scope="module")
def found(server):
    """Wine's heap checks are slow, so the long runs have a process without them."""
    checked = "loads_late two_sessions eager_contexts many_threads empty_and_large errors"
    results, output = server.run(*checked.split(), "static_shapes", env=HEAP_CHECKS)
    assert ":heap:" not in output
    return results | server.run("threads_added", "many_sessions", "many_calls", threads=3)[0]


def test_the_guest_is_not_loaded_with_the_libraries(found):
    assert found["loads_late"] == [False, True]


def test_two_sessions_never_see_each_other_s_resources(found):
    assert found["two_sessions"] == {"seen": [False], "stamps": [1, 2, 2]}
    assert found["eager_contexts"] == [[True], [False]]


def test_closing_a_session_frees_what_it_had(found):
    assert found["many_sessions"]["seen"] == [False]
    assert found["many_sessions"]["threads"] <= 0
    assert found["many_sessions"]["bytes"] < 100 * 8  # the smallest block has 8 bytes


def test_memory_is_flat(found):
    assert max(found["many_calls"].values()) < 10_000, found["many_calls"]


def test_eight_threads_get_their_own_answers(found):
    assert found["many_threads"] == [[[number, number, 0]] for number in range(8)]


def test_the_guest_has_as_many_threads_as_the_session(found):
    # One more waits for work between ops, of which there is none.
    assert found["threads_added"] == {"folded": [1], "threads": 3 + 1}


def test_empty_and_large_tensors_cross(found):
    assert found["empty_and_large"] == {
        "empty": [[0, 4, 4, 3], []],
        "large": True,
        "input_kept": [0, 1, 2],
        "many_strings": True,
    }


@pytest.mark.parametrize(
    ("name", "code", "text"),
    [
        ("rank", INVALID_ARGUMENT, "Input images must have rank 4"),
        ("never_made", NOT_FOUND, "does not exist"),
        ("wrong_kind", INVALID_ARGUMENT, "using the wrong type"),
        ("of_the_host", UNIMPLEMENTED, "belongs to the host"),
        ("in_the_host", INVALID_ARGUMENT, "using the wrong type"),
    ],
)
def test_errors_keep_their_code_and_message(found, name, code, text):
    error = found["errors"][name]
    assert error[0] == code and text in error[1], error


def test_shapes_come_from_the_op_s_own_function_if_it_has_one(found):
    assert found["static_shapes"] == {
        "trees": [],
        "stamp": [],
        "moved": [1, 2, 4, 3],
        "probes": None,
    }


def test_a_missing_guest_is_an_error_of_the_call(server):
    core = server.folder / "lib" / server.setup["guest"]
    away = core.rename(core.with_suffix(".away"))
    try:
        (code, message), shape = server.run("first_call")[0]["first_call"]
    finally:
        away.rename(core)
    assert (code, shape) == (FAILED_PRECONDITION, None) and core.name in message


@pytest.mark.exhaustive
def test_a_processor_without_avx_gets_an_error(windows, built, core_of, cache, tmp_path):
    host = "core-2.22.0"  # which needs no AVX itself
    libraries = unpack_libraries(
        built("build", "tensorflow-contrib", "--host", host, "--no-verify"), tmp_path
    )
    (target,) = lookup.select("tensorflow-contrib", [lookup.host(host)])
    cases = [
        replace(case, error="needs a processor with AVX")
        for case in target.answers.cases
        if case.name == "bucketize"
    ]
    runner = c_runner(host, core_of(host).path, nehalem(windows), cache)
    assert len(run_check(runner, libraries, cases, target.answers_folder, cache).passed) == 1
