"""What a server does to TensorFlow I/O. It runs on Windows CPython, and the tests beside it judge.

usage: io_scenarios.py FOLDER SCENARIO...

FOLDER holds setup.json and each case's graph, and gets SCENARIO.json for each scenario. An outcome
is a run's error, or else each of its results in hexadecimal.
"""

import ctypes
import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "adapter" / "server"))
from c_api import (
    FLOAT,
    INT32,
    INT64,
    STRING,
    UINT8,
    Failure,
    Graph,
    Session,
    Tensor,
    Type,
    error_of,
    heap_in_use,
    tf,
    threads_now,
)

os.chdir(sys.argv[1])
SETUP = json.loads(Path("setup.json").read_bytes())
CASES = SETUP["cases"]


@cache
def graph_of(name, suffix=".pb"):
    return Graph(Path(name + suffix).read_bytes())


def outcome(session, name):
    try:
        return tuple(bytes(one.values()).hex() for one in session.run(*CASES[name]))
    except Failure as failure:
        return failure.args[1]


def in_a_session(name, suffix=".pb"):
    with Session(graph_of(name, suffix)) as session:
        return outcome(session, name)


def each_case(scenario):
    def run():
        found = {}
        for name in CASES:
            print("case", name, flush=True)  # for when one crashes or hangs
            found[name] = scenario(name)
        return found

    return run


def growth(name, times, run):
    """A leak shows in every round. One reading may also be off by blocks that come and go."""
    seen = set()

    def one_round():
        seen.update(run(name) for _ in range(times))
        return heap_in_use(), threads_now()

    rounds = list(pairwise(one_round() for _ in range(5)))
    grown, threads = (min(after[n] - before[n] for before, after in rounds) for n in (0, 1))
    return {"outcomes": [*seen], "bytes": grown, "threads": threads}


@each_case
def once(name):
    return {"outcomes": [in_a_session(name)]}


@each_case
def many_sessions(name):
    return growth(name, SETUP["sessions"] // 5, in_a_session)


@each_case
def many_calls(name):
    with Session(graph_of(name)) as session:
        return growth(name, SETUP["calls"] // 5, lambda _: outcome(session, name))


@each_case
def many_threads(name):
    """Each thread has sessions of its own. If the case has no state, all also share one."""

    def work(_):
        found = {in_a_session(name, ".read.pb") for _ in range(3)}
        return found | {outcome(shared, name) for _ in range(10) if name in SETUP["stateless"]}

    with Session(graph_of(name)) as shared, ThreadPoolExecutor(8) as pool:
        outcome(shared, name)  # which writes the files that the others read
        return {"outcomes": [*set().union(*pool.map(work, range(8)))]}


def decoded(op, contents, more, dtype=None):
    print("op", op, flush=True)
    graph = Graph()
    inputs = [graph.constant(*one) for one in ([STRING, [contents], []], *more)]
    graph.add("op", op, *inputs, **({"dtype": Type(dtype)} if dtype else {}))
    with Session(graph) as session:
        error = error_of(session.run, "op")
        return {"error": error} if error else {"shape": session.run("op")[0].shape}


def empty_files():
    return {op: decoded(op, "", *rest) for op, rest in SETUP["decoders"].items()}


def frames():
    return [
        decoded(f"IO>Decode{kind}", "x" * size, [(INT32, sides)])
        for kind, *sides, size in SETUP["frames"]
    ]


def empty_and_large():
    graph = Graph()
    graph.add("sound", "Placeholder", dtype=Type(UINT8))
    graph.add("texts", "Placeholder", dtype=Type(STRING))
    graph.add("file", "IO>AudioEncodeFlac", "sound", graph.constant(INT64, [8000], []))
    any_shape = graph.constant(INT64, [-1, -1])
    graph.add("again", "IO>AudioDecodeFlac", "file", any_shape, dtype=Type(UINT8))
    graph.add("match", "IO>RE2FullMatch", "texts", pattern="x*([0-9]+)")
    rates = [graph.constant(INT64, [rate], []) for rate in (8000, 4000)]
    graph.add("silence", "IO>AudioResample", graph.constant(FLOAT, [], [0, 2]), *rates)
    samples = [n * n % 251 for n in range(1000)] * 4000
    texts = [f"{'x' * (n % 300)}{n}" for n in range(20_000)]
    with Session(graph) as session:
        (again,) = session.run("again", feeds={"sound": Tensor.of(UINT8, samples, [2_000_000, 2])})
        (groups,) = session.run("match:1", feeds={"texts": Tensor.of(STRING, texts)})
        empty = session.run("match", "silence", feeds={"texts": Tensor.of(STRING, [])})
        return {
            "empty": [one.shape for one in empty],
            "large": again.values() == samples,
            "many_strings": groups.values() == list(map(str, range(20_000))),
        }


MEMORY = ctypes.create_string_buffer(Path("memory.bin").read_bytes())
Path("address").write_text(str(ctypes.addressof(MEMORY)))
tf.load(SETUP["core"], SETUP["libraries"])
for scenario in sys.argv[2:]:
    print("scenario", scenario, flush=True)
    Path(f"{scenario}.json").write_text(json.dumps(globals()[scenario]()), "utf-8")
