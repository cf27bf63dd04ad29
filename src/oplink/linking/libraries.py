"""Telling op libraries from the other binaries of a package, and naming them."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from oplink import files
from oplink.binary.pe import Image
from oplink.catalog.rules import rules
from oplink.errors import InputError


@dataclass(frozen=True)
class Binary:
    origin: str
    """Its path in the wheel or on disk, with forward slashes."""
    image: Image

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.origin).name


def is_python_extension(image: Image) -> bool:
    return any(rules().is_python(imported.dll) for imported in image.imports)


def imports_a_core(image: Image, also: str = "") -> bool:
    return any(rules().is_core(i.dll) or i.dll.lower() == also.lower() for i in image.imports)


def core_imports(image: Image, also: str | None = None) -> list[str]:
    """The symbols that it imports from any known core, or from the DLL named `also`."""
    return [
        symbol.name
        for imported in image.imports
        if rules().is_core(imported.dll) or imported.dll == also
        for symbol in imported.symbols
    ]


def library_name(origin: str) -> str:
    """`python/ops/_x.so` and `libx.so` are both `x`. A DLL keeps its `lib`."""
    path = PurePosixPath(origin)
    prefix = r"^_+" if path.suffix.lower() == ".dll" else r"^(_+|lib(?=.{2}))"
    return re.sub(prefix, "", path.stem) or path.stem


def library_names(origins: Sequence[str]) -> dict[str, str]:
    """A name for each origin. Namesakes get the first folder in which their paths differ."""
    names = {origin: library_name(origin) for origin in origins}
    counts = Counter(name.casefold() for name in names.values())
    for origin, name in list(names.items()):
        if counts[name.casefold()] > 1:
            rivals = [o for o in origins if o != origin and library_name(o).lower() == name.lower()]
            taken = {part for rival in rivals for part in PurePosixPath(rival).parent.parts}
            own = [part for part in PurePosixPath(origin).parent.parts if part not in taken]
            names[origin] = f"{own[0]}_{name}" if own else name
    return names


def needed_by(users: Iterable[Image], others: Sequence[Binary]) -> list[Binary]:
    """Those of `others` that `users` import, directly or not."""
    left = {b.file_name.lower(): b for b in others if not rules().is_system(b.file_name)}
    found = []
    queue = list(users)
    while queue:
        for imported in queue.pop().imports:
            if binary := left.pop(imported.dll.lower(), None):
                found.append(binary)
                queue.append(binary.image)
    return found


def unique_names(users: Sequence[Image], offered: Sequence[Binary]) -> dict[Binary, str]:
    """A new file name for each of `offered` that `users` import, directly or not.

    Windows loads one DLL of a name into a process. So each name carries a hash of the file and of
    all that it imports, and two bundles share a name only where they could share the file.
    """
    offered = [binary for binary in offered if not rules().is_core(binary.file_name)]
    names = {}
    for binary in needed_by(users, offered):
        _require_alone(binary, offered)
        digests = sorted(map(_digest, [binary, *needed_by([binary.image], offered)]))
        stem = PurePosixPath(binary.origin).stem
        names[binary] = f"{stem}-{files.key(*digests)[:8]}.dll"
    return names


def _digest(binary: Binary) -> str:
    return hashlib.sha256(binary.image.data).hexdigest()


def _require_alone(binary: Binary, offered: Sequence[Binary]) -> None:
    for other in offered:
        namesake = other.file_name.lower() == binary.file_name.lower()
        if namesake and other.image.data != binary.image.data:
            raise InputError(
                f"The build offers two DLLs of one name: {other.origin} and {binary.origin}.",
                "Depend on only one of them.",
            )
