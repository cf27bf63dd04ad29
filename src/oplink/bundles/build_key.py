"""Everything that building a target reads. A bundle is up to date while none of it changes."""

from pathlib import Path

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.targets import Target
from oplink.hosts.cores import Core
from oplink.routes.job import Options
from oplink.toolchains import jdk
from oplink.toolchains.machine import find_wine


def build_key(target: Target, options: Options, tools: str, runs: bool, cache: Cache) -> str:
    """`tools` is what the route's `prepare` gave. oplink's own files are added by `write_once`."""
    subset = options.subset
    return files.key(
        (target.recipe, target.host, target.platform, target.route, target.known_ops()),
        files.tree_key(target.folder, skip=[options.out, cache.root]),
        tools,
        options.complete,
        options.core and _core(options.core),
        subset and (sorted(subset.libraries), subset.key, subset.model is not None),
        runs and _run_check(target),
    )


def _core(core: Core) -> object:
    """Libraries import it by its name, and it loads the DLLs beside it."""
    beside = sorted(path for path in core.path.parent.glob("*.[dD][lL][lL]") if path.is_file())
    states = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in beside]
    return core.name, core.sha256, [state for state in states if state[0] != core.name]


def _run_check(target: Target) -> object:
    """The cases' files may be hidden, linked or outside the recipe's folder."""
    named = {name for case in target.answers.cases if (name := case.graph or case.model)}
    return (
        [_contents(target.answers_folder / name) for name in sorted(named)],
        target.platform == WINDOWS and find_wine(),
        target.host.traits.java_main and jdk.installed(target.platform),
    )


def _contents(path: Path) -> str:
    return files.sha256(path) if path.is_file() else files.tree_key(path)
