"""The answers about Python packages that do not install, or do not import."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import convert
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, minor, version_key
from oplink.catalog.messages import VERSIONS, Dependent, Message, Package, spellings, table
from oplink.doctor.findings import Code, Finding
from oplink.doctor.logs import ways
from oplink.doctor.logs.origin import Origin
from oplink.doctor.logs.text import Hit, Log
from oplink.models.offers import catalog_targets

_MOST = 20
_TEXT = lookup.DEFAULT_RECIPE
_CLAUSE = re.compile(r"([=<~!^]*)(\d{1,4}\.\d{1,4})(\.\d{1,4})?", re.ASCII)
_TENSORFLOW = (
    rf"tensorflow(?:[-_](?:cpu|intel))?(?=[=~]=\d|\(\d){VERSIONS}",
    r"tensorflow(?:_cpu|_intel)?-(?P<versions>\d\.\d{1,3}\.\d{1,3})-cp",
)


def no_wheel(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """What pip, uv or Poetry could not install."""
    blamed: dict[str, list[Hit]] = {}
    for hit in hits:
        blamed.setdefault(hit.names["package"].lower(), []).append(hit)
    done = set()
    for written, own in blamed.items():
        name = canonicalize_name(written)
        # A squeezed log cannot tell scann from scanner.
        if name not in done and origin.log.spelt(written, after=r"(?![a-z]|\\?[-_][a-z])"):
            done.add(name)
            yield uninstallable(_package(name), own, origin)


def uninstallable(package: Package, hits: Sequence[Hit], origin: Origin) -> Finding:
    name, asker = package.name, origin.asker
    if asker.platform != WINDOWS:
        fix = "Use a Python and a release for which its page lists a wheel."
        return Finding(
            "no-wheel",
            f"{name} is absent, or has no wheel for this Python on {asker.platform}.",
            f"{fix} {ways.pairs(name)}" if package.recipe else fix,
        )
    if package.recipe:
        way = _on_windows(name, hits, origin)
        cause = f"{name} is not installed, or cannot be. {ways.windows_limit(name)}"
        return Finding("no-wheel", cause, way.fix, way.command, way.details)
    cause = package.cause.format(name=name)
    if pin := package.pins.get(asker.tool or "pip", package.pins.get("pip")):
        return Finding("no-wheel", cause, f"{package.fix} {pin.fix}".strip(), pin.command)
    return Finding("no-windows-build", cause, package.fix)


def forests(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """On Windows its ops do not load, whatever the versions."""
    if origin.asker.platform == WINDOWS:
        yield uninstallable(_package("tensorflow-decision-forests"), (), origin)
    else:
        yield Finding("no-windows-build", *origin.answer(message))


def _package(name: str) -> Package:
    return next(package for package in table().packages if package.name == name)


def mismatch(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    yield mismatched(f"tensorflow-{hits[0].names.get('package', 'text').lower()}", origin)


def mismatched(recipe: str, origin: Origin) -> Finding:
    cause = f"{recipe} probably does not match the minor version of the TensorFlow beside it."
    if origin.asker.platform != WINDOWS:
        return Finding("other-version", cause, ways.pairs(recipe))
    way = _on_windows(recipe, (), origin)
    return Finding("other-version", f"{cause} {ways.windows_limit(recipe)}", way.fix, way.command)


def no_import(message: Message, hits: Sequence[Hit], origin: Origin) -> Iterator[Finding]:
    """Another package hides why its import of tensorflow_text failed."""
    cause, fix, command = origin.answer(message)
    details: tuple[str, ...] = ()
    if origin.asker.platform == WINDOWS:
        way = _on_windows(_TEXT, (), origin)
        build = f" To build it, run `{' '.join(way.command)}`." if way.command else ""
        cause += f" {ways.windows_limit(_TEXT)}"
        details = (f"If tensorflow-text is absent: {way.fix}{build}",)
    yield Finding(convert(message.code, Code), cause, fix, command, details)


def went_back(dependent: Dependent, origin: Origin) -> Finding:
    """An installer that tries ever older releases ends at one that it cannot build."""
    way = _on_windows(_TEXT, (), origin)
    cause = (
        f"Probably the installer went back to an old {dependent.name}, for lack of {_TEXT}. "
        f"{ways.windows_limit(_TEXT)} {dependent.name} ends at TensorFlow {dependent.newest}."
    )
    return Finding("no-wheel", cause, way.fix, way.command, way.details)


def _on_windows(recipe: str, hits: Sequence[Hit], origin: Origin) -> ways.Way:
    asker, pairs = origin.asker, ways.pairs(recipe)
    # Only tensorflow-text has TensorFlow's own version numbers.
    version = asked = _asked(hits if recipe == _TEXT else (), origin.log)
    details: tuple[str, ...] = ()
    if asker.host:
        version = asker.host.minor
        if asked and version not in _fitting(_asks(hits) if recipe == _TEXT else ()):
            details = (f"The message asks for {asked}, but your TensorFlow is {version}.",)
    if own := ways.own_wheel(recipe, version, tool=asker.tool):
        return ways.Way(f"{pairs} {own.fix}", own.command, details)
    if release := ways.upstream_release(recipe, version):
        fix = (
            f"For TensorFlow {version}, upstream's {recipe} {release} has Windows wheels, but only "
            "for the Pythons of its time. Install it in a 64-bit Python that its page lists."
        )
        return ways.Way(fix, None, details)
    fix = (
        f"{pairs} Install both with pip, in a Python for which both have a Windows "
        "wheel, or use WSL for a later TensorFlow."
    )
    if command := ways.without_python(recipe, version):
        fix += " This builds the op libraries for a program without Python."
    return ways.Way(fix, command)


def _asks(hits: Iterable[Hit]) -> list[str]:
    """The versions that the user or a package requires, and not those that were only tried."""
    named = (hit.names for hit in hits if hit.names.keys() >= {"asks", "versions"})
    # conda pins with one `=`.
    return ["=" * one["asks"].endswith("channels") + one["versions"] for one in named]


def _asked(hits: Sequence[Hit], log: Log) -> str | None:
    """The newest minor version of TensorFlow that the log allows. None if it sets no bound."""
    wishes = _asks(hits) + [
        hit.names["versions"] for hit in log.hits(_TENSORFLOW) if "versions" in hit.names
    ]
    for dependent in table().dependents:
        named = list(log.hits([spellings(dependent.name) + VERSIONS]))
        own = (hit.names.get("versions", "") for hit in named if dependent.same_version)
        wishes += [one for one in own if one.startswith(("==", "~="))]
        wishes += [f"<={dependent.newest}.99"] if named else []
    if not wishes and not any("asks" in hit.names for hit in hits):
        wishes = [one for hit in hits if (one := hit.names.get("versions", "")).startswith("==")]
    fitting = _fitting(wishes)
    return None if fitting[1:] and fitting[-1] == _fitting(())[-1] else fitting[-1]


def _fitting(wishes: Iterable[str]) -> list[str]:
    """The minor versions that meet the first wish, and as many later ones as can be, in order."""
    wishes = list(dict.fromkeys(wishes))[:_MOST]
    known = {minor(t.release.version) for t in catalog_targets() if t.recipe.name == _TEXT}
    # One that the catalog lacks must not be answered with another.
    pinned = {two for op, two, _ in _CLAUSE.findall(" ".join(wishes)) if op in ("", "==", "~=")}
    found = sorted(known | pinned, key=version_key)
    for allowed in map(_specifier, wishes):
        found = [one for one in found if f"{one}.0" in allowed] or found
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
