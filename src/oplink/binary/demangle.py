"""C++ symbols as a programmer would write them."""

import re

import pydemumble

_NOISE = re.compile(r"\b(?:class|struct|enum|__cdecl|public:|private:|protected:) | __ptr64")
_STRING = re.compile(r"std::basic_string<char, ?std::char_traits<char>, ?std::allocator<char> ?>")


def demangle(symbol: str) -> str:
    """Undo MSVC's or Itanium's mangling. A plain name comes back as it is."""
    text = pydemumble.demangle(symbol) if symbol.isascii() else ""
    return _STRING.sub("std::string", _NOISE.sub("", text)) if text else symbol
