"""The commands that the doctor prescribes."""

from collections.abc import Collection, Iterable
from itertools import groupby

from oplink.catalog import lookup, records
from oplink.catalog.hosts import Host, minor, rank, span, version_key
from oplink.catalog.messages import Language
from oplink.doctor.findings import Command, some
from oplink.doctor.setting import CoreInUse
from oplink.models.offers import some_hosts
from oplink.models.prescription import Asker, build_recipe, language_of


def build_command(
    recipe: str,
    core: CoreInUse | None,
    versions: Collection[str],
    libraries: Collection[str] = (),
) -> Command | None:
    """What builds these libraries for the core or, with no core, for a host of `versions`."""
    if core:
        askers = [Asker(core.host) if core.host else asker_of(core)]
    else:
        askers = [Asker(host) for host in hosts_of(versions)] if versions else [Asker()]
    return next(filter(None, (build_recipe(recipe, asker, libraries) for asker in askers)), None)


def asker_of(core: CoreInUse) -> Asker:
    """The user who has this core. Commands name it as it was given, where a build can take that."""
    if core.host and (core.is_named_host or core.argument is None):
        return Asker(core.host)
    language = language_of(core.host) if core.host else None
    own = Host("file", "file", core.tensorflow, {})
    # The same tensorflow.dll serves TF Java and C, so only a jar tells the language.
    in_jar = str(core.argument).lower().endswith(".jar")
    return Asker(own, core.argument, language=language if in_jar else None)


def hosts_of(versions: Collection[str]) -> list[Host]:
    """The most used first."""
    fitting = (host for host in lookup.hosts().values() if host.minor in versions)
    return sorted(fitting, key=rank, reverse=True)


def use_other_host(versions: Collection[str]) -> str:
    if not (hosts := hosts_of(versions)):
        return "Build the library again, for this version of TensorFlow."
    return f"Use a host of TensorFlow {span(versions)}: {some_hosts(hosts)}."


def exporters(symbol: str) -> str:
    versions = records.symbols().get(symbol)
    return f"exported by TensorFlow {runs(versions)}" if versions else "in no catalog core's C API"


def runs(versions: Collection[str]) -> str:
    """Minor versions as ranges, none of which covers a core that is not among them."""
    every = sorted({core.minor for core in lookup.wheel_cores()}, key=version_key)
    groups = groupby(every, versions.__contains__)
    return ", ".join(span(group, " and ") for among, group in groups if among)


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


def core_command(core: Host | None, language: Language | None = None) -> Command | None:
    package = ("--format", "nupkg") if language == "dotnet" else ()
    return ("oplink", "core", core.tensorflow, *package) if core else None
