"""The processor time of one call of ImageProjectiveTransform, in µs, on Windows CPython.

usage: guest_jobs.py RESULT CORE LIBRARY
"""

import json
import sys
import time
from pathlib import Path

from c_api import FLOAT, Graph, Session, Tensor, Type, tf

SIZES = {"One pixel": (1, 201, 300), "1 MB": (512, 11, 10), "4 MB": (1024, 11, 3)}
"""The side of the image, the length of a chain of nodes, and how often it runs."""


def least_time(side: int, nodes: int, runs: int) -> float:
    """Of one node in a chain."""
    graph = Graph()
    last = graph.add("image", "Placeholder", dtype=Type(FLOAT))
    move = graph.constant(FLOAT, [1, 0, 0.5, 0, 1, 0.5, 0, 0], [1, 8])
    for n in range(nodes):
        last = graph.add(f"n{n}", "ImageProjectiveTransform", last, move, interpolation="BILINEAR")
    feeds = {"image": Tensor.of(FLOAT, [1] * side**2, [1, side, side, 1])}
    times: dict[str, float] = {}
    with Session(graph, threads=1) as session:
        for fetch in ("n0", last) * 3:
            start = time.process_time()
            for _ in range(runs):
                session.run(fetch, feeds=feeds)
            times[fetch] = min(time.process_time() - start, times.get(fetch, float("inf")))
    # The chain less its first node leaves out what the session itself takes.
    return (times[last] - times["n0"]) / runs / (nodes - 1) * 1e6


tf.load(sys.argv[2], sys.argv[3:])
Path(sys.argv[1]).write_text(json.dumps({k: least_time(*v) for k, v in SIZES.items()}), "utf-8")
