"""Write the SHA-256 and size of each input that lacks them.

    python scripts/pin.py [--again] [FILE_OR_FOLDER...]

With no path it covers all of recipes/. A `pkg:pypi` purl with no `file_name` gets one: the wheel
for the platform that its key names, or else the source archive.
"""

import re
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Any

import click
import tomlkit
from packageurl import PackageURL

from oplink import files
from oplink.cache.download import download
from oplink.cache.registries import new_session, python_files
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.catalog.strict import read_text
from oplink.cli.main import run
from oplink.errors import DownloadError
from oplink.progress import Progress
from oplink.resources import RECIPES

WHEEL_TAGS = {
    "windows-x86_64": r"win_amd64\.whl",
    "linux-x86_64": r"manylinux.*x86_64\.whl",
    "linux-arm64": r"manylinux.*aarch64\.whl",
    "macosx-x86_64": r"macosx.*x86_64\.whl",
    "macosx-arm64": r"macosx.*arm64\.whl",
}
Table = MutableMapping[str, Any]


def pins_in(value: object, key: str = "") -> Iterator[tuple[str, Table]]:
    if isinstance(value, MutableMapping):
        if "purl" in value or "url" in value:
            yield key, value
        else:
            for name, child in value.items():
                yield from pins_in(child, name)
    elif isinstance(value, list):
        for child in value:
            yield from pins_in(child, key)


def pin_from_index(key: str, table: Table) -> None:
    """Choose the file, and take the hash and size that the index states."""
    purl = PackageURL.from_string(table["purl"])
    named = purl.qualifiers.get("file_name")
    pattern = re.escape(named) if named else WHEEL_TAGS.get(key, r"\.tar\.gz")
    with new_session() as session:
        found = [
            file
            for file in python_files(purl.name, session)
            if file.version == purl.version and re.search(f"{pattern}$", file.filename)
        ]
    if not found:
        raise DownloadError(f"{table['purl']} has no file for '{key}'.", "Remove that entry.")
    file = max(found, key=lambda file: [int(n) for n in re.findall(r"\d+", file.filename)])
    table["purl"] = purl._replace(qualifiers={"file_name": file.filename}).to_string()
    if file.size and "sha256" in file.digests:
        table.update(sha256=file.digests["sha256"], size=file.size)


def pin_from_download(table: Table) -> None:
    """Download the file, and leave it in the cache."""
    cache = Cache()
    pin = Pin(purl=table.get("purl"), url=table.get("url"))
    with cache.scratch() as folder:
        path = folder / "download"
        download(pin, path, Progress())
        digest = files.sha256(path)
        table.update(sha256=digest, size=path.stat().st_size)
        kept = cache.path_of(Pin(pin.purl, pin.url, digest))
        kept.parent.mkdir(parents=True, exist_ok=True)
        files.rename(path, kept)


def pin_file(path: Path, again: bool, known: dict[str, Table]) -> None:
    document = tomlkit.parse(read_text(path))
    for key, table in pins_in(document):
        if not again and not {"sha256", "sha512", "commit"}.isdisjoint(table):
            continue
        for stale in ("sha256", "sha512", "size", "stated_by"):
            table.pop(stale, None)
        address = table.get("purl") or table["url"]
        if address.startswith("pkg:pypi/"):
            pin_from_index(key, table)
        elif address in known:
            table.update(sha256=known[address]["sha256"], size=known[address]["size"])
        if "sha256" not in table:
            pin_from_download(table)
        known[address] = table
        # tomlkit appends to an inline table after its closing space.
        text = re.sub(r" ,\s*(?=sha256)", ", ", tomlkit.dumps(document))
        text = re.sub(r"(?<=\"),(?=size)", ", ", re.sub(r"(size = \d+)}", r"\1 }", text))
        files.write_whole(path, text.encode())
        click.echo(f"{path.name}: {table.get('purl') or address}")


@click.command(help=__doc__)
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--again", is_flag=True, help="Replace the pins that exist, too.")
def command(paths: tuple[Path, ...], again: bool) -> None:
    known: dict[str, Table] = {}
    for path in paths or (RECIPES,):
        for file in sorted(path.rglob("*.toml")) if path.is_dir() else [path]:
            pin_file(file, again, known)


if __name__ == "__main__":
    run(command)
