"""The same upstream libraries in TF Java 0.5.0, relinked and through the adapter."""

import gzip
import random
import re
import shutil
import statistics
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from pathlib import Path

from oplink.bundles.build import build
from oplink.bundles.finished import unpack_libraries
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.answers import Answers
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.strict import load
from oplink.catalog.targets import Route
from oplink.errors import RunError
from oplink.hosts.runners import JAVA_ENV, class_path, compile_java, java_options
from oplink.routes.job import Options
from oplink.toolchains import jdk
from oplink.toolchains.machine import machine_for

HERE = Path(__file__).parent
MODELS_FOLDER = HERE.parents[1] / "tests/data/text-models/2.18.1"
MODELS = {"sentencepiece": "SentencePiece", "bert": "BERT"}
ROUTES: dict[Route, str] = {"wheel": "first", "adapter": "second"}
THREADS = {1: "one thread", 0: "all cores"}
COLUMNS = ("Model", "Batch", "Threads", "Relinked", "Adapter", "Ratio")


def _sentences() -> str:
    """Seeded, of twenty words each, from those that the models' recorded cases hold."""
    (texts,) = load(MODELS_FOLDER / "answers.json", Answers).cases[0].inputs
    words, rng = " ".join(map(str, texts.values)).split(), random.Random(0)
    return "".join(" ".join(rng.choices(words, k=20)) + "\n" for _ in range(1000))


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    """Sentences a second. The ratio is the median of those of neighbouring turns."""
    host, machine = lookup.host("tfjava-0.5.0"), machine_for(WINDOWS, cache)
    for route in ROUTES:
        (target,) = lookup.select(None, [host], route=route)
        bundle = build(target, Options(work, verify=False), cache)
        paths = map(machine.path, unpack_libraries(bundle.path, work / route).values())
        (work / route / "libraries.txt").write_text("\n".join(paths), "utf-8")
        (work / route / "sentences.txt").write_text(_sentences(), "utf-8")
    jars = class_path(host, WINDOWS, cache)
    classes = compile_java([HERE / "programs/Throughput.java"], jars, machine, cache)
    java = jdk.program(jdk.java_home(WINDOWS, cache), "java", WINDOWS)
    start = [*java_options(host, machine, work, cache), "-cp", machine.path_list([classes, *jars])]
    for packed in shutil.copytree(MODELS_FOLDER, work / "models").glob("*/*.gz"):
        packed.with_suffix("").write_bytes(gzip.decompress(packed.read_bytes()))
    folders = [machine.path(work / "models" / name) for name in MODELS]

    def turns(route: Route, threads: int) -> list[tuple[str, list[float]]]:
        """Each batch size of each model, with the rate of every turn."""
        args = [*start, "Throughput", ROUTES[route], str(threads), *folders]
        finished = machine.run(java, args, cwd=work / route, env=JAVA_ENV, timeout=600)
        if finished.code != 0:
            raise RunError(f"The {route} route's run failed:\n{finished.tail()}")
        found = re.findall(r"^throughput (\d+) (.+)", finished.output, re.MULTILINE)
        return [(f"{int(batch):,}", list(map(float, rates.split()))) for batch, rates in found]

    for threads, title in THREADS.items():
        with ThreadPoolExecutor() as pool:
            relinked, adapted = pool.map(turns, ROUTES, repeat(threads))
        models = (name for name in MODELS.values() for _ in range(len(relinked) // len(MODELS)))
        for model, (batch, theirs), (_, ours) in zip(models, relinked, adapted, strict=True):
            ratio = statistics.median(a / b for a, b in zip(ours, theirs, strict=True))
            rates = (f"{statistics.median(one):,.0f}" for one in (theirs, ours))
            yield model, batch, title, *rates, f"{ratio:.2f}"
