"""From what a user asks for to finished packages: the one place that orders the whole job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from oplink import files
from oplink.bundles.build import build_all
from oplink.bundles.core_bundle import build_core
from oplink.bundles.finished import Bundle
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.targets import WORST_FIRST, Route, Target
from oplink.errors import LinkError, UsageError
from oplink.packages import formats as packages
from oplink.packages.formats import Format
from oplink.packages.java import packager
from oplink.packages.java.pom import Publisher
from oplink.packages.packing import Packing
from oplink.packages.paste import Paste
from oplink.projects.choice import Choice, choose_hosts
from oplink.routes.job import Options


@dataclass(frozen=True, kw_only=True)
class Wanted:
    """Which op libraries. The fields are the selectors of `oplink build`."""

    recipe: str | None = None
    hosts: Sequence[str] = ()
    core_file: Path | None = None
    project: Path | None = None
    platforms: Sequence[Platform] = ()
    route: Route | None = None
    model: Sequence[Path] = ()
    """Several models share their bundles."""


@dataclass(frozen=True, kw_only=True)
class Delivery:
    """How they are checked and packed."""

    out: Path = Path("dist")
    formats: Sequence[Format] = ()
    """If none is named: the zip, and what the project's build tool takes."""
    publisher: Publisher = field(default_factory=Publisher)
    verify: bool = True
    complete: bool = False


@dataclass(frozen=True)
class Outcome:
    bundles: tuple[Bundle, ...] = ()
    lines_to_paste: tuple[Paste, ...] = ()
    sufficient: tuple[str, ...] = ()
    """The hosts whose core has every op of the model, so that nothing was built for them."""


@dataclass(frozen=True)
class _Plan:
    targets: Sequence[Target] = ()
    build: Callable[[Options], list[Bundle]] = lambda _: []
    sufficient: tuple[str, ...] = ()


_Planner = Callable[[Sequence[Platform]], _Plan]


def produce(wanted: Wanted, delivery: Delivery, cache: Cache) -> Outcome:
    """Choose the targets, refuse what cannot be done, build, and pack."""
    choice = choose_hosts(cache, wanted.hosts, wanted.core_file, wanted.project, wanted.platforms)
    if delivery.formats and wanted.hosts:  # before a large model is read
        uses = [(host, one) for host in choice.hosts for one in wanted.platforms or [WINDOWS]]
        packages.check_formats(delivery.formats, uses)
    plan = _plan(wanted, choice, cache)
    on_windows = WINDOWS in (wanted.platforms or [WINDOWS])
    cores = [host for host in choice.hosts if host.natives and on_windows]
    if choice.project or "maven" in delivery.formats:
        return _deliver(cores, plan, delivery, choice, cache)
    for host in cores:
        cache.progress.log(f"On Windows {host.name} also needs `oplink core {host.name}`.")
    return _deliver([], plan, delivery, choice, cache)


def produce_core(version: str, delivery: Delivery, cache: Cache) -> Outcome:
    host = lookup.made_cores().get(version) or lookup.wheel_core(version)
    return _deliver([host], _Plan(), delivery, Choice(), cache)


def targets_of(wanted: Wanted, choice: Choice, cache: Cache) -> Sequence[Target]:
    """What `produce` would build."""
    return _plan(wanted, choice, cache).targets


def _plan(wanted: Wanted, choice: Choice, cache: Cache) -> _Plan:
    if wanted.model:
        planner = _model_planner(wanted, choice.hosts, cache)
    else:
        planner = partial(_for_recipe, wanted, choice, cache)
    if wanted.platforms or not choice.platforms:
        return planner(list(dict.fromkeys(wanted.platforms or [WINDOWS])))
    return planner(_possible(choice.platforms, planner, cache))


def _possible(platforms: Sequence[Platform], planner: _Planner, cache: Cache) -> Sequence[Platform]:
    """A project may depend on every platform of its host, and some may have no op libraries."""
    obstacles: dict[Platform, str] = {}
    for platform in platforms:
        try:
            for target in planner([platform]).targets:
                if target.status == WORST_FIRST[0]:
                    obstacles[platform] = f"{target.name} is known not to fit its host."
        except (UsageError, LinkError) as error:
            obstacles[platform] = error.cause
    if len(obstacles) == len(platforms):
        return platforms  # for the error, with its fix
    for platform, why in obstacles.items():
        cache.progress.warn(f"Nothing is built for the project's platform {platform}. {why}")
    return [platform for platform in platforms if platform not in obstacles]


def _for_recipe(
    wanted: Wanted, choice: Choice, cache: Cache, platforms: Sequence[Platform]
) -> _Plan:
    recipes = [wanted.recipe] if wanted.recipe or not choice.recipes else list(choice.recipes)
    selected = (lookup.select(r, choice.hosts, p, wanted.route) for p in platforms for r in recipes)
    targets = [target for found in selected for target in found]
    return _Plan(targets, lambda options: build_all(targets, options, cache))


def _model_planner(wanted: Wanted, hosts: Sequence[Host], cache: Cache) -> _Planner:
    # Slow to import, and only a build for a model needs them.
    from oplink.bundles.for_model import build_for, supplies_for
    from oplink.models.read import read_model

    models = list(map(read_model, wanted.model))

    def plan(platforms: Sequence[Platform]) -> _Plan:
        supplies = supplies_for(models, hosts, platforms, wanted.recipe, wanted.route)
        targets = [target for found in supplies for target, _ in found.bundles()]

        def build(options: Options) -> list[Bundle]:
            return [one for found in supplies for one in build_for(models, found, options, cache)]

        sufficient = dict.fromkeys(found.host.name for found in supplies if not found.supplied)
        return _Plan(targets, build, tuple(sufficient))

    return plan


def _deliver(
    cores: Sequence[Host], plan: _Plan, delivery: Delivery, choice: Choice, cache: Cache
) -> Outcome:
    """Build and pack the Windows cores of these hosts, and then the plan."""
    uses = [(host, WINDOWS) for host in cores] + [(t.host, t.platform) for t in plan.targets]
    if not uses:
        return Outcome(sufficient=plan.sufficient)
    out, verify, complete = delivery.out, delivery.verify, delivery.complete
    formats = delivery.formats or packages.default_formats(choice.build_tool, uses)
    if delivery.publisher != Publisher() and not packages.need_java(formats):
        raise UsageError("--group and --homepage are for jars.", "Add --format maven.")
    packages.check_formats(formats, uses)
    if packages.need_java(formats):
        packager.compile_loader(cache)  # before any build, as it may fail
    # Zips that the user does not want stay in the cache, which keeps the next run quick.
    zips = out if "zip" in formats else cache.root / "bundles" / files.key(not verify, complete)
    built = [build_core(host, zips, cache, verify=verify) for host in cores]
    built += plan.build(Options(zips, verify, complete, choice.core))
    check = partial(_check_wheel, cache)
    targets = {target.name: target for target in plan.targets}
    packing = Packing(out, cache, delivery.publisher, targets, choice.project, check)
    bundles, lines = packages.package(built, formats, packing)
    sufficient = (name for name in plan.sufficient if all(name != host.name for host in cores))
    return Outcome(tuple(bundles), tuple(lines), tuple(sufficient))


def _check_wheel(cache: Cache, wheel: Path, target: Target) -> None:
    from oplink.packages.python.check import check_wheel  # slow to import

    check_wheel(wheel, target, cache)
