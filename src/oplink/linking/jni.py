"""The link check of a Java host's native methods, which the JVM resolves only when called."""

from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from oplink.binary.java_class import NativeMethod, native_methods
from oplink.binary.pe import open_image
from oplink.cache import archives
from oplink.errors import LinkError


def declared(jars: Iterable[Path]) -> Iterator[NativeMethod]:
    for path in jars:
        with archives.open_zip(path) as jar:
            for name in (name for name in jar.namelist() if name.endswith(".class")):
                yield from native_methods(jar.read(name))


def check_methods(jars: Iterable[Path], dlls: Iterable[Path], absent: Collection[str]) -> None:
    """Exactly one DLL must export each method, and none may export one that matches `absent`."""
    exports = []
    for path in dlls:
        with open_image(path) as image:
            exports.append({name for name in image.exports if image.export(name)})
    problems = []
    for method in declared(jars):
        count = sum(not names.isdisjoint(method.symbols) for names in exports)
        if count != (0 if any(fnmatchcase(str(method), one) for one in absent) else 1):
            problems.append(f"{method}: {count} DLLs export it")
    if problems:
        raise LinkError(
            "\n  ".join(["The JVM would not find one definition of these methods:", *problems]),
            "Define each in native/tfjava, or list it as `absent` in the host's `natives`.",
        )
