"""The wheel for Python's TensorFlow 2.22 under Wine, beside upstream's on Linux."""

import json
from collections.abc import Iterator
from pathlib import Path

from huggingface_hub import hf_hub_download
from support.linux_tensorflow import REFERENCE, linux_python, run_linux

from oplink import api
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts.python_packages import install
from oplink.hosts.python_runner import interpreter, run_python
from oplink.toolchains.machine import machine_for

COLUMNS = ("Job", "Linux, s", "Windows, s", "Ratio", "Linux, MB more", "Windows, MB more")
HOST = "python-2.22"
JOBS = Path(__file__).parent / "programs/text_jobs.py"
MODELS = {
    "google-bert/bert-base-multilingual-cased": "vocab.txt",
    "FacebookAI/xlm-roberta-base": "sentencepiece.bpe.model",
}


def rows(work: Path, cache: Cache) -> Iterator[tuple[str, ...]]:
    models = [Path(hf_hub_download(*model)).resolve() for model in MODELS.items()]
    api.build(hosts=[HOST], out=work, verify=False)
    install(list(work.glob("*.whl")), work / "site")
    windows = machine_for(WINDOWS, cache)
    python, machine = interpreter(lookup.host(HOST), windows, cache, [work / "site"])
    args = [windows.path(path) for path in (JOBS, *models, work / "windows.json")]
    if (finished := run_python(python, args, machine, work, 1800)).code != 0:
        raise RunError(f"The jobs failed under Wine:\n{finished.tail()}")
    run_linux(linux_python(*REFERENCE), JOBS, *models, work / "linux.json")
    theirs, ours = (
        json.loads((work / f"{side}.json").read_bytes()) for side in ("linux", "windows")
    )
    for job, (seconds, megabytes) in theirs.items():
        times = (f"{one:.2f}" for one in (seconds, ours[job][0], ours[job][0] / seconds))
        yield job, *times, f"{megabytes:.0f}", f"{ours[job][1]:.0f}"
