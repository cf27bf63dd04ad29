"""The libraries that need `tflite::shim`, which run through the adapter if the core lacks it."""

from collections.abc import Mapping

from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input
from oplink.catalog.targets import Target
from oplink.errors import ToolError
from oplink.linking.libraries import Binary
from oplink.routes.adapter import adapting
from oplink.routes.adapter.dlls import build_adapter, lacking
from oplink.routes.job import Job, Staged

_ADAPTER_FILE = "oplink_tflite_shim.dll"


def incomplete(target: Target) -> ToolError:
    return ToolError(
        f"--complete was given, and some libraries of {target.name} need tflite::shim, which "
        "the adapter supplies only to libraries of TensorFlow 2.10.",
        "Build for a core from `oplink core`, which exports it.",
    )


def pins(target: Target) -> list[Pin]:
    """What `stage` downloads."""
    needed = target.release.tflite_shim and not target.host.traits.cut_from_wheel
    return adapting.wheel_pins(target.recipe) if needed else []


def stage(job: Job, blocked: Mapping[str, Binary], staged: Staged) -> bool:
    """Put these libraries on the adapter, or for an older release their namesakes of 2.10.

    False if the adapter cannot serve them.
    """
    recipe, release = job.target.recipe, job.target.release
    if recipe.adapted and recipe.adapted != release:
        release, (namesakes, _) = recipe.adapted, adapting.upstream_libraries(recipe, job.cache)
        blocked = {name: namesakes.get(name, binary) for name, binary in blocked.items()}
    built = build_adapter(_ADAPTER_FILE, job.core.name, job.cache)
    if lacking([binary.image for binary in blocked.values()], built):
        return False
    path = adapting.add_adapter(job, built, staged)
    staged.inputs.append(Input.of(release.wheels[job.target.platform]))
    for name, binary in blocked.items():
        staged.libraries.append(adapting.adapt(job, name, binary, path, release.version))
    return True
