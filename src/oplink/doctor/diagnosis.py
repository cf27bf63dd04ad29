"""`oplink doctor`: examine files, pair each with its core, and gather the findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Literal

from msgspec import Struct

from oplink.cache.store import Cache
from oplink.catalog import records
from oplink.catalog.hosts import minor
from oplink.doctor import advice, dependencies, fit, outdated, surroundings
from oplink.doctor.examine import USES_TENSORFLOW, File, Role, examine
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding, distinct, ordered
from oplink.doctor.fit import Use
from oplink.doctor.messages import recognise
from oplink.doctor.scan import scan
from oplink.doctor.setting import Setting, read_java
from oplink.errors import InputError
from oplink.projects.recognise import host_of


class FileInfo(Struct, frozen=True):
    path: str
    kind: Role
    description: str
    tensorflow: tuple[str, ...]
    needs_avx: bool | None
    host: str | None = None
    """The catalog's host whose core this is."""


class DoctorReport(Struct, frozen=True):
    """What `oplink doctor --json` prints. Readers must ignore keys that they do not know."""

    format: Literal[1]
    ok: bool
    findings: tuple[Finding, ...]
    files: tuple[FileInfo, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Question:
    inputs: Sequence[Path] = ()
    message: str | None = None
    given: Facts = field(default_factory=Facts)
    core: Path | None = None
    java: Path | None = None
    system: tuple[Path, ...] | None = None
    has_avx: bool | None = None


def diagnose(question: Question, cache: Cache) -> DoctorReport:
    findings: list[Finding] = []
    notes: list[str] = []
    described: list[FileInfo] = []
    user = question.given
    if question.inputs or question.core or question.java or question.message is None:
        java = read_java(question.java) if question.java else None
        with cache.scratch() as scratch:
            files = [examine(place) for place in scan(question.inputs, scratch)]
            core = _given_core(question.core, files, scratch) if question.core else None
            setting = Setting(files, user, cache, core, java, question.system)
            findings += ordered(_check(setting, question.has_avx, notes))
            described += _described(setting)
            user = setting.user(setting.only_core())
            notes += _hosts_of_jars(question.inputs, setting)
    if question.message is not None:
        findings += chain(*recognise(question.message, user, notes).values())
    elif not question.inputs:
        notes.append("No op library was named, so none was checked.")
    return DoctorReport(1, not findings, distinct(findings), tuple(described), distinct(notes))


def _given_core(path: Path, files: list[File], scratch: Path) -> File:
    known = {file.place.path.resolve(): file for file in files}
    found = [known.get(place.path.resolve()) or examine(place) for place in scan([path], scratch)]
    if cores := [file for file in found if file.kind == "core"]:
        return cores[0]
    python = next((file for file in found if file.kind == "python-core"), None)
    raise InputError(
        f"--core needs a Windows core, and {(python or found[0]).label} is "
        f"{(python or found[0]).description}.",
        f"Make a standalone one with: oplink core {minor(python.tensorflow[0])}"
        if python
        else "Give the host's tensorflow_cc.dll or tensorflow.dll, or the jar that holds it.",
    )


def _described(setting: Setting) -> Iterator[FileInfo]:
    listed = [f for f in setting.files if f.place.named or f.kind in USES_TENSORFLOW]
    bundled = [file for file in setting.files if file.place.bundle]
    for file in distinct(filter(None, [*listed, *bundled, setting.core_file])):
        host = setting.core_of(file).host if file.kind == "core" else None
        facts = file.label, file.kind, file.description, file.tensorflow, file.needs_avx
        yield FileInfo(*facts, host.name if host else None)


def _hosts_of_jars(inputs: Sequence[Path], setting: Setting) -> Iterator[str]:
    """Of the jars that were named and hold no Windows core, such as one for Linux."""
    with_core = {file.place.archive for file in setting.of_kind("core")}
    for path in (path for path in inputs if path.suffix.lower() == ".jar" and path.is_file()):
        if path not in with_core and (host := host_of(path)):
            yield f"{path} is a part of {host.name}."


def _check(setting: Setting, has_avx: bool | None, notes: list[str]) -> Iterator[Finding]:
    files, user = setting.files, setting.user(setting.named_core())
    yield from surroundings.unusable(files, user)
    yield from surroundings.clashes(setting)
    yield from surroundings.python_extensions(files, setting.only_core())
    if setting.java:
        yield from surroundings.java_findings(setting.java, files)

    uses: list[Use] = []
    missing: list[tuple[str, dependencies.Chain]] = []
    for file in distinct(filter(None, [*files, setting.core_file])):
        if file.kind in USES_TENSORFLOW or (file.kind == "other" and file.place.named):
            walk = dependencies.Walk(file, setting.core_met_by(file), setting)
            yield from walk.findings()
            missing += walk.missing
            for dll, symbols in () if file.kind.endswith("core") else walk.of_core.items():
                uses.append(_settled(Use(file, dll, tuple(symbols), walk.core), setting))
    yield from dependencies.missing_dlls(missing, setting)
    yield from fit.library_findings([use for use in uses if use.file.kind != "binding"], setting)
    yield from outdated.findings(uses)
    for use in (use for use in uses if use.file.kind == "binding"):
        yield from fit.binding_findings(use, setting)
    for file in () if uses or user.language == "python" else setting.of_kind("python-core"):
        if file.place.named or not setting.named_core():
            yield _python_core(file, user)

    in_use = [setting.named_core(), *(use.core for use in uses)]
    for core in distinct(filter(None, [*in_use, *map(setting.core_of, setting.of_kind("core"))])):
        if core.needs_avx and has_avx is False:
            yield surroundings.avx_finding(core, uses, setting.user(core))
        elif core.needs_avx:
            notes.append(f"{core} needs a processor with AVX.")
        if core.file is None:
            notes.append(f"{core} is not in the cache, so the records of its version answered.")
    for guest in (file for file in setting.of_kind("other") if file.needs_avx):
        if has_avx is False:
            yield surroundings.guest_avx_finding(guest)
        else:
            notes.append(f"The guest core {guest.label} needs a processor with AVX.")
    notes += _limits(setting, uses)


def _settled(use: Use, setting: Setting) -> Use:
    """Download the host's core only if the records cannot judge the file, or name no fix."""
    core, file = use.core, use.file
    if core and core.host and core.file is None and not file.place.bundle:
        misfit = core.is_legacy_java or (use.versions and core.minor not in use.versions)
        unknown = any(name not in records.symbols() for name in use.symbols)
        needs_relink = use.dll != core.name and file.kind != "binding"
        if not misfit and (not file.catalog if needs_relink else unknown):
            return replace(use, core=setting.core_of_host(core.host, download=True))
    return use


def _python_core(file: File, user: Facts) -> Finding:
    cause = f"{file.label} is {file.description}. No other language can load it."
    command = advice.core_command(advice.nearest(advice.cores(user), file.tensorflow[0]), user)
    fix = "Make a standalone core." if command else "Use the core of your host's own jar."
    return Finding("python-core", cause, fix, command, files=(file.label,))


def _limits(setting: Setting, uses: Sequence[Use]) -> Iterator[str]:
    """What was not checked."""
    if any(use.core is None for use in uses):
        yield "No core was given or found, so no symbol was checked: add --host or --core."
    for file in filter(surroundings.is_for_another_platform, setting.files):
        if bundle := file.place.bundle:
            yield f"{bundle.name} is not for Windows; `oplink verify` checks it."
    yield from surroundings.unix_only(setting.files)
    for file in setting.of_kind("python-extension"):
        if file.place.named:
            yield f"{file.label} loads only in Python, and its imports were not checked."
    if setting.system is None and any(file.wants for file in setting.files):
        yield "This is not Windows, so the VC runtime is taken as installed; --system checks it."
    if setting.files and setting.files == setting.of_kind("other"):
        yield "None of these files uses TensorFlow."
