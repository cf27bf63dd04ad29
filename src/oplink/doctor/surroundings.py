"""Faults that are not in any import table: formats, clashes, the JVM, paths and the processor."""

import re
from collections.abc import Iterable, Iterator, Sequence

from oplink.binary.identify import WINDOWS_X64
from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.rules import rules
from oplink.doctor import advice
from oplink.doctor.examine import File
from oplink.doctor.findings import Command, Finding, some
from oplink.doctor.fit import Use
from oplink.doctor.setting import CoreInUse, Java, Setting
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.linking.libraries import library_name
from oplink.models.offers import catalog_targets, library_ops

USES_TENSORFLOW = ("core", "python-core", "op-library", "binding")
JAVA_FIX = "Install a 64-bit x86 JDK for Windows, and point JAVA_HOME at it."
ENCODING_FIX = "Start Java with -Dfile.encoding=UTF-8, use JDK 18 or later, or use an ASCII path."
_OTHER_PLATFORM = re.compile(
    r"(?i)[/\\](linux|darwin|mac|macosx?|osx|android|win(dows)?-(x86|arm|arm64))(-\w+)*[/\\]"
)
_UNIX = ("elf", "macho")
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
        fix = "Use the file from a win_amd64 wheel or a windows-x86_64 package."
        command: Command | None = None
        if file.format == "lfs":
            fix, command = "Fetch the real file, in its repository.", ("git", "lfs", "pull")
        elif build := _windows_build(group, core):
            fix, command = "Build the Windows libraries.", build
        cause = f"{who} is {file.description}, not a 64-bit x86 Windows DLL."
        yield Finding("wrong-format", cause, fix, command, files=labels)


def _windows_build(files: Sequence[File], core: CoreInUse | None) -> Command | None:
    """Of the recipe that has the most of these libraries."""
    names = {library_name(file.name) for file in files}
    held = {(t.recipe.name, frozenset(names & library_ops(t).keys())) for t in catalog_targets()}
    most = max(len(libraries) for _, libraries in held)
    recipes = sorted((recipe, sorted(found)) for recipe, found in held if len(found) == most > 0)
    named = [one for one in recipes if one[0].rpartition("-")[2] in files[0].label]
    commands = (advice.build_command(recipe, core, (), found) for recipe, found in named or recipes)
    return next(filter(None, commands), None)


def _matters(file: File, files: Sequence[File]) -> bool:
    """A package may hold other platforms' files beside those for Windows, and unrelated ones."""
    place = file.place
    if is_for_another_platform(file):
        return False
    if place.named or place.bundle:
        return True
    inner = place.label.removeprefix(str(place.group or place.archive))
    for_windows = re.search(r"(?i)(?<!dar)win(dows)?-(x86_64|x64)", inner)
    if file.format in _UNIX and not for_windows and _serves_several_systems(file, files):
        return False
    company = [f for f in files if f.place.group == place.group]
    if place.in_jar and place.group and file.kind == "foreign" and not file.mentions_tensorflow:
        return False
    if not any(f.kind in USES_TENSORFLOW or f.place.bundle for f in company):
        return True
    if _OTHER_PLATFORM.search(inner) and not for_windows:
        return False
    return file.mentions_tensorflow or rules().is_core(file.name) or file.name.endswith(".so")


def _serves_several_systems(file: File, files: Sequence[File]) -> bool:
    """Whether it is in a jar or NuGet package that picks each system's own files."""
    archive = file.place.archive
    if archive is None or archive.suffix.lower() not in (".jar", ".nupkg"):
        return False
    return len({f.format for f in files if f.place.archive == archive} & {"pe", *_UNIX}) > 1


def unix_only(files: Sequence[File]) -> Iterator[str]:
    """A note on each package whose libraries for TensorFlow are for other systems only."""
    served = {file.place.archive for file in files if file.kind in USES_TENSORFLOW}
    lacking = dict.fromkeys(
        file.place.archive
        for file in files
        if file.mentions_tensorflow and _serves_several_systems(file, files)
    )
    for archive in (archive for archive in lacking if archive not in served):
        yield f"{archive} has TensorFlow's libraries for Linux or macOS, and none for Windows."


def python_extensions(files: Sequence[File], core: CoreInUse | None) -> Iterator[Finding]:
    """A wheel has some beside its op libraries. One that is meant for a core is a mistake."""
    of_a_wheel = any(f.kind != "python-extension" and _needs_pythons_core(f) for f in files)
    of_a_wheel |= any(file.kind == "python-core" for file in files)
    for file in (file for file in files if core and file.kind == "python-extension"):
        if file.place.named or (_needs_pythons_core(file) and not of_a_wheel):
            yield Finding(
                "python-extension",
                f"{file.label} is {file.description}, not an op library. Only Python can load it, "
                f"and {core} cannot.",
                "Leave it out: a model needs only op libraries. `oplink needs MODEL` names them.",
                files=(file.label,),
            )


def _needs_pythons_core(file: File) -> bool:
    return any(dll.lower() in rules().python_cores for dll in file.wants)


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
    return (
        bool(core.host and core.is_named_host and core.host.traits.java_main)
        or core.is_legacy_java
        or any(name.startswith("Java_") for use in bindings for name in use.file.exports)
    )
