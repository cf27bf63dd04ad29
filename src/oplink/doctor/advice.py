"""What the doctor offers: bundles, wheels, cores and hosts, each checked against the facts."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from msgspec import convert
from packaging.specifiers import SpecifierSet

from oplink.catalog import lookup, records
from oplink.catalog.hosts import Host, minor, span, version_key
from oplink.catalog.index import merit_of, proven, windows_targets
from oplink.catalog.messages import Variant, table
from oplink.catalog.targets import Target
from oplink.doctor.facts import Facts, pythons_for
from oplink.doctor.findings import Code, Finding, some
from oplink.models import prescription
from oplink.models.offers import known_libraries, library_ops, some_hosts
from oplink.models.prescription import Command


class Advice(NamedTuple):
    """The fields of a finding that follow its cause."""

    fix: str
    command: Command | None = None
    details: tuple[str, ...] = ()


def stated(name: str, user: Facts, /, **names: str) -> Finding:
    """The answer that recipes/messages.toml has for this user."""
    message = table().message(name)
    names |= {"platform": user.platform, "examine": table().examine}

    def suits(one: Variant) -> bool:
        return (
            user.is_among(one.languages, one.systems)
            and (not one.tools or user.tool in one.tools)
            and (not one.pythons or user.python in (None, *one.pythons))
            and (not one.build or user.host is not None)
        )

    answer = next(filter(suits, message.answers), Variant())
    command = _installing(answer.install, user) if answer.install else answer.command
    if answer.build:
        command = Lack([lookup.DEFAULT_RECIPE]).command(user)
    cause, fix = answer.cause or message.cause, answer.fix or message.fix
    code: Code = convert(message.code, Code)
    return Finding(code, cause.format_map(names), fix.format_map(names), command)


@dataclass(frozen=True)
class Lack:
    """The op, or the op libraries, that a user is without. What is empty sets no limit."""

    recipes: Collection[str] = ()
    libraries: Collection[str] = ()
    op: str = ""

    @classmethod
    def of_files(cls, libraries: Collection[str], path: str) -> "Lack":
        """Several recipes have an image_ops, and only the path tells them apart."""
        recipes = {t.recipe.name for t, library, _ in known_libraries() if library in libraries}
        return cls({one for one in recipes if one.rpartition("-")[2] in path} or recipes, libraries)

    def held_by(self, target: Target) -> list[str]:
        """The target's libraries that supply it, and are not known to fail."""
        if self.recipes and target.recipe.name not in self.recipes:
            return []
        held = (name for name, ops in library_ops(target).items() if not self.op or self.op in ops)
        wanted = (name for name in held if not self.libraries or name in self.libraries)
        return [name for name in wanted if all(name != one.library for one in target.broken)]

    def targets(self, user: Facts) -> Iterator[Target]:
        """What has been built and may be offered, the best first."""
        for host in user.candidates():
            holding = filter(self.held_by, proven(host, user.platform))
            yield from sorted(holding, key=lambda target: -len(self.held_by(target)))

    def command(self, user: Facts) -> Command | None:
        """What builds the best of those targets that this machine can build."""
        return next(filter(None, (prescription.build(t, user) for t in self.targets(user))), None)

    def source(self, user: Facts) -> Target | None:
        """The target that is offered to the user, or else the best of any that holds it."""
        offered = next(self.targets(user), None)
        return offered or max(filter(self.held_by, windows_targets()), key=merit_of, default=None)


def obtain(lack: Lack, user: Facts) -> Advice:
    """How a user of any language and system gets an op library."""
    if user.language in table().no_loading:
        return Advice(table().no_loading[user.language])
    if user.language == "python" and (source := lack.source(user)):
        return install(source.recipe.name, user, lack)
    if (target := next(lack.targets(user), None)) is None:
        if hosts := some_hosts((one.host for one in lack.targets(user.moving)), like=user.host):
            why = f"No bundle in which the library works has been built for {_described(user)}."
            return Advice(f"Move to one of these hosts: {hosts}.", None, (why,))
        return Advice(stated("no-bundle", user).fix)
    if lacking := prescription.obstacle([target]):
        return Advice(lacking)
    held, host = lack.held_by(target), target.host.name
    files = "the libraries of its lib folder" if held[1:] else held[0] + ".dll" * user.on_windows
    first = ", after DJL's engine has started" if user.language == "djl" else ""
    fix = f"Build the {target.recipe.name} bundle, and load {files} before the model{first}."
    if user.host is None:
        fix += f" This assumes the host {host}: --project, --host or --core names yours."
    absent = ", ".join(sorted(set(lack.libraries).difference(held)))
    details = (f"No bundle for this host has {absent}.",) if absent else ()
    return Advice(fix, prescription.build(target, user), details)


def _described(user: Facts) -> str:
    known = [f"TensorFlow {span(user.tensorflow)}"] if user.tensorflow else []
    known += [f"Python {user.python}"] if user.python else []
    return f"{' and '.join(known) or 'any TensorFlow'} on {user.platform}"


class Pair(NamedTuple):
    """A wheel, with the TensorFlow and the Pythons that it can be installed with."""

    tensorflow: str
    pythons: Collection[str]
    version: str
    target: Target | None = None
    """What builds it, if it is not upstream's."""


def pairs(package: str, user: Facts, lack: Lack | None = None) -> list[Pair]:
    """The wheels that pass the check, oldest first."""
    found = []
    for target in (lack or Lack([package])).targets(replace(user, language="python")):
        pythons = pythons_for(target.host.minor, user.platform)
        found.append(Pair(target.host.minor, pythons, target.release.version, target))
    inside = package in table().inside_tensorflow
    holding = _holding(package, lack) if lack else {}
    for version, one in records.releases().get("tensorflow" if inside else package, {}).items():
        own = one.tensorflow
        pythons = pythons_for(own, user.platform).intersection(one.pythons.get(user.platform, ()))
        # The catalog lacks some releases. Each is taken to have the ops of the one before it.
        before = [other for other in holding if version_key(other) <= version_key(own)]
        like = own if inside else max(before, key=version_key, default=own)
        if pythons and user.allows(own, pythons) and (not lack or holding.get(like)):
            found.append(Pair(own, pythons, version))
    return sorted(found, key=lambda pair: version_key(pair.tensorflow))


def _holding(recipe: str, lack: Lack) -> dict[str, bool]:
    """By minor version of TensorFlow, whether the recipe's release has what the user lacks."""
    # The adapter's libraries speak only for a release that has no Windows libraries of its own.
    targets = [target for target in windows_targets() if target.recipe.name == recipe]
    targets.sort(key=lambda target: (not target.rule.adapts, bool(lack.held_by(target))))
    return {one: bool(lack.held_by(t)) for t in targets for one in t.release.tensorflow[:1]}


def install(
    package: str, user: Facts, lack: Lack | None = None, among: Collection[str] = ()
) -> Advice:
    """The newest wheel that a Python user can take, for a TensorFlow `among` these if any."""

    def wheels(facts: Facts) -> list[Pair]:
        return [one for one in pairs(package, facts, lack) if not among or one.tensorflow in among]

    if not (fitting := wheels(user)):
        ways = []
        if found := wheels(user.moving):
            ways.append(f"move to TensorFlow {span(one.tensorflow for one in found)}")
        if found := wheels(replace(user, python=None)) or wheels(replace(user.moving, python=None)):
            best = f"use Python {span(found[-1].pythons)} with TensorFlow {found[-1].tensorflow}"
            ways += [best] if user.python else []
        if user.on_windows and wheels(replace(user, platform="linux-x86_64")):
            ways.append("use WSL")
        way = ", or ".join(ways) or "use a system for which it has a wheel"
        having = " that has the op" if lack and lack.op else ""
        why = f"No wheel of {package}{having} fits {_described(user)}."
        return Advice(f"{way[0].upper()}{way[1:]}. {why}")
    tensorflow, pythons, version, target = fitting[-1]
    alone = package in ("tensorflow", *table().inside_tensorflow)
    details = []
    if target:
        fix = f"Build oplink's wheel of {package} for TensorFlow {tensorflow}, and install it."
        command = prescription.build(target, user)
        if user.tool not in (None, "pip", "uv-pip"):
            details.append(f"With `--project .` for --host, it prints the lines for {user.tool}.")
    else:
        also = "" if alone else f" and {package} {version}"
        fix = f"In a 64-bit Python {user.python or span(pythons)}, install "
        fix += f"TensorFlow {tensorflow}{also}."
        wanted = [f"tensorflow=={tensorflow}.*", *([] if alone else [f"{package}=={version}"])]
        for one in (one for one in table().companions if one.package in ("tensorflow", package)):
            if tensorflow in SpecifierSet(one.tensorflow):
                wanted.append(one.requirement)
        command = _installing(wanted, user)
    if len(minors := {one.tensorflow for one in fitting}) > 1:
        fix += f" This assumes {tensorflow}, the newest of TensorFlow {span(minors)}"
        fix += ": --project or --host names yours." if target else "."
        upstream = {one.tensorflow: one.version for one in fitting if not (one.target or alone)}
        listed = ", ".join(f"{release} with {one}" for one, release in upstream.items())
        details += [f"Upstream's pairs of {package} and TensorFlow: {listed}."] if listed else []
    return Advice(fix, command, tuple(details))


def _installing(requirements: Iterable[str], user: Facts) -> Command:
    return (*table().installers.get(user.tool or "", table().installers["pip"]), *requirements)


def hosts_of(versions: Collection[str], user: Facts) -> str:
    """A few hosts of these minor versions to which the user can move. Empty if there is none."""
    hosts = (host for host in user.moving.candidates() if host.minor in versions)
    return some_hosts(hosts, like=user.host)


def exporters(symbol: str) -> str:
    versions = records.symbols().get(symbol)
    return f"exported by TensorFlow {runs(versions)}" if versions else "in no catalog core's C API"


def runs(versions: Collection[str]) -> str:
    """Minor versions as ranges, none of which covers a core that is not among them."""
    groups = groupby(core_versions(), versions.__contains__)
    return ", ".join(span(group, " and ") for among, group in groups if among)


def core_versions() -> list[str]:
    return sorted({core.minor for core in lookup.wheel_cores()}, key=version_key)


def cores(user: Facts, symbols: Iterable[str] = (), *, avx: bool = True) -> list[Host]:
    """What `oplink core` can make for this user. With `avx` false, what runs without AVX."""
    wanted = [records.symbols().get(name, frozenset()) for name in symbols]
    return [
        host
        for host in user.moving.candidates()
        if host.traits.cut_from_wheel and all(host.minor in versions for versions in wanted)
        if avx or not records.cores()[host.name].needs_avx
    ]


def nearest(hosts: Iterable[Host], version: str | None = None) -> Host | None:
    """The nearest to a version of TensorFlow, and of two the newer. With none, the newest."""
    own = minor(version or core_versions()[-1])
    order = sorted({own, *core_versions()}, key=version_key)
    steps = [(order.index(host.minor) - order.index(own), host) for host in hosts]
    return min(steps, key=lambda one: (abs(one[0]), -one[0]))[1] if steps else None


def old_strings(declared: Collection[str]) -> set[str]:
    """What a core must have for a binding with the layout of strings from before TensorFlow 2.4.

    On a later core its strings come back empty, with no error. A binding that has moved on to
    TF_StringInit may still declare the old functions.
    """
    return set() if "TF_StringInit" in declared else {"TF_StringEncode"}.intersection(declared)


def near_misses(symbols: Collection[str], user: Facts) -> tuple[str, ...]:
    """The two cores without AVX that lack the fewest of `symbols`, each with what it lacks."""
    lacking = {
        core.tensorflow: sorted(s for s in symbols if core.minor not in records.symbols()[s])
        for core in reversed(cores(user, old_strings(symbols), avx=False))
    }
    best = sorted(lacking, key=lambda version: len(lacking[version]))[:2]
    return tuple(f"`oplink core {one}` lacks {', '.join(some(lacking[one]))}" for one in best)


def core_command(core: Host | None, user: Facts) -> Command | None:
    package = ("--format", "nupkg") if user.language == "dotnet" else ()
    return ("oplink", "core", core.tensorflow, *package) if core else None
