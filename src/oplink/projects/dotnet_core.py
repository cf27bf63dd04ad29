"""The core that a .NET project should make, if it has none yet."""

from collections.abc import Sequence

from oplink.catalog.hosts import version_key
from oplink.projects.found import Clue, Dependency

CORES: dict[str, dict[str, str | None]] = {
    # From each version on, the core that a binding is made for. TensorFlow 2.4 changed the layout
    # of strings, and its wheel does not yet export the functions for the new one.
    "nuget:tensorflow.net": {
        "0": "1.15", "0.20": "2.3", "0.40": "2.5", "0.60": "2.6", "0.70": "2.7", "0.100": "2.10"
    },
    # Only a restore can tell which TensorFlow.NET a later ML.NET brings.
    "nuget:microsoft.ml.tensorflow": {"0": "2.3", "4": None},
    "nuget:microsoft.ml.vision": {"0": "2.3", "4": None},
}  # fmt: skip
_MAKE = "  oplink core {} --format nupkg\nand add the lines that it prints. Then try again."


def fix_for(clues: Sequence[Clue]) -> str | None:
    """None if a binding is there whose generation is not known."""
    named = {one.package: one for one in clues if isinstance(one, Dependency)}
    for binding in (named[name] for name in CORES if name in named):
        own, cores = version_key(binding.bare_version), CORES[binding.package]
        *_, core = (core for first, core in cores.items() if version_key(first) <= own)
        if core is None or not any(own):
            return None
        made_for = f"{binding} takes TensorFlow {core}."
        return f"{made_for} If the project has no core yet, run\n{_MAKE.format(core)}"
    return (
        f"If the project has no core yet, run\n{_MAKE.format('2.10')} If another package brings a "
        "core or TensorFlow.NET, restore the project first."
    )
