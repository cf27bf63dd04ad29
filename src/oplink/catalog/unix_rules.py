"""Link policy for Linux and macOS, as data."""

import posixpath
import re
from functools import cache
from typing import Literal

from msgspec import field

from oplink.catalog.rules import Gap
from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES


class UnixRules(Strict, frozen=True):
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


@cache
def unix_rules() -> UnixRules:
    return load(RECIPES / "unix.toml", UnixRules)
