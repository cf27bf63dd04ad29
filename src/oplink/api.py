"""oplink for scripts. docs/api.md describes it.

These functions print nothing, and a failure that a user can cause is an `OplinkError`.
"""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar, get_args

from oplink.bundles.finished import Bundle
from oplink.bundles.listing import Entry, entries
from oplink.bundles.manifest import Manifest
from oplink.cache.store import Cache
from oplink.catalog.hosts import PLATFORMS
from oplink.catalog.targets import ROUTES
from oplink.compare.defaults import SHOW, TOLERANCE, FileKind
from oplink.compare.job import Comparison
from oplink.compare.job import compare as _compare
from oplink.compare.report import CompareReport
from oplink.errors import OplinkError, UsageError, suggest
from oplink.hosts.cores import file_core
from oplink.packages import formats as packages
from oplink.packages.java.pom import GROUP, Publisher
from oplink.packages.produce import Delivery, Outcome, Wanted, produce, produce_core
from oplink.progress import Progress
from oplink.verify.verdict import Verdict
from oplink.verify.verdict import verify as _verify

__all__ = [
    "Bundle",
    "Cache",
    "CompareReport",
    "Entry",
    "Manifest",
    "OplinkError",
    "Outcome",
    "Progress",
    "Verdict",
    "build",
    "compare",
    "core",
    "targets",
    "verify",
]

_Path = str | os.PathLike[str]
_Names = str | Sequence[str]
_Word = TypeVar("_Word", bound=str)


def build(
    recipe: _Path | None = None,
    *,
    hosts: _Names = (),
    core: _Path | None = None,
    project: _Path | None = None,
    platforms: _Names = (),
    route: str | None = None,
    model: _Path | Sequence[_Path] | None = None,
    out: _Path = "dist",
    formats: _Names = (),
    group: str = GROUP,
    homepage: str | None = None,
    verify: bool = True,
    complete: bool = False,
    cache: Cache | None = None,
) -> Outcome:
    """`oplink build`. `model` is its --for, and `route` its --from."""
    models = [model] if isinstance(model, str | os.PathLike) else model or []
    wanted = Wanted(
        recipe=None if recipe is None else os.fspath(recipe),
        hosts=_listed(hosts),
        core_file=None if core is None else _existing(core),
        project=None if project is None else _existing(project),
        platforms=[_one_of(PLATFORMS, name, "platform") for name in _listed(platforms)],
        route=None if route is None else _one_of(ROUTES, route, "route"),
        model=list(map(_existing, models)),
    )
    delivery = Delivery(
        out=Path(out),
        formats=packages.named(_listed(formats)),
        publisher=Publisher(group, homepage),
        verify=verify,
        complete=complete,
    )
    return produce(wanted, delivery, cache or Cache())


def compare(
    model: _Path,
    inputs: _Path,
    *,
    host: str | None = None,
    core: _Path | None = None,
    project: _Path | None = None,
    columns: _Names = (),
    read_as: str | None = None,
    signature: str | None = None,
    feeds: _Names = (),
    fetches: _Names = (),
    reference: str | None = None,
    tolerance: float = TOLERANCE,
    batch: int | None = None,
    show: int = SHOW,
    record: _Path | None = None,
    against: _Path | None = None,
    cache: Cache | None = None,
) -> CompareReport:
    """`oplink compare`. A difference is no error: see the result's `ok`."""
    wanted = Comparison(
        model=_existing(model),
        inputs=_existing(inputs),
        host=host,
        core_file=None if core is None else _existing(core),
        project=None if project is None else _existing(project),
        columns=[columns] if isinstance(columns, str) else columns,
        read_as=None if read_as is None else _one_of(get_args(FileKind), read_as, "kind of file"),
        signature=signature,
        feeds=_listed(feeds),
        fetches=_listed(fetches),
        reference=reference,
        tolerance=tolerance,
        batch=batch,
        show=show,
        record=None if record is None else Path(record),
        against=None if against is None else _existing(against),
    )
    return _compare(wanted, cache or Cache())


def core(
    version: str,
    *,
    out: _Path = "dist",
    formats: _Names = (),
    verify: bool = True,
    cache: Cache | None = None,
) -> Outcome:
    """`oplink core`."""
    delivery = Delivery(out=Path(out), formats=packages.named(_listed(formats)), verify=verify)
    return produce_core(version, delivery, cache or Cache())


def verify(
    bundle: _Path,
    *,
    core: _Path | None = None,
    recipe: _Path | None = None,
    run: bool = True,
    require_run: bool = False,
    cache: Cache | None = None,
) -> Verdict:
    """`oplink verify`."""
    cache = cache or Cache()
    given = None if core is None else file_core(_existing(core), cache)
    folder = None if recipe is None else _existing(recipe)
    return _verify(
        _existing(bundle), cache, core=given, run=run, recipe=folder, require_run=require_run
    )


def targets() -> list[Entry]:
    """`oplink list --json`."""
    return entries()


def _listed(names: _Names) -> list[str]:
    return names.split(",") if isinstance(names, str) else list(names)


def _existing(path: _Path) -> Path:
    if not Path(path).exists():
        raise UsageError(f"{os.fspath(path)} does not exist.", "Check the path.")
    return Path(path)


def _one_of(known: Iterable[_Word], name: str, what: str) -> _Word:
    for word in known:
        if word == name:
            return word
    raise UsageError(f"There is no {what} '{name}'.", suggest(name, known))
