"""What is known of the user, and the one check that everything which is offered must pass."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cache

from oplink.catalog import records
from oplink.catalog.hosts import WINDOWS, Host, Platform, rank
from oplink.catalog.messages import Language, table
from oplink.models.prescription import Asker, language_of


@cache
def pythons_for(tensorflow: str, platform: Platform) -> frozenset[str]:
    """The versions of Python for which a minor version of TensorFlow has a wheel."""
    own = (one for one in records.releases()["tensorflow"].values() if one.tensorflow == tensorflow)
    return frozenset(python for one in own for python in one.pythons.get(platform, ()))


@dataclass(frozen=True)
class Facts(Asker):
    """None stands for what is not known."""

    python: str | None = None
    versions: frozenset[str] | None = None
    """The minor versions of TensorFlow that a log or a library allows. A host counts first."""

    @property
    def system(self) -> str:
        return self.platform.partition("-")[0]

    @property
    def on_windows(self) -> bool:
        return self.platform == WINDOWS

    @property
    def tensorflow(self) -> frozenset[str] | None:
        return frozenset([self.host.minor]) if self.host else self.versions

    @property
    def moving(self) -> "Facts":
        """The same user, after giving up their version of TensorFlow."""
        return replace(self, host=None, core_file=None, versions=None)

    def is_among(self, languages: Collection[str], systems: Collection[str]) -> bool:
        """What is empty sets no limit."""
        in_language = not languages or self.language in languages
        return in_language and (not systems or self.system in systems)

    def allows(self, tensorflow: str, pythons: Collection[str] | None = None) -> bool:
        """Whether the user can take what is made for this minor version, and for these Pythons."""
        if self.python and pythons is None:
            pythons = pythons_for(tensorflow, self.platform)
        in_range = self.tensorflow is None or tensorflow in self.tensorflow
        return in_range and self.python in (None, *(pythons or ()))

    def candidates(self) -> list[Host]:
        """The hosts that may be offered, the most used first."""
        usable = [] if self.language in table().no_loading else super().candidates()
        hosts = (host for host in ([self.host] if self.host else usable) if self.allows(host.minor))
        return sorted(hosts, key=rank, reverse=True)

    def speaking(self, language: Language | None) -> "Facts":
        """The host's language stands, unless the host serves several, as a C core does."""
        own = self.language or (language_of(self.host) if self.host else None)
        narrower = own in (None, "c") or (own, language) == ("java", "djl")
        return replace(self, language=(language or own) if narrower else own)
