"""The best of the targets: for each host in the short form of `oplink list`, and for a release."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass

from oplink.bundles.listing import Entry
from oplink.catalog import index, lookup
from oplink.catalog.hosts import WINDOWS, Host, parse_version


@dataclass(frozen=True)
class Offer:
    """What has been built for the releases of one family on one minor version of TensorFlow."""

    hosts: tuple[Host, ...]
    windows: tuple[Entry, ...]
    """The best target of each recipe, for the newest of the hosts."""
    systems: tuple[str, ...]
    """The other systems that have a bundle, such as `linux`."""


def best(entries: Iterable[Entry], group: Callable[[Entry], Hashable]) -> list[Entry]:
    """The best entry of each group, in the order of their names."""

    def merit(entry: Entry) -> tuple[object, ...]:
        host = lookup.host(entry.host)
        return index.merit(entry.status, entry.route, host, entry.recipe, entry.version)

    found = {group(entry): entry for entry in sorted(entries, key=merit)}
    return sorted(found.values(), key=lambda entry: entry.name)


def offers(entries: Sequence[Entry]) -> list[Offer]:
    """The families that most people use come first, and in each the newest hosts."""
    groups: dict[tuple[str, str], list[Host]] = {}
    for host in sorted(lookup.hosts().values(), key=_by_family, reverse=True):
        groups.setdefault((host.kind, host.minor), []).append(host)
    found = []
    for hosts in groups.values():
        built = [e for e in entries if e.host == hosts[0].name and index.is_built(e.status)]
        on_windows = (e for e in built if (e.kind, e.platform) == ("ops", WINDOWS))
        windows = best(on_windows, lambda e: e.recipe)
        windows.sort(key=lambda e: e.recipe != lookup.DEFAULT_RECIPE)
        systems = {e.platform.partition("-")[0] for e in built if e.platform != WINDOWS}
        found.append(Offer(tuple(hosts), tuple(windows), tuple(sorted(systems))))
    return found


def _by_family(host: Host) -> tuple[object, ...]:
    traits = host.traits
    return traits.takes_jars, traits.popularity, host.kind, parse_version(host.version)
