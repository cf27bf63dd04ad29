"""Reading 64-bit Linux libraries.

pyelftools parses the headers. The symbol table is read here, because pyelftools takes seconds
over the tens of thousands of symbols in a core.
"""

import struct
from io import BytesIO
from typing import Any

from elftools.elf.elffile import ELFFile

from oplink.binary.shared_library import ImportedSymbol, SharedLibrary, parsing, part, string_at

_SYMBOL = struct.Struct("<IBBH16x")  # name, binding and type, visibility, section
_LOCAL, _GLOBAL = 0, 1
_VISIBLE = (0, 3)  # default and protected


def read_elf(data: bytes, label: str) -> SharedLibrary:
    with parsing(label):
        file = ELFFile(BytesIO(data))
        sections: dict[str, Any] = {section["sh_type"]: section for section in file.iter_sections()}

        def contents(section: Any) -> bytes:
            return part(data, section["sh_offset"], section["sh_size"])

        table = sections["SHT_DYNSYM"]
        names = contents(table.stringtable)
        versions = contents(sections["SHT_GNU_versym"]) if "SHT_GNU_versym" in sections else b""
        owners = _version_owners(sections.get("SHT_GNU_verneed"))
        imports, exports = [], []
        for index, (name, info, other, section) in enumerate(_SYMBOL.iter_unpack(contents(table))):
            binding = info >> 4
            if section and binding != _LOCAL and other & 3 in _VISIBLE:
                exports.append(string_at(names, name))
            elif not section and binding == _GLOBAL:  # a weak import may stay unresolved
                version = int.from_bytes(versions[2 * index : 2 * index + 2], "little")
                imports.append(ImportedSymbol(string_at(names, name), owners.get(version)))
        dynamic = sections["SHT_DYNAMIC"]
        soname = next((tag.soname for tag in dynamic.iter_tags("DT_SONAME")), None)
        needs = tuple(tag.needed for tag in dynamic.iter_tags("DT_NEEDED"))
        return SharedLibrary(label, soname, needs, tuple(imports), frozenset(exports))


def _version_owners(section: Any) -> dict[int, str]:
    """The library that defines each symbol version, such as GLIBC_2.14, by its number."""
    return {
        version["vna_other"]: library.name
        for library, versions in (section.iter_versions() if section else ())
        for version in versions
    }
