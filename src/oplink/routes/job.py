"""What the pipeline hands to a route, and what it gets back."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input, Kernels, Omission
from oplink.catalog.targets import Target
from oplink.hosts.cores import Core
from oplink.routes.guest.info import GuestInfo
from oplink.runcheck.check import UserModel


@dataclass(frozen=True)
class Subset:
    """Only the libraries that one model needs."""

    libraries: frozenset[str]
    model: UserModel | None
    """None if the model needs other bundles too, so that this one alone cannot load it."""
    label: str
    """Shows in the bundle's name, and differs between models: `[a-z0-9._-]+`."""
    key: str = ""
    """Changes with anything in the model that loading it reads."""


@dataclass(frozen=True)
class Options:
    out: Path = Path("dist")
    verify: bool = True
    complete: bool = False
    """Fail rather than leave out libraries for lack of a tool."""
    core: Core | None = None
    """The core of a host that the catalog lacks."""
    subset: Subset | None = None

    def wants(self, library: str) -> bool:
        return self.subset is None or library in self.subset.libraries


@dataclass(frozen=True)
class Job:
    target: Target
    options: Options
    core: Core
    """The core that the libraries must link to."""
    lib: Path
    """An empty folder, for the files of the bundle's `lib/`."""
    cache: Cache

    def wants(self, library: str) -> bool:
        return self.options.wants(library)

    def left_out(self) -> list[Omission]:
        """The wanted libraries that the target is known to lack."""
        lacking = (item for item in self.target.left_out if self.wants(item.library))
        return [Omission(item.library, item.reason) for item in lacking]


@dataclass(frozen=True)
class StagedLibrary:
    name: str
    path: Path
    origin: str
    rules: tuple[str, ...] = ()


@dataclass
class Staged:
    """A bundle's files, not yet checked."""

    libraries: list[StagedLibrary] = field(default_factory=list)
    """In load order."""
    support: dict[Path, str] = field(default_factory=dict)
    """Each supporting file's purpose."""
    licences: dict[str, bytes] = field(default_factory=dict)
    left_out: list[Omission] = field(default_factory=list)
    inputs: list[Input] = field(default_factory=list)
    kernels: Kernels | None = None
    guest: GuestInfo | None = None
    texts: dict[str, bytes] = field(default_factory=dict)
    """The members beside `lib/` and the paperwork, such as headers."""

    @property
    def paths(self) -> list[Path]:
        return [*(library.path for library in self.libraries), *self.support]


Chore = Callable[[], object]
"""Slow work whose result stays in the cache. It runs in a thread, so it reports no progress."""


class RouteModule(Protocol):
    """A module that gets from a target to its libraries."""

    def prepare(self, target: Target, options: Options, cache: Cache) -> str:
        """Report a missing tool, before any download. The result must change whenever the
        tools, or anything else outside the recipe's folder, would change the libraries."""

    def pins(self, target: Target) -> list[Pin]:
        """What `stage` downloads."""

    def chores(self, target: Target, options: Options, cache: Cache) -> list[Chore]:
        """What `stage` will want and that needs no core, to be done while the core is got."""

    def stage(self, job: Job) -> Staged:
        """Put the libraries in `job.lib`."""
