"""The one index of the catalog's targets: which a host has, and which is the best proven."""

from functools import cache

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.targets import NEVER_BUILT, WORST_FIRST, Route, Target


@cache
def _all_targets() -> tuple[Target, ...]:
    return tuple(lookup.all_targets())


@cache
def windows_targets() -> tuple[Target, ...]:
    return tuple(target for target in _all_targets() if target.platform == WINDOWS)


def offered(
    host: Host, platform: Platform = WINDOWS, route: Route | None = None, first: str | None = None
) -> list[Target]:
    """The newest release that fits, of every catalog recipe and by every route.

    `first` leads, and the best proven follow it.
    """
    newest = {
        (target.recipe.name, target.route): target
        for target in _targets_of(host)
        if target.platform == platform and route in (None, target.route)
    }
    targets = sorted(newest.values(), key=merit_of, reverse=True)
    return (lookup.select(first, [host], platform, route) if first else []) + targets


def proven(host: Host, platform: Platform = WINDOWS) -> list[Target]:
    return list(filter(is_proven, offered(host, platform)))


def is_proven(target: Target) -> bool:
    """Whether it has been built, and so is pinned too. Advice names no other target."""
    return is_built(_proven_status(target))


def is_built(status: str) -> bool:
    return WORST_FIRST.index(status) > WORST_FIRST.index(NEVER_BUILT)


def merit(status: str, route: Route, host: Host, recipe: str, version: str) -> tuple[object, ...]:
    """Sorts the best proven target last; of equals, the one that `oplink build` prefers."""
    return WORST_FIRST.index(status), *lookup.preference(route, host, recipe, version)


def merit_of(target: Target) -> tuple[object, ...]:
    names = target.recipe.name, target.release.version
    return merit(_proven_status(target), target.route, target.host, *names)


def _targets_of(host: Host) -> list[Target]:
    if lookup.hosts().get(host.name) == host:
        return [target for target in _all_targets() if target.host.name == host.name]
    folders = map(lookup.recipe_folder, lookup.recipe_names())
    return [target for folder in folders for target in lookup.recipe_targets(folder, [host])]


def _proven_status(target: Target) -> str:
    """A user's own core has no record, so the hosts of its version speak for it.

    They do so for the adapter too, which asks only for the C API that they all share.
    """
    own_only = target.host.traits.in_catalog and not target.rule.adapts
    if own_only or target.name in records.targets():
        return target.status
    return _best_statuses().get(_kin(target), NEVER_BUILT)


def _kin(target: Target) -> tuple[object, ...]:
    return target.folder, target.release.version, target.platform, target.route, target.host.minor


@cache
def _best_statuses() -> dict[tuple[object, ...], str]:
    recorded = (target for target in _all_targets() if target.name in records.targets())
    return {_kin(target): target.status for target in sorted(recorded, key=merit_of)}
