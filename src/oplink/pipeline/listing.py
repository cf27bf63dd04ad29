"""Everything that can be built, as `oplink list` reports it."""

from msgspec import Struct

from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.targets import NEVER_BUILT, Target


class Entry(Struct, frozen=True):
    name: str
    kind: str
    recipe: str
    version: str
    host: str
    tensorflow: str
    platform: str
    route: str
    status: str
    ran_on: str | None
    needs_avx: bool | None
    bazel: str | None
    """The Bazel version that the sources ask for."""
    command: tuple[str, ...]
    """The arguments of `oplink` that build it."""


def entries() -> list[Entry]:
    cores = [host for host in lookup.hosts().values() if host.kind == "core"]
    return [*map(_of_target, lookup.all_targets()), *map(_of_core, cores)]


def _of_target(target: Target) -> Entry:
    recipe, version, source = target.recipe.name, target.release.version, target.release.source
    command = ("build", f"{recipe}=={version}", "--host", target.host.name)
    command_tail = ("--platform", target.platform, "--from", target.route)
    bazel = source.bazel if source and target.route == "source" else None
    return _entry(
        target.name, "ops", recipe, version, target.host, target.platform, target.route, bazel,
        command + command_tail,
    )  # fmt: skip


def _of_core(host: Host) -> Entry:
    name, version = f"{host.name}-{WINDOWS}", host.tensorflow
    return _entry(name, "core", "core", version, host, WINDOWS, "wheel", None, ("core", version))


def _entry(
    name: str,
    kind: str,
    recipe: str,
    version: str,
    host: Host,
    platform: str,
    route: str,
    bazel: str | None,
    command: tuple[str, ...],
) -> Entry:
    record = records.targets().get(name)
    core = records.cores().get(host.name) if platform == WINDOWS else None
    return Entry(
        name=name,
        kind=kind,
        recipe=recipe,
        version=version,
        host=host.name,
        tensorflow=host.tensorflow,
        platform=platform,
        route=route,
        status=record.status if record else NEVER_BUILT,
        ran_on=record.ran_on if record else None,
        needs_avx=core.needs_avx if core else None,
        bazel=bazel,
        command=command,
    )
