"""A message that was found in a log, as the functions that answer it get it."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from oplink.catalog.messages import Message
from oplink.doctor import advice
from oplink.doctor.facts import Facts
from oplink.doctor.findings import Finding
from oplink.doctor.logs.text import MOST, Hit, Log


@dataclass(frozen=True)
class Sighting:
    message: Message
    hits: Sequence[Hit]
    log: Log
    user: Facts

    def each(self, group: str) -> list[str]:
        """The first few values of one group of the patterns."""
        found = (hit.names[group] for hit in self.hits if group in hit.names)
        return list(dict.fromkeys(found))[:MOST]

    def answer(self, offer: advice.Advice | None = None, /, **names: str) -> Finding:
        """The table's answer. An offer takes the place of `{offer}` in its fix."""
        names = (self.hits[0].names if self.hits else {}) | names
        found = advice.stated(
            self.message.name, self.user, offer=offer.fix if offer else "", **names
        )
        return replace(found, command=offer.command, details=offer.details) if offer else found
