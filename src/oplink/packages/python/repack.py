"""Writing the wheel."""

import hashlib
import posixpath
import re
import shutil
from collections.abc import Callable, Mapping
from email.message import Message
from functools import partial
from pathlib import Path
from string import Template
from zipfile import ZipFile, ZipInfo

from wheel.wheelfile import WheelFile

from oplink import __version__, files
from oplink.binary.pe import Image
from oplink.bundles import sbom
from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import Manifest, missing_libraries
from oplink.bundles.pack import fixed_entry
from oplink.cache import archives
from oplink.catalog.hosts import minor
from oplink.catalog.pin import Pin
from oplink.catalog.targets import Target
from oplink.linking.libraries import library_name
from oplink.packages import packing
from oplink.packages.java.pom import Artifact
from oplink.packages.packing import Packed, Packing
from oplink.packages.python.requirements import requirements, upstream_metadata
from oplink.routes.adapter.adapting import upstream_pins
from oplink.routes.provenance import Input
from oplink.routes.source.trees import apply_patches

TAG = "py3-none-win_amd64"
_HERE = Path(__file__).parent
_EXTENSIONS = "tensorflow_text/core/pybinds"
_HOOKS = "tensorflow_text_pyinstaller"
_OWN_FOLDERS = {"pybinds": _EXTENSIONS, "pyinstaller": _HOOKS}
"""Our Python files, and where they go in the wheel."""
_LACKS = ("TensorFlow Lite's kernels.",)


def _python_files(upstream: ZipFile, patch: Callable[[Path], None], work: Path) -> dict[str, bytes]:
    members = [name for name in archives.member_names(upstream) if name.endswith(".py")]
    for member in members:
        archives.extract(upstream, member, work / member)
    patch(work)
    paths = {member: work / member for member in members}
    for folder, place in _OWN_FOLDERS.items():
        paths |= {f"{place}/{path.name}": path for path in (_HERE / folder).glob("*.py")}
    return {name: path.read_bytes() for name, path in paths.items()}


def _libraries(manifest: Manifest, bundle: ZipFile, upstream: ZipFile) -> dict[str, bytes]:
    """Each where upstream's Python files load it from, and with the adapter beside it."""
    members = archives.member_names(upstream)
    ops = (name for name in members if name.endswith(".so") and not name.startswith(_EXTENSIONS))
    places = {library_name(name): name for name in ops}
    support = {posixpath.basename(item.file): item.file for item in manifest.support}
    found = {}
    for library in (one for one in manifest.libraries if one.name in places):
        place = places[library.name]
        found[place] = bundle.read(library.file)
        for dll in support.keys() & {item.dll for item in Image(found[place], place).imports}:
            found[posixpath.join(posixpath.dirname(place), dll)] = bundle.read(support[dll])
    return found


def _metadata(manifest: Manifest, theirs: Message, licences: list[str], version: str) -> bytes:
    """Upstream's requirements stay, and all that describes the package is replaced."""
    lacks = [f"`{item.library}`: {item.reason}." for item in missing_libraries(manifest)]
    description = Template((_HERE / "description.md").read_text("utf-8")).substitute(
        version=version,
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
        ("Version", version),
        ("Summary", "An unofficial build of tensorflow-text for Windows, made by oplink"),
        ("License-Expression", manifest.licence),
        *(("License-File", name) for name in licences),
        ("Classifier", "Private :: Do Not Upload"),
        ("Description-Content-Type", "text/markdown"),
    ]
    return ("".join(f"{name}: {value}\n" for name, value in fields) + f"\n{description}").encode()


def _bill(manifest: Manifest, contents: Mapping[str, bytes], pin: Pin, version: str) -> bytes:
    purl = f"pkg:pypi/{manifest.recipe}@{version.replace('+', '%2B')}"
    package = sbom.component(manifest.recipe, version, manifest.licence, purl)
    binaries = sorted(name for name in contents if not name.endswith(".py"))
    hashes = {name: hashlib.sha256(contents[name]).hexdigest() for name in binaries}
    inputs = [Input.of(pin), *manifest.inputs]
    return sbom.document(package | sbom.pedigree(manifest), hashes, inputs)


class _Reproducible(WheelFile):  # type: ignore[misc]
    """WheelFile would stamp each member, and its RECORD, with the time."""

    def writestr(self, name: str | ZipInfo, data: bytes | str) -> None:
        super().writestr(fixed_entry(str(name)), data)


def _stem(manifest: Manifest, version: str) -> str:
    return f"{manifest.recipe.replace('-', '_')}-{version}"


def _about(
    manifest: Manifest, bundle: ZipFile, theirs: Message, bill: bytes, version: str
) -> dict[str, bytes]:
    licences = {
        match[1]: bundle.read(member)
        for member in archives.member_names(bundle)
        if (match := re.fullmatch("licences/(.+)", member))
    }
    wheel = f"Wheel-Version: 1.0\nGenerator: oplink ({__version__})\nRoot-Is-Purelib: false\n"
    about = {
        "METADATA": _metadata(manifest, theirs, list(licences), version),
        "WHEEL": f"{wheel}Tag: {TAG}\n".encode(),
        "entry_points.txt": f"[pyinstaller40]\nhook-dirs = {_HOOKS}:hook_dirs\n".encode(),
        f"sboms/{sbom.FILE}": bill,
        **{f"licenses/{name}": data for name, data in licences.items()},
    }
    return {f"{_stem(manifest, version)}.dist-info/{name}": data for name, data in about.items()}


def write_wheel(bundle: Bundle, target: Target, job: Packing) -> Packed:
    (pin,), adapter, cache = upstream_pins(target), target.recipe.adapter, job.cache
    patch = partial(apply_patches, target, adapter.python_patches if adapter else (), cache=cache)
    with (
        cache.scratch() as work,
        archives.open_zip(cache.fetch(pin)) as upstream,
        packing.opened(bundle, cache) as (manifest, archive),
    ):
        code = _python_files(upstream, patch, work / "python")
        code = dict(sorted((code | _libraries(manifest, archive, upstream)).items()))

        def contents(version: str) -> dict[str, bytes]:
            theirs, bill = upstream_metadata(upstream), _bill(manifest, code, pin, version)
            return code | _about(manifest, archive, theirs, bill, version)

        local = f"{manifest.version}+oplink."
        version = local + packing.number_of(contents(local + packing.DRAFT))
        check = job.check_wheel if bundle.manifest.ran_on else None

        def write(path: Path) -> None:
            with _Reproducible(work / path.name, "w") as wheel:
                for member, data in contents(version).items():
                    wheel.writestr(member, data)
            if check:
                check(work / path.name, target)
            with files.replacing(path) as temporary:
                shutil.copyfile(work / path.name, temporary)

        name = f"{_stem(manifest, version)}-{TAG}.whl"
        reused = job.write(name, bundle, write, check and files.tree_key(target.folder))
    return Packed(manifest, (job.out / name,), reused, Artifact(manifest.recipe, version))
