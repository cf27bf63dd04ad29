"""What scripts have measured on real binaries. Nothing under `recipes/records` is typed."""

import gzip
from collections.abc import Iterable
from functools import cache
from typing import Literal, TypeVar

import msgspec

from oplink.catalog.hosts import Platform, version_key
from oplink.catalog.strict import Strict, load
from oplink.resources import RECIPES

RECORDS = RECIPES / "records"
CPP_NAMES = "cpp-names.json.gz"
CPP_SPACES = ("tensorflow::", "tsl::")
T = TypeVar("T")


class CoreRecord(Strict, frozen=True):
    """A host's Windows core."""

    file: str
    size: int
    needs_avx: bool


class Group(Strict, frozen=True):
    """Names that the same `owners` have, and no others."""

    owners: tuple[str, ...]
    names: tuple[str, ...]


class TargetRecord(Strict, frozen=True):
    """How the last complete build of a target ended."""

    status: Literal["run-checked", "loaded, not run", "link-checked, not run", "does not fit"]
    ran_on: str | None = None


class ReleaseRecord(Strict, frozen=True):
    """A release of one of upstream's Python packages."""

    tensorflow: str
    """The minor version that it is compiled for."""
    pythons: dict[Platform, tuple[str, ...]]
    """The versions of Python for which it has a wheel."""


class AttrForm(Strict, frozen=True):
    """How an op defines an attribute. Values are spelt by `binary.protos.attr_words`."""

    default: tuple[str, ...] | None = None
    """None if every node must give it."""
    allowed: tuple[str, ...] | None = None
    """None if any value will do."""


class AttrRecord(Strict, frozen=True):
    """The attributes of the ops in each minor version's wheel."""

    versions: tuple[str, ...] = ()
    """The minor versions that were measured, oldest first."""
    lenient: tuple[str, ...] = ()
    """Those that import a node with an attribute that they do not know, and ignore it."""
    forms: tuple[AttrForm, ...] = ()
    ops: dict[str, dict[str, dict[str, int | None]]] = {}
    """Op -> attribute -> each version that changed it -> its form, or None if it was removed."""

    def defined(self, op: str, version: str) -> dict[str, AttrForm]:
        """The attributes of an op that the version has."""
        earlier = self.versions[: self.versions.index(version) + 1]
        latest = {
            name: next((changes[one] for one in reversed(earlier) if one in changes), None)
            for name, changes in self.ops.get(op, {}).items()
        }
        return {name: self.forms[form] for name, form in latest.items() if form is not None}


def _read(name: str, model: type[T], empty: T) -> T:
    path = RECORDS / f"{name}.json"
    return load(path, model) if path.exists() else empty


def _owners(groups: list[Group]) -> dict[str, frozenset[str]]:
    return {
        name: owners
        for group in groups
        for owners in [frozenset(group.owners)]
        for name in group.names
    }


@cache
def cores() -> dict[str, CoreRecord]:
    """By host name."""
    return _read("cores", dict[str, CoreRecord], {})


@cache
def targets() -> dict[str, TargetRecord]:
    """By target name."""
    return _read("targets", dict[str, TargetRecord], {})


@cache
def releases() -> dict[str, dict[str, ReleaseRecord]]:
    """Package -> version -> its release, oldest first."""
    return _read("releases", dict[str, dict[str, ReleaseRecord]], {})


@cache
def core_ops() -> dict[str, frozenset[str]]:
    """For each op, the hosts whose Windows core registers it."""
    return _owners(_read("core-ops", list[Group], []))


@cache
def op_attrs() -> AttrRecord:
    return _read("op-attrs", AttrRecord, AttrRecord())


@cache
def library_ops() -> dict[str, dict[str, dict[str, tuple[str, ...]]]]:
    """Recipe -> version -> library -> the ops that it registered in a Windows host."""
    return _read("library-ops", dict[str, dict[str, dict[str, tuple[str, ...]]]], {})


@cache
def symbols() -> dict[str, frozenset[str]]:
    """The TF minor versions that export each C API function and each known library's imports."""
    return _owners(_read("symbols", list[Group], []))


@cache
def cpp_names() -> dict[str, frozenset[str]]:
    """The TF minor versions that export some overload of each name in `CPP_SPACES`."""
    text = gzip.decompress((RECORDS / CPP_NAMES).read_bytes())
    return _owners(msgspec.json.decode(text, type=list[Group]))


@cache
def old_runtime() -> dict[str, frozenset[str]]:
    """The exports of each DLL of VC runtime 14.29, which TF Java and many JDKs carry."""
    return _read("vc-runtime-14.29", dict[str, frozenset[str]], {})


def versions_exporting(imports: Iterable[str]) -> list[str]:
    """The TF minor versions that export the most of these symbols, oldest first."""
    counts: dict[str, int] = {}
    for name in imports:
        for version in symbols().get(name, ()):
            counts[version] = counts.get(version, 0) + 1
    best = max(counts.values(), default=0)
    return sorted((version for version in counts if counts[version] == best), key=version_key)
