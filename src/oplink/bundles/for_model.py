"""`oplink build --for`: bundles with only what some models need, checked by loading them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oplink import files
from oplink.bundles.build import build, runs
from oplink.bundles.finished import Bundle, unpack_libraries
from oplink.bundles.pack import record_sums
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import Host, Platform
from oplink.catalog.index import offered
from oplink.catalog.targets import Route, Target
from oplink.errors import LinkError, RunError
from oplink.hosts import provide
from oplink.hosts.cores import Core
from oplink.models import graphs
from oplink.models.op_attrs import Usage
from oplink.models.read import Model
from oplink.models.supply import Supply, best_supply, supply, way_around
from oplink.routes.adapter.dlls import known_broken
from oplink.routes.job import Options, Subset
from oplink.runcheck.check import UserModel, run_check
from oplink.runcheck.loadable import as_loadable, contents_hash


def supplies_for(
    models: Sequence[Model],
    chosen: Sequence[Host],
    platforms: Sequence[Platform],
    recipe: str | None = None,
    route: Route | None = None,
    *,
    compared: bool = False,
) -> list[Supply]:
    """What the models need on each host and platform. `recipe` is searched before the catalog.

    If the answers are going to be `compared`, a doubt about them is no obstacle.
    """
    usage = _usage(_distinct(models))
    if not chosen and recipe:
        chosen = [lookup.select(recipe, platform=platforms[0], route=route)[-1].host]
    elif not chosen:
        chosen = [best_supply(usage, usage, platform=platforms[0]).host]
    supplies = [
        supply(usage, host, offered(host, platform, route, recipe), usage)
        for host in chosen
        for platform in platforms
    ]
    for found in supplies:
        _require_supplied(found)
        _require_working(found, usage)
        if not compared:
            _require_understood(found)
    return supplies


def _distinct(models: Sequence[Model]) -> list[Model]:
    """In an order of their own, so that the order of the options does not matter."""
    by_place = {one.path.resolve(): one for one in models}
    return sorted(by_place.values(), key=lambda one: one.data)


def _usage(several: Sequence[Model]) -> Usage:
    usage: dict[str, Counter[graphs.Attrs]] = {}
    for model in several:
        for op in model.graph.ops:
            usage.setdefault(op, Counter()).update(model.graph.attrs.get(op, {}))
    return usage


def _require_supplied(found: Supply) -> None:
    if found.unsupplied:
        ops: dict[str, list[str]] = {}
        for item in found.unsupplied:
            ops.setdefault(item.reason, []).append(item.op)
        lines = (f"{', '.join(names)}: {reason}" for reason, names in ops.items())
        raise LinkError(
            "\n  ".join([f"No bundle can make this model run on {found.host.name}:", *lines]),
            "\n".join(dict.fromkeys(item.advice for item in found.unsupplied)),
        )


def _require_understood(found: Supply) -> None:
    if found.ignored:
        cause = f"The answers of this model may be wrong on {found.host.name}:"
        ways = dict.fromkeys(way_around(item, found.host) for item in found.ignored)
        check = "If `oplink compare` agrees on your examples, build without --for."
        reasons = (item.reason for item in found.ignored)
        raise LinkError("\n  ".join([cause, *reasons]), "\n".join([*ways, check]))


def _require_working(found: Supply, usage: Usage, core: Core | None = None) -> None:
    """Refuse a library that would load and then fail. A user's own `core` may break more."""
    broken = {
        item.op: fault
        for item in found.supplied
        for fault in (known_broken(item.target, core) if core else item.target.broken)
        if fault.library == item.library
    }
    if not broken:
        return
    every = lookup.hosts().values()
    named = [host for host in every if any(host.name == f.works_on for f in broken.values())]
    alike = [host for host in every if host.kind == found.host.kind]
    # The recipe's own advice comes first, unless it means another kind of program.
    tiers = filter(None, ([host for host in named if host in alike], alike, named, list(every)))
    others = (best_supply(usage, usage, tier) for tier in tiers)
    working = (o.host for o in others if not (o.unsupplied or any(i.broken for i in o.supplied)))
    host = next(working, None)
    lines = (f"{op}: {f.library} loads and then fails: {f.reason}." for op, f in broken.items())
    raise LinkError(
        "\n  ".join([f"No bundle can make this model run on {found.host.name}:", *lines]),
        f"Use a host on which it runs: {host.name}."
        if host
        else "No host runs all of its ops. Export it without that one.",
    )


def build_for(
    models: Sequence[Model], found: Supply, options: Options, cache: Cache
) -> list[Bundle]:
    """One bundle for each recipe that the models need."""
    several, wanted = _distinct(models), found.bundles()
    if not wanted:
        return []
    _require_working(found, _usage(several), options.core)
    first = wanted[0][0]
    with cache.scratch() as work:
        checked = several if runs(first, options) else []
        ready = [as_loadable(one, work / str(number)) for number, one in enumerate(checked)]
        # No one of several bundles can load a model alone.
        alone = ready[0] if len(wanted) == len(ready) == 1 else None
        key = contents_hash(alone) if alone else ""
        bundles, earlier = [], set(options.out.glob("*.zip"))
        for target, libraries in wanted:
            subset = Subset(libraries, alone, files.key(*sorted(libraries))[:6], key)
            bundles.append(build(target, replace(options, subset=subset), cache))
        if ready and not alone:
            try:
                _load_with_all(ready, bundles, first, options, cache)
            except RunError:
                # An earlier bundle of that name has the same libraries, and serves other models.
                for path in {bundle.path for bundle in bundles} - earlier:
                    files.remove(path)
                record_sums(options.out, {}, cache)
                raise
    return bundles


def libraries_of(bundles: Sequence[Bundle], folder: Path) -> dict[str, Path]:
    """Unpack the bundles, and give all their libraries in load order."""
    return {
        f"{number}/{name}": path
        for number, bundle in enumerate(bundles)
        for name, path in unpack_libraries(bundle.path, folder / str(number)).items()
    }


def _load_with_all(
    ready: Sequence[UserModel],
    bundles: Sequence[Bundle],
    target: Target,
    options: Options,
    cache: Cache,
) -> None:
    host, platform = target.host, target.platform
    what = f"{len(ready)} models" if ready[1:] else "the model"
    together = f" with {len(bundles)} bundles" if bundles[1:] else ""
    with cache.progress.step(f"Load {what}{together} in {host.name}"), cache.scratch() as work:
        core = options.core or provide.link_core(host, platform, cache)
        runner = provide.start_host(host, platform, core, cache)
        run_check(runner, libraries_of(bundles, work), (), work, cache, model=ready)
