"""The native methods of a Java class file, and the names under which a DLL exports them."""

import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO

_TEXT, _CLASS, _LONG, _DOUBLE = 1, 7, 5, 6
_SIZES = {_LONG: 8, _DOUBLE: 8, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2}  # other constants have 4 bytes
_NATIVE = 0x100
_ESCAPES = {"/": "_", "_": "_1", ";": "_2", "[": "_3"}


@dataclass(frozen=True)
class NativeMethod:
    owner: str
    name: str
    parameters: str

    def __str__(self) -> str:
        return f"{self.owner}.{self.name}({self.parameters})".replace("/", ".")

    @property
    def symbols(self) -> tuple[str, str]:
        """The JVM looks for the first, and then for the second, which tells overloads apart."""
        short = f"Java_{_mangled(self.owner)}_{_mangled(self.name)}"
        return short, f"{short}__{_mangled(self.parameters)}"


def _mangled(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", lambda m: _ESCAPES.get(m[0], f"_0{ord(m[0]):04x}"), name)


def native_methods(data: bytes) -> Iterator[NativeMethod]:
    """`data` comes from a pinned jar, so it is taken to be sound."""
    stream = BytesIO(data[8:])

    def read(layout: str) -> tuple[int, ...]:
        return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))

    texts, classes, number, (count,) = {}, {}, 1, read("H")
    while number < count:
        (tag,) = read("B")
        if tag == _TEXT:
            texts[number] = stream.read(*read("H")).decode(errors="replace")
        elif tag == _CLASS:
            (classes[number],) = read("H")
        else:
            stream.read(_SIZES.get(tag, 4))
        number += 2 if tag in (_LONG, _DOUBLE) else 1
    _, this, _, interfaces = read("4H")
    stream.read(2 * interfaces)
    for are_methods in (False, True):  # the fields come first, in the same form
        for _ in range(*read("H")):
            flags, name, descriptor, attributes = read("4H")
            for _ in range(attributes):
                stream.read(read("HI")[1])
            if are_methods and flags & _NATIVE:
                parameters = texts[descriptor][1:].partition(")")[0]
                yield NativeMethod(texts[classes[this]], texts[name], parameters)
