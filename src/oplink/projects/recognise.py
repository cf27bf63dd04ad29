"""Naming the host that a project, a jar or a core belongs to."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from oplink.catalog import fingerprints, lookup, names
from oplink.catalog.hosts import PLATFORMS, WINDOWS, Host, Platform, minor, rank
from oplink.catalog.packages import OTHER_BUILD, Package, package
from oplink.errors import UsageError
from oplink.hosts.cores import read_core
from oplink.projects import binaries
from oplink.projects.found import OTHER_WAYS, Clue, CoreFile, Dependency, NoHost, Place, Unsure

_DJL_FOLDER = "native/lib/"
"""Where DJL's native jars hold their core, which may be a copy of TF Java's."""
_EXACT = re.compile(r"\[?([0-9]{1,9}(?:\.[0-9]{1,9}){1,4}(?:-[\w.-]{1,60})?)\]?")


@dataclass(frozen=True)
class Recognised:
    host: Host | None
    """None for a core that the catalog lacks, which is in the file of `place`."""
    place: Place
    platforms: tuple[Platform, ...] = ()
    note: str = ""
    unreleased: tuple[Dependency, ...] = ()
    """The Windows jars that the project names, where oplink makes one in upstream's place."""

    def __str__(self) -> str:
        return f"{self.host.name if self.host else 'a core'} in {self.place}"


def host_of(path: Path) -> Host | None:
    """The catalog's host that a core's DLL, a jar or another archive belongs to."""
    clues = binaries.read(path)
    try:
        return recognise(clues, path).host
    except UsageError:
        return None


def recognise(clues: Sequence[Clue], project: Path) -> Recognised:
    """The one host that the clues agree on. Anything less is refused."""
    cores = list({c.fingerprint.core: c for c in clues if isinstance(c, CoreFile)}.values())
    if len(cores) > 1:
        raise _disagreement(project, (f"a core in {core.place}" for core in cores))
    known = [(c, rule) for c in clues if isinstance(c, Dependency) and (rule := _rule(c))]
    if not cores:
        return _of_dependencies(known, project)
    owners = _owners(cores[0])
    if not owners:
        return Recognised(None, cores[0].place)
    if not any(rule.family for _, rule in known):
        return Recognised(owners[-1], cores[0].place)
    named = _of_dependencies(known, project)
    # DJL takes any core of its minor version, through TENSORFLOW_LIBRARY_PATH.
    if named.host and (
        named.host in owners
        or (named.host.traits.core_by_property and named.host.minor == owners[-1].minor)
    ):
        return named
    core = f"the core of {owners[-1].name} in {cores[0].place}"
    raise _disagreement(project, [str(named), core], [named.host, owners[-1]])


def reconcile(
    stated: Recognised, clues: Sequence[Clue], built: Sequence[Clue], project: Path
) -> Recognised:
    """The host of a build file, if the jars and cores beside it agree."""
    if not (built and stated.host):
        return recognise([*clues, *built], project)
    rules = [rule for one in built if isinstance(one, Dependency) and (rule := _rule(one))]
    if any(rule.family for rule in rules):
        jars = recognise([one for one in built if isinstance(one, Dependency)], project)
        if jars.host != stated.host:
            raise _disagreement(project, [str(stated), str(jars)], [stated.host, jars.host])
    cores = [one for one in built if isinstance(one, CoreFile)]
    # A crate takes any core of its minor version.
    is_crate = any(isinstance(one, Dependency) and one.package[:6] == "crate:" for one in clues)
    found = recognise(cores if is_crate and cores else [*clues, *cores], project)
    if found.host or not found.place.member:
        version = found.host.tensorflow if found.host else read_core(found.place.file).tensorflow
        if minor(version) != stated.host.minor:
            core = f"a core of TensorFlow {version} in {found.place}"
            raise _disagreement(project, [str(stated), core], [stated.host, found.host])
    return found


def _rule(dependency: Dependency) -> Package | None:
    rule = package(dependency.package)
    other_build = re.fullmatch(r"windows.*-(gpu|mkl)", dependency.classifier)
    return OTHER_BUILD if rule and other_build else rule


def _owners(core: CoreFile) -> list[Host]:
    """The hosts that have this core. The last also has the Java binding beside it, or none."""
    recorded = fingerprints.recorded()
    found = [lookup.host(n) for n, one in recorded.items() if one.core == core.fingerprint.core]
    repacked = (core.place.member or "").startswith(_DJL_FOLDER)

    def likeness(host: Host) -> tuple[object, ...]:
        packed_alike = host.traits.core_by_property == repacked
        return recorded[host.name] == core.fingerprint, packed_alike, rank(host)

    return sorted(found, key=likeness)


def _of_dependencies(known: list[tuple[Dependency, Package]], project: Path) -> Recognised:
    if not known:
        raise NoHost(f"Found no TensorFlow host in {project}. Another library may bring it.")
    naming = [(one, rule) for one, rule in known if rule.family and one.version]
    has_cpu_core = any(rule.all_platforms or one.classifier == WINDOWS for one, rule in naming)
    for one, rule in known:
        if rule.why_not and not has_cpu_core:
            kind = Unsure if one.package.startswith("nuget:") else UsageError
            raise kind(f"{one.place}: {one.name} {rule.why_not}.", OTHER_WAYS)
    for one, rule in known:
        if rule.family and not one.version:
            raise Unsure(f"{one.place}: {one.name} has no version in the files at hand.")
    if not naming:
        raise Unsure(f"{known[0][0].place}: {known[0][0].name} is only a host's core.")
    cores = {minor(one.version) for one, rule in known if rule.names_core and one.version}
    found = [(_host(one, rule, cores), one, rule) for one, rule in naming]
    # DJL's jars hold parts of TF Java.
    djl = {host.minor for host, _, _ in found if host.traits.core_by_property}
    found = [item for item in found if item[0].traits.core_by_property or item[0].minor not in djl]
    first = {host.name: one for host, one, _ in reversed(found)}
    if len(first) > 1:
        places = (f"{name} in {one.place}" for name, one in first.items())
        raise _disagreement(project, places, map(lookup.host, first))
    host, dependency, rule = found[0]
    for one, other in known:
        if other.names_core and one.version and minor(_version(one)) != host.minor:
            core = f"a core of TensorFlow {one.version} in {one.place}"
            raise _disagreement(project, [f"{host.name} in {dependency.place}", core], [host])
    platforms = tuple(
        platform
        for platform in PLATFORMS
        if platform in host.archives
        and any(rule.all_platforms or one.classifier == platform for _, one, rule in found)
    )
    named = (one for _, one, _ in found if one.classifier == WINDOWS and not one.place.member)
    unreleased = tuple(named) if host.natives else ()
    if host.natives and platforms:  # there is no Windows jar for the project to name
        platforms = tuple(dict.fromkeys([WINDOWS, *platforms]))
    note = _note(host, dependency, rule)
    return Recognised(host, dependency.place, platforms, note, unreleased)


def _version(dependency: Dependency) -> str:
    # The fourth number of an oplink.core names its contents.
    stated = re.sub(r"\.(?:[0-9]{9}|\*)(?=\]?$)", "", dependency.version or "")
    if exact := _EXACT.fullmatch(stated if dependency.is_oplinks else dependency.version or ""):
        return exact[1]
    raise Unsure(
        f"{dependency.place}: only the build can tell which version "
        f"'{str(dependency.version)[:100]}' of {dependency.name} is."
    )


def _host(dependency: Dependency, rule: Package, cores: set[str]) -> Host:
    """`cores` are the minor versions of the cores that the project names besides."""
    version, hosts = _version(dependency), list(lookup.hosts().values())
    family = [host for host in hosts if host.kind == rule.family]
    if rule.tensorflow is not None and "-" not in version:
        found = names.releases_meant(rule.tensorflow.get(minor(version), ""), family)
    else:
        found = [host for host in family if version in (host.version, *host.serves)]
    if not found:
        alike = [host.name for host in family if host.minor in cores]
        raise UsageError(
            f"{dependency.place}: the catalog has no host for {dependency.name} {version}.",
            f"The project's core is that of {alike[-1]}: give --host {alike[-1]}."
            if alike
            else names.past_the_last(version, family)
            or "Give its Windows core to --core, or move to a host that `oplink list` shows.",
        )
    return found[-1]


def _note(host: Host, dependency: Dependency, rule: Package) -> str:
    version = _version(dependency)
    if rule.tensorflow is not None:
        return (
            f"{dependency.name} {version} is made for TensorFlow {host.minor}. Link it to the "
            f"core that `oplink core {host.minor}` makes, or give your own to --core."
        )
    if version != host.version:
        return f"{host.kind}-{version} takes the bundles of {host.name}."
    return dependency.note


def _disagreement(
    project: Path, found: Iterable[str], hosts: Iterable[Host | None] = ()
) -> UsageError:
    options = " or ".join(sorted(f"--host {host.name}" for host in hosts if host))
    return UsageError(
        f"{project} has more than one host:" + "".join(f"\n  {one}" for one in sorted(found)),
        f"Give --project the one build file or jar that you mean, or give {options or '--host'}.",
    )
