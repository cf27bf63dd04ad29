"""`oplink compare` of the BERT model in TF Java 1.1.0, beside each of its two runs alone."""

import csv
import gzip
import os
import shutil
import struct
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmarks.throughput import MODELS_FOLDER, _sentences
from oplink.bundles import for_model
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.compare import reference
from oplink.compare.defaults import BATCH
from oplink.compare.examples import Examples
from oplink.compare.judge import ahead
from oplink.compare.signature import choose_signature
from oplink.errors import RunError
from oplink.hosts import provide
from oplink.hosts.plan import Runner
from oplink.models.read import read_model
from oplink.routes.job import Options
from oplink.runcheck.check import UserModel
from oplink.runcheck.serving import Server

COLUMNS = ("Job", "Seconds", "Processor seconds", "oplink's peak MB", "The two hosts' peak MB")
HOST = "tfjava-1.1.0"
FEW, MANY, WIDE = 10_000, 100_000, 600
SOFTMAX = """
node { name: "class" op: "Placeholder" attr { key: "dtype" value { type: DT_INT32 } } }
node { name: "depth" op: "Const" attr { key: "dtype" value { type: DT_INT32 } }
  attr { key: "value" value { tensor { dtype: DT_INT32 tensor_shape {} int_val: 50000 } } } }
node { name: "on" op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
  attr { key: "value" value { tensor { dtype: DT_FLOAT tensor_shape {} float_val: 1 } } } }
node { name: "off" op: "Neg" input: "on" attr { key: "T" value { type: DT_FLOAT } } }
node { name: "logits" op: "OneHot" input: ["class", "depth", "on", "off"]
  attr { key: "T" value { type: DT_FLOAT } } attr { key: "TI" value { type: DT_INT32 } } }
node { name: "softmax" op: "Softmax" input: "logits" attr { key: "T" value { type: DT_FLOAT } } }
"""


def _timed(job: Callable[[], tuple[str, ...]]) -> tuple[float, float, tuple[str, ...]]:
    start, used = time.perf_counter(), sum(os.times()[:4])
    more = job()
    return time.perf_counter() - start, sum(os.times()[:4]) - used, more


def _whole(model: Path, lines: Path, *options: str) -> tuple[str, ...]:
    """Gives the two peaks of memory, as seen twice a second."""
    argv = [sys.executable, "-m", "oplink", "compare", str(model), "--host", HOST]
    argv += ["--inputs", str(lines), *options]
    own = hosted = 0
    with psutil.Popen(argv, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as child:
        while child.poll() is None:
            with suppress(psutil.Error):
                own = max(own, child.memory_info().rss)
                hosted = max(hosted, sum(one.memory_info().rss for one in child.children()))
            time.sleep(0.5)
    if child.returncode:
        raise RunError(f"{argv} ended with {child.returncode}.")
    return f"{own / 1e6:.0f}", f"{hosted / 1e6:.0f}"


def _in_other_forms(lines: Path) -> tuple[Path, Path]:
    """As CSV, and as a gzipped TFRecord file with no checksums."""
    texts = lines.read_text("utf-8").splitlines()
    table, records = lines.with_suffix(".csv"), lines.with_suffix(".gz")
    with table.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([("id", "review"), *enumerate(texts)])
    framed = (struct.pack("<Q4x", len(one)) + one + bytes(4) for one in map(str.encode, texts))
    records.write_bytes(gzip.compress(b"".join(framed)))
    return table, records


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    """A run alone is from its host's start to its end, with the calls made beforehand."""
    folder = shutil.copytree(MODELS_FOLDER / "bert", work / "bert")
    packed = folder / "saved_model.pb.gz"
    packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    for count in (1, FEW, MANY):
        lines = islice(cycle(_sentences().splitlines(keepends=True)), count)
        (work / f"{count}.txt").write_text("".join(lines), "utf-8")
    _whole(folder, work / "1.txt")  # warms the cache
    model, host = read_model(folder), lookup.host(HOST)
    examples = Examples(work / f"{MANY}.txt", choose_signature(model, None))
    requests = list(map(examples.request, examples.batches(BATCH)))
    (found,) = for_model.supplies_for([model], [host], [WINDOWS])
    bundles = for_model.build_for([model], found, Options(work, verify=False), cache)
    chosen = reference.choose(model.graph.ops, host.minor, None, cache)
    linux = reference.installed(chosen, model.graph.ops, cache)
    runner = provide.start_host(host, WINDOWS, provide.own_core(host, cache), cache)
    windows = runner, [*for_model.libraries_of(bundles, work / "bundles").values()]

    def alone(runner: Runner, libraries: list[Path]) -> tuple[str, ...]:
        with (
            cache.scratch() as place,
            Server(runner, libraries, UserModel(folder), examples.signature, place) as server,
        ):
            for answer in ahead(map(server.ask, requests)):
                if error := answer().error:
                    raise RunError(f"{runner.name} failed: {error}")
        return "", ""

    table, records = _in_other_forms(examples.path)
    (softmax := work / "softmax.pbtxt").write_text(SOFTMAX, "utf-8")
    (classes := work / "classes.txt").write_text("".join(f"{n}\n" for n in range(WIDE)), "utf-8")
    rated = {
        "text": partial(_whole, folder, examples.path),
        "CSV": partial(_whole, folder, table, "--column", "review"),
        "gzipped TFRecord": partial(_whole, folder, records),
    }
    jobs = {
        f"oplink compare, {WIDE} lines that each give 50,000 floats": partial(
            _whole, softmax, classes, "--feed", "class", "--fetch", "softmax"
        ),
        f"oplink compare, {FEW:,} lines of text": partial(_whole, folder, work / f"{FEW}.txt"),
        **{f"oplink compare, {MANY:,} lines of {form}": job for form, job in rated.items()},
        "peer: the reference alone": partial(alone, *linux),
        "peer: the host alone": partial(alone, *windows),
    }
    costs = list(map(_timed, jobs.values()))
    for job, (seconds, used, peaks) in zip(jobs, costs, strict=True):
        yield job, f"{seconds:.1f}", f"{used:.1f}", *peaks
    _, _, *own, first, second = costs
    for form, (seconds, used, _) in zip(rated, own, strict=True):
        ratios = seconds / (first[0] + second[0]), used / (first[1] + second[1])
        yield f"{form}: ratio to the two alone", *(f"{ratio:.2f}" for ratio in ratios), "", ""
