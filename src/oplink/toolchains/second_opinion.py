"""Asking delvewheel which DLLs a file needs."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from oplink import process
from oplink.errors import LinkError

_END = "|end|"  # no DLL can have this name
# `delvewheel needed` takes one file, and starting it takes longer than reading one.
_PROGRAM = f"""
import runpy, sys
for path in sys.argv[1:]:
    sys.argv = ["delvewheel", "needed", path]
    runpy.run_module("delvewheel", run_name="__main__")
    print({_END!r}, flush=True)
"""
_AT_ONCE = 64
"""So many paths of 260 characters fit in one command line on Windows."""


def needed(paths: Sequence[Path]) -> Iterator[set[str]]:
    """For each file in turn, the lower-case names of the DLLs that it imports."""
    for start in range(0, len(paths), _AT_ONCE):
        batch = paths[start : start + _AT_ONCE]
        finished = process.run([sys.executable, "-P", "-c", _PROGRAM, *batch], timeout=600)
        *answers, _ = finished.output.lower().split(f"{_END}\n")
        if len(answers) < len(batch):
            raise LinkError(
                f"delvewheel cannot read {batch[len(answers)].name}:\n{finished.tail(3)}"
            )
        for answer in answers:
            lines = map(str.strip, answer.splitlines())
            yield {line for line in lines if line.endswith((".dll", ".pyd", ".so", ".drv"))}
