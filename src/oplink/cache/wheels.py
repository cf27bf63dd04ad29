"""Reading the op libraries of a pinned wheel."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin


def read_members(
    pin: Pin, patterns: Sequence[str], cache: Cache
) -> tuple[dict[str, bytes], dict[str, bytes]]:
    """The members that match, and the licence texts."""
    with archives.open_zip(cache.fetch(pin)) as wheel:
        members = {
            member: wheel.read(member)
            for member in archives.member_names(wheel)
            if any(fnmatchcase(member, pattern) for pattern in patterns)
        }
        return members, archives.licences(wheel)
