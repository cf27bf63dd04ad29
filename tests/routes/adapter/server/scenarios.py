"""What a server does to the adapter. It runs on Windows CPython, and test_in_a_server.py judges.

usage: scenarios.py FOLDER SCENARIO...

FOLDER holds setup.json, and gets SCENARIO.json for each scenario.
"""

import json
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from c_api import (
    BOOL,
    FLOAT,
    INT32,
    INT64,
    RESOURCE,
    STRING,
    UINT8,
    Eager,
    Failure,
    Graph,
    Session,
    Tensor,
    Type,
    checked,
    error_of,
    heap_in_use,
    tf,
)

FOLDER = Path(sys.argv[1])
SETUP = json.loads((FOLDER / "setup.json").read_bytes())


def sentencepiece(model):
    """Every model has the same node names, and the same shared name. None stands for a table."""
    graph = Graph()
    if model is None:
        graph.add("model", "HashTableV2", key_dtype=Type(STRING), value_dtype=Type(INT64))
    else:
        data = (FOLDER / model).read_bytes()
        graph.add("model", "SentencepieceOp", model=data, shared_name="tokenizer")
    text = graph.add("text", "Placeholder", dtype=Type(STRING))
    options = [graph.constant(INT32, [0], []), graph.constant(FLOAT, [1], [])]
    options += [graph.constant(BOOL, [False], []) for _ in range(3)]
    graph.add("tokens", "SentencepieceTokenizeOp", "model", text, *options)
    return graph


def wordpiece(vocabulary, value_type=INT64):
    graph = Graph()
    types = {"key_dtype": Type(STRING), "value_dtype": Type(value_type)}
    graph.add("table", "HashTableV2", shared_name="vocabulary", **types)
    ids = graph.constant(value_type, range(len(vocabulary)))
    graph.add("init", "LookupTableImportV2", "table", graph.constant(STRING, vocabulary), ids)
    return tokenize_with(graph, "table")


def tokenize_with(graph, table, text=None):
    text = text or graph.add("text", "Placeholder", dtype=Type(STRING))
    options = {"suffix_indicator": "##", "max_bytes_per_word": 100, "unknown_token": "[UNK]"}
    options |= {"use_unknown_token": True, "output_row_partition_type": "row_splits"}
    graph.add("tokens", "WordpieceTokenizeWithOffsets", text, table, **options)
    return graph


def tokens(session, texts):
    return session.run("tokens", feeds={"text": Tensor.of(STRING, texts)})[0].values()


def growth(work, times, warm_up=20):
    """By how many bytes the heap grows.

    A leak shows in every round. What a thread sets up on its first turn shows in one.
    """

    def after(count):
        for _ in range(count):
            work()
        time.sleep(0.05)  # a core ends some of its work after the call has returned
        return heap_in_use()

    used = [after(warm_up), after(times)]
    while len(used) < 5 and used[-1] - used[-2] >= 8 * times:
        used.append(after(times))
    return used[-1] - used[-2]


def two_models():
    sessions = [Session(sentencepiece(model)) for model in SETUP["models"]]
    tables = [Session(wordpiece(v), ["init"]) for v in (["ab", "##c"], ["a", "##bc"])]
    found = {"sentencepiece": [tokens(s, SETUP["texts"]) for s in sessions * 2]}
    with sessions[0]:
        found["wordpiece"] = [tokens(session, ["abc"]) for session in tables]
    return found | {"after_closing_the_other": tokens(sessions[1], SETUP["texts"])}


def handle_outlives_its_kernel():
    """An eager context may drop its kernels at any time."""
    eager, model = Eager(), (FOLDER / SETUP["models"][0]).read_bytes()
    handle = eager.run("SentencepieceOp", model=model, shared_name=b"tokenizer")
    tf.TFE_ContextClearCaches(eager.pointer)
    inputs = [Tensor.of(STRING, SETUP["texts"]), Tensor.of(INT32, [0], [])]
    inputs += [Tensor.of(FLOAT, [1], []), *(Tensor.of(BOOL, [False], []) for _ in range(3))]
    ids = eager.run("SentencepieceTokenizeOp", handle, *inputs, outputs=2)
    found, held = Tensor(checked(tf.TFE_TensorHandleResolve, ids)).values(), heap_in_use()
    tf.TFE_DeleteTensorHandle(handle)
    return {"tokens": found, "freed": held - heap_in_use()}


def many_sessions():
    graphs = {"sentencepiece": (sentencepiece(SETUP["models"][0]), [])}
    graphs["wordpiece"] = wordpiece([f"word{n}" for n in range(1000)], INT64), ["init"]

    def serve(graph, init):
        with Session(graph, init) as session:
            tokens(session, ["word1"])

    return {name: growth(lambda one=one: serve(*one), 100, 5) for name, one in graphs.items()}


def many_calls():
    found = {}
    for name, case in (pair for pair in SETUP["cases"].items() if pair[1]["calls"]):
        with Session(Graph((FOLDER / f"{name}.pb").read_bytes()), case["init"]) as session:

            def call(session=session, case=case):
                with suppress(Failure):
                    session.run(*case["fetches"])

            found[name] = growth(call, case["calls"])
    return found


def each_case():
    for name, case in SETUP["cases"].items():
        with Session(Graph((FOLDER / f"{name}.pb").read_bytes()), case["init"]) as session:
            error_of(session.run, *case["fetches"])


def lookups_in_a_heap_walk():
    """It must come before any other walk, as ctypes keeps what it has looked up."""
    names = []
    sys.addaudithook(lambda event, args: event == "ctypes.dlsym" and names.append(args[1]))
    heap_in_use()
    return names.copy()


def a_leak_is_seen():
    return growth(lambda: tf.NewStatus(), 1000)


def many_threads():
    sessions = [Session(sentencepiece(model)) for model in SETUP["models"]]
    sessions.append(Session(wordpiece(["ab", "##c"]), ["init"]))
    texts = [SETUP["texts"] * 40, SETUP["texts"] * 40, ["abc", "x"] * 40]

    def call(number):
        if number % 25 == 0:  # while others come and go
            with Session(sentencepiece(SETUP["models"][0])) as session:
                tokens(session, SETUP["texts"])
        return json.dumps([number % 3, tokens(sessions[number % 3], texts[number % 3])])

    with ThreadPoolExecutor(8) as pool:
        return [json.loads(answer) for answer in sorted(set(pool.map(call, range(450))))]


def large_inputs():
    with Session(sentencepiece(SETUP["models"][0])) as session:
        found = {"batch": len(tokens(session, SETUP["texts"][:1] * 70_000))}

    graph, joined = Graph(), {"axis": -1, "width": 2, "string_separator": "+"}
    text = graph.constant(STRING, ["a", "b"] * 70_000, [1, 1, 1, 1, 1, 1, 70_000, 2])
    graph.add("dense", "TFText>NgramsStringJoin", text, [], Tsplits=Type(INT64), **joined)
    splits = [graph.constant(INT64, [0, 1]) for _ in range(299)] + [graph.constant(INT64, [0, 3])]
    graph.add("ragged", "TFText>NgramsStringJoin", graph.constant(STRING, "abc"), splits, **joined)
    graph.add("folded", "CaseFoldUTF8", graph.constant(STRING, ["Ä" * 1_000_000]))
    patterns = [graph.constant(STRING, [pattern], []) for pattern in ("(" + "x" * 5000, "")]
    graph.add("refused", "RegexSplitWithOffsets", graph.constant(STRING, ["a"]), *patterns)
    table = graph.add("table", "Placeholder", dtype=Type(RESOURCE))
    tokenize_with(graph, table, graph.constant(STRING, ["a"] * 70_000))
    with Session(graph) as session:
        dense, ragged, last, folded = session.run("dense", "ragged", "ragged:300", "folded")
        return found | {
            "dense": [dense.shape, graph.static_shape("dense"), sorted(set(dense.values()))],
            "ragged": [ragged.values(), last.values()],
            "long_string": folded.values() == ["ä" * 1_000_000],
            "long_message": error_of(session.run, "refused"),
            "row_splits": graph.static_shape("tokens:1"),
        }


def long_last_piece():
    """From 23 bytes on a string owns a block, and the last one looked up is in a kept tensor."""
    with Session(wordpiece([SETUP["long_piece"]]), ["init"]) as session:
        return sorted({tokens(session, [SETUP["long_piece"]])[0] for _ in range(200)})


def tables_outlive_their_calls():
    """One thread tokenizes, while another destroys the table and makes it again."""
    words = [f"word{n}" for n in range(2000)]
    graph = wordpiece(words)
    graph.add("destroy", "DestroyResourceOp", "table")

    def call(session):
        try:
            return "right" if tokens(session, words) == words else "wrong"
        except Failure as failure:
            return failure.args[1]

    with Session(graph, ["init"]) as session, ThreadPoolExecutor(2) as pool:
        first, calls = call(session), [pool.submit(call, session) for _ in range(60)]
        for done in calls[::6]:
            done.result()
            session.run(targets=["destroy"])
            with suppress(Failure):  # its kernel does not make the table again on every core
                session.run(targets=["init"])
        return [first, *sorted({done.result() for done in calls})]


def many_ids():
    """The kernel once made room for a 16-bit count of them."""
    case = SETUP["cases"]["fast-sentencepiece-long-row"]
    with Session(Graph((FOLDER / "fast-sentencepiece-long-row.pb").read_bytes())) as session:
        return session.run(*case["fetches"])[0].values()[0]


def damaged_phrase_models():
    model, rng, found = (FOLDER / "phrases.model").read_bytes(), random.Random(0), set()
    graph = Graph()
    graph.add("model", "Placeholder", dtype=Type(UINT8))
    graph.add("cut", "PhraseTokenize", graph.constant(STRING, ["a b c", "é"]), "model")
    ids, splits = graph.constant(INT32, [1, 2]), graph.constant(INT64, [0, 2])
    graph.add("joined", "TFText>PhraseDetokenize", ids, splits, "model")
    with Session(graph) as session:
        for number in range(400):
            damaged = bytearray(model[: rng.randrange(len(model))] if number % 4 == 0 else model)
            for _ in range(3 if damaged else 0):
                damaged[rng.randrange(min(80, len(damaged)))] = rng.randrange(256)
            feeds = {"model": Tensor.of(UINT8, damaged)}
            found |= {
                (error_of(session.run, op, feeds=feeds) or [0])[0] for op in ("cut", "joined")
            }
    return sorted(found)


def short_phrases_by_chance():
    graph, model = Graph(), (FOLDER / "phrases.model").read_bytes()
    texts = graph.constant(STRING, ["a b"] * 10_000)
    with Session(graph) as session:
        graph.add("cut", "PhraseTokenize", texts, graph.constant(UINT8, model))
        return session.run("cut")[0].values().count("a")


def wrong_resources():
    found = {}
    with Session(wordpiece(["a"], INT32), ["init"]) as session:
        found["int32_table"] = error_of(tokens, session, ["a"])
    with Session(wordpiece(["a"])) as session:
        found["empty_table"] = error_of(tokens, session, ["a"])
    with Session(sentencepiece(None)) as session:
        found["table_as_model"] = error_of(tokens, session, ["a"])
    graph = Graph()
    graph.add("model", "SentencepieceOp", model=(FOLDER / SETUP["models"][0]).read_bytes())
    with Session(tokenize_with(graph, "model")) as session:
        return found | {"model_as_table": error_of(tokens, session, ["a"])}


def probe(*actions):
    """Runs the op of probe.cc."""
    graph = Graph()
    for action in actions:
        graph.add(action, "Probe", graph.constant(INT64, range(6), [3, 2]), action=action)
    with Session(graph) as session:
        return {a: error_of(session.run, a) or session.run(a)[0].values() for a in actions}


def rare_symbols():
    failing = "type rank graph throw thread check fatal"
    return probe("numbers", "slice", "variant", "log", *failing.split())


def copied_view():
    graph, text = Graph(), Tensor.of(STRING, [SETUP["long_piece"]])
    graph.add("copy", "CopyStrings", graph.add("text", "Placeholder", dtype=Type(STRING)))
    with Session(graph) as session:
        (copy,) = session.run("copy", feeds={"text": text})
        text.borrowed[0].value = b"gone"
        return copy.values()


def count_threads():
    graph = Graph()
    with Session(graph, threads=SETUP["threads"]) as session:
        return session.run(graph.add("most", "CountThreads"))[0].values()


tf.load(SETUP["core"], SETUP["libraries"])
for scenario in sys.argv[2:]:
    print("scenario", scenario, flush=True)  # for when one crashes or hangs
    (FOLDER / f"{scenario}.json").write_text(json.dumps(globals()[scenario]()), "utf-8")
