"""The defaults of `oplink compare`, apart from the code so that its help is quick."""

from typing import Literal

FileKind = Literal["text", "jsonl", "json", "csv", "plain-tsv", "tfrecord"]
BATCH = 256
TOLERANCE = 1e-4
SHOW = 5
