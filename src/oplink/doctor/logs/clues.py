"""Gathering the facts from a log: its system, language, host, Python and ranges of versions."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from oplink.catalog import lookup, records
from oplink.catalog.hosts import PLATFORMS, Host, minor
from oplink.catalog.messages import spellings, table
from oplink.doctor.facts import Facts
from oplink.doctor.logs.text import MOST, Log
from oplink.errors import UsageError

_CLAUSE = re.compile(r"([=<~!^]*)(\d{1,4}\.\d{1,4})(\.\d{1,4})?", re.ASCII)
_LISTED = r"requirement (?P<package>tensorflow[-_a-z]{0,9})[^()]{0,80}+(?:\([^()]{0,200}+\)){0,2}?"
_LISTED += r"\(from versions: (?P<first>\d\.\d{1,3})"


def read_facts(log: Log, given: Facts, notes: list[str]) -> Facts:
    """What the user gave counts before the log's clues."""
    log.hide(table().asides)
    said = ((clue, log.says(clue.says)) for clue in table().clues if not clue.version_of)
    clues = [(clue, count) for clue, count in said if count]
    votes = Counter({"windows": 0})
    for clue, count in () if given.core_file else clues:
        votes.update({clue.system: count} if clue.system else {})
    ((system, count),) = votes.most_common(1)
    if not (count or given.core_file):
        notes.append("The text names no system, so the answer assumes Windows.")
    notes += [clue.note for clue, _ in clues if clue.note and clue.system == system]
    suffix = "arm64" if any(clue.arm for clue, _ in clues) else "x86_64"
    user = replace(
        given,
        host=given.host or _host(log),
        platform=next((one for one in PLATFORMS if one == f"{system}-{suffix}"), PLATFORMS[0]),
        tool=given.tool or next((clue.tool for clue, _ in clues if clue.tool), None),
    ).speaking(next((clue.language for clue, _ in clues if clue.language), None))
    if user.language not in ("python", None):
        return user
    user = replace(user, python=_python(log, user), versions=user.versions or _versions(log))
    return user.speaking("python" if user.python else None)


def _host(log: Log) -> Host | None:
    """The one whose jar a stack trace or a path names."""
    for clue in table().clues:
        for hit in islice(log.hits(clue.says if clue.host else ()), MOST):
            with suppress(UsageError):
                return lookup.host(f"{clue.host}-{hit.names['version']}")
    return None


def _stated(log: Log, what: str) -> Iterator[dict[str, str]]:
    patterns = (one for clue in table().clues if clue.version_of == what for one in clue.says)
    return (hit.names for hit in log.hits(patterns))


def _python(log: Log, user: Facts) -> str | None:
    """The one that the paths name most, or the only one for which pip would list those releases."""
    for number, _ in Counter(one["minor"] for one in _stated(log, "python")).most_common(1):
        return f"3.{number}"
    for hit in islice(log.hits([_LISTED]), 1):
        releases = records.releases().get(canonicalize_name(hit.names["package"]), {})
        newest_first = ((v, releases[v].pythons.get(user.platform, ())) for v in reversed(releases))
        first = {python: minor(v) for v, own in newest_first for python in own}
        found = [python for python in first if first[python] == hit.names["first"]]
        return found[0] if len(found) == 1 else None
    return None


def _wishes(log: Log) -> Iterator[tuple[str, str]]:
    """Packages, each with the versions that are required of it, the weightiest first."""
    no_wheel = table().message("no-wheel")
    named = log.says(no_wheel.needs)
    hits = log.hits([*(no_wheel.says if named else ()), *table().message("no-tensorflow").says])
    asked = [hit.names for hit in hits if "asks" in hit.names]
    for one in asked:  # conda pins with one `=`
        yield one["package"], "=" * one["asks"].endswith("channels") + one.get("versions", "")
    yield from (("tensorflow", one.get("versions", "")) for one in _stated(log, "tensorflow"))
    for name, dependent in table().dependents.items():
        found = [hit.names for hit in log.hits([spellings(name) + table().words["versions"]])]
        own = (one.get("versions", "") for one in found if dependent.same_version)
        yield from (("tensorflow", one) for one in own if one.startswith(("==", "~=")))
        yield "tensorflow", f"<={dependent.newest}.99" if found else ""
    for hit in log.hits([table().words["package"]]) if named and not asked else ():
        if hit.names.get("versions", "").startswith(("==", "~=")):
            yield hit.names["package"], hit.names["versions"]


def _versions(log: Log) -> frozenset[str] | None:
    """The minor versions of TensorFlow that meet the first wish, and as many later ones as can."""
    found = None
    for written, versions in islice(dict.fromkeys(one for one in _wishes(log) if one[1]), MOST):
        package, allowed = canonicalize_name(written), _specifier(versions)
        releases = records.releases().get(package, {})
        own = {minor(version): one.tensorflow for version, one in releases.items()}
        if own and all(release == tensorflow for release, tensorflow in own.items()):
            # A version that has no release must not be answered with another.
            own |= {two: two for op, two, _ in _CLAUSE.findall(versions) if op in ("", "==", "~=")}
        fitting = frozenset(own[one] for one in own if f"{one}.0" in allowed)
        found = (fitting if found is None else found & fitting) or found
    return found


def _specifier(versions: str) -> SpecifierSet:
    """Widened to whole minor versions. A lone `=` is what a squeezed log keeps of `>=`."""
    clauses = []
    for op, two, patch in _CLAUSE.findall(versions):
        if op.startswith("<"):
            clauses.append(("<=" if op == "<=" else "<") + two + patch)
        elif op in ("=", "^") or (op == "~=" and not patch):
            clauses.append(f">={two}")
        elif op != "!=":
            clauses.append(f"=={two}.*")
    return SpecifierSet(",".join(clauses))
