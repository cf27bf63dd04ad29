"""The answers about Python packages that do not install, and libraries that do not load."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import structs
from packaging.utils import canonicalize_name

from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS, span
from oplink.catalog.messages import table
from oplink.doctor import advice
from oplink.doctor.advice import Lack, stated
from oplink.doctor.dependencies import cuda_wanted
from oplink.doctor.findings import Finding
from oplink.doctor.logs.sighting import Sighting
from oplink.doctor.logs.text import Log
from oplink.models.offers import known_libraries

_THROWN_PATH = re.compile(r"(?s).*(?:Error|Exception)'?:'?(.+)")


def no_wheel(seen: Sighting) -> Iterator[Finding]:
    """What pip, uv or Poetry could not install."""
    # A squeezed log cannot tell scann from scanner.
    whole = r"(?![a-z]|\\?[-_][a-z])"
    named = (one for one in seen.each("package") if seen.log.spelt(one, after=whole))
    for name in dict.fromkeys(map(canonicalize_name, named)):
        if name in records.releases():
            yield _with_wheel(seen, name)
        else:
            answer = table().packages[name] if seen.user.on_windows else "no-wheel-here"
            yield stated(answer, seen.user, package=name)


def package(seen: Sighting) -> Iterator[Finding]:
    named = [*seen.each("package"), seen.message.package][0].lower()
    yield _with_wheel(seen, re.sub(r"^tensorflow[-_']?(?=.)", "tensorflow-", named))


def _with_wheel(seen: Sighting, name: str) -> Finding:
    user, limit = replace(seen.user, language="python"), ""
    if user.on_windows:
        *_, last = (v for v, one in records.releases()[name].items() if WINDOWS in one.pythons)
        limit = f" Upstream has no Windows wheel of {name} after {last}, which is for TensorFlow "
        limit += f"{records.releases()[name][last].tensorflow}."
    offer = advice.install(name, user)
    if user.host and user.versions and user.host.minor not in user.versions:
        asked = f"The message asks for {span(user.versions)}, but your TensorFlow is"
        offer = offer._replace(details=(f"{asked} {user.host.minor}.", *offer.details))
    found = seen.answer(offer, package=name, limit=limit)
    if first_step := seen.answer(package=name, limit=limit).command:
        then = f" Run `{' '.join(offer.command)}`." if offer.command else ""
        details = (f"If {name} is absent: {offer.fix}{then}",)
        return structs.replace(found, command=first_step, details=details)
    return found


def cuda(seen: Sighting) -> Iterator[Finding]:
    yield seen.answer(cuda=cuda_wanted(seen.each("dll")))


def not_found(seen: Sighting) -> Iterator[Finding]:
    """`PATH not found`. The first library speaks for all, as they mostly share their fault."""
    hit, user = seen.hits[0], seen.user
    suffix, in_python = hit.names.get("suffix", ""), user.language == "python"
    library = _wheel_library(hit.before, seen.log) if suffix == "so" else None
    if from_wheel := library and user.on_windows and not in_python:
        yield _from_wheel(seen, str(library), hit.before)
    if suffix and not in_python and (thrown := _THROWN_PATH.fullmatch(hit.before)):
        path = seen.log.spelt(squeezed := f"{thrown[1]}.{suffix}") or squeezed
        if user.language in ("java", "djl") and not path.isascii():
            yield stated("non-ascii-path", user, path=path)
        if not re.search(r"^[\\/~%$<\[]|:|\.\.\.|…", path):
            yield stated("relative-path", user, path=path, absolute=".")
    if not from_wheel:
        yield seen.answer()


def library(seen: Sighting) -> Iterator[Finding]:
    """A library of one of upstream's wheels, in a message of unknown wording."""
    (name,), path = seen.each("library"), seen.hits[0].before
    recipe = min(Lack.of_files([name], path).recipes)
    if seen.user.language != "python":
        yield _from_wheel(seen, name, path) if seen.user.on_windows else seen.answer()
    elif recipe in records.releases():
        yield _with_wheel(replace(seen, message=table().message("python-package")), recipe)


def _from_wheel(seen: Sighting, name: str, path: str) -> Finding:
    offer = advice.obtain(Lack.of_files([name], path), seen.user)
    return replace(seen, message=table().message("from-wheel")).answer(offer, library=name)


def _wheel_library(before: str, log: Log) -> str | None:
    """The known library whose path ends the text."""
    ending = (one for _, one, _ in known_libraries() if before.endswith((f"_{one}", f"lib{one}")))
    name = max(ending, key=len, default="")
    tail = before[-len(name) - 4 :].rpartition("'")[2]
    written = log.spelt(f"{tail}.so") or tail
    if name not in written:  # Markdown has escaped it, and so the separators too
        written = re.sub(r"\\(.)", r"\1", written)
    whole = name and re.search(rf"(?<![A-Za-z0-9])(_|lib){re.escape(name)}", written)
    return name if whole else None
