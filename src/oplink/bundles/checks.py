"""The checks that every bundle gets, at build time and again from the finished zip."""

from collections.abc import Sequence
from pathlib import Path

from oplink.binary.avx import needs_avx
from oplink.bundles.manifest import Check, HostInfo, Status
from oplink.catalog.hosts import WINDOWS, Host, Platform
from oplink.catalog.rules import rules
from oplink.hosts.cores import Core
from oplink.linking.linkcheck import check_files, meets_old_runtime
from oplink.linking.unix_linkcheck import check_unix_files
from oplink.runcheck.check import CORE, RunReport


def link_check(
    paths: Sequence[Path], core: Core, platform: Platform, host: Host | None = None
) -> None:
    if platform != WINDOWS:
        check_unix_files(paths, core, platform)
        return
    dlls = [path for path in paths if path.suffix != ".lib"]
    cores = [path for path in dlls if rules().is_core(path.name)]
    check_files(dlls, core, any_runtime=cores if meets_old_runtime(core, host) else dlls)


def host_info(host: Host, core: Core, platform: Platform) -> HostInfo:
    avx = None
    if platform == WINDOWS:
        with core.open() as image:
            avx = needs_avx(image)
    return HostInfo(host.name, host.kind, host.tensorflow, core.name, core.sha256, avx, host.note)


def library_check(name: str, report: RunReport | None) -> Check:
    if report is None:
        return "link-checked"
    return "run" if report.ran(name) else "loaded"


def status(report: RunReport | None) -> Status:
    if report is None:
        return "link-checked, not run"
    # Only a bundle that is a core has no library, and is shown to work by the core's own ops.
    ran = any(map(report.ran, report.ops or [CORE]))
    return "run-checked" if ran else "loaded, not run"
