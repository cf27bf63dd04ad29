"""`oplink doctor`: examine files, pair each with its core, and gather the findings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Literal

from msgspec import Struct

from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host, minor
from oplink.catalog.rules import rules
from oplink.doctor import advice, dependencies, fit, outdated, surroundings
from oplink.doctor.examine import File, Location, Role, examine
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding, ordered
from oplink.doctor.fit import Use
from oplink.doctor.messages import recognise
from oplink.doctor.scan import scan
from oplink.doctor.setting import CoreInUse, Setting, read_java
from oplink.errors import InputError
from oplink.hosts import provide
from oplink.hosts.redirect import REDIRECT_FILE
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
            setting = Setting(files, user, java, question.system, question.has_avx)
            cores = _Cores(setting, cache, user.host, _given_core(question, files, scratch))
            findings += _check(setting, cores, notes)
            listed = [f for f in files if f.place.named or f.kind in surroundings.USES_TENSORFLOW]
            listed += [f for f in files if f not in listed and f.place.bundle]
            listed += [cores.file] if cores.file and cores.file not in listed else []
            described = [_described(file, cores) for file in listed]
            user = setting.user(cores.only())
            notes += _hosts_of_jars(question.inputs, files)
    found = list(ordered(findings))
    if question.message is not None:
        found += chain(*recognise(question.message, user, notes).values())
    elif not question.inputs:
        notes.append("No op library was named, so none was checked.")
    return DoctorReport(
        format=1,
        ok=not found,
        findings=tuple(dict.fromkeys(found)),
        files=tuple(described),
        notes=tuple(dict.fromkeys(notes)),
    )


def _given_core(question: Question, files: list[File], scratch: Path) -> File | None:
    if question.core is None:
        return None
    known = {file.place.path.resolve(): file for file in files}
    places = scan([question.core], scratch)
    found = [known.get(place.path.resolve()) or examine(place) for place in places]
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


@dataclass
class _Cores:
    """Finds the core that each file will meet."""

    setting: Setting
    cache: Cache
    host: Host | None
    file: File | None
    _made: dict[File | str, CoreInUse] = field(default_factory=dict)

    def given(self) -> CoreInUse | None:
        if self.file:
            return self.of_file(self.file)
        return self.of_host(self.host) if self.host else None

    def only(self) -> CoreInUse | None:
        """The one that was given, or else the only one among the files."""
        found = [file for file in self.setting.files if file.kind == "core"]
        return self.given() or (self.of_file(found[0]) if len(found) == 1 else None)

    def of_file(self, file: File) -> CoreInUse:
        if file not in self._made:
            self._made[file] = CoreInUse.of_file(file)
        return self._made[file]

    def of_host(self, host: Host, *, download: bool = False) -> CoreInUse:
        """The real core if the cache has it; else the records, unless `download`."""
        made = self._made.get(host.name)
        if made is None or (download and made.file is None):
            cached = not self.cache.missing_bytes([host.archives[WINDOWS]])
            if download or cached or host.name not in records.cores():
                path = provide.own_core(host, self.cache).path
                made = CoreInUse.of_file(examine(Location(path, str(path))), host)
            else:
                made = CoreInUse.of_records(host)
            self._made[host.name] = made
        return made

    def met_by(self, file: File) -> CoreInUse | None:
        core = self.given() or self._nearby(file)
        if core and core.is_legacy_java and self.setting.beside(file, REDIRECT_FILE):
            own = self.setting.beside(file, "tensorflow.dll")
            if own and own.kind == "core" and minor(own.tensorflow[0]) == core.minor:
                return self.of_file(own)
        return core

    def _nearby(self, file: File) -> CoreInUse | None:
        place, imported = file.place, {dll.lower() for dll in file.wants}
        beside = (
            self.setting.beside(file, dll) for dll in sorted(imported) if rules().is_core(dll)
        )
        cores = [core for core in (*beside, *self.setting.files) if core and core.kind == "core"]
        if place.bundle:  # another bundle's core is not this one's
            cores = [c for c in cores if not c.place.bundle or c.place.group == place.group]
        # A wheel of TensorFlow 1 that is named alone is asked about for other languages.
        apart = (
            c for c in self.setting.files if not place.archive or c.place.archive != place.archive
        )
        cores = cores or [
            c for c in apart if c.kind == "python-core" and c.name.lower() in imported
        ]
        cores.sort(key=lambda c: (c.name.lower() not in imported, c.place.group != place.group))
        if cores:
            return self.of_file(cores[0])
        host = lookup.hosts().get(place.bundle.host.name) if place.bundle else None
        return self.of_host(host) if host else None


def _described(file: File, cores: _Cores) -> FileInfo:
    host = cores.of_file(file).host if file.kind == "core" else None
    name = host.name if host else None
    return FileInfo(file.label, file.kind, file.description, file.tensorflow, file.needs_avx, name)


def _hosts_of_jars(inputs: Sequence[Path], files: Sequence[File]) -> Iterator[str]:
    """Of the jars that were named and hold no Windows core, such as one for Linux."""
    with_core = {file.place.archive for file in files if file.kind == "core"}
    for path in (path for path in inputs if path.suffix.lower() == ".jar" and path.is_file()):
        if path not in with_core and (host := host_of(path)):
            yield f"{path} is a part of {host.name}."


def _check(setting: Setting, cores: _Cores, notes: list[str]) -> Iterator[Finding]:
    files = setting.files
    yield from surroundings.unusable(files, setting.user(cores.given()))
    yield from surroundings.clashes(setting)
    yield from surroundings.python_extensions(files, cores.only())
    if setting.java:
        yield from surroundings.java_findings(setting.java, files)

    uses: list[Use] = []
    missing: list[tuple[str, dependencies.Chain]] = []
    for file in [*files, *([cores.file] if cores.file and cores.file not in files else [])]:
        is_core = file.kind in ("core", "python-core")
        if file.kind in surroundings.USES_TENSORFLOW or (file.kind == "other" and file.place.named):
            core = cores.of_file(file) if is_core else cores.met_by(file)
            walk = dependencies.walk(file, core, setting)
            yield from walk.findings
            missing += walk.missing
            for dll, symbols in () if is_core else walk.of_core.items():
                uses.append(_settled(Use(file, dll, tuple(symbols), core), cores))
    yield from dependencies.missing_dlls(missing, setting)
    yield from fit.library_findings([use for use in uses if use.file.kind != "binding"], setting)
    yield from outdated.findings(uses)
    for use in (use for use in uses if use.file.kind == "binding"):
        yield from fit.binding_findings(use, setting)
    for file in (file for file in files if file.kind == "python-core"):
        if not uses and (file.place.named or not cores.given()):
            yield from _python_core(file, setting.user(cores.given()))

    in_use = [cores.given(), *(use.core for use in uses)]
    in_use += [cores.of_file(file) for file in files if file.kind == "core"]
    for core in dict.fromkeys(filter(None, in_use)):
        if core.needs_avx and setting.has_avx is False:
            yield surroundings.avx_finding(core, uses, setting.user(core))
        elif core.needs_avx:
            notes.append(f"{core} needs a processor with AVX.")
        if core.file is None:
            notes.append(f"{core} is not in the cache, so the records of its version answered.")
    notes += _limits(setting, uses)


def _settled(use: Use, cores: _Cores) -> Use:
    """Download the host's core only if the records cannot judge the file, or name no fix."""
    core, file = use.core, use.file
    if core and core.host and core.file is None and not file.place.bundle:
        misfit = core.is_legacy_java or (use.versions and core.minor not in use.versions)
        unknown = any(name not in records.symbols() for name in use.symbols)
        needs_relink = use.dll != core.name and file.kind != "binding"
        if not misfit and (not file.catalog if needs_relink else unknown):
            return Use(file, use.dll, use.symbols, cores.of_host(core.host, download=True))
    return use


def _python_core(file: File, user: Facts) -> Iterator[Finding]:
    cause = f"{file.label} is {file.description}. No other language can load it."
    command = advice.core_command(advice.nearest(advice.cores(user), file.tensorflow[0]), user)
    fix = "Make a standalone core." if command else "Use the core of your host's own jar."
    if user.language != "python":
        yield Finding("python-core", cause, fix, command, files=(file.label,))


def _limits(setting: Setting, uses: Sequence[Use]) -> Iterator[str]:
    """What was not checked."""
    if any(use.core is None for use in uses):
        yield "No core was given or found, so no symbol was checked: add --host or --core."
    for file in filter(surroundings.is_for_another_platform, setting.files):
        if bundle := file.place.bundle:
            yield f"{bundle.name} is not for Windows; `oplink verify` checks it."
    yield from surroundings.unix_only(setting.files)
    for file in setting.files:
        if file.kind == "python-extension" and file.place.named:
            yield f"{file.label} loads only in Python, and its imports were not checked."
    if setting.system is None and any(file.wants for file in setting.files):
        yield "This is not Windows, so the VC runtime is taken as installed; --system checks it."
    if setting.files and not any(f.kind != "other" for f in setting.files):
        yield "None of these files uses TensorFlow."
