"""Writing the hashes of downloads into a TOML file, whose comments and layout stay."""

import re
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from packageurl import PackageURL

from oplink import files
from oplink.cache.download import download
from oplink.cache.registries import new_session, python_files
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.strict import load, read_text
from oplink.errors import DownloadError, InputError

_WHEEL_TAGS = {
    "windows-x86_64": r"win_amd64\.whl",
    "linux-x86_64": r"manylinux.*x86_64\.whl",
    "linux-arm64": r"manylinux.*aarch64\.whl",
    "macosx-x86_64": r"macosx.*x86_64\.whl",
    "macosx-arm64": r"macosx.*arm64\.whl",
}
_PinTable = MutableMapping[str, Any]


def pin_file(path: Path, cache: Cache, *, again: bool = False) -> list[str]:
    """Give the names of the files that were pinned. Each is saved before the next download."""
    load(path, dict[str, Any])  # for its message on bad TOML
    document, pinned = tomlkit.parse(read_text(path)), dict[str, Pin]()
    line_end = "\r\n" if b"\r" in path.read_bytes() else "\n"
    for key, table in _tables(document):
        if _pin_of(table, path).digest and not again:
            continue
        for stale in ("sha256", "sha512", "size", "stated_by"):
            table.pop(stale, None)
        if table.get("purl", "").startswith("pkg:pypi/"):
            _choose_file(key, table, cache)
        pin = _pin_of(table, path)
        if pin.address not in pinned:
            pinned[pin.address] = pin if pin.sha256 else _downloaded(pin, cache)
        table.update(sha256=pinned[pin.address].sha256, size=pinned[pin.address].size)
        # tomlkit appends to an inline table after its closing space.
        text = re.sub(r" ,\s*(?=sha256)", ", ", tomlkit.dumps(document))
        text = re.sub(r"(?<=\"),(?=size)", ", ", re.sub(r"(size = \d+)}", r"\1 }", text))
        with files.replacing(path.resolve()) as temporary:
            temporary.touch(path.stat().st_mode)  # a recipe with credentials may be private
            temporary.write_text(text, "utf-8", newline=line_end)
    return [pin.file_name for pin in pinned.values()]


def _tables(value: object, key: str = "") -> Iterator[tuple[str, _PinTable]]:
    if isinstance(value, list):
        for child in value:
            yield from _tables(child, key)
    elif isinstance(value, MutableMapping) and ("purl" in value or "url" in value):
        yield key, value
    elif isinstance(value, MutableMapping):
        for name, child in value.items():
            yield from _tables(child, name)


def _pin_of(table: Any, path: Path) -> Pin:
    try:
        return msgspec.convert(table.unwrap(), Pin)
    except msgspec.ValidationError as error:
        raise InputError(f"{path}: {error}.", "docs/recipes.md describes each key.") from None


def _choose_file(key: str, table: _PinTable, cache: Cache) -> None:
    """The wheel for the platform that `key` names, or else the sources, with the index's hash."""
    purl = PackageURL.from_string(table["purl"])
    named = purl.qualifiers.get("file_name")
    pattern = re.escape(named) if named else _WHEEL_TAGS.get(key, r"\.tar\.gz")
    with new_session() as session:
        found = [
            file
            for file in python_files(purl.name, session, cache.progress)
            if file.version == purl.version and re.search(f"{pattern}$", file.filename)
        ]
    if not found:
        cause = f"{purl.name} {purl.version} has no file for '{key}'."
        raise DownloadError(cause, "Correct or remove that entry.")
    file = max(found, key=lambda file: [int(n) for n in re.findall(r"\d+", file.filename)])
    qualifiers = {**purl.qualifiers, "file_name": file.filename}
    table["purl"] = purl._replace(qualifiers=qualifiers).to_string()
    if file.size and "sha256" in file.digests:
        table.update(sha256=file.digests["sha256"], size=file.size)


def _downloaded(pin: Pin, cache: Cache) -> Pin:
    """The file stays in the cache."""
    with cache.scratch() as folder:
        download(pin, path := folder / "download", cache.progress)
        pin = Pin(pin.purl, pin.url, files.sha256(path), path.stat().st_size)
        cache.path_of(pin).parent.mkdir(parents=True, exist_ok=True)
        files.rename(path, cache.path_of(pin))
    return pin
