"""Starting a user's own op from the template."""

import re
from pathlib import Path

from oplink import files
from oplink.errors import UsageError
from oplink.resources import PACKAGE

_TEMPLATE = PACKAGE / "templates" / "op"


def write_op(folder: Path) -> list[Path]:
    """Write the template, with the recipe and the library named after `folder`."""
    if folder.exists() and any(not path.name.startswith(".") for path in folder.iterdir()):
        raise UsageError(f"{folder} is not empty.", "Name a new folder, or an empty one.")
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower()[:40]) or ["my", "op"]
    if words[0] == "tensorflow" or words == ["core"]:  # the names of cores and of their files
        words = ["my", *words]
    written = []
    for template in sorted(_TEMPLATE.iterdir()):
        text = re.sub(r"my([-_])op", lambda old: old[1].join(words), template.read_text("utf-8"))
        files.write_whole(folder / template.name, text.encode())
        written.append(folder / template.name)
    return written
