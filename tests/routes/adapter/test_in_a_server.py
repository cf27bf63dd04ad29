"""The bundle for TF Java 1.1.0 in a long-lived process, driven through the C API."""

import io
import random
import re
import shutil
from pathlib import Path

import pytest
import sentencepiece
from support.long_running import Server
from support.tools import require
from trials.sides import HEAP_CHECKS

from oplink.binary.pe import open_image
from oplink.cache.headers import tensorflow_headers
from oplink.catalog import lookup
from oplink.packages.python.pybinds.pywrap_phrase_tokenizer_model_builder import build_phrase_model
from oplink.routes.adapter.dlls import ADAPTER_FILE
from oplink.toolchains import zig
from oplink.toolchains.msvc import LINK_FLAGS, compile_flags, find_msvc

pytestmark = pytest.mark.real
HERE = Path(__file__).parent
HOST = "tfjava-1.1.0"
TEXTS = ["abba cab dead", "", "face a bad cafe"]
LONG_PIECE = "достопримечательности"
LONG_RUNS = ("sentencepiece", "wordpiece", "fast-wordpiece", "normalize")
INVALID_ARGUMENT, NOT_FOUND, UNIMPLEMENTED, INTERNAL = 3, 5, 12, 13


def train(seed):
    rng, model = random.Random(seed), io.BytesIO()
    words = ["".join(rng.choices("abcdef", k=rng.randint(2, 6))) for _ in range(400)]
    lines = (" ".join(rng.sample(words, 8)) for _ in range(300))
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=lines, model_writer=model, vocab_size=100 + seed, minloglevel=2
    )
    return model.getvalue()


@pytest.fixture(scope="module")
def models():
    return [train(1), train(2)]


@pytest.fixture(scope="module")
def ids(models):
    """What the sentencepiece package makes of TEXTS with each model."""
    processors = [sentencepiece.SentencePieceProcessor(model_proto=model) for model in models]
    found = [[n for text in TEXTS for n in processor.encode(text)] for processor in processors]
    assert found[0] != found[1]
    return found


@pytest.fixture(scope="module")
def server(windows, built, core_of, models, tmp_path_factory):
    setup = {"models": ["0.model", "1.model"], "texts": TEXTS, "long_piece": LONG_PIECE}
    folder = tmp_path_factory.mktemp("server")
    server = Server(built("build", "--host", HOST), core_of(HOST), folder, windows, **setup)
    for number, model in enumerate(models):
        (folder / f"{number}.model").write_bytes(model)
    phrases = build_phrase_model(["?", "a", "a b", "b"], "?", True, 30)
    (folder / "phrases.model").write_bytes(phrases)
    (target,) = lookup.select(chosen=[lookup.host(HOST)])
    for case in (case for case in target.answers.cases if case.graph):
        calls = 10_000 if case.name in LONG_RUNS else 0 if "row" in case.name else 500
        server.add_case(case, target.answers_folder, calls)
    return server


@pytest.fixture(scope="module")
def found(server):
    """One process goes through them all."""
    scenarios = "two_models handle_outlives_its_kernel many_sessions many_calls a_leak_is_seen"
    return server.run(*scenarios.split(), "many_threads", "large_inputs", "wrong_resources")[0]


def test_two_models_with_the_same_names_each_get_their_own(found, ids):
    assert found["two_models"] == {
        "sentencepiece": ids * 2,
        "wordpiece": [["ab", "##c"], ["a", "##bc"]],
        "after_closing_the_other": ids[1],
    }


def test_a_model_lives_as_long_as_its_handle(found, ids, models):
    assert found["handle_outlives_its_kernel"]["tokens"] == ids[0]
    assert found["handle_outlives_its_kernel"]["freed"] > len(models[0]) / 2


def test_sessions_come_and_go_without_leaving_their_models(found):
    assert max(found["many_sessions"].values()) < 100 * 8, found["many_sessions"]


def test_memory_is_flat_for_every_op(found, server):
    assert found["a_leak_is_seen"] >= 1000 * 8
    assert set(LONG_RUNS) <= set(found["many_calls"])
    # The smallest block has 8 bytes, so one lost in each call would show.
    cases = server.setup["cases"]
    lost = {name: size // cases[name]["calls"] for name, size in found["many_calls"].items()}
    # Upstream's own code loses this much when it is given no model, also without the adapter.
    assert {name: size for name, size in lost.items() if size >= 8} == {"sentencepiece-error": 304}


def test_many_threads_get_one_answer_from_each_model(found, ids):
    wordpieces = ["ab", "##c", "[UNK]"] * 40
    assert found["many_threads"] == [[0, ids[0] * 40], [1, ids[1] * 40], [2, wordpieces]]


def test_nothing_is_too_large(found, models):
    large, shape = found["large_inputs"], [1, 1, 1, 1, 1, 1, 70_000, 1]
    first = sentencepiece.SentencePieceProcessor(model_proto=models[0]).encode(TEXTS[0])
    assert large["batch"] == 70_000 * len(first)
    assert large["dense"] == [shape, shape, ["a+b"]]
    assert large["ragged"] == [["a+b", "b+c"], [0, 2]]
    assert large["row_splits"] == [70_001]
    assert large["long_string"]
    assert large["long_message"][0] == INVALID_ARGUMENT and "x" * 5000 in large["long_message"][1]


@pytest.mark.parametrize(
    ("name", "code", "text"),
    [
        ("int32_table", INVALID_ARGUMENT, "needs a table from string to int64"),
        ("empty_table", INVALID_ARGUMENT, "Table not initialized"),
        ("table_as_model", NOT_FOUND, "does not exist"),
        ("model_as_table", INVALID_ARGUMENT, "using the wrong type"),
    ],
)
def test_a_wrong_resource_is_an_error(found, name, code, text):
    error = found["wrong_resources"][name]
    assert error[0] == code and text in error[1], error


def test_the_heap_is_walked_without_the_loader_s_lock(server):
    assert server.run("lookups_in_a_heap_walk")[0] == {"lookups_in_a_heap_walk": []}


def test_a_long_wordpiece_is_freed_once(server):
    # Windows ends a process that frees a block twice. Wine only says so, and only if asked.
    results, output = server.run("long_last_piece", env=HEAP_CHECKS)
    assert results["long_last_piece"] == [LONG_PIECE]
    assert ":heap:" not in output


def test_many_ids_stay_within_their_block(server):
    results, output = server.run("many_ids", env=HEAP_CHECKS)
    assert results["many_ids"] > 2**16 and ":heap:" not in output


def test_phrases_are_short_as_often_as_the_model_asks_and_a_damaged_one_is_an_error(server):
    found = server.run("short_phrases_by_chance", "damaged_phrase_models")[0]
    assert 2700 < found["short_phrases_by_chance"] < 3300  # over six standard deviations
    assert {0, INVALID_ARGUMENT} <= set(found["damaged_phrase_models"]) <= {0, 3, 9, 11}


@pytest.mark.parametrize("host", [HOST, "core-2.22.0"])
def test_a_table_outlives_its_calls_and_ends_with_its_owner(server, core_of, windows, host):
    core = windows.path(core_of(host).path)  # both are named tensorflow.dll
    cases = {name: case for name, case in server.setup["cases"].items() if "table" in name}
    found = server.run("two_models", "many_sessions", "many_calls", core=core, cases=cases)[0]
    assert found["two_models"]["wordpiece"] == [["ab", "##c"], ["a", "##bc"]]
    assert found["many_sessions"]["wordpiece"] < 100 * 8
    assert found["many_calls"]["wordpiece-anonymous-table"] < 500 * 8  # each call makes a table
    results, output = server.run("tables_outlive_their_calls", core=core, env=HEAP_CHECKS)
    first, *later = results["tables_outlive_their_calls"]
    assert first == "right" and ":heap:" not in output
    assert all(re.search("^right$|does not exist|not initialized", one) for one in later), later


@pytest.fixture(scope="module")
def probe(server, windows, cache):
    msvc, lib = require(find_msvc(), "needs MSVC"), server.folder / "lib"
    shutil.copy(HERE / "probe.cc", lib)
    with open_image(lib / ADAPTER_FILE) as adapter:
        zig.import_library(adapter, ADAPTER_FILE, lib / "adapter.lib", cache)
    headers = windows.path(tensorflow_headers("2.10", cache))
    args = [*compile_flags("2.10"), f"/I{headers}", "/LD", "probe.cc", "adapter.lib"]
    args += ["/link", *LINK_FLAGS]
    finished = windows.run(msvc.bin / "cl.exe", args, cwd=lib, env=msvc.env)
    assert finished.code == 0, finished.tail(30)
    return [windows.path(lib / "probe.dll")]


def test_the_symbols_that_upstream_seldom_reaches(server, probe):
    results, output = server.run("rare_symbols", libraries=probe)
    found = results["rare_symbols"]
    assert found["numbers"] == [f"{-(2**31)} {-(2**63)} {2**64 - 1} 0.1 0.333333343"]
    assert (found["slice"], found["variant"]) == (["[2,2]2slice"], ["10kind300"])
    assert re.search(r"probe\.cc:\d+\] a warning of 2\.5", output)
    for action, code, text in [
        ("type", INVALID_ARGUMENT, "Probe: Check failed: a tensor of type 9 was read as type 1"),
        ("rank", INVALID_ARGUMENT, "Probe: Check failed: Asking for tensor of 1 dimensions"),
        ("thread", INVALID_ARGUMENT, "Probe: Check failed: a tensor of shape [3,2] has no dim"),
        ("check", INVALID_ARGUMENT, "Probe: Check failed: input.dims() == 7 (2 vs. 7)"),
        ("fatal", INVALID_ARGUMENT, "Probe: Check failed: see probe.cc:"),
        ("graph", UNIMPLEMENTED, "Probe: oplink's adapter does not supply"),
        ("throw", INTERNAL, "Probe threw a C++ exception"),
    ]:
        assert found[action][0] == code and text in found[action][1], found[action]
    assert re.search(r"tensor_shape\.cc:\d+\] Check failed: Asking for tensor", output)


def test_an_output_does_not_point_into_its_input(server, probe):
    assert server.run("copied_view", libraries=probe)[0] == {"copied_view": [LONG_PIECE]}
