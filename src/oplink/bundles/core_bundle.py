"""`oplink core`: a standalone core, laid out like the libtensorflow C zip."""

from pathlib import Path

from oplink import __version__, files
from oplink.bundles import checks
from oplink.bundles.finished import Bundle, make_once, write_bundle
from oplink.bundles.manifest import Manifest, Support
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.answers import Answers
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.strict import load
from oplink.catalog.targets import CORE_ROUTE
from oplink.hosts import provide
from oplink.hosts.c_headers import c_headers
from oplink.hosts.cmake import cmake_package
from oplink.hosts.cut_core import CORE_FILE, companions
from oplink.resources import RECIPES
from oplink.routes.provenance import Input
from oplink.runcheck.check import run_check
from oplink.toolchains import zig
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
    progress, pin = cache.progress, host.archives[WINDOWS]
    files.require_space(path.parent, pin.size or 0, path.name)
    headers_pin = lookup.host(host.c_headers or host.name).archives[WINDOWS]
    pins = list(dict.fromkeys([pin, headers_pin]))
    if (download := cache.missing_bytes(pins)) and host.name in records.cores():
        files.require_space(cache.root, download + records.cores()[host.name].size, host.name)
    with cache.scratch() as work:
        with progress.step(f"Cut the core out of {pin.file_name}"):
            core = provide.own_core(host, cache)
            support = companions(core)
        with progress.step("Link check"):
            checks.link_check([core.path, *support], core, WINDOWS)
        report = runner = None
        if run:
            with progress.step("Run check in a C program"):
                runner = provide.start_host(host, WINDOWS, core, cache)
                answers, folder = core_answers()
                report = run_check(runner, {}, answers.cases, folder, cache)
        with progress.step(f"Pack {path.name}"):
            with core.open() as image:
                zig.import_library(image, CORE_FILE, work / "tensorflow.lib", cache)
            support[work / "tensorflow.lib"] = "it is the import library"
            with archives.open_zip(cache.fetch(pin)) as wheel:
                licences = archives.licences(wheel)
            with archives.open_zip(cache.fetch(headers_pin)) as wheel:
                headers = c_headers(wheel)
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
                    for file, purpose in support.items()
                ),
                left_out=(),
                known_broken=(),
                inputs=tuple(map(Input.of, pins)),
                oplink=__version__,
            )
            contents: dict[str, Path | bytes] = {f"include/{n}": headers[n] for n in headers}
            contents |= {f"lib/{file.name}": file for file in (core.path, *support)}
            contents |= cmake_package(host.tensorflow)
            write_bundle(path, manifest, contents, licences)
    return manifest
