"""Targets: a recipe, its version, a host, a platform and a route."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from oplink.catalog import records
from oplink.catalog.answers import Answers
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.recipes import Broken, Recipe, Release
from oplink.catalog.strict import load
from oplink.resources import RECIPES

Route = Literal["wheel", "source"]
NEVER_BUILT = "never built"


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
        """The bundle's name. Where both routes exist, the source route is the variant."""
        variant = "-source" if self.route == "source" and WINDOWS in self.release.wheels else ""
        return (
            f"{self.recipe.name}-{self.release.version}-{self.host.name}-{self.platform}{variant}"
        )

    @property
    def in_catalog(self) -> bool:
        """False for a user's own recipe or core."""
        return self.folder.parent == RECIPES and self.host.kind != "file"

    @property
    def status(self) -> str:
        record = records.targets().get(self.name)
        return record.status if record else NEVER_BUILT

    @property
    def broken(self) -> tuple[Broken, ...]:
        return self.release.broken if self.platform == WINDOWS else ()

    @property
    def answers_folder(self) -> Path:
        recorded = self.folder / "answers" / self.release.version
        return recorded if recorded.is_dir() else self.folder

    @cached_property
    def answers(self) -> Answers:
        for name in ("answers.json", "check.toml"):
            if (self.answers_folder / name).exists():
                return load(self.answers_folder / name, Answers)
        return Answers(format=1, cases=())

    def known_ops(self) -> dict[str, tuple[str, ...]]:
        """Each library's ops as earlier runs found them, for when nothing can run now."""
        checked: dict[str, set[str]] = {}
        for case in self.answers.cases:
            checked.setdefault(case.library, set()).update([case.op] if case.op else [])
        ops = {library: tuple(sorted(names)) for library, names in checked.items() if names}
        ops |= self.answers.ops
        if self.platform == WINDOWS and self.folder.parent == RECIPES:
            ops |= records.library_ops().get(self.recipe.name, {}).get(self.release.version, {})
        return ops


def routes(release: Release, host: Host, platform: Platform) -> list[Route]:
    """The routes from a release to a host, the preferred one first."""
    if not release.fits(host) or (platform not in host.archives and host.kind != "file"):
        return []
    found: list[Route] = ["wheel"] if platform in release.wheels else []
    if release.source and platform == WINDOWS and host.kind != "tfjava-legacy":
        found.append("source")
    return found
