"""Writing the wheel."""

import hashlib
import posixpath
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from string import Template
from zipfile import ZipFile, ZipInfo

from wheel.wheelfile import WheelFile

from oplink import __version__
from oplink.binary.pe import Image
from oplink.bundles import sbom
from oplink.bundles.manifest import Manifest, missing_libraries
from oplink.bundles.pack import fixed_entry
from oplink.cache import archives
from oplink.catalog.hosts import minor
from oplink.catalog.pin import Pin
from oplink.linking.libraries import library_name
from oplink.packages.python.requirements import requirements, upstream_metadata
from oplink.routes.provenance import Input

LOCAL_VERSION = "oplink.2"
"""It rises whenever a release of oplink changes what a wheel holds, so that pip upgrades."""
TAG = "py3-none-win_amd64"
_HERE = Path(__file__).parent
_EXTENSIONS = "tensorflow_text/core/pybinds"
_HOOKS = "tensorflow_text_pyinstaller"
_OWN_FOLDERS = {"pybinds": _EXTENSIONS, "pyinstaller": _HOOKS}
"""Our Python files, and where they go in the wheel."""
_LACKS = ("TensorFlow Lite's kernels.",)


def version(manifest: Manifest) -> str:
    return f"{manifest.version}+{LOCAL_VERSION}"


def pinned(manifest: Manifest) -> str:
    """A requirement that no wheel of upstream's can meet."""
    return f"{manifest.recipe}=={version(manifest)}"


def _stem(manifest: Manifest) -> str:
    return f"{manifest.recipe.replace('-', '_')}-{version(manifest)}"


def wheel_name(manifest: Manifest) -> str:
    return f"{_stem(manifest)}-{TAG}.whl"


def library_places(upstream: ZipFile) -> dict[str, str]:
    """Where upstream's Python files load each op library from."""
    members = archives.member_names(upstream)
    ops = (name for name in members if name.endswith(".so") and not name.startswith(_EXTENSIONS))
    return {library_name(name): name for name in ops}


def _python_files(upstream: ZipFile, patch: Callable[[Path], None], work: Path) -> dict[str, bytes]:
    members = [name for name in archives.member_names(upstream) if name.endswith(".py")]
    for member in members:
        archives.extract(upstream, member, work / member)
    patch(work)
    paths = {member: work / member for member in members}
    for folder, place in _OWN_FOLDERS.items():
        paths |= {f"{place}/{path.name}": path for path in (_HERE / folder).glob("*.py")}
    return {name: path.read_bytes() for name, path in paths.items()}


def _libraries(manifest: Manifest, bundle: ZipFile, places: Mapping[str, str]) -> dict[str, bytes]:
    """Those that the release has, under upstream's names, and with the adapter beside them."""
    support = {posixpath.basename(item.file): item.file for item in manifest.support}
    found = {}
    for library in (one for one in manifest.libraries if one.name in places):
        place = places[library.name]
        found[place] = bundle.read(library.file)
        for dll in support.keys() & {item.dll for item in Image(found[place], place).imports}:
            found[posixpath.join(posixpath.dirname(place), dll)] = bundle.read(support[dll])
    return found


def _metadata(manifest: Manifest, upstream: ZipFile, licences: list[str]) -> bytes:
    """Upstream's requirements stay, and all that describes the package is replaced."""
    theirs = upstream_metadata(upstream)
    lacks = [f"`{item.library}`: {item.reason}." for item in missing_libraries(manifest)]
    description = Template((_HERE / "description.md").read_text("utf-8")).substitute(
        version=version(manifest),
        upstream=manifest.version,
        minor=minor(manifest.host.tensorflow),
        kernels=manifest.kernels.note if manifest.kernels else "",
        lacks="\n".join(f"- {line}" for line in (*lacks, *_LACKS)),
    )
    kept = ("Name", "Requires-Python", "Provides-Extra")
    fields = [
        ("Metadata-Version", "2.4"),
        *((name, value) for name, value in theirs.items() if name in kept),
        *(("Requires-Dist", line) for line in requirements(theirs, manifest.host.tensorflow)),
        ("Version", version(manifest)),
        ("Summary", "An unofficial build of tensorflow-text for Windows, made by oplink"),
        ("License-Expression", manifest.licence),
        *(("License-File", name) for name in licences),
        ("Classifier", "Private :: Do Not Upload"),
        ("Description-Content-Type", "text/markdown"),
    ]
    return ("".join(f"{name}: {value}\n" for name, value in fields) + f"\n{description}").encode()


def _bill(manifest: Manifest, contents: Mapping[str, bytes], pin: Pin) -> bytes:
    purl = f"pkg:pypi/{manifest.recipe}@{version(manifest).replace('+', '%2B')}"
    package = sbom.component(manifest.recipe, version(manifest), manifest.licence, purl)
    binaries = sorted(name for name in contents if not name.endswith(".py"))
    hashes = {name: hashlib.sha256(contents[name]).hexdigest() for name in binaries}
    inputs = [Input.of(pin), *manifest.inputs]
    return sbom.document(package | sbom.pedigree(manifest), hashes, inputs)


class _Reproducible(WheelFile):  # type: ignore[misc]
    """WheelFile would stamp each member, and its RECORD, with the time."""

    def writestr(self, name: str | ZipInfo, data: bytes | str) -> None:
        super().writestr(fixed_entry(str(name)), data)


def write_wheel(
    folder: Path,
    manifest: Manifest,
    bundle: ZipFile,
    upstream: ZipFile,
    pin: Pin,
    patch: Callable[[Path], None],
) -> Path:
    """Write it in `folder`, which is scratch space. `upstream` is the Linux wheel, from `pin`."""
    contents = _python_files(upstream, patch, folder / "python")
    contents |= _libraries(manifest, bundle, library_places(upstream))
    licences = {
        match[1]: bundle.read(member)
        for member in archives.member_names(bundle)
        if (match := re.fullmatch("licences/(.+)", member))
    }
    wheel = f"Wheel-Version: 1.0\nGenerator: oplink ({__version__})\nRoot-Is-Purelib: false\n"
    about = {
        "METADATA": _metadata(manifest, upstream, sorted(licences)),
        "WHEEL": f"{wheel}Tag: {TAG}\n".encode(),
        "entry_points.txt": f"[pyinstaller40]\nhook-dirs = {_HOOKS}:hook_dirs\n".encode(),
        f"sboms/{sbom.FILE}": _bill(manifest, contents, pin),
        **{f"licenses/{name}": licences[name] for name in sorted(licences)},
    }
    path = folder / wheel_name(manifest)
    with _Reproducible(path, "w") as archive:
        for name in sorted(contents):
            archive.writestr(name, contents[name])
        for name, data in about.items():
            archive.writestr(f"{_stem(manifest)}.dist-info/{name}", data)
    return path
