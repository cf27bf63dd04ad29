"""Faults that are not in any import table: formats, clashes, the JVM, paths and the processor."""

import re
from collections.abc import Iterable, Iterator, Sequence

from oplink.binary.identify import WINDOWS_X64
from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.rules import rules
from oplink.steps.doctor import advice
from oplink.steps.doctor.examine import File
from oplink.steps.doctor.findings import Finding, some
from oplink.steps.doctor.fit import Use
from oplink.steps.doctor.setting import CoreInUse, Java, Setting
from oplink.steps.libraries import library_name
from oplink.steps.redirect import REDIRECT_FILE
from oplink.steps.supply import catalog_targets, library_ops

USES_TENSORFLOW = ("core", "python-core", "op-library", "binding")
JAVA_FIX = "Install a 64-bit x86 JDK for Windows, and point JAVA_HOME at it."
ENCODING_FIX = "Start Java with -Dfile.encoding=UTF-8, use JDK 18 or later, or use an ASCII path."
_OTHER_PLATFORM = re.compile(
    r"(?i)[/\\](linux|darwin|macosx?|osx|android|win(dows)?-(x86|arm|arm64))(-\w+)*[/\\]"
)
_LAST_ANSI_JAVA = 17


def is_for_another_platform(file: File) -> bool:
    """Whether its bundle says so."""
    return file.place.bundle is not None and file.place.bundle.platform != WINDOWS


def unusable(files: Sequence[File], core: CoreInUse | None) -> Iterator[Finding]:
    groups: dict[tuple[object, ...], list[File]] = {}
    for file in files:
        if file.kind in ("foreign", "damaged") and _matters(file, files):
            groups.setdefault((file.place.archive, file.description), []).append(file)
    for group in groups.values():
        file, labels = group[0], tuple(file.label for file in group)
        who = file.label + (f" (with {len(group) - 1} more like it)" if group[1:] else "")
        if file.kind == "damaged":
            cause = f"{who} is {file.description}."
            yield Finding("damaged", cause, "Download or copy it again.", files=labels)
            continue
        names = {library_name(file.name) for file in group}
        recipes = (t.recipe.name for t in catalog_targets() if names & library_ops(t).keys())
        recipe = next(recipes, None)
        command = recipe and (
            advice.build_command(recipe, core, ()) if core else ("oplink", "build", recipe)
        )
        fix = "Use the file from a win_amd64 wheel or a windows-x86_64 package."
        if "LFS" in file.description:
            fix, command = "Fetch the real file, in its repository.", ("git", "lfs", "pull")
        yield Finding(
            "wrong-format",
            f"{who} is {file.description}, not a 64-bit x86 Windows DLL.",
            "Build the Windows libraries." if command and command[0] == "oplink" else fix,
            command or None,
            files=labels,
        )


def _matters(file: File, files: Sequence[File]) -> bool:
    """A package may hold other platforms' files beside those for Windows, and unrelated ones."""
    place = file.place
    if is_for_another_platform(file):
        return False
    if place.named or place.bundle:
        return True
    company = [
        f for f in files if (f.place.group or f.place.archive) == (place.group or place.archive)
    ]
    if not any(f.kind in USES_TENSORFLOW or f.place.bundle for f in company):
        return True
    inner = place.label.removeprefix(str(place.group or place.archive))
    if _OTHER_PLATFORM.search(inner) and not re.search("(?i)windows-x86_64", inner):
        return False
    return file.mentions_tensorflow or rules().is_core(file.name) or file.name.endswith(".so")


def clashes(setting: Setting) -> Iterator[Finding]:
    cores: dict[object, list[File]] = {}
    copies: dict[object, list[File]] = {}
    for file in setting.files:
        if file.kind == "core":
            cores.setdefault(file.place.group, []).append(file)
        elif file.kind == "op-library":
            copies.setdefault((file.place.group, file.catalog or file.fingerprint), []).append(file)
    for group in cores.values():
        if any(setting.beside(core, REDIRECT_FILE) for core in group):
            # The redirect hands legacy TF Java's calls to the bundle's core.
            group = [core for core in group if not CoreInUse.of_file(core).is_legacy_java]
        if group[1:]:
            yield Finding(
                "two-cores",
                f"There are {len(group)} cores, and a process can use only one. Ops that register "
                'in one are unknown to the other ("Cannot parse OpList").',
                "Keep the one that your binding came with, and remove the rest.",
                details=tuple(f"{core.label}: {core.description}" for core in group),
                files=tuple(core.label for core in group),
            )
    for group in (group for group in copies.values() if group[1:]):
        labels = tuple(file.label for file in group)
        yield Finding(
            "two-copies",
            f"There are {len(group)} copies of one op library. Loading two registers its ops "
            'twice ("Multiple OpKernel registrations match").',
            "Keep one, and remove the rest.",
            details=some(labels),
            files=labels,
        )


def java_findings(java: Java, files: Iterable[File]) -> Iterator[Finding]:
    files = list(files)
    if java.identity != WINDOWS_X64 and not any(map(is_for_another_platform, files)):
        cause = f"The JVM in {java.home} is {java.identity}, and TensorFlow needs a 64-bit x86 one"
        yield Finding("java-not-64-bit", f"{cause} for Windows.", JAVA_FIX, files=(str(java.home),))
    if (java.version or 0) > _LAST_ANSI_JAVA:
        return
    libraries = [f for f in files if f.kind == "op-library" and not f.place.archive]
    if odd := tuple(f.label for f in libraries if not f.place.source.isascii()):
        yield non_ascii_path(str(next(f.place.source for f in libraries if f.label in odd)), odd)
    for file in libraries:
        if file.place.named and not file.place.path.is_absolute():
            yield relative_path(file.label, file.place.source)


def non_ascii_path(path: str, labels: tuple[str, ...] = ()) -> Finding:
    cause = (
        f"The path {path} is not ASCII. JDK 17 and older hand it to TensorFlow in the ANSI code "
        'page, TensorFlow reads it as UTF-8, and so the library is "not found".'
    )
    return Finding("path", cause, ENCODING_FIX, files=labels)


def relative_path(path: str, absolute: str = "") -> Finding:
    cause = (
        f"The path {path} is relative. TensorFlow loads a library in a way that Windows defines "
        'for absolute paths only, so it can be "not found" though it is there.'
    )
    fix = f"Give loadLibrary the absolute path{f': {absolute}' if absolute else '.'}"
    return Finding("path", cause, fix, files=(path,))


def avx_finding(core: CoreInUse, uses: Sequence[Use]) -> Finding:
    cause = (
        f"The code of {core} is compiled for AVX, and the processor has none. "
        "It stops with 0xC000001D (illegal instruction)."
    )
    bindings = [use for use in uses if use.core is core and use.file.kind == "binding"]
    # What this core lacks too, the program cannot have been calling.
    called = {name for use in bindings for name in set(use.symbols).difference(use.missing)}
    called &= records.symbols().keys()
    other = advice.nearest_core(core.tensorflow, called, avx=False)
    details: tuple[str, ...] = ()
    if _is_java(core, bindings):
        fix = "No other core can stand in for a Java host's: use a processor with AVX"
        fix += ", or the C API of this core, which needs none." if other else "."
    elif other:
        fix = f"Replace it with the core of TensorFlow {other.tensorflow}, which needs no AVX"
        fix += f" and has the {len(called)} entry points that are called." if called else "."
    else:
        fix = (
            "No core without AVX has every entry point that the binding declares. Use a newer "
            "binding or a processor with AVX, or one of the above if you call nothing it lacks."
        )
        details = advice.near_misses(called)
    labels = (core.file.label,) if core.file else ()
    return Finding("no-avx", cause, fix, advice.core_command(other), details, labels)


def _is_java(core: CoreInUse, bindings: Sequence[Use]) -> bool:
    named = core.host.kind if core.host and core.is_named_host else None
    return (
        named in ("tfjava", "djl")
        or core.is_legacy_java
        or any(name.startswith("Java_") for use in bindings for name in use.file.exports)
    )
