"""Targets: a recipe, its version, a host, a platform and a route."""

import dataclasses
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from oplink.catalog import records
from oplink.catalog.answers import Answers, Case
from oplink.catalog.core_layouts import layout_of
from oplink.catalog.faults import Fault, faults
from oplink.catalog.hosts import WINDOWS, Host, Platform, version_key
from oplink.catalog.pin import Pin
from oplink.catalog.recipes import (
    ADAPTED_MINOR,
    GUESTS_FROM,
    Adapter,
    Broken,
    Guest,
    LeftOut,
    Recipe,
    Release,
)
from oplink.catalog.strict import load
from oplink.resources import RECIPES

Route = Literal["wheel", "guest", "adapter", "source", "source-adapter"]
CORE_ROUTE: Route = "wheel"
"""What manifests state for a bundle that is a core, which is cut from a wheel."""
NEVER_BUILT = "never built"
WORST_FIRST = (
    "does not fit", NEVER_BUILT, "link-checked, not run", "loaded, not run", "run-checked"
)  # fmt: skip
"""A target's status, by how much it proves."""


@dataclass(frozen=True)
class RouteRule:
    leads: Callable[[Release, Host, Platform], bool]
    """Whether it leads from a release to a host that it `reaches`."""
    compiles: bool = False
    """Whether it needs MSVC and Bazel."""
    on_windows: str = ""
    """The module in `oplink.routes` that stages its libraries."""
    on_unix: str = ""
    upstream: Callable[["Target"], Pin | None] = lambda _: None
    """The download that the op libraries come from, if they come from one."""
    reaches: Callable[[Release, Host], bool] = Release.fits
    as_released: bool = False
    """Whether its libraries are the release's own binaries, on the host's core."""
    adapts: bool = False
    """Whether its libraries are those that the recipe's `adapter` names, in every release."""
    brings_guest: bool = False
    """Whether the other libraries run on the core that the release's `guest` names."""


def _on_its_own_windows_core(host: Host, platform: Platform) -> bool:
    return platform == WINDOWS and not host.traits.borrows_core


def _on_a_standalone_core(host: Host, platform: Platform) -> bool:
    return _on_its_own_windows_core(host, platform) and not host.traits.is_python


def _compiles_for_the_adapter(release: Release, host: Host) -> bool:
    made_for = not release.tensorflow or ADAPTED_MINOR in release.tensorflow
    return made_for and version_key(host.minor) >= version_key(ADAPTED_MINOR)


def _takes_a_guest(release: Release, host: Host) -> bool:
    later = version_key(host.minor) >= version_key(GUESTS_FROM)
    later = release.is_for_python(host) if host.traits.is_python else later
    return bool(release.guest) and later and not (release.wheels and release.fits(host))


_SOURCE = RouteRule(
    lambda release, *where: bool(release.source) and _on_a_standalone_core(*where),
    compiles=True,
    on_windows="source.route",
    upstream=lambda target: one.archive if (one := target.release.source) else None,
)
# The preferred route comes first.
ROUTES: dict[Route, RouteRule] = {
    "wheel": RouteRule(
        lambda release, host, platform: platform in release.wheels and not host.traits.is_python,
        on_windows="wheel.windows",
        on_unix="wheel.unix",
        upstream=lambda target: target.release.wheels[target.platform],
        as_released=True,
    ),
    "guest": RouteRule(
        lambda _, *where: _on_its_own_windows_core(*where),
        reaches=_takes_a_guest,
        on_windows="guest.route",
        adapts=True,
        brings_guest=True,
    ),
    "adapter": RouteRule(
        lambda _, *where: _on_its_own_windows_core(*where),
        reaches=Release.adapts_to,
        on_windows="adapter.route",
        adapts=True,
        upstream=lambda target: one.wheels[WINDOWS] if (one := target.recipe.adapted) else None,
    ),
    "source": _SOURCE,
    "source-adapter": dataclasses.replace(
        _SOURCE, on_windows="source_adapter.route", reaches=_compiles_for_the_adapter
    ),
}


@dataclass(frozen=True)
class Target:
    recipe: Recipe
    release: Release
    host: Host
    platform: Platform
    route: Route
    folder: Path
    """The recipe's folder."""

    @property
    def name(self) -> str:
        """The bundle's name. Any route but the preferred one shows in it."""
        preferred = routes(self.release, self.host, self.platform)[:1] in ([], [self.route])
        variant = "" if preferred else f"-{self.route}"
        return (
            f"{self.recipe.name}-{self.release.version}-{self.host.name}-{self.platform}{variant}"
        )

    @property
    def rule(self) -> RouteRule:
        return ROUTES[self.route]

    @property
    def adapter(self) -> Adapter | None:
        """The recipe's `adapter`, if the libraries are those that it names."""
        return self.recipe.adapter if self.rule.adapts else None

    @property
    def guest(self) -> Guest | None:
        return self.release.guest if self.rule.brings_guest else None

    @property
    def in_catalog(self) -> bool:
        """False for a user's own recipe or core."""
        return self.folder.parent == RECIPES and self.host.traits.in_catalog

    @property
    def status(self) -> str:
        record = records.targets().get(self.name)
        return record.status if record else NEVER_BUILT

    @property
    def broken(self) -> tuple[Broken, ...]:
        if self.adapter:
            return () if layout_of(self.host.tensorflow) else self.adapter.without_tables
        return self.release.broken if self.platform == WINDOWS else ()

    @property
    def unpatched(self) -> list[Fault]:
        """The faults that it keeps. Unlike a `broken` library, one with these serves most calls."""
        own = (fault for fault in faults() if fault.recipe == self.recipe.name)
        return [f for f in own if self.release.version in f.unpatched.get(self.platform, ())]

    @property
    def left_out(self) -> tuple[LeftOut, ...]:
        """The libraries of the release that its bundle is known to lack."""
        if self.adapter:
            own = [item for item in self.adapter.left_out if item.library in self.answers.ops]
        else:
            own = [item for item in self.release.left_out if item.platform == self.platform]
        return (*own, *self.beyond_the_core)

    @property
    def beyond_the_core(self) -> tuple[LeftOut, ...]:
        """The libraries that other hosts of the same release and route have."""
        if self.guest and self.host.minor not in records.symbols()["TF_GetInputTensorFromVariable"]:
            return self.guest.without_references
        return ()

    @property
    def ops_record(self) -> str:
        """Its key in `records.library_ops`. The adapter has the same ops in every release."""
        if self.guest:
            return f"{self.route}-{self.release.version}"
        return self.route if self.adapter else self.release.version

    @property
    def answers_folder(self) -> Path:
        own = self.adapter and self.adapter.answers
        own = f"{self.route}/{self.release.version}" if self.guest else own
        recorded = self.folder / "answers" / (own or self.release.answers or self.release.version)
        return recorded if recorded.is_dir() else self.folder

    @cached_property
    def answers(self) -> Answers:
        for name in ("answers.json", "check.toml"):
            if (self.answers_folder / name).exists():
                own = load(self.answers_folder / name, Answers)
                own = self._with_the_adapter_s(own)
                every, minor = (*own.cases, *self._later_cases(own)), version_key(self.host.minor)
                kept = (case for case in every if version_key(case.tensorflow or "0") <= minor)
                return replace(own, cases=tuple(kept))
        return Answers(format=1, cases=())

    @cached_property
    def guest_ops(self) -> dict[str, tuple[str, ...]]:
        """The ops of each library that runs in a guest."""
        ops = load(self.answers_folder / "answers.json", Answers).ops if self.guest else {}
        absent = {item.library for item in self.beyond_the_core}
        return {library: names for library, names in ops.items() if library not in absent}

    def _with_the_adapter_s(self, own: Answers) -> Answers:
        if not (self.guest and self.adapter):
            return own
        adapted = dataclasses.replace(self, route="adapter")
        folder = Path(os.path.relpath(adapted.answers_folder, self.answers_folder)).as_posix()
        cases = (replace(case, graph=f"{folder}/{case.graph}") for case in adapted.answers.cases)
        return replace(own, cases=(*cases, *own.cases), ops=adapted.answers.ops | own.ops)

    def _later_cases(self, own: Answers) -> Iterator[Case]:
        """They show faults that binary patches cure, and that the release's sources may have."""
        version = self.recipe.later_answers
        if not version or self.rule.compiles:
            return
        failing = {name for fault in self.unpatched for name in fault.cases}
        for case in load(self.folder / "answers" / version / "answers.json", Answers).cases:
            if case.name not in failing and (self.adapter or case.library in own.ops):
                yield replace(case, graph=f"../{version}/{case.graph}")

    def known_ops(self) -> dict[str, tuple[str, ...]]:
        """Each library's ops as earlier runs found them, for when nothing can run now."""
        checked: dict[str, set[str]] = {}
        for case in self.answers.cases:
            checked.setdefault(case.library, set()).update([case.op] if case.op else [])
        ops = {library: tuple(sorted(names)) for library, names in checked.items() if names}
        ops |= self.answers.ops
        if self.platform == WINDOWS and self.folder.parent == RECIPES:
            ops |= records.library_ops().get(self.recipe.name, {}).get(self.ops_record, {})
        return ops


def routes(release: Release, host: Host, platform: Platform) -> list[Route]:
    """The routes from a release to a host, the preferred one first."""
    if platform not in host.archives and host.traits.in_catalog:
        return []
    reached = (route for route, rule in ROUTES.items() if rule.reaches(release, host))
    return [route for route in reached if ROUTES[route].leads(release, host, platform)]
