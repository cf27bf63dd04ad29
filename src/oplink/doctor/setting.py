"""What the files will meet: a core, a JVM, a processor and the folders that Windows searches."""

import os
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from oplink.binary.identify import Identity, identify, read_head
from oplink.catalog import records
from oplink.catalog.hosts import Host, minor
from oplink.catalog.rules import rules
from oplink.doctor.examine import File, Location, examine
from oplink.doctor.facts import Facts
from oplink.errors import InputError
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
        host = host or host_of(Path(file.place.source)) or _host_inside(file)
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


def _host_inside(file: File) -> Host | None:
    return host_of(file.place.path) if file.place.archive else None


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
    java: Java | None = None
    system: tuple[Path, ...] | None = None
    """None if the machine that will load the files is out of sight."""
    has_avx: bool | None = None
    _listings: dict[Path, dict[str, Path]] = field(default_factory=dict)
    _examined: dict[Path, File] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._examined = {file.place.path.resolve(): file for file in self.files}
        for file in (file for file in self.files if file.kind == "binding"):
            in_java = any(name.startswith("Java_") for name in file.exports)
            self.given = self.given.speaking(
                "dotnet" if file.managed else "java" if in_java else None
            )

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
