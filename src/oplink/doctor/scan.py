"""The binaries in the files, archives and folders that a user names."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from oplink import files
from oplink.binary.identify import is_archive
from oplink.bundles import manifest as manifests
from oplink.bundles.manifest import Manifest
from oplink.bundles.sbom import lib_hashes
from oplink.cache import archives
from oplink.doctor.examine import Location
from oplink.errors import InputError
from oplink.projects.recognise import host_of

_BINARY = re.compile(r".*\.(dll|pyd|exe|dylib|jnilib|so(\.\d+)*)", re.IGNORECASE | re.DOTALL)


def scan(inputs: Sequence[Path], scratch: Path) -> list[Location]:
    """Each binary once, however often it is named. Archives are unpacked into `scratch`."""
    found: dict[Path, Location] = {}
    for path in inputs:
        if path.is_dir():
            places = list(_folder(path, scratch))
        elif not path.is_file():
            raise InputError(f"{path} is not a regular file.", "Name a file or a folder.")
        elif is_archive(path):
            places = _archive(path, None if path.suffix.lower() == ".jar" else path, scratch)
        else:
            places = [Location(path, str(path), named=True, bundle=_bundle_of(path))]
        for place in places:
            found.setdefault(place.path.resolve(), place)
    if inputs and not found:
        raise InputError(f"{inputs[0]} holds no DLL or other binary.", _where_else(inputs[0]))
    return list(found.values())


def _where_else(path: Path) -> str:
    if path.is_file() and (host := host_of(path)):
        return f"It is a part of {host.name}. Name its native jar, or give --host {host.name}."
    if packages := sorted(
        p for suffix in ("zip", "whl", "nupkg") for p in path.glob(f"*.{suffix}")
    ):
        return f"Only jars are opened in a folder. Name the archive itself, such as {packages[0]}"
    if (path / "saved_model.pb").exists():
        return "For a model, use `oplink needs`."
    return "Name an op library, a core, a wheel, a native jar, a bundle or a program's folder."


def _folder(root: Path, scratch: Path) -> Iterator[Location]:
    for folder, folders, names in files.tree(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        for path in (folder / name for name in names):
            if _BINARY.fullmatch(path.name) and path.is_file():
                yield Location(path, str(path), group=root, bundle=_bundle_of(path))
            elif path.suffix.lower() == ".jar" and path.is_file():
                yield from _jar(path, root, scratch)


def _jar(path: Path, root: Path, scratch: Path) -> list[Location]:
    """A fault in one of a program's many jars matters only if that jar is TensorFlow's."""
    try:
        return _archive(path, root, scratch)
    except InputError:
        if "tensorflow" in path.name.lower():
            raise
        return []


def _archive(path: Path, group: Path | None, scratch: Path) -> list[Location]:
    folder = scratch / files.key(path.resolve())[:8]
    with archives.open_zip(path) as archive:
        members = archives.member_names(archive)
        binaries = [member for member in members if _BINARY.fullmatch(member)]
        archives.unpack(archive, binaries, folder)
        bundles = {
            member.removesuffix(manifests.FILE): bundle
            for member in members
            if member.endswith(manifests.FILE) and (bundle := _decoded(archive.read(member)))
        }
    places = []
    for member in binaries:
        # A jar or a nupkg may keep the manifest apart from the libraries.
        nearest = sorted(bundles, key=lambda top: not member.startswith(top))
        listing = (bundles[top] for top in nearest if _lists(bundles[top], Path(member).name))
        label, bundle = f"{path}/{member}", next(listing, None)
        places.append(Location(folder / member, label, path, group=group, bundle=bundle))
    return places


def _bundle_of(path: Path) -> Manifest | None:
    folder = path.absolute().parent
    for manifest in (folder / manifests.FILE, folder.parent / manifests.FILE):
        bundle = _decoded(manifest.read_bytes()) if manifest.is_file() else None
        if bundle and _lists(bundle, path.name):
            return bundle
    return None


def _lists(bundle: Manifest, name: str) -> bool:
    return f"lib/{name}" in lib_hashes(bundle)


def _decoded(data: bytes) -> Manifest | None:
    """Many things are called manifest.json."""
    with suppress(InputError):
        return manifests.decode(data, manifests.FILE)
    return None
