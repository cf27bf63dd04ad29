"""What people mean by the names and versions that they type."""

import difflib
import re
from collections.abc import Sequence

from packaging.version import InvalidVersion, Version

from oplink.catalog.hosts import Host, minor, parse_version, rank
from oplink.errors import UsageError

_HOST = re.compile(r"([a-z-]*?)[-=@:]*v?([0-9].*)?", re.DOTALL)


def plain(name: str) -> str:
    """Letter case, spaces and underscores make no difference to a name."""
    return re.sub(r"[\s_-]+", "-", name.strip().casefold())


def split_requirement(requirement: str) -> tuple[str, str | None]:
    """`RECIPE==VERSION` as its two parts. Either may be absent."""
    name, pinned, version = requirement.partition("==")
    return (name.strip(), version.strip()) if pinned else (name, None)


def split_host(name: str) -> tuple[str, str]:
    """A host's family, without its hyphens, and its version."""
    parts = _HOST.fullmatch(plain(name))
    return (parts[1].replace("-", ""), parts[2] or "") if parts else (plain(name), "")


def versions_meant(typed: str, known: Sequence[str]) -> list[str]:
    """The version itself, or else the final releases of a minor such as 2.10, oldest first."""
    if typed in known:
        return [typed]
    try:
        wanted = Version(typed.removesuffix(".*").removesuffix(".x"))
    except InvalidVersion:
        return []
    parsed = {version: parse_version(version) for version in sorted(known, key=parse_version)}
    if len(wanted.release) == 2 and str(wanted) == wanted.base_version:
        return [
            version
            for version, found in parsed.items()
            if found.release[:2] == wanted.release and not found.is_prerelease
        ]
    return [version for version, found in parsed.items() if found == wanted and wanted.release[1:]]


def releases_meant(version: str, family: Sequence[Host]) -> list[Host]:
    """The hosts of one family that a version means, oldest first."""
    releases = {release: host for host in family for release in (host.version, *host.serves)}
    return [releases[release] for release in versions_meant(version, list(releases))]


def host_named(name: str, hosts: Sequence[Host]) -> Host:
    family, version = split_host(name)
    found = releases_meant(version, [host for host in hosts if _family(host) == family])
    if len({host.minor for host in found}) == 1:
        return found[-1]
    raise UsageError(f"There is no host named '{name}'.", suggest_host(name, hosts))


def past_the_last(version: str, family: Sequence[Host]) -> str:
    """The fix for a release after its family's last, if upstream had left Windows by then."""
    last = max(family, key=lambda host: parse_version(host.version), default=None)
    if not (last and last.natives) or parse_version(version) <= parse_version(last.version):
        return ""
    return (
        f"The last TF Java that this oplink can run on Windows is {last.version}, and upstream "
        f"has released no Windows core for that. Use {last.version}, or look for a newer oplink."
    )


def suggest_host(name: str, hosts: Sequence[Host]) -> str:
    """The nearest hosts, each with its TensorFlow, since another minor takes other libraries."""
    family, version = split_host(name)
    close = difflib.get_close_matches(family, {_family(host) for host in hosts}, n=1)
    kin = sorted((host for host in hosts if _family(host) in close), key=rank)
    digits = version.replace(".", "")
    for near in (
        releases_meant(version, kin),
        releases_meant(minor(version), kin),
        [host for host in kin if host.version.replace(".", "") == digits and _own_numbers(host)],
        [host for host in hosts if host.minor == minor(version) and _near(host, close)],
    ):
        if near:
            best = max(near, key=rank)
            return f"Did you mean '{best.name}'? It has TensorFlow {best.tensorflow}."
    if fix := past_the_last(version, kin):
        return fix
    if not kin:
        families = ", ".join(sorted({host.kind for host in hosts}))
        return f"A name is one of {families}, and a version. `oplink list` shows them."
    listed = ", ".join(
        f"{host.name} (TensorFlow {host.minor})" if _own_numbers(host) else host.name
        for host in sorted(kin, key=lambda host: parse_version(host.version))
    )
    return f"An op library fits one minor version of TensorFlow, so choose yours: {listed}."


def _family(host: Host) -> str:
    return host.kind.replace("-", "")


def _near(host: Host, families: list[str]) -> bool:
    """Legacy TF Java is near TF Java, and every host is near a bare version."""
    return not families or _family(host).startswith(families[0])


def _own_numbers(host: Host) -> bool:
    """Whether its versions are not TensorFlow's."""
    return host.version != host.tensorflow
