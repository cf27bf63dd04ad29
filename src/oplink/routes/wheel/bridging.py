"""Running the libraries that need `tflite::shim` through the adapter, in the wheel route."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from oplink.binary.pe import Image
from oplink.catalog.pin import Pin
from oplink.catalog.targets import Target
from oplink.errors import ToolError
from oplink.linking.libraries import Binary
from oplink.routes.adapter import adapting
from oplink.routes.adapter.dlls import lacking
from oplink.routes.job import Job, Options, Staged
from oplink.routes.provenance import Input
from oplink.routes.wheel.bridge import build_bridge


def prepare(target: Target, options: Options) -> str:
    return adapting.adapter_key()


def incomplete(target: Target) -> ToolError:
    return ToolError(
        f"--complete was given, and some libraries of {target.name} need tflite::shim, which "
        "the adapter supplies only to libraries of TensorFlow 2.10.",
        "Build for a core from `oplink core`, which exports it.",
    )


def pins(target: Target) -> list[Pin]:
    """What bridging downloads."""
    needed = target.release.tflite_shim and not target.host.traits.cut_from_wheel
    return adapting.wheel_pins(target.recipe) if needed else []


def add_bridge(job: Job, libraries: Sequence[Image], staged: Staged) -> Path | None:
    """Put a bridge for `libraries` in `job.lib` and in `staged`. None if it cannot serve them."""
    built = build_bridge([], job.core, None, job.cache)
    return None if lacking(libraries, built) else adapting.add_adapter(job, built, staged)


def bridge(job: Job, blocked: Mapping[str, Binary], staged: Staged) -> bool:
    """Stage these libraries on the bridge, or for an older release their namesakes of 2.10."""
    recipe, release = job.target.recipe, job.target.release
    if recipe.adapted and recipe.adapted != release:
        release, (namesakes, _) = recipe.adapted, adapting.upstream_libraries(recipe, job.cache)
        blocked = {name: namesakes.get(name, binary) for name, binary in blocked.items()}
    if path := add_bridge(job, [binary.image for binary in blocked.values()], staged):
        staged.inputs.append(Input.of(release.wheels[job.target.platform]))
        for name, binary in blocked.items():
            staged.libraries.append(adapting.adapt(job, name, binary, path, release.version))
    return path is not None
