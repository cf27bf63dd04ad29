"""The reference: the binaries of upstream's Linux wheels, run through their C API."""

import re
from collections.abc import Collection
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from packageurl import PackageURL

from oplink import files
from oplink.cache import archives, conda
from oplink.cache.store import Cache
from oplink.catalog import lookup, records
from oplink.catalog.hosts import Platform, minor, version_key
from oplink.catalog.index import windows_targets
from oplink.catalog.pin import Pin
from oplink.catalog.strict import Strict, load
from oplink.catalog.targets import Target
from oplink.errors import UsageError
from oplink.hosts.plan import Runner
from oplink.hosts.python_runner import SCRIPTS
from oplink.linking.libraries import library_name, library_names
from oplink.models.offers import library_ops
from oplink.process import Finished
from oplink.toolchains.machine import machine_for

LINUX: Platform = "linux-x86_64"
RECORD = records.RECORDS / "references.json"
_SHARES_SYMBOLS = "tensorflow/python/pywrap_dlopen_global_flags.py"
"""If a wheel has this file, Python loads its core with RTLD_GLOBAL, which op libraries rely on."""
_BINARY = re.compile(rf".*\.so(\.\d+)*|{re.escape(_SHARES_SYMBOLS)}")
_CORES = ("libtensorflow_cc.so.2", "_pywrap_tensorflow_internal.so")  # before 2.12, only the second
_SETTINGS = {
    "TF_CPP_MIN_LOG_LEVEL": "2",
    # These two choose kernels by the hardware, which would tie the answers to one machine.
    "TF_ENABLE_ONEDNN_OPTS": "0",
    "CUDA_VISIBLE_DEVICES": "-1",
    "LC_ALL": "C.UTF-8",
}


class Reference(Strict, frozen=True):
    python: str
    tensorflow: Pin
    packages: dict[str, Pin] = {}
    """The wheel of each recipe that upstream made for this TensorFlow."""
    lacks: tuple[str, ...] = ()
    """The ops that a release's answers have only because they are a later release's."""

    @property
    def version(self) -> str:
        return _version(self.tensorflow)


class References(Strict, frozen=True):
    """As scripts/lock_reference.py chose them."""

    pythons: dict[str, tuple[Pin, ...]]
    references: dict[str, Reference]
    """By TensorFlow's minor version."""


Needed = dict[str, set[str]]
"""Recipe -> libraries."""


@cache
def pinned() -> References:
    return load(RECORD, References)


def _version(wheel: Pin) -> str:
    return str(PackageURL.from_string(wheel.address).version)


@cache
def _release(recipe: str, version: str) -> Target:
    """A target that is as like upstream's release as any."""
    found = (
        t for t in windows_targets() if (t.recipe.name, t.release.version) == (recipe, version)
    )
    return min(found, key=lambda target: target.rule.adapts)


def _search(reference: Reference, ops: Collection[str]) -> tuple[Needed, list[str]]:
    """The libraries that hold some of the ops, and the ops that the reference lacks."""
    needed: Needed = {}
    core = lookup.wheel_core(minor(reference.version)).name
    left = {op for op in ops if core not in records.core_ops().get(op, ())}
    for recipe, wheel in reference.packages.items():
        target = _release(recipe, _version(wheel))
        # Most answers list what the Linux wheel registered.
        for library, registered in (target.answers.ops or library_ops(target)).items():
            if held := set(registered).intersection(ops).difference(reference.lacks):
                needed.setdefault(recipe, set()).add(library)
                left -= held
    return needed, sorted(left)


def _named(version: str) -> Reference:
    found = pinned().references.get(minor(version))
    if found and version in (minor(version), found.version):
        return found
    raise UsageError(
        f"There is no reference '{version}'.",
        f"Give {minor(version)}, which is TensorFlow {found.version}."
        if found
        else f"Choose from: {', '.join(pinned().references)}.",
    )


def choose(ops: Collection[str], hosts_minor: str, asked: str | None, cache: Cache) -> Reference:
    """The one asked for, or else the nearest to the host's that has all the ops."""

    def distance(version: str) -> tuple[int, int, bool]:
        (major, later), (own_major, own) = version_key(version), version_key(hosts_minor)
        return abs(major - own_major), abs(later - own), later < own

    nearest = sorted(pinned().references, key=distance)
    first = pinned().references[nearest[0]] if asked is None else _named(asked)
    lacking = _search(first, ops)[1]
    if not lacking and (asked or nearest[0] == hosts_minor):
        return first
    able = [one for one in nearest if not _search(pinned().references[one], ops)[1]]
    cause = f"Upstream's Linux packages for TensorFlow {first.version} lack {', '.join(lacking)}."
    if not able:
        raise UsageError(
            cause, "No one reference has all the ops of this model, so it cannot be compared."
        )
    if asked:
        raise UsageError(cause, f"These have all: {', '.join(sorted(able, key=version_key))}.")
    why = cause if lacking else f"oplink has no reference for TensorFlow {hosts_minor}."
    cache.progress.warn(f"{why} The reference is {able[0]}; --reference chooses another.")
    return pinned().references[able[0]]


def packages_of(reference: Reference, ops: Collection[str]) -> tuple[str, ...]:
    """Those that a model of these ops runs in, as pip names them."""
    wheels = [reference.tensorflow, *map(reference.packages.get, _search(reference, ops)[0])]
    purls = (PackageURL.from_string(wheel.address) for wheel in wheels if wheel)
    return tuple(dict.fromkeys(f"{purl.name}=={purl.version}" for purl in purls))


def _binaries(wheel: Pin, cache: Cache) -> dict[str, Path]:
    """The wheel's shared libraries, and `_SHARES_SYMBOLS` if it has that, by their names in it."""

    def make(folder: Path) -> None:
        path = cache.fetch(wheel)
        with cache.progress.step(f"Install {path.name}"), archives.open_zip(path) as archive:
            archives.unpack(
                archive, filter(_BINARY.fullmatch, archives.member_names(archive)), folder
            )

    folder = cache.folder("reference", files.key(wheel.digest, _BINARY.pattern), make)
    return {path.as_posix(): folder / path for _, paths in files.walk(folder) for path in paths}


def _libraries(reference: Reference, recipe: str, wanted: set[str], cache: Cache) -> list[Path]:
    wheel = reference.packages[recipe]
    patterns, binaries = _release(recipe, _version(wheel)).recipe.libraries, _binaries(wheel, cache)
    names = library_names([one for one in binaries if any(fnmatchcase(one, p) for p in patterns)])
    found = []
    for library in sorted(wanted):
        origins = [one for one in names if library in (names[one], library_name(one))]
        if not origins:
            raise UsageError(
                f"Upstream's {wheel.file_name} lacks {library}, which the model needs.",
                "Choose a later TensorFlow with --reference.",
            )
        found += [binaries[origin] for origin in origins]
    return found


def linux_interpreter(version: str, cache: Cache) -> Path:
    return conda.unpacked(pinned().pythons[version], cache) / "bin" / f"python{version}"


def installed(
    reference: Reference, ops: Collection[str], cache: Cache
) -> tuple[Runner, list[Path]]:
    """What runs the reference, and the op libraries to load."""
    machine, needed = machine_for(LINUX, cache), _search(reference, ops)[0]
    libraries = [p for name in needed for p in _libraries(reference, name, needed[name], cache)]
    binaries = _binaries(reference.tensorflow, cache)
    core = next(path for name in _CORES for path in binaries.values() if path.name == name)
    python = linux_interpreter(reference.python, cache)
    # No variable or folder of the user's own Python counts, and no bytecode is written.
    args = ["-E", "-S", "-B", str(SCRIPTS / "c_api_client.py"), str(core)]
    args += ["global"] if _SHARES_SYMBOLS in binaries else []

    def start(folder: Path, timeout: float) -> Finished:
        return machine.run(python, args, cwd=folder, env=_SETTINGS, timeout=timeout)

    name = f"The reference (TensorFlow {reference.version} for Linux)"
    return Runner(name, machine, start), libraries
