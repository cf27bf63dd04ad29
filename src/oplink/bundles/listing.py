"""Everything that can be built, as `oplink list` reports it."""

from collections.abc import Sequence
from itertools import starmap
from typing import Literal

from msgspec import Struct

from oplink.bundles.core_bundle import core_name
from oplink.bundles.manifest import Status
from oplink.catalog import lookup, names, records
from oplink.catalog.hosts import WINDOWS, Host, Kind, Platform, minor
from oplink.catalog.targets import CORE_ROUTE, Route, Target
from oplink.errors import UsageError, suggest


class Entry(Struct, frozen=True, kw_only=True):
    """One target. Its bundle is NAME.zip, which `oplink COMMAND...` builds."""

    name: str
    kind: Literal["ops", "core"]
    recipe: str
    version: str
    host: str
    host_kind: Kind
    tensorflow: str
    platform: Platform
    route: Route
    status: Status | Literal["does not fit", "never built"]
    ran_on: str | None
    needs_avx: bool | None
    bazel: str | None
    """The Bazel version that the sources ask for."""
    command: tuple[str, ...]
    serves: tuple[str, ...] = ()
    """The other releases of the host's family that take this bundle."""


class Listing(Struct, frozen=True):
    """What `oplink list --json` prints. Readers must ignore keys that they do not know."""

    format: Literal[1]
    targets: list[Entry]


def entries() -> list[Entry]:
    return [*map(_of_target, lookup.all_targets()), *starmap(_of_core, lookup.made_cores().items())]


def matching(
    requirement: str | None = None,
    hosts: Sequence[Host] = (),
    platforms: Sequence[Platform] = (),
    route: Route | None = None,
    tensorflow: str | None = None,
) -> list[Entry]:
    """The entries that pass every filter that is given."""
    found = entries()
    name, version = names.split_requirement(requirement or "")
    if name:
        known = sorted({entry.recipe for entry in found})
        if names.plain(name) not in known:
            raise UsageError(f"There is no recipe named '{name}'.", suggest(name, known))
        found = [entry for entry in found if entry.recipe == names.plain(name)]
    if version is not None:
        versions = names.versions_meant(version, [entry.version for entry in found])
        found = [entry for entry in found if entry.version in versions]
    wanted_minor = minor(names.split_host(tensorflow)[1]) if tensorflow else None
    return [
        entry
        for entry in found
        if (not hosts or entry.host in {host.name for host in hosts})
        and (not platforms or entry.platform in platforms)
        and route in (None, entry.route)
        and wanted_minor in (None, minor(entry.tensorflow))
    ]


def _of_target(target: Target) -> Entry:
    recipe, release, host = target.recipe.name, target.release, target.host
    selectors = ("--host", host.name, "--platform", target.platform, "--from", target.route)
    command = ("build", f"{recipe}=={release.version}", *selectors)
    bazel = release.source.bazel if release.source and target.rule.compiles else None
    return _entry(
        target.name, recipe, release.version, host, command, target.platform, target.route, bazel
    )


def _of_core(word: str, host: Host) -> Entry:
    return _entry(core_name(host), "core", host.tensorflow, host, ("core", word))


def _entry(
    name: str,
    recipe: str,
    version: str,
    host: Host,
    command: tuple[str, ...],
    platform: Platform = WINDOWS,
    route: Route = CORE_ROUTE,
    bazel: str | None = None,
) -> Entry:
    record = records.targets().get(name)
    core = records.cores().get(host.name) if platform == WINDOWS else None
    return Entry(
        name=name,
        kind="core" if command[0] == "core" else "ops",
        recipe=recipe,
        version=version,
        host=host.name,
        host_kind=host.kind,
        tensorflow=host.tensorflow,
        platform=platform,
        route=route,
        status=record.status if record else "never built",
        ran_on=record.ran_on if record else None,
        needs_avx=core.needs_avx if core else None,
        bazel=bazel,
        command=command,
        serves=host.serves,
    )
