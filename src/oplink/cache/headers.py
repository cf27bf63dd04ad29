"""TensorFlow's C++ headers, from its Windows wheels."""

import re
from pathlib import Path

from oplink import files
from oplink.cache import archives
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.errors import InputError

_HEADER = re.compile(r"(?:[^/]+\.data/purelib/)?tensorflow(?:_core)?/include/(.+)")
# TensorFlow's compilers: no op needs them, and their paths are too long for Windows.
_UNUSED = re.compile(r"(external/)?(llvm|mlir|stablehlo)|tensorflow/compiler/mlir/|xla/mlir")

_INNER = {
    "1.12": (
        "external/com_google_absl",
        "external/eigen_archive",
        "external/nsync/public",
        "external/protobuf_archive/src",
    ),
    "2.15": ("tensorflow", "external"),  # for tsl/ and ml_dtypes/
}
_RENAMED = {"1.15": ("tensorflow_core/", "tensorflow/")}
"""A folder of the wheel, and the name by which the headers include each other."""


def inner_folders(minor: str) -> tuple[str, ...]:
    """The folders within `tensorflow_headers` that a compiler must search as well."""
    return _INNER.get(minor, ())


def headers_pin(minor: str) -> Pin:
    """What `tensorflow_headers` downloads."""
    return lookup.wheel_core(minor).archives[WINDOWS]


def tensorflow_headers(minor: str, cache: Cache) -> Path:
    """The include folder for a minor version of TensorFlow."""
    pin, rename = headers_pin(minor), _RENAMED.get(minor, ())

    def unpack(folder: Path) -> None:
        path = cache.fetch(pin)
        with cache.progress.step(f"Unpack the headers of TensorFlow {minor}"):
            _unpack(path, folder, *rename)

    return cache.folder("include", files.key(pin.digest, _UNUSED.pattern, *rename), unpack)


def header_licences(minor: str, cache: Cache) -> dict[str, bytes]:
    """The wheel's licence texts. Code from its headers ends up in whatever includes them."""
    pin = headers_pin(minor)

    def unpack(folder: Path) -> None:
        for name, text in archives.read_members(cache.fetch(pin), ())[1].items():
            (folder / name).write_bytes(text)

    folder = cache.folder("licences", files.key(pin.digest), unpack)
    return {f"tensorflow-{path.name}": path.read_bytes() for path in sorted(folder.iterdir())}


def _unpack(path: Path, folder: Path, prefix: str = "", proper: str = "") -> None:
    with archives.open_zip(path) as wheel:
        headers = {
            member: re.sub(f"^{prefix}", proper, match[1])
            for member in archives.member_names(wheel)
            if (match := _HEADER.fullmatch(member)) and not _UNUSED.match(match[1])
        }
        if not headers:
            raise InputError(f"{path.name} holds no headers.", "Check the host's pin.")
        archives.unpack(wheel, headers, folder, headers.__getitem__)
