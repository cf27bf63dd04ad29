"""Finding hosts, recipes and targets by what users type."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from oplink.catalog import names
from oplink.catalog.hosts import (
    PLATFORMS,
    WINDOWS,
    Host,
    HostFile,
    Platform,
    minor,
    parse_version,
    rank,
)
from oplink.catalog.recipes import Recipe, Release
from oplink.catalog.strict import load
from oplink.catalog.targets import ROUTES, Route, Target, routes
from oplink.errors import InputError, UsageError, suggest
from oplink.resources import RECIPES

DEFAULT_RECIPE = "tensorflow-text"
RECIPE_FILE = "recipe.toml"


@cache
def hosts() -> dict[str, Host]:
    found = [
        host for path in sorted(RECIPES.glob("hosts/*.toml")) for host in load(path, HostFile).hosts
    ]
    releases = [(host.kind, version) for host in found for version in (host.version, *host.serves)]
    if len(set(releases)) < len(releases):
        raise InputError(f"Two hosts in {RECIPES / 'hosts'} have the same name.", "Rename one.")
    return {host.name: host for host in found}


def host(name: str) -> Host:
    """The host that a name means, however it is spelt."""
    return hosts().get(name) or names.host_named(name, list(hosts().values()))


def wheel_cores() -> list[Host]:
    return [host for host in hosts().values() if host.traits.cut_from_wheel]


def made_cores() -> dict[str, Host]:
    """The hosts whose core is a bundle, by the word that `oplink core` takes for each."""
    java = {name: host for name, host in hosts().items() if host.natives}
    return {host.tensorflow: host for host in wheel_cores()} | java


def wheel_core(version: str) -> Host:
    """The `core-*` host of a TF version or minor version. Its wheel also holds the headers."""
    cores = wheel_cores()
    wanted = names.split_host(version)[1]
    if found := names.releases_meant(wanted, cores):
        return found[-1]
    near = [core.tensorflow for core in cores if core.minor == minor(wanted)]
    raise UsageError(
        f"The catalog has no Windows wheel of TensorFlow {wanted or version}.",
        f"Did you mean '{near[0]}', which takes the same op libraries?"
        if near
        else f"These have one: {', '.join(core.tensorflow for core in cores)}.",
    )


def recipe_names() -> list[str]:
    return sorted(path.parent.name for path in RECIPES.glob(f"*/{RECIPE_FILE}"))


def recipe_folder(name: str) -> Path:
    """A catalog recipe's folder, or the folder of the user's own that `name` points to."""
    if name in recipe_names():
        return RECIPES / name
    path = Path(name).absolute()
    if path.name == RECIPE_FILE and path.is_file():
        return path.parent
    if (path / RECIPE_FILE).is_file():
        return path
    if names.plain(name) in recipe_names():
        return RECIPES / names.plain(name)
    if path.is_dir():
        raise UsageError(f"{name} holds no {RECIPE_FILE}.", "Start one with: oplink new DIR")
    fix = "Use: oplink core VERSION" if name == "core" else suggest(name, recipe_names())
    raise UsageError(f"There is no recipe named '{name}'.", fix)


def recipe_targets(folder: Path, candidates: Sequence[Host] = ()) -> list[Target]:
    """Every target of one recipe on `candidates`, or else on the catalog's hosts."""
    return _targets(load(folder / RECIPE_FILE, Recipe), folder, candidates)


def _targets(recipe: Recipe, folder: Path, candidates: Sequence[Host]) -> list[Target]:
    return [
        Target(recipe, release, host, platform, route, folder)
        for release in sorted(recipe.releases, key=lambda release: parse_version(release.version))
        for host in candidates or hosts().values()
        for platform in PLATFORMS
        for route in routes(release, host, platform)
    ]


def all_targets() -> list[Target]:
    return [target for name in recipe_names() for target in recipe_targets(RECIPES / name)]


def select(
    requirement: str | None = None,
    chosen: Sequence[Host] = (),
    platform: Platform = WINDOWS,
    route: Route | None = None,
) -> list[Target]:
    """One target for each chosen host: the newest release that fits, by the preferred route."""
    name, version = names.split_requirement(requirement or "")
    folder = recipe_folder(name or DEFAULT_RECIPE)
    recipe = load(folder / RECIPE_FILE, Recipe)
    versions = [release.version for release in recipe.releases]
    if version is not None and not (versions := names.versions_meant(version, versions)):
        raise UsageError(f"The recipe {recipe.name} has no version {version}.", _versions(recipe))

    def offered_to(candidates: Sequence[Host]) -> list[Target]:
        return [
            target
            for target in _targets(recipe, folder, candidates)
            if target.release.version in versions
            and target.platform == platform
            and route in (None, target.route)
        ]

    offered = offered_to(chosen)
    if not {target.host.name for target in offered} >= {one.name for one in chosen}:
        offered = offered_to([*hosts().values(), *chosen])  # for the error
    wanted = f"{recipe.name} {version or ''}".strip() + (f" by the {route} route" if route else "")
    if not offered:
        raise UsageError(f"No host takes {wanted} on {platform}.", _versions(recipe, platform))
    selected = []
    for one in chosen or _default_hosts(offered):
        fitting = [target for target in offered if target.host.name == one.name]
        if not fitting:
            others = ", ".join(dict.fromkeys(target.host.name for target in offered))
            raise UsageError(
                f"{wanted} does not fit {one.name} (TensorFlow {one.tensorflow}) on {platform}.",
                f"An op library fits one minor version of TensorFlow. It fits: {others}.",
            )
        selected.append(
            max(fitting, key=lambda t: preference(t.route, t.host, recipe.name, t.release.version))
        )
    return list({target.name: target for target in selected}.values())


def preference(route: Route, host: Host, recipe: str, version: str) -> tuple[object, ...]:
    """The one order of targets: the preferred one sorts last. `index.merit` puts proof first."""
    return -list(ROUTES).index(route), rank(host), recipe == DEFAULT_RECIPE, parse_version(version)


def _default_hosts(offered: list[Target]) -> list[Host]:
    """Those of the releases' own TensorFlow, and the usual ones that need no compiler besides."""
    own = [target.host for target in offered if target.release.fits(target.host)]
    further = [t.host for t in offered if t.host.default and not (own and t.rule.compiles)]
    usual = [host for host in own if host.default] or sorted(own, key=rank)[-1:]
    return list({host.name: host for host in (*usual, *further)}.values())


def _versions(recipe: Recipe, platform: Platform = WINDOWS) -> str:
    def listed(label: str, releases: list[Release]) -> str:
        return f"{label}: {', '.join(r.version for r in releases)}. " if releases else ""

    return (
        listed(f"With a {platform} wheel", [r for r in recipe.releases if platform in r.wheels])
        + listed(
            "By the adapter, for Windows",
            [r for r in recipe.releases if r.adapter or r.adapter_from],
        )
        + listed("In a guest, for Windows", [r for r in recipe.releases if r.guest])
        + listed("From source, for Windows", [r for r in recipe.releases if r.source])
    ).strip()
