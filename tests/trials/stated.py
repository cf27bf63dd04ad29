"""The known differences from Linux, which docs/adapter.md explains."""

import re
from dataclasses import dataclass

from trials.sides import Result
from trials.trial import Trial


@dataclass(frozen=True)
class Stated:
    """Each field but the title is a pattern, and all must be found."""

    title: str
    op: str
    trial: str = ""
    """In the trial's mode, oddities and inputs."""
    linux: str = ""
    windows: str = ""

    def covers(self, trial: Trial, linux: Result, windows: Result) -> bool:
        pairs = ((self.trial, trial), (self.linux, linux), (self.windows, windows))
        return bool(re.fullmatch(self.op, trial.node.op)) and all(
            re.search(pattern, str(subject), re.DOTALL) for pattern, subject in pairs
        )


STATED = (
    Stated(
        "The round-robin ops also take uint16 and uint32",
        "TFText>RoundRobin(Trim|GenerateMasks)",
        linux="Unsupported data type: (17|22)",
        windows="^(uint16|uint32|bool)",
    ),
    Stated(
        "ConstrainedSequence imports outside a branch too",
        "ConstrainedSequence",
        linux="No shape inference function exists",
        windows=r"with input shapes: \?, \?\.$",
    ),
    Stated(
        "Two ops refuse a wrong static rank in 2.10's words",
        "SentenceFragmentsV2|TFText>ByteSplitWithOffsets",
        trial="a wrong rank",
        linux="FailedPrecondition.*hape must be rank 1: ",
        windows="Exception: Shape must be rank 1",
    ),
    Stated(
        "A message goes on past a zero byte",
        "TokenizerFromLogits|SplitMergeTokenizeWithOffsets",
        linux="InvalidArgument.* is insufficient for text ",
        windows=r"InvalidArgument.* is insufficient for text .*\\0",
    ),
    Stated(
        "A handle of the wrong kind is refused in other words",
        "SentencepieceVocabSizeOp|WordpieceTokenizeWithOffsets",
        trial="another kind of resource",
        linux="Resource .* does not exist|using the wrong type",
        windows="Resource .* does not exist|using the wrong type",
    ),
)
