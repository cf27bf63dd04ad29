"""Build every target and core as a user would, and write how each ended to recipes/records.

    python scripts/every_target.py [--jobs N] [PATTERN...]

A PATTERN such as 'tensorflow-text-*' narrows the run. It needs Windows or Wine, MSVC and Bazel.
It fails if a target ends worse than its record, or if the doctor finds a fault in its bundle that
the manifest does not state. A target that has never been built stays so if its sources or its
Bazel cannot be had.
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatchcase
from typing import Final

import click

from oplink import files, process
from oplink.bundles.finished import read_manifest
from oplink.bundles.listing import Entry, entries
from oplink.bundles.manifest import Manifest, encode
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.records import RECORDS, TargetRecord
from oplink.catalog.targets import NEVER_BUILT, ROUTES, Target
from oplink.cli.main import run
from oplink.cli.reports import NOT_WELL
from oplink.cli.text import echo
from oplink.doctor.diagnosis import Question, diagnose
from oplink.errors import DownloadError, InputError, LinkError, ToolError
from oplink.toolchains.machine import machine_for

DOES_NOT_FIT: Final = "does not fit"
WORST_FIRST = (NEVER_BUILT, DOES_NOT_FIT, "link-checked, not run", "loaded, not run", "run-checked")
OUT_OF_REACH = (DownloadError.exit_code, InputError.exit_code, ToolError.exit_code)


def attempt(entry: Entry, cache: Cache) -> tuple[process.Finished, Manifest | None]:
    complete = ["--complete"] if entry.kind == "ops" else []
    with cache.scratch() as out:
        argv = [sys.executable, "-m", "oplink", *entry.command, *complete, "--out", str(out)]
        finished = process.run(argv)
        if finished.code != 0:
            return finished, None
        bundle = out / f"{entry.name}.zip"
        manifest = read_manifest(bundle)
        findings = diagnose(Question([bundle]), cache).findings
    declared = "known-broken" if manifest.known_broken else None
    if alarms := [f"doctor: {finding.cause}" for finding in findings if finding.code != declared]:
        return process.Finished(NOT_WELL, "\n".join(alarms)), None
    return finished, manifest


def outcome(entry: Entry, finished: process.Finished, manifest: Manifest | None) -> str:
    if manifest:
        return manifest.status
    if finished.code == LinkError.exit_code and entry.platform != WINDOWS:
        return DOES_NOT_FIT
    return (
        NEVER_BUILT if ROUTES[entry.route].compiles and finished.code in OUT_OF_REACH else "failed"
    )


def _target(entry: Entry) -> Target:
    return next(target for target in lookup.all_targets() if target.name == entry.name)


def record(entry: Entry, manifest: Manifest | None) -> None:
    targets, ops = records.targets(), records.library_ops()
    if manifest is None:
        targets[entry.name] = TargetRecord(DOES_NOT_FIT)
    else:
        targets[entry.name] = TargetRecord(manifest.status, manifest.ran_on)
        if manifest.ran_on and (entry.kind, entry.platform) == ("ops", WINDOWS):
            known = ops.setdefault(entry.recipe, {}).setdefault(_target(entry).ops_record, {})
            known |= {
                lib.name: lib.ops for lib in manifest.libraries if lib.ops or lib.origin != "oplink"
            }
    listed = {entry.name for entry in entries()}
    kept = {name: targets[name] for name in targets if name in listed}
    for name, value in (("targets", kept), ("library-ops", ops)):
        files.write_whole(RECORDS / f"{name}.json", encode(value, sort=True))


@click.command(help=__doc__)
@click.argument("patterns", nargs=-1)
@click.option("--jobs", default=2, type=click.IntRange(1), help="How many to build at once.")
def command(patterns: tuple[str, ...], jobs: int) -> int:
    cache = Cache()
    machine_for(WINDOWS, cache)
    chosen = [e for e in entries() if any(fnmatchcase(e.name, p) for p in patterns or ["*"])]
    start, failed, skipped = time.monotonic(), 0, 0
    with ThreadPoolExecutor(jobs) as pool:
        results = pool.map(lambda entry: attempt(entry, cache), chosen)
        for entry, (finished, manifest) in zip(chosen, results, strict=True):
            status = outcome(entry, finished, manifest)
            echo(f"[{time.monotonic() - start:5.0f} s] {entry.name}: {status}")
            if status not in WORST_FIRST[WORST_FIRST.index(entry.status) :]:
                failed += 1
                echo(f"FAILED; the record says '{entry.status}'.\n{finished.tail()}")
            elif status == NEVER_BUILT:
                skipped += 1
                echo(finished.tail(2))
            else:
                record(entry, manifest)
    echo(f"{len(chosen) - failed - skipped} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    run(command)
