"""`oplink doctor --error` as a whole process, beside a Python that only reads the same log."""

import os
import random
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from oplink.cache.store import Cache

COLUMNS = ("Log", "Doctor, s", "Peer, s", "Ratio", "Limit, s")
SIZE = 10_000_000
RUNS = 3
KNOWN = "TensorFlowException: Op type not registered 'SentencepieceOp' in binary running on BOX.\n"
UNKNOWN = "in _get_op_def return self._op_def_cache[type]\nKeyError: 'CaseFoldUTF8'\n"
# The least that any reader of a log does: start, decode it, and look at each word once.
PEER = "import sys; set(sys.stdin.buffer.read().decode().lower().split())"


def server_log(size: int) -> str:
    """Requests, with a stack trace after every fiftieth."""
    chance, length = random.Random(0), 0
    lines: list[str] = []
    frames = "".join(f"\tat com.example.app.Step{n}.run(Step{n}.java:{n}7)\n" for n in range(12))
    while length < size:
        number = chance.randrange(10**9)
        line = (
            f"2025-03-01 10:{number % 60:02}:07 INFO [pool-{number % 9}] GET /item/{number} 200\n"
        )
        if len(lines) % 50 == 0:
            line += f"java.io.IOException: request {number} failed with error {number % 90}\n"
            line += frames
        lines.append(line)
        length += len(line)
    return "".join(lines)


def seconds(log: Path, *argv: str, says: str = "") -> float:
    """The median processor time."""
    times = []
    for _ in range(RUNS):
        before = sum(os.times()[2:4])
        with log.open("rb") as stdin:
            done = subprocess.run([sys.executable, *argv], stdin=stdin, capture_output=True)
        times.append(sum(os.times()[2:4]) - before)
        assert says.encode() in done.stdout, done
    return statistics.median(times)


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    long = server_log(SIZE)
    logs = (
        ("One known message", KNOWN, "sentencepiece_tokenizer", 1),
        ("One message of unknown wording", UNKNOWN, "normalize_ops", 1),
        ("10 MB, ending in the known one", long + KNOWN, "sentencepiece_tokenizer", 5),
        ("10 MB, ending in the unknown one", long + UNKNOWN, "normalize_ops", 5),
        ("10 MB with no name that oplink knows", long, "no error that oplink knows", 5),
    )
    for name, text, answer, limit in logs:
        (log := work / "log").write_text(text, "utf-8")
        own = seconds(log, "-m", "oplink", "doctor", "--error", "-", says=answer)
        peer = seconds(log, "-c", PEER)
        yield name, f"{own:.2f}", f"{peer:.2f}", f"{own / peer:.0f}", str(limit)
