"""The claims of a manifest that are measured on the core and the libraries."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec

from oplink.binary.pe import open_image
from oplink.bundles import checks
from oplink.bundles.manifest import Manifest
from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.targets import Target
from oplink.hosts import provide
from oplink.hosts.cores import Core
from oplink.linking.libraries import imports_a_core
from oplink.resources import RECIPES
from oplink.runcheck.check import RunReport
from oplink.verify.claims import differing, other_ops


def against_core(
    manifest: Manifest, host: Host, core: Core, signed: Collection[str] = ()
) -> Iterator[str]:
    """`core` is the one that the libraries link to: the host's, or the bundle's own.

    A core among the bundle's `signed` files has grown by its signature.
    """
    if not host.traits.in_catalog:
        host = msgspec.structs.replace(host, kind=manifest.host.kind)
    measured = msgspec.structs.asdict(checks.host_info(host, core, manifest.platform))
    for key, claimed in msgspec.structs.asdict(manifest.host).items():
        yield from differing(f"host.{key}", claimed, measured[key], "the core has")
    linked = provide.link_host(host)
    record = records.cores().get(linked.name) if manifest.platform == WINDOWS else None
    if core.tensorflow != linked.tensorflow:
        yield f"{core.name} is TensorFlow {core.tensorflow}, not {linked.tensorflow}."
    elif record and f"lib/{core.name}" not in signed and record.size != core.path.stat().st_size:
        yield f"{core.name} is not the core of {linked.name}, which has {record.size} bytes."


def against_files(manifest: Manifest, folder: Path) -> Iterator[str]:
    """What the link check takes on trust: that import libraries and op libraries are such."""
    for item in manifest.support:
        if item.file.endswith(".lib"):
            data = (folder / item.file).read_bytes()
            names_core = b"TF_Version\0" + manifest.host.core.encode() in data
            if manifest.kind != "core" or not (data.startswith(b"!<arch>\n") and names_core):
                yield f"{item.file} is not the import library of a core in the bundle."
    if manifest.platform == WINDOWS and manifest.libraries:
        names = [item.file for item in manifest.libraries] + [s.file for s in manifest.support]
        dlls = [folder / name for name in names if not name.endswith(".lib")]
        if not any(_imports(path, manifest.host.core) for path in dlls):
            yield "None of its DLLs imports a core, so none is an op library."


def _imports(path: Path, core: str) -> bool:
    with open_image(path, path.name) as image:
        return imports_a_core(image, core)


def against_imports(manifest: Manifest, folder: Path) -> Iterator[str]:
    """For DLLs that cannot be made again: each supporting one must be needed."""
    if manifest.platform != WINDOWS or manifest.kind == "core":
        return
    unneeded = {item.file.lower(): item.file for item in manifest.support}
    queue = [library.file for library in manifest.libraries]
    loaded = {file.lower() for file in manifest.guest.files} if manifest.guest else set()
    queue += [unneeded.pop(file) for file in loaded & unneeded.keys()]
    while queue:
        with open_image(folder / queue.pop()) as image:
            wanted = [f"lib/{dll.lower()}" for dll in image.wants(delayed=True)]
        queue += [unneeded.pop(file) for file in wanted if file in unneeded]
    yield from (f"No library needs {file}." for file in unneeded.values())


def against_names(manifest: Manifest, target: Target, folder: Path) -> Iterator[str]:
    """For DLLs that cannot be made again: one that registers an op holds its name."""
    # A user's own sources may put their names together.
    for library in manifest.libraries if target.folder.parent == RECIPES else ():
        data = (folder / library.file).read_bytes()
        if absent := [op for op in library.ops if op.encode() not in data]:
            yield other_ops(library.file, absent)


def against_ops(manifest: Manifest, ops: Mapping[str, Sequence[str]]) -> Iterator[str]:
    """A library that was never loaded may register more than is listed."""
    for library in manifest.libraries:
        listed, found = set(library.ops), set(ops.get(library.name, library.ops))
        if listed - found or (library.check != "link-checked" and found - listed):
            yield other_ops(library.file, sorted(listed ^ found))


def against_run(manifest: Manifest, report: RunReport) -> Iterator[str]:
    if failed := sorted(set(manifest.cases) - {case.name for case in report.passed}):
        yield f"These `cases` did not pass: {', '.join(failed)}."
    for library in manifest.libraries:
        if library.check == "run" and not report.ran(library.name):
            yield f"The `check` of {library.name} is run, but no op of it gave an answer."
