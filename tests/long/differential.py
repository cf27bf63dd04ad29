"""Give every op of tensorflow-text generated inputs on Windows and on Linux, and compare.

    nox -s differential -- --each 200 --seed 7 'Sentencepiece*'

Both sides are TF Java 1.1.0: with upstream's 2.18.1 libraries on Linux, and with the adapter's
bundle under Wine. So it needs x86-64 Linux. It compares op definitions, outputs, static shapes,
status codes and messages, and fails on a difference that trials/stated.py does not list.
It also gives every input bad ids, splits and shapes. Windows must refuse such a request,
or answer as Linux does.

With --sizes, each op gets empty inputs, and rows, tokens, bytes and vocabularies on both sides of
2^15 and 2^16. Linux is then tensorflow-text 2.22 in Python, since 2.18.1 fails some of those.
"""

import argparse
import subprocess
import sys
import textwrap
from collections import Counter
from fnmatch import fnmatchcase
from pathlib import Path

from support.linux_tensorflow import REFERENCE, linux_python
from trials.compare import compare
from trials.damage import damaged
from trials.sides import Side
from trials.sizes import compare_sized
from trials.trial import GENERATORS, sample

from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.hosts.provide import own_core

HOST = "tfjava-1.1.0"
BUILD = ("build", "tensorflow-text", "--host", HOST, "--no-verify")
LINUX = "linux-x86_64"


def side(platform: str, folder: Path, cache: Cache) -> Side:
    command = [sys.executable, "-m", "oplink", *BUILD, "--platform", platform, "--out", str(folder)]
    if code := subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
        sys.exit(code)
    (bundle,) = folder.glob("*.zip")
    return Side.of_bundle(bundle, folder / "unpacked", cache)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("ops", nargs="*", default=["*"], metavar="OP", help="names or wildcards")
    parser.add_argument("--each", type=int, default=200, help="trials of each op (default: 200)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument(
        "--damaged", type=int, default=3, help="requests of each op to damage (default: 3)"
    )
    parser.add_argument("--sizes", action="store_true", help="large and empty inputs")
    options = parser.parse_args()
    ops = [op for op in GENERATORS if any(fnmatchcase(op, pattern) for pattern in options.ops)]
    if not ops or options.each < 1:
        parser.error(f"that leaves no trial. The ops are: {', '.join(GENERATORS)}")

    cache = Cache()
    with cache.scratch() as work:
        windows = side(WINDOWS, work / WINDOWS, cache)
        if options.sizes:
            linux = Side.in_linux_python(linux_python(*REFERENCE), cache)
            windows = windows.in_c(own_core(lookup.host(HOST), cache).path)
            report = compare_sized(linux, windows, ops, options.seed)
            for name, error in report.unanswered.items():
                print(f"Linux answered no draw of {name}: {textwrap.shorten(error[-200:], 120)}")
        else:
            linux = side(LINUX, work / LINUX, cache)
            trials = list(sample(ops, options.seed, options.each))
            seeds = range(options.seed, options.seed + options.damaged)
            trials += [trial for op in ops for seed in seeds for trial in damaged(op, seed)]
            print(f"Running {len(trials)} trials of {len(ops)} ops", flush=True)
            report = compare(linux, windows, trials)

    totals: Counter[str] = Counter()
    for (_, verdict), count in report.verdicts.items():
        totals[verdict] += count
    print(*report.differences, sep="\n\n")
    for verdict, count in totals.most_common():
        seen = [op for op, each in report.verdicts if each == verdict]
        print(f"{count:7}  {verdict}" + (f": {', '.join(seen)}" if len(seen) < 10 else ""))
    if report.differences:
        sys.exit(f"error: {len(report.differences)} differences are not stated")


if __name__ == "__main__":
    main()
