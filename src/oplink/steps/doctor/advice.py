"""The commands that the doctor prescribes."""

from collections.abc import Collection, Iterable
from contextlib import suppress

from oplink.catalog import lookup, records
from oplink.catalog.hosts import Host, minor, span, version_key
from oplink.errors import UsageError
from oplink.steps.doctor.findings import Command, some
from oplink.steps.doctor.setting import CoreInUse
from oplink.steps.supply import preference, some_hosts


def build_command(recipe: str, core: CoreInUse | None, versions: Collection[str]) -> Command | None:
    """What builds the recipe for the core or, with no core, for a host of one of `versions`."""
    if core and core.host is None:
        if core.file is None or core.is_legacy_java:
            return None
        candidates = [(Host("file", "file", core.tensorflow, {}), "--core", core.file.place.source)]
    else:
        hosts = [core.host] if core and core.host else hosts_of(versions)
        candidates = [(host, "--host", host.name) for host in hosts]
    for host, option, value in candidates:
        with suppress(UsageError):
            lookup.select(recipe, [host])
            return ("oplink", "build", recipe, option, value)
    return None


def hosts_of(versions: Collection[str]) -> list[Host]:
    """The most used first."""
    fitting = (host for host in lookup.hosts().values() if host.minor in versions)
    return sorted(fitting, key=preference, reverse=True)


def use_other_host(versions: Collection[str]) -> str:
    if not (hosts := hosts_of(versions)):
        return "Build the library again, for this version of TensorFlow."
    return f"Use a host of TensorFlow {span(versions)}: {some_hosts(hosts)}."


def exporters(symbol: str) -> str:
    versions = records.symbols().get(symbol)
    return f"exported by TensorFlow {span(versions)}" if versions else "in no catalog core's C API"


def nearest_core(version: str | None, symbols: Iterable[str], *, avx: bool = True) -> Host | None:
    """The `oplink core` nearest to `version` that exports `symbols`; of two, the newer.

    With no version, the newest. With `avx` false, only one that runs without AVX.
    """
    version = version or max((core.minor for core in _cores(avx=True)), key=version_key)
    wanted = [records.symbols().get(name, frozenset()) for name in symbols]
    order = sorted({minor(version), *(core.minor for core in _cores(avx=True))}, key=version_key)
    fitting = [c for c in _cores(avx=avx) if all(c.minor in versions for versions in wanted)]

    def distance(core: Host) -> tuple[int, int]:
        steps = order.index(core.minor) - order.index(minor(version))
        return abs(steps), -steps

    return min(fitting, key=distance, default=None)


def near_misses(symbols: Collection[str]) -> tuple[str, ...]:
    """The two cores without AVX that lack the fewest of `symbols`, each with what it lacks."""
    lacking = {
        core.tensorflow: sorted(s for s in symbols if core.minor not in records.symbols()[s])
        for core in _cores(avx=False)
    }
    best = sorted(lacking, key=lambda version: len(lacking[version]))[:2]
    return tuple(f"`oplink core {one}` lacks {', '.join(some(lacking[one]))}" for one in best)


def _cores(*, avx: bool) -> list[Host]:
    plain = {name for name, record in records.cores().items() if not record.needs_avx}
    return [host for host in lookup.wheel_cores() if avx or host.name in plain]


def core_command(core: Host | None) -> Command | None:
    return ("oplink", "core", core.tensorflow) if core else None
