"""What a server does to a guest. It runs on Windows CPython, and the tests beside it judge.

usage: guest_scenarios.py FOLDER SCENARIO...

FOLDER holds setup.json, and gets SCENARIO.json for each scenario.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "adapter" / "server"))
import c_api
from c_api import (
    FLOAT,
    INT32,
    INT64,
    RESOURCE,
    STRING,
    Eager,
    Graph,
    Session,
    Tensor,
    Type,
    checked,
    error_of,
    heap_in_use,
    kernel32,
    tf,
    threads_now,
)

FOLDER = Path(sys.argv[1])
SETUP = json.loads((FOLDER / "setup.json").read_bytes())
MOVE_LEFT = [1, 0, 1, 0, 1, 0, 0, 0]


def ensemble():
    graph = Graph()
    graph.add("trees", "DecisionTreeEnsembleResourceHandleOp", shared_name="trees")
    graph.add("new_stamp", "Placeholder", dtype=Type(INT64))
    empty = graph.constant(STRING, [""], [])
    graph.add("create", "CreateTreeEnsembleVariable", "trees", "new_stamp", empty)
    graph.add("exists", "TreeEnsembleIsInitializedOp", "trees")
    graph.add("stamp", "TreeEnsembleStampToken", "trees")
    return graph


def create(session, stamp):
    session.run(targets=["create"], feeds={"new_stamp": Tensor.of(INT64, [stamp], [])})


def value(session, name, **feeds):
    return session.run(name, feeds=feeds)[0].values()


def transform():
    graph = Graph()
    graph.add("image", "Placeholder", dtype=Type(FLOAT))
    move = graph.constant(FLOAT, MOVE_LEFT, [1, 8])
    graph.add("moved", "ImageProjectiveTransform", "image", move, interpolation="NEAREST")
    return graph


def libsvm():
    graph = Graph()
    graph.add("lines", "Placeholder", dtype=Type(STRING))
    graph.add("decoded", "DecodeLibsvm", "lines", num_features=5)
    return graph


def loads_late():
    before = bool(kernel32.GetModuleHandleW(SETUP["guest"]))
    transform()
    return [before, bool(kernel32.GetModuleHandleW(SETUP["guest"]))]


def first_call():
    with Session(graph := ensemble()) as session:
        return [error_of(session.run, "exists"), graph.static_shape("trees")]


def two_sessions():
    graph = ensemble()
    with Session(graph) as second:
        with Session(graph) as first:
            create(first, 1)
            seen = value(second, "exists")
            create(second, 2)
            stamps = value(first, "stamp") + value(second, "stamp")
        return {"seen": seen, "stamps": stamps + value(second, "stamp")}


def eager_contexts():
    def exists(context, handle):
        result = context.run("TreeEnsembleIsInitializedOp", handle)
        return Tensor(checked(tf.TFE_TensorHandleResolve, result)).values()

    contexts = Eager(), Eager()
    op = "DecisionTreeEnsembleResourceHandleOp"
    handles = [context.run(op, shared_name=b"trees") for context in contexts]
    inputs = handles[0], Tensor.of(INT64, [1], []), Tensor.of(STRING, [""], [])
    contexts[0].run("CreateTreeEnsembleVariable", *inputs)
    return [exists(*pair) for pair in zip(contexts, handles, strict=True)]


def many_sessions():
    """Addresses come again, and no session may find what an earlier one left."""
    graph, seen = ensemble(), set()

    def visit(times):
        for _ in range(times):
            with Session(graph) as session:
                seen.update(value(session, "exists"))
                create(session, 1)
        return heap_in_use(), threads_now()

    # A leak shows in every round. One reading may also be off by a block or two that come and go.
    rounds = list(pairwise(visit(100) for _ in range(6)))
    grown, threads = (median(after[n] - before[n] for before, after in rounds) for n in (0, 1))
    return {"seen": [*seen], "bytes": grown, "threads": threads}


def many_calls():
    image, lines = (
        Tensor.of(FLOAT, range(64), [1, 8, 8, 1]),
        Tensor.of(STRING, ["1 1:3" + "0" * 30]),
    )
    calls = {
        "numbers": (transform(), "moved", {"image": image}),
        "strings": (libsvm(), "decoded", {"lines": lines}),
        "resources": (ensemble(), "exists", {}),
        "errors": (ensemble(), "stamp", {}),
    }
    lost = {}
    for name, (graph, fetch, feeds) in calls.items():
        with Session(graph) as session:
            sizes = []
            for times in (200, SETUP["calls"]):
                errors = {error_of(session.run, fetch, feeds=feeds) for _ in range(times)}
                assert (errors == {None}) == (name != "errors"), errors
                sizes.append(heap_in_use())
        lost[name] = sizes[1] - sizes[0]
    return lost


def many_threads():
    """Each thread opens and closes sessions of its own, and calls one that all share."""
    trees, images = ensemble(), transform()

    def work(number):
        found = set()
        for _ in range(5):
            with Session(trees) as own:
                create(own, number)
                for _ in range(20):
                    image = Tensor.of(FLOAT, [0, number], [1, 1, 2, 1])
                    found.add((*value(own, "stamp"), *value(shared, "moved", image=image)))
        return sorted(found)

    with Session(images) as shared, ThreadPoolExecutor(8) as pool:
        return list(pool.map(work, range(8)))


def empty_and_large():
    with Session(transform()) as images, Session(libsvm()) as texts:
        (empty,) = images.run("moved", feeds={"image": Tensor.of(FLOAT, [], [0, 4, 4, 3])})
        large = Tensor.of(FLOAT, list(range(1000)) * 1000, [1, 1000, 1000, 1])
        moved = value(images, "moved", image=large)
        lines = [f"{n} 1:1{' ' * (n % 300)}" for n in range(20_000)]
        labels = value(texts, "decoded", lines=Tensor.of(STRING, lines))
        return {
            "empty": [empty.shape, value(texts, "decoded", lines=Tensor.of(STRING, []))],
            "large": moved == [*range(1, 1000), 0] * 1000,
            "input_kept": large.values()[:3],
            "many_strings": labels == list(range(20_000)),
        }


def errors():
    graph = ensemble()
    graph.add("table", "HashTableV2", key_dtype=Type(STRING), value_dtype=Type(INT64))
    graph.add("of_the_host", "TreeEnsembleStampToken", "table")
    graph.add("wrong_kind", "TreeSize", "trees")
    graph.add("in_the_host", "LookupTableSizeV2", "trees")
    with Session(graph) as session, Session(transform()) as images:
        found = {name: error_of(session.run, name) for name in ("of_the_host", "in_the_host")}
        found["never_made"] = error_of(session.run, "stamp")
        create(session, 1)
        found["wrong_kind"] = error_of(session.run, "wrong_kind")
        found["rank"] = error_of(images.run, "moved", feeds={"image": Tensor.of(FLOAT, [1])})
    return found


def static_shapes():
    graph = ensemble()
    image = graph.constant(FLOAT, [0] * 24, [1, 2, 4, 3])
    move = graph.constant(FLOAT, MOVE_LEFT, [1, 8])
    graph.add("moved", "ImageProjectiveTransform", image, move, interpolation="NEAREST")
    sizes = [graph.constant(INT32, [2], []) for _ in range(3)]
    graph.add("probes", "HyperplaneLSHProbes", graph.constant(FLOAT, [0] * 4, [1, 4]), *sizes)
    return {name: graph.static_shape(name) for name in ("trees", "stamp", "moved", "probes")}


def threads_added():
    """A folded node starts the guest first, on a device with another number of threads."""
    graph, without = transform(), c_api.NO_OPTIMIZER
    graph.add("folded", "BucketizeWithInputBoundaries", *[graph.constant(FLOAT, [1])] * 2)
    graph.add("result", "Identity", "folded")
    c_api.NO_OPTIMIZER = b""
    with Session(graph, threads=SETUP["threads"]) as session:
        folded = value(session, "result")
    c_api.NO_OPTIMIZER = without
    with Session(graph, threads=SETUP["threads"]) as session:
        before = threads_now()
        session.run("moved", feeds={"image": Tensor.of(FLOAT, [0] * 40_000, [1, 200, 200, 1])})
        return {"folded": folded, "threads": threads_now() - before}


def probe_nodes():
    """The ops of probe.cc."""
    graph = Graph()
    counters = [graph.add(name, "ProbeCounter") for name in "ab"]
    tags = [graph.add(f"tag{n}", "ProbeTag", graph.add(f"box{n}", "ProbeBox")) for n in (1, 2)]
    graph.add("alive", "ProbeBoxesAlive")
    graph.add("threads", "ProbeThreads")
    graph.add("defaults", "ProbeAttrs")
    graph.add("given", "ProbeAttrs", text=b"a\0b", number=-(2**40), ratio=0.0, flag=False)
    graph.add("held", "Identity", "box1", T=Type(RESOURCE))
    with Session(graph, threads=3) as session:
        found = {"counts": [value(session, counters[n])[0] for n in (0, 0, 1, 0, 1)]}
        found["tags"] = [value(session, tags[n % 2])[0] for n in range(50)]
        alive = value(session, "alive")
        held = session.run("held")
        alive += value(session, "alive")
        del held
        found["alive"] = alive + value(session, "alive")
        return (
            found
            | {name: value(session, name) for name in ("threads", "defaults")}
            | {"given": error_of(session.run, "given") or value(session, "given")}
        )


tf.load(SETUP["core"], SETUP["libraries"])
for scenario in sys.argv[2:]:
    print("scenario", scenario, flush=True)  # for when one crashes or hangs
    (FOLDER / f"{scenario}.json").write_text(json.dumps(globals()[scenario]()), "utf-8")
