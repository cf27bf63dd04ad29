"""What a person can use on each host: the short form of `oplink list`."""

from collections.abc import Sequence
from dataclasses import dataclass

from oplink.bundles.listing import Entry
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, parse_version
from oplink.catalog.targets import NEVER_BUILT, ROUTES, WORST_FIRST

_BUILT = WORST_FIRST[WORST_FIRST.index(NEVER_BUILT) + 1 :]


@dataclass(frozen=True)
class Offer:
    """What has been built for the releases of one family on one minor version of TensorFlow."""

    hosts: tuple[Host, ...]
    windows: tuple[Entry, ...]
    """The target that `oplink build` takes of each recipe, for the newest of the hosts."""
    systems: tuple[str, ...]
    """The other systems that have a bundle, such as `linux`."""


def offers(entries: Sequence[Entry]) -> list[Offer]:
    """The families that most people use come first, and in each the newest hosts."""
    groups: dict[tuple[str, str], list[Host]] = {}
    for host in sorted(lookup.hosts().values(), key=_order, reverse=True):
        groups.setdefault((host.kind, host.minor), []).append(host)
    found = []
    for hosts in groups.values():
        built = [e for e in entries if e.host == hosts[0].name and e.status in _BUILT]
        built.sort(key=lambda e: (-list(ROUTES).index(e.route), parse_version(e.version)))
        best = {e.recipe: e for e in built if (e.kind, e.platform) == ("ops", WINDOWS)}
        systems = {e.platform.partition("-")[0] for e in built if e.platform != WINDOWS}
        windows = sorted(best.values(), key=lambda e: (e.recipe != lookup.DEFAULT_RECIPE, e.recipe))
        found.append(Offer(tuple(hosts), tuple(windows), tuple(sorted(systems))))
    return found


def _order(host: Host) -> tuple[object, ...]:
    traits = host.traits
    return traits.takes_jars, traits.popularity, host.kind, parse_version(host.version)
