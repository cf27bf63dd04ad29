"""The layouts of TensorFlow's classes, as MSVC reports them from a version's headers."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from oplink.cache.headers import inner_folders, tensorflow_headers
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS
from oplink.errors import CompileError, ToolError
from oplink.process import Finished
from oplink.toolchains.machine import machine_for
from oplink.toolchains.msvc import HOW_TO_GET, compile_flags, find_msvc


@dataclass(frozen=True)
class Layout:
    size: int
    offsets: dict[str, int]
    """Of its own members, and of those of its bases."""
    slots: list[str]
    """The methods in its first vtable, without their classes."""


def check_syntax(tensorflow: str, source: str, flags: Sequence[str], cache: Cache) -> Finished:
    """Have MSVC read `source` with the headers of a minor version."""
    if (msvc := find_msvc()) is None:
        raise ToolError("MSVC is missing, and only it can say how it lays classes out.", HOW_TO_GET)
    machine = machine_for(WINDOWS, cache)
    headers = machine.path(tensorflow_headers(tensorflow, cache))
    with cache.scratch() as folder:
        (folder / "probe.cc").write_text(source, "utf-8")
        folders = [f"/I{headers}", *(f"/I{headers}/{name}" for name in inner_folders(tensorflow))]
        args = [*compile_flags(tensorflow), *folders, "/Zs", *flags, "probe.cc"]
        return machine.run(msvc.bin / "cl.exe", args, cwd=folder, env=msvc.env, timeout=1800)


def layouts(tensorflow: str, source: str, cache: Cache) -> dict[str, Layout]:
    """Every class that `source` completes, by its full name."""
    finished = check_syntax(tensorflow, source, ["/d1reportAllClassLayout"], cache)
    if finished.code != 0:
        errors = [line for line in finished.output.splitlines() if re.search(r"error C\d+", line)]
        raise CompileError("\n".join([f"MSVC refuses TensorFlow {tensorflow}:", *errors[:10]]))
    blocks = re.split(r"^(?:class|struct|union) (.+)\tsize\((\d+)\):$", finished.output, flags=re.M)
    found = zip(blocks[1::3], blocks[2::3], blocks[3::3], strict=True)
    return {name: _layout(int(size), text) for name, size, text in found}


def _layout(size: int, text: str) -> Layout:
    members, _, tables = text.partition("::$v")
    offsets = re.findall(r"^ *(\d+)\t[| ]+(?:\S+ )?(\w+)$", members, re.M)
    first_vtable = f"::$v{tables}".partition("$vftable@")[2].partition("\n\n")[0]
    slots = re.findall(r"^ *\d+\t\| &.*::(\S+) *$", first_vtable, re.M)
    return Layout(size, {name: int(offset) for offset, name in offsets}, slots)
