"""Link policy and helper programs, as data."""

import posixpath
import re
from functools import cache
from typing import Literal

from msgspec import field

from oplink.catalog.hosts import Platform
from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES


class Rebind(Strict, frozen=True):
    """An import that is never used, and so may be bound to any real export."""

    symbol: str
    to: str
    reason: str

    @property
    def in_words(self) -> str:
        """Manifests hold this text."""
        return f"{self.symbol} is bound to {self.to}: {self.reason}"


class Gap(Strict, frozen=True):
    """A family of symbols that some cores lack. Libraries that need it are left out."""

    name: str
    contains: str
    reason: str


class Rules(Strict, frozen=True):
    format: Literal[1]
    python_cores: frozenset[str]
    standalone_cores: tuple[str, ...]
    vc_runtime: frozenset[str]
    windows: frozenset[str]
    windows_prefixes: tuple[str, ...]
    rebinds: tuple[Rebind, ...] = field(name="rebind")
    gaps: tuple[Gap, ...] = field(name="gap")

    def is_core(self, dll: str) -> bool:
        return dll.lower() in self.python_cores or dll.lower() in self.standalone_cores

    def is_python(self, dll: str) -> bool:
        return re.fullmatch(r"python\d*(_d)?\.dll", dll.lower()) is not None

    def is_system(self, dll: str) -> bool:
        """Whether a DLL is part of Windows or of the VC runtime."""
        name = dll.lower()
        return (
            name in self.windows
            or name in self.vc_runtime
            or name.startswith(self.windows_prefixes)
        )


class UnixRules(Strict, frozen=True):
    """For Linux and macOS."""

    format: Literal[1]
    core: str
    system_libraries: tuple[str, ...]
    system_symbols: tuple[str, ...]
    gaps: tuple[Gap, ...] = field(name="gap")

    def is_core(self, path: str) -> bool:
        return _matches((self.core,), posixpath.basename(path))

    def is_system_library(self, name: str) -> bool:
        return _matches(self.system_libraries, name)

    def is_system_symbol(self, name: str) -> bool:
        return _matches(self.system_symbols, name)


def _matches(patterns: tuple[str, ...], name: str) -> bool:
    return any(re.fullmatch(pattern, name) for pattern in patterns)


class Tools(Strict, frozen=True):
    format: Literal[1]
    jdk: dict[Platform, Pin]
    vc_runtime: tuple[Pin, ...]
    old_vc_runtime: tuple[Pin, ...]
    python: tuple[Pin, ...] = ()
    """CPython, and then the DLLs of its standard library."""
    other_python: dict[str, Pin] = {}

    def python_of(self, version: str) -> tuple[Pin, ...]:
        """The packages that make up a minor version of CPython."""
        return (self.other_python.get(version, self.python[0]), *self.python[1:])


@cache
def rules() -> Rules:
    return load(RECIPES / "rules.toml", Rules)


@cache
def unix_rules() -> UnixRules:
    return load(RECIPES / "unix.toml", UnixRules)


@cache
def tools() -> Tools:
    return load(RECIPES / "tools.toml", Tools)
