"""What a wheel requires: what upstream's does, and what a new environment needs besides."""

from collections.abc import Sequence
from email import message_from_string
from email.message import Message
from email.policy import compat32
from fnmatch import fnmatchcase
from zipfile import ZipFile

from packaging.requirements import Requirement

from oplink.cache import archives
from oplink.catalog.python_wheels import WheelChange


def wheel_metadata(wheel: ZipFile) -> Message:
    (member,) = (n for n in archives.member_names(wheel) if n.endswith(".dist-info/METADATA"))
    return message_from_string(wheel.read(member).decode(), policy=compat32)


def drops(changes: Sequence[WheelChange], name: str) -> bool:
    return any(fnmatchcase(name, pattern) for change in changes for pattern in change.drops)


def requirements(upstream: Message, changes: Sequence[WheelChange], minor: str) -> list[str]:
    theirs = upstream.get_all("Requires-Dist", [])
    kept = (line for line in theirs if not drops(changes, Requirement(line).name))
    return [*kept, *(line.replace("{minor}", minor) for one in changes for line in one.requires)]
