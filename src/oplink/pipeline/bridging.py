"""Adding the `tflite::shim` bridge to a bundle of the wheel route."""

from collections.abc import Sequence
from pathlib import Path

from oplink.binary.pe import Image
from oplink.catalog.pin import Pin
from oplink.catalog.targets import Target
from oplink.inputs.cache import Cache
from oplink.pipeline.job import Job, Options, Staged


def prepare(target: Target, options: Options, cache: Cache) -> str:
    """Names the compiler that would build the bridge; empty if there is none."""
    return ""


def pins(target: Target) -> list[Pin]:
    """What building the bridge downloads."""
    return []


def add_bridge(job: Job, libraries: Sequence[Image], staged: Staged) -> Path | None:
    """Put a bridge for `libraries` in `job.lib` and in `staged`. None if none can be built."""
    return None
