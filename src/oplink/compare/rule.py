"""The rule for agreement between the reference and Windows, on one call."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from oplink.compare import tensors
from oplink.runcheck.serving import Reply, status_of, unpacked

Ruling = Literal["agrees", "differs", "refused", "unanswered"]


@dataclass(frozen=True)
class Replies:
    reference: Reply
    windows: Reply

    @cached_property
    def gaps(self) -> list[float]:
        """For each output, if both sides answered. Empty if they gave the same bytes."""
        one, other = self.reference.outputs, self.windows.outputs
        pairs = () if one == other else zip(unpacked(one), unpacked(other), strict=True)
        return [tensors.gap(*pair) for pair in pairs]


def rule(replies: Replies, tolerance: float) -> Ruling:
    theirs, ours = replies.reference, replies.windows
    if ours.crashed:
        return "differs"
    if theirs.crashed or (theirs.error is not None and ours.error is None):
        return "unanswered"
    if ours.error is not None:
        return "refused" if fail_alike(theirs, ours) else "differs"
    return "agrees" if all(gap <= tolerance for gap in replies.gaps) else "differs"


def fail_alike(one: Reply, other: Reply) -> bool:
    """Two crashes, or two errors of one status. Where a status is unknown, the words decide."""
    if one.error is None or other.error is None or one.crashed or other.crashed:
        return one.crashed and other.crashed
    (status, said), (other_status, other_said) = status_of(one.error), status_of(other.error)
    if status and other_status:
        return status == other_status
    # Each client puts words of its own before TensorFlow's, and a message may quote the input.
    return " ".join(_words(said)[:4]) in " ".join(_words(other_said))


def _words(message: str) -> list[str]:
    return re.findall(r"[A-Za-z]+", re.sub(r"\{\{.*?\}\}", "", message)) or ["?"]
