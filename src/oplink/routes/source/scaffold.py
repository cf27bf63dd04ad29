"""Starting a user's own op: from the template, or from the sources that a folder has."""

import json
import re
from pathlib import Path
from string import Template

from oplink import files
from oplink.catalog.lookup import RECIPE_FILE
from oplink.errors import UsageError
from oplink.linking.libraries import library_names
from oplink.toolchains.bazel_workspace import BUILD_FILES, shared_libraries

_TEMPLATES = Path(__file__).with_name("templates")
_SOURCES = (".c", ".cc", ".cpp", ".cxx")
_REGISTERED = re.compile(rb'\bREGISTER_OP\(\s*"([\w>]+)"')


def write_op(folder: Path) -> list[Path]:
    """Write a recipe named after `folder`, and an op if it has no sources. Replace no file."""
    if (folder / RECIPE_FILE).exists():
        raise UsageError(
            f"{folder} has a {RECIPE_FILE} already.", "Build it with: oplink build DIR"
        )
    words = re.findall(r"[a-z0-9]+", folder.resolve().name.lower()[:40]) or ["my", "op"]
    if words[0] == "tensorflow" or words == ["core"]:  # the names of cores and of their files
        words = ["my", *words]
    present = [
        path
        for _, paths in files.walk(folder)
        for path in paths
        if "site-packages" not in path.parts
    ]
    has_sources = any(path.suffix in _SOURCES or path.name in BUILD_FILES for path in present)
    texts = _adopted(folder, present, words) if has_sources else _new(words)
    written = []
    for name, text in sorted(texts.items()):
        if not (folder / name).exists():
            files.write_whole(folder / name, text.encode())
            written.append(folder / name)
    return written


def _new(words: list[str]) -> dict[str, str]:
    return {
        path.name: re.sub(r"my([-_])op", lambda old: old[1].join(words), path.read_text("utf-8"))
        for path in (_TEMPLATES / "op").iterdir()
    }


def _adopted(folder: Path, present: list[Path], words: list[str]) -> dict[str, str]:
    """Only the recipe and the check. Sources with no BUILD file get a default one when built."""
    builds = [path for path in present if path.name in BUILD_FILES]
    targets = sorted({label for path in builds for label in shared_libraries(folder, path)})
    if builds and not targets:
        raise UsageError(
            f"The BUILD files of {folder} name no shared library.",
            'Add a cc_binary with linkshared = True and deps = ["@oplink//:tensorflow"], and '
            "run this again. docs/recipes.md shows one.",
        )
    targets = targets or [f"//:{'_'.join(words)}.dll"]
    texts = ((folder / path).read_bytes() for path in present if path.suffix in _SOURCES)
    ops = (name.decode() for text in texts for name in _REGISTERED.findall(text))
    outputs = [label.replace(":", "/").lstrip("/") for label in targets]
    values = {
        "name": "-".join(words),
        "targets": json.dumps(targets, ensure_ascii=False),
        "library": library_names(outputs)[outputs[0]],
        "op": next(ops, "MyOp"),
    }
    return {
        path.name: Template(path.read_text("utf-8")).substitute(values)
        for path in (_TEMPLATES / "adopted").iterdir()
    }
