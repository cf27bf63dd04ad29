"""What the files will meet: a core, a JVM, a processor and the folders that Windows searches."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from oplink.binary.identify import Identity, identify, read_head
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import WINDOWS, Host, minor
from oplink.catalog.rules import rules
from oplink.doctor.examine import File, Location, Role, examine
from oplink.doctor.facts import Facts
from oplink.errors import InputError
from oplink.hosts import provide
from oplink.hosts.redirect import REDIRECT_FILE
from oplink.models.prescription import language_of
from oplink.projects.recognise import host_of

_LEGACY = "tensorflow_jni.dll"


@dataclass(frozen=True, eq=False)
class CoreInUse:
    """A core, known from its file or else from the records of its host."""

    label: str
    name: str
    """The name by which DLLs import it, in lower case."""
    tensorflow: str
    needs_avx: bool
    host: Host | None
    file: File | None

    @classmethod
    def of_file(cls, file: File, host: Host | None = None) -> "CoreInUse":
        label = host.name if host else file.label
        # DJL repacks TF Java's core, and only the jar around it tells the two apart.
        host = host or host_of(Path(file.place.source))
        host = host or (host_of(file.place.path) if file.place.archive else None)
        return cls(label, file.name.lower(), file.tensorflow[0], bool(file.needs_avx), host, file)

    @classmethod
    def of_records(cls, host: Host) -> "CoreInUse":
        record = records.cores()[host.name]
        return cls(host.name, record.file.lower(), host.tensorflow, record.needs_avx, host, None)

    def __str__(self) -> str:
        return f"{self.label} (TensorFlow {self.tensorflow})"

    @property
    def minor(self) -> str:
        return minor(self.tensorflow)

    @property
    def is_named_host(self) -> bool:
        """Whether it was given as a host, and not as a file."""
        return self.host is not None and self.label == self.host.name

    @property
    def is_legacy_java(self) -> bool:
        if self.file:
            return "Java_org_tensorflow_TensorFlow_version" in self.file.exports
        return self.name == _LEGACY

    @property
    def is_python(self) -> bool:
        return self.name in rules().python_cores

    @property
    def argument(self) -> str | None:
        """What --core takes for it. None if no op library can be linked to it that way."""
        if self.file is None or self.is_legacy_java or self.is_python:
            return None
        findable = not self.file.place.archive or self.name in rules().standalone_cores
        return self.file.place.source if findable else None

    def user(self, given: Facts) -> Facts:
        """Who has this core. Commands name it as it was given, where a build can take that."""
        if self.host and (self.is_named_host or self.argument is None):
            return replace(given, host=self.host, language=None).speaking(given.language)
        if self.is_python:
            return replace(given, language="python", versions=frozenset([self.minor]))
        own = replace(
            given, host=Host("file", "file", self.tensorflow, {}), core_file=self.argument
        )
        # The same tensorflow.dll serves TF Java and C, so only a jar tells the language.
        in_jar = self.host and str(self.argument).lower().endswith(".jar")
        language = language_of(self.host) if self.host and in_jar else None
        return own.speaking("java" if self.is_legacy_java else language)

    def lacks(self, symbols: Iterable[str]) -> list[str]:
        """From the records, only those that no core of this version exports."""
        if self.file:
            return [name for name in symbols if name not in self.file.exports]
        known = records.symbols()
        return [name for name in symbols if name in known and self.minor not in known[name]]


@dataclass(frozen=True)
class Java:
    home: Path
    identity: Identity
    """Of its launcher."""
    version: int | None


def read_java(home: Path) -> Java:
    launchers = [home / "bin" / name for name in ("java.exe", "java")]
    launcher = next((path for path in launchers if path.is_file()), None)
    if launcher is None:
        raise InputError(f"{home} has no bin/java.exe.", "Give the folder that JAVA_HOME names.")
    identity = identify(read_head(launcher))
    # The JRE inside a JDK 8 has no release file of its own.
    releases = [path for path in (home / "release", home.parent / "release") if path.is_file()]
    text = releases[0].read_text(errors="replace") if releases else ""
    version = re.search(r'JAVA_VERSION="?(?:1\.)?(\d+)', text)
    return Java(home, identity, int(version[1]) if version else None)


def system_folders() -> tuple[Path, ...] | None:
    """Where this machine's Windows looks for DLLs. None on any other system."""
    if sys.platform != "win32":
        return None
    windows = Path(os.environ.get("SYSTEMROOT", r"C:\Windows"))
    return (windows / "System32", windows, *map(Path, filter(None, os.get_exec_path())))


@dataclass
class Setting:
    files: list[File]
    given: Facts
    cache: Cache
    core_file: File | None
    """What --core named."""
    java: Java | None
    system: tuple[Path, ...] | None
    """None if the machine that will load the files is out of sight."""

    def __post_init__(self) -> None:
        self._listings: dict[Path, dict[str, Path]] = {}
        self._examined = {file.place.path.resolve(): file for file in self.files}
        self._cores: dict[File | str, CoreInUse] = {}
        for file in self.of_kind("binding"):
            self.given = self.given.speaking(file.language)

    def of_kind(self, kind: Role) -> list[File]:
        return [file for file in self.files if file.kind == kind]

    def user(self, core: CoreInUse | None) -> Facts:
        return core.user(self.given) if core else self.given

    def find(self, folder: Path, dll: str) -> Path | None:
        """As Windows would, whatever the case of the name."""
        if folder not in self._listings:
            try:
                self._listings[folder] = {path.name.lower(): path for path in folder.iterdir()}
            except OSError:
                self._listings[folder] = {}
        path = self._listings[folder].get(dll.lower())
        return path if path and path.is_file() else None

    def file_in(self, folder: Path, dll: str) -> File | None:
        path = self.find(folder, dll)
        if path is None:
            return None
        if path.resolve() not in self._examined:
            self._examined[path.resolve()] = examine(Location(path, str(path)))
        return self._examined[path.resolve()]

    def beside(self, file: File, dll: str) -> File | None:
        return self.file_in(file.place.path.parent, dll)

    def named_core(self) -> CoreInUse | None:
        if self.core_file:
            return self.core_of(self.core_file)
        return self.core_of_host(self.given.host) if self.given.host else None

    def only_core(self) -> CoreInUse | None:
        """The one that was named, or else the only one among the files."""
        found = self.of_kind("core")
        return self.named_core() or (self.core_of(found[0]) if len(found) == 1 else None)

    def core_of(self, file: File) -> CoreInUse:
        if file not in self._cores:
            self._cores[file] = CoreInUse.of_file(file)
        return self._cores[file]

    def core_of_host(self, host: Host, *, download: bool = False) -> CoreInUse:
        """The real core if the cache has it; else the records, unless `download`."""
        known = self._cores.get(host.name)
        if known is None or (download and known.file is None):
            cached = not self.cache.missing_bytes([host.archives[WINDOWS]])
            if download or cached or host.name not in records.cores():
                path = provide.own_core(host, self.cache).path
                self._cores[host.name] = CoreInUse.of_file(examine(Location(path, str(path))), host)
            else:
                self._cores[host.name] = CoreInUse.of_records(host)
        return self._cores[host.name]

    def core_met_by(self, file: File) -> CoreInUse | None:
        if file.kind in ("core", "python-core"):
            return self.core_of(file)
        core = self.named_core() or self._core_near(file)
        if core and core.is_legacy_java and self.beside(file, REDIRECT_FILE):
            own = self.beside(file, "tensorflow.dll")
            if own and own.kind == "core" and minor(own.tensorflow[0]) == core.minor:
                return self.core_of(own)
        return core

    def _core_near(self, file: File) -> CoreInUse | None:
        place, imported = file.place, {dll.lower() for dll in file.wants}
        beside = (self.beside(file, dll) for dll in sorted(imported) if rules().is_core(dll))
        cores = [core for core in (*beside, *self.files) if core and core.kind == "core"]
        if place.bundle:  # another bundle's core is not this one's
            cores = [c for c in cores if not c.place.bundle or c.place.group == place.group]
        if not cores:
            pythons = (c for c in self.of_kind("python-core") if c.name.lower() in imported)
            # A wheel of TensorFlow 1 that is named alone is asked about for other languages.
            cores = [c for c in pythons if not place.archive or c.place.archive != place.archive]
        cores.sort(key=lambda c: (c.name.lower() not in imported, c.place.group != place.group))
        if cores:
            return self.core_of(cores[0])
        host = lookup.hosts().get(place.bundle.host.name) if place.bundle else None
        return self.core_of_host(host) if host else None
