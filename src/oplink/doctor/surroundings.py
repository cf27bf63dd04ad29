"""Faults that are not in any import table: formats, clashes, the JVM, paths and the processor."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from oplink.binary.identify import WINDOWS_X64
from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.rules import rules
from oplink.doctor import advice
from oplink.doctor.advice import Advice, Lack
from oplink.doctor.examine import USES_TENSORFLOW, File, named_first
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding, distinct, grouped, some
from oplink.doctor.fit import Use
from oplink.doctor.setting import CoreInUse, Java, Setting
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.linking.libraries import library_name

_OTHER_PLATFORM = re.compile(
    r"(?i)[/\\](linux|darwin|mac|macosx?|osx|android|win(dows)?-(x86|arm|arm64))(-\w+)*[/\\]"
)
_UNIX = ("elf", "macho")
_NOT_FOR_INFERENCE = {"TF_AddGradientsWithPrefix", "TF_GraphDebugString"}
_LAST_ANSI_JAVA = 17


def is_for_another_platform(file: File) -> bool:
    """Whether its bundle says so."""
    return file.place.bundle is not None and file.place.bundle.platform != WINDOWS


def unusable(files: Sequence[File], user: Facts) -> Iterator[Finding]:
    unfit = (f for f in files if f.kind in ("foreign", "damaged") and _matters(f, files))
    for group in grouped(unfit, lambda file: (file.place.archive, file.description)):
        file, labels = group[0], tuple(file.label for file in group)
        cause = f"{named_first(labels)} is {file.description}"
        if file.kind == "damaged":
            yield Finding("damaged", f"{cause}.", "Download or copy the file again.", files=labels)
            continue
        offer = Advice("Use the file from a win_amd64 wheel or a windows-x86_64 package.")
        lack = Lack.of_files({library_name(one.name) for one in group}, file.label)
        if file.format == "lfs":
            offer = Advice("Fetch the real file, in its repository.", ("git", "lfs", "pull"))
        elif lack.recipes and (built := advice.obtain(lack, user)).command:
            offer = built
        cause += ", not a 64-bit x86 Windows DLL."
        yield Finding("wrong-format", cause, *offer, labels)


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
    lacking = (f for f in files if f.mentions_tensorflow and f.place.archive not in served)
    for archive in distinct(f.place.archive for f in lacking if _serves_several_systems(f, files)):
        yield f"{archive} has TensorFlow's libraries for Linux or macOS, and none for Windows."


def python_extensions(files: Sequence[File], core: CoreInUse | None) -> Iterator[Finding]:
    """A wheel has some beside its op libraries. One that is meant for a core is a mistake."""
    of_a_wheel = any(f.kind != "python-extension" and _needs_pythons_core(f) for f in files)
    of_a_wheel |= any(file.kind == "python-core" for file in files)
    for file in (f for f in files if core and not core.is_python and f.kind == "python-extension"):
        if file.place.named or (_needs_pythons_core(file) and not of_a_wheel):
            cause = f"{file.label} is {file.description}, not an op library. "
            cause += f"Only Python can load it, and {core} cannot."
            fix = "Leave the file out. `oplink needs MODEL` names the libraries that a model needs."
            yield Finding("python-extension", cause, fix, files=(file.label,))


def _needs_pythons_core(file: File) -> bool:
    return any(dll.lower() in rules().python_cores for dll in file.wants)


def clashes(setting: Setting) -> Iterator[Finding]:
    for group in grouped(setting.of_kind("core"), lambda file: file.place.group):
        if any(setting.beside(core, REDIRECT_FILE) for core in group):
            # The redirect hands legacy TF Java's calls to the bundle's core.
            group = [core for core in group if not setting.core_of(core).is_legacy_java]
        if group[1:]:
            yield Finding(
                "two-cores",
                f"There are {len(group)} cores, and a process can use only one. Ops that register "
                'in one are unknown to the other ("Cannot parse OpList").',
                "Keep the core that your binding came with, and remove the rest.",
                details=tuple(f"{core.label}: {core.description}" for core in group),
                files=tuple(core.label for core in group),
            )
    libraries = setting.of_kind("op-library")
    copies = grouped(libraries, lambda file: (file.place.group, file.catalog or file.fingerprint))
    for group in (group for group in copies if group[1:]):
        labels = tuple(file.label for file in group)
        yield Finding(
            "two-copies",
            f"There are {len(group)} copies of one op library. Loading two registers its ops "
            'twice ("Multiple OpKernel registrations match").',
            "Keep one copy, and remove the rest.",
            details=some(labels),
            files=labels,
        )


def java_findings(java: Java, files: Sequence[File]) -> Iterator[Finding]:
    if java.identity != WINDOWS_X64 and not any(map(is_for_another_platform, files)):
        cause = f"The JVM in {java.home} is {java.identity}, and not a 64-bit x86 JVM for Windows."
        yield replace(advice.stated("java-32-bit", Facts()), cause=cause, files=(str(java.home),))
    if (java.version or 0) > _LAST_ANSI_JAVA:
        return
    libraries = [f.place for f in files if f.kind == "op-library" and not f.place.archive]
    if odd := [one for one in libraries if not one.source.isascii()]:
        found = advice.stated("non-ascii-path", Facts(), path=odd[0].source)
        yield replace(found, files=tuple(one.label for one in odd))
    for one in (one for one in libraries if one.named and not one.path.is_absolute()):
        found = advice.stated("relative-path", Facts(), path=one.label, absolute=f": {one.source}")
        yield replace(found, files=(one.label,))


def guest_avx_finding(guest: File) -> Finding:
    cause = f"{guest.label} is {guest.description} that needs AVX, and the processor has none."
    fix = "Use a processor with AVX, or a model without the guest's ops; other ops still run."
    return Finding("no-avx", cause, fix, files=(guest.label,))


def avx_finding(core: CoreInUse, uses: Sequence[Use], user: Facts) -> Finding:
    cause = (
        f"The code of {core} is compiled for AVX, and the processor has none. "
        "It stops with 0xC000001D (illegal instruction)."
    )
    bindings = [use for use in uses if use.core is core and use.file.kind == "binding"]
    # What this core lacks too, the program cannot have been calling.
    called = {name for use in bindings for name in set(use.symbols).difference(use.missing)}
    called &= records.symbols().keys()
    called |= advice.old_strings({name for use in bindings for name in use.symbols})
    # .NET looks a function up at its first call, and running a model calls neither of these.
    managed = all(use.file.language == "dotnet" for use in bindings)
    spared = called & _NOT_FOR_INFERENCE if managed else set()
    whole = advice.cores(user, called, avx=False)
    other = advice.nearest(whole or advice.cores(user, called - spared, avx=False), core.tensorflow)
    command = advice.core_command(other, user)
    details: tuple[str, ...] = ()
    if other and not whole:
        fix = (
            f"Use the core of TensorFlow {other.tensorflow} in its place, which needs no AVX. It "
            f"lacks {' and '.join(sorted(spared))}, which running a model does not call. Check "
            f"your model's ops with `oplink needs MODEL --host {other.name}`."
        )
    elif other:
        fix = f"Use the core of TensorFlow {other.tensorflow}, which needs no AVX"
        fix += f" and has the {len(called)} entry points that are called." if called else "."
    elif details := advice.near_misses(called, user):
        fix = (
            "Use a newer binding or a processor with AVX, or a listed core if you call nothing "
            "that it lacks. No core without AVX has every entry point that the binding declares."
        )
    else:
        stated = advice.stated("no-avx", user)
        fix, command = stated.fix, stated.command
    labels = (core.file.label,) if core.file else ()
    return Finding("no-avx", cause, fix, command, details, labels)
