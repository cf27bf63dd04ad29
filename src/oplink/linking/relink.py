"""Pointing an op library at another core."""

import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from oplink import process
from oplink.binary.pe import Image
from oplink.binary.pe_edit import only_jumped_through, overwrite_name
from oplink.catalog.rules import Rebind, rules
from oplink.errors import LinkError


@dataclass(frozen=True)
class Relinked:
    image: Image
    rebinds: tuple[Rebind, ...]


def relink(
    library: Image, core: Image, link_to: str, renames: Mapping[str, str] | None = None
) -> Relinked:
    """A copy of `library` that imports `link_to` in place of any core. It checks nothing.

    `link_to` is the core's name or the adapter's. `renames` maps other imported DLLs, by lower-case
    name, to their new names.
    """
    image = Image(bytearray(library.data), library.label)
    applied, too_long = [], {}
    for imported in image.imports:
        new = (renames or {}).get(imported.dll.lower(), imported.dll)
        if rules().is_core(imported.dll) or imported.dll.lower() == link_to.lower():
            new = link_to
            lacking = {s.name: s for s in imported.symbols if core.export(s.name) is None}
            for rule in rules().rebinds:
                symbol = lacking.get(rule.symbol)
                if symbol and symbol.name_offset and only_jumped_through(image, symbol):
                    overwrite_name(image, symbol.name_offset, rule.symbol, rule.to)
                    applied.append(rule)
        if len(new) > len(imported.dll):
            too_long[imported.dll] = new
        elif new.lower() != imported.dll.lower():
            overwrite_name(image, imported.name_offset, imported.dll, new)
    data = bytes(image.data)
    if too_long:
        data = _rename_with_delvewheel(data, too_long, library.label)
    return Relinked(Image(data, library.label), tuple(applied))


def _rename_with_delvewheel(data: bytes, names: Mapping[str, str], label: str) -> bytes:
    """delvewheel finds room for a longer name, in padding or in a new section."""
    with tempfile.TemporaryDirectory(prefix="oplink-") as folder:
        path = Path(folder, "library.dll")
        path.write_bytes(data)
        changes = [word for old, new in names.items() for word in ("-change", old, new)]
        argv = [sys.executable, "-m", "delvewheel", "replace-needed", *changes, str(path)]
        finished = process.run(argv, timeout=600)
        if finished.code != 0:
            raise LinkError(
                f"{label} has no room for the name {', '.join(names.values())}:\n"
                f"{finished.tail(6)}",
                "Strip what is appended to the file, or relink the wheel's original.",
            )
        return path.read_bytes()
