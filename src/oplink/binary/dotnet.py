"""The native entry points that a .NET assembly declares."""

import struct
from pathlib import Path
from typing import Any

from oplink.errors import InputError

_CLR = 14  # the index of its data directory


def is_assembly(head: bytes) -> bool:
    """From the first bytes of a PE file. Most assemblies call themselves 32-bit, and are not."""
    try:
        optional = struct.unpack_from("<I", head, 0x3C)[0] + 24
        directories = optional + (112 if head[optional : optional + 2] == b"\x0b\x02" else 96)
        return bool(struct.unpack_from("<I", head, directories + 8 * _CLR)[0])
    except struct.error:
        return False


def platform_invokes(path: Path, label: str) -> dict[str, tuple[str, ...]]:
    """For each `DllImport` name, its entry points."""
    import dnfile  # slow to import, and few folders hold a binding

    parse: Any = dnfile.dnPE
    found: dict[str, set[str]] = {}
    try:
        assembly = parse(data=path.read_bytes(), fast_load=True, clr_lazy_load=True)
        assembly.parse_data_directories([_CLR])
        tables, strings = assembly.net.mdtables, assembly.net.strings
        # By raw index: following a row's own references would parse every table, in seconds.
        modules = [strings.get(row.struct.Name_StringIndex).value for row in tables.ModuleRef or ()]
        for row in tables.ImplMap or ():
            name = strings.get(row.struct.ImportName_StringIndex).value
            found.setdefault(str(modules[row.struct.ImportScope_Index - 1]), set()).add(str(name))
    # dnfile answers damaged metadata with whichever error it runs into.
    except Exception as error:
        raise InputError(f"{label} is a damaged .NET assembly.", "Copy it again.") from error
    return {module: tuple(sorted(names)) for module, names in found.items()}
