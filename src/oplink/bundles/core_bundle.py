"""`oplink core`: building a bundle that is a standalone core."""

from pathlib import Path

from oplink import __version__, files
from oplink.bundles import checks
from oplink.bundles.finished import Bundle, make_once, write_bundle
from oplink.bundles.manifest import Manifest, Support
from oplink.cache.store import Cache
from oplink.catalog import records
from oplink.catalog.answers import Answers
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.strict import load
from oplink.catalog.targets import CORE_ROUTE
from oplink.hosts import provide
from oplink.resources import RECIPES
from oplink.routes.core import route
from oplink.runcheck.check import run_check
from oplink.toolchains.machine import why_not

_ANSWERS = RECIPES / "core" / "answers" / "any"


def core_answers() -> tuple[Answers, Path]:
    return load(_ANSWERS / "answers.json", Answers), _ANSWERS


def core_name(host: Host) -> str:
    return f"{host.name}-{WINDOWS}"


def build_core(host: Host, out: Path, cache: Cache, *, verify: bool = True) -> Bundle:
    path = out / f"{core_name(host)}.zip"
    run = verify and why_not(WINDOWS) is None
    inputs = (files.tree_key(_ANSWERS), run)
    return make_once(path, inputs, lambda: _build(host, path, run, cache), cache)


def _build(host: Host, path: Path, run: bool, cache: Cache) -> Manifest:
    progress, pins = cache.progress, route.pins(host)
    files.require_space(path.parent, pins[0].size or 0, path.name)
    if (download := cache.missing_bytes(pins)) and host.name in records.cores():
        files.require_space(cache.root, download + records.cores()[host.name].size, host.name)
    with cache.scratch() as lib:
        with progress.step(f"Cut the core out of {pins[0].file_name}"):
            core = provide.own_core(host, cache)
            staged = route.stage(host, core, lib, cache)
        paths = [core.path, *staged.paths]
        with progress.step("Link check"):
            checks.link_check(paths, core, WINDOWS)
        report = runner = None
        if run:
            with progress.step(f"Run check in {host.name if host.natives else 'a C program'}"):
                runner = provide.start_host(host, WINDOWS, core, cache)
                answers, folder = core_answers()
                report = run_check(runner, {}, answers.cases, folder, cache)
        with progress.step(f"Pack {path.name}"):
            manifest = Manifest(
                format=1,
                name=core_name(host),
                kind="core",
                recipe="core",
                version=host.tensorflow,
                licence="Apache-2.0",
                platform=WINDOWS,
                route=CORE_ROUTE,
                host=checks.host_info(host, core, WINDOWS),
                status=checks.status(report),
                ran_on=runner.machine.name if runner else None,
                cases=tuple(case.name for case in report.passed) if report else (),
                libraries=(),
                support=tuple(
                    Support(f"lib/{file.name}", purpose, files.sha256(file))
                    for file, purpose in staged.support.items()
                ),
                left_out=tuple(staged.left_out),
                known_broken=(),
                inputs=tuple(staged.inputs),
                oplink=__version__,
            )
            contents = {f"lib/{file.name}": file for file in paths}
            write_bundle(path, manifest, {**contents, **staged.texts}, staged.licences)
    return manifest
