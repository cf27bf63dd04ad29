"""Relinking a user's own DLLs, wheels and folders."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from oplink import files
from oplink.binary.identify import is_archive
from oplink.binary.pe import Image
from oplink.catalog.rules import rules
from oplink.errors import InputError, OplinkError, UsageError
from oplink.hosts.cores import Core
from oplink.linking.binary_patches import patched
from oplink.linking.libraries import (
    Binary,
    imports_a_core,
    is_python_extension,
    library_names,
    needed_by,
)
from oplink.linking.linkcheck import Unresolved, meets_old_runtime, refusal, unresolved
from oplink.linking.relink import relink

_SUFFIXES = (".so", ".dll", ".pyd")


@dataclass(frozen=True)
class Written:
    origin: str
    path: Path
    rules: tuple[str, ...]
    """What was changed, besides the name of the core."""
    has_ops: bool
    """False for a DLL that an op library only needs."""


@dataclass(frozen=True)
class RelinkReport:
    written: tuple[Written, ...]
    errors: tuple[OplinkError, ...]
    """What `keep_going` skipped."""


def relink_files(
    inputs: Sequence[Path], core: Core, out: Path, *, keep_going: bool = False
) -> RelinkReport:
    """Write a checked DLL for each op library among the inputs, or nothing at all."""
    errors: list[OplinkError] = []
    binaries = read_binaries(inputs, core.name, out, errors)
    libraries = [binary for binary in binaries if _is_op_library(binary, core)]
    others = [binary for binary in binaries if binary not in libraries]
    libraries = _without_earlier_outputs(libraries, core, out)
    support = needed_by((library.image for library in libraries), others)
    for binary in others:
        if binary not in support and Path(binary.origin) in inputs:
            errors.append(_not_an_op_library(binary))
    if not libraries and not errors:
        where = ", ".join(map(str, inputs))
        errors.append(InputError(f"There is no op library in {where}.", "Give a win_amd64 wheel."))

    named = library_names([library.origin for library in libraries])
    names = {library: f"{named[library.origin]}.dll" for library in libraries}
    names |= {binary: binary.file_name for binary in support}
    _require_distinct(names, core)
    renames = {binary.file_name.lower(): name for binary, name in names.items()}
    with core.open() as core_image:
        results = {b: relink(b.image, core_image, core.name, renames) for b in names}
        images = {names[binary].lower(): result.image for binary, result in results.items()}
        if failures := _drop_unloadable(images, core, core_image):
            errors.append(refusal(failures, core))
    fitting = [binary for binary in names if names[binary].lower() in images]
    if errors and not (keep_going and fitting):
        rest = "Nothing was written; --keep-going writes the rest." if fitting else ""
        raise type(errors[0])(errors[0].cause, f"{errors[0].fix}\n{rest}".strip())

    outputs, written = {}, []
    for binary in fitting:
        path, result = out / names[binary], results[binary]
        outputs[path], cures = patched(bytes(result.image.data), binary.origin)
        rebinds = (rule.in_words for rule in result.rebinds)
        written.append(Written(binary.origin, path, (*rebinds, *cures), binary in libraries))
    _write_all(outputs, binaries)
    return RelinkReport(tuple(written), tuple(errors))


def _is_op_library(binary: Binary, core: Core) -> bool:
    return imports_a_core(binary.image, core.name) and not is_python_extension(binary.image)


def _without_earlier_outputs(libraries: list[Binary], core: Core, out: Path) -> list[Binary]:
    """Where `out` is among the inputs, it may hold what a run before this one wrote."""
    linked = [
        binary
        for binary in libraries
        if Path(binary.origin).parent.resolve() == out.resolve()
        and binary.file_name.endswith(".dll")
        and not binary.file_name.startswith("_")
        and any(imported.dll == core.name for imported in binary.image.imports)
    ]
    planned = library_names([binary.origin for binary in libraries if binary not in linked])
    earlier = [binary for binary in linked if binary.file_name[:-4] in planned.values()]
    return [binary for binary in libraries if binary not in earlier]


def _not_an_op_library(binary: Binary) -> InputError:
    why = "is a Python extension" if is_python_extension(binary.image) else "imports no TF core"
    return InputError(f"{binary.origin} {why}, so it is not an op library.", "Leave it out.")


def read_binaries(
    inputs: Sequence[Path], core_name: str, out: Path, errors: list[OplinkError]
) -> list[Binary]:
    found: dict[tuple[str, bytes], Binary] = {}
    for path in inputs:
        try:
            for origin, data in _read(path, core_name, out):
                try:
                    binary = Binary(origin, Image(data, origin))
                    _ = binary.image.imports, binary.image.forwarders
                except InputError as error:
                    errors.append(error)
                else:
                    found.setdefault((binary.file_name, data), binary)
        except InputError as error:
            errors.append(error)
    return list(found.values())


def _read(path: Path, core_name: str, out: Path) -> Iterator[tuple[str, bytes]]:
    def wanted(name: str) -> bool:
        file = name.rpartition("/")[2].lower()
        is_core = rules().is_core(file) or file == core_name.lower()
        # macOS puts a `._` file of attributes beside each file that it zips or copies.
        return file.endswith(_SUFFIXES) and not is_core and not file.startswith("._")

    if path.is_dir():
        earlier = out.resolve()
        for file in sorted(inner / name for inner, _, names in files.tree(path) for name in names):
            is_output = file.parent != path and file.parent.resolve() == earlier
            if wanted(file.name) and file.is_file() and not is_output:
                yield file.as_posix(), file.read_bytes()
    elif is_archive(path):
        from oplink.cache import archives

        with archives.open_zip(path) as archive:
            for member in filter(wanted, archives.member_names(archive)):
                yield f"{path.name}/{member}", archive.read(member)
    else:
        yield path.as_posix(), path.read_bytes()


def _require_distinct(names: dict[Binary, str], core: Core) -> None:
    counts = Counter(name.casefold() for name in (*names.values(), core.name))
    for name in names.values():
        if counts[name.casefold()] > 1:
            clash = " and ".join(b.origin for b in names if names[b].lower() == name.lower())
            raise InputError(f"{clash} would clash as {name}.", "Rename one, or relink them apart.")


def _drop_unloadable(
    images: dict[str, Image], core: Core, core_image: Image
) -> list[tuple[Image, list[Unresolved]]]:
    """Remove what Windows would refuse, and then whatever needed that."""
    old_runtime = meets_old_runtime(core)
    failures: list[tuple[Image, list[Unresolved]]] = []
    while True:
        providers = images | {core.name.lower(): core_image}
        found = {n: unresolved(i, providers, old_runtime=old_runtime) for n, i in images.items()}
        if not any(found.values()):
            return failures
        failures += [(images.pop(name), problems) for name, problems in found.items() if problems]


def _write_all(outputs: dict[Path, bytes], inputs: Sequence[Binary]) -> None:
    sources = [path for binary in inputs if (path := Path(binary.origin)).exists()]
    changed = {p: data for p, data in outputs.items() if not p.is_file() or p.read_bytes() != data}
    for path in changed:
        if path.is_dir() or (path.exists() and any(map(path.samefile, sources))):
            what = "a folder" if path.is_dir() else "an input, and inputs are never changed"
            fix = "Give another --out, or delete it if an earlier run wrote it."
            raise UsageError(f"{path} is {what}.", fix)
    with ExitStack() as stack:
        for path, data in changed.items():
            stack.enter_context(files.replacing(path)).write_bytes(data)
