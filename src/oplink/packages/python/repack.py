"""Writing the wheel."""

import csv
import hashlib
import io
import posixpath
import re
import shutil
from base64 import urlsafe_b64encode
from collections.abc import Mapping, Sequence
from email.message import Message
from fnmatch import fnmatchcase
from itertools import product
from pathlib import Path
from string import Template
from zipfile import ZipFile

from msgspec.structs import replace

from oplink import __version__, files
from oplink.binary.pe import Image
from oplink.bundles import sbom
from oplink.bundles.finished import Bundle
from oplink.bundles.manifest import Library, Manifest, Support, missing_libraries
from oplink.bundles.pack import Member, write_zip
from oplink.cache import archives
from oplink.cache.sources import apply_patches
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, minor
from oplink.catalog.pin import Pin
from oplink.catalog.provenance import Input
from oplink.catalog.python_wheels import WheelChange, changes_for, folder_of, upstream_pins
from oplink.catalog.targets import Target
from oplink.linking.libraries import library_name
from oplink.packages import packing
from oplink.packages.java.pom import Artifact
from oplink.packages.packing import Packed, Packing
from oplink.packages.python.requirements import drops, requirements, wheel_metadata

TAG = "py3-none-win_amd64"
_HERE = Path(__file__).parent
_NOTICE = b"\n# oplink changed this file for its wheel for Windows.\n"
_Binary = Library | Support


def wheel_version(manifest: Manifest, number: str) -> str:
    """It names the TensorFlow, where the release's own version does not."""
    own = manifest.host.name.removeprefix("python-")
    tensorflow = "" if minor(manifest.version) == own else f"tf{own}."
    return f"{manifest.version}+oplink.{tensorflow}{number}"


def _package(manifest: Manifest) -> str:
    return manifest.recipe.replace("-", "_")


def _python_files(
    upstream: ZipFile, target: Target, changes: Sequence[WheelChange], cache: Cache
) -> dict[str, bytes]:
    members = [name for name in archives.member_names(upstream) if name.endswith(".py")]
    patches = [name for change in changes for name in change.patches]
    patches += target.adapter.python_patches if target.adapter else ()
    with cache.scratch() as work:
        for member in members:
            archives.extract(upstream, member, work / member)
        apply_patches(target, patches, work, cache)
        found = {member: (work / member).read_bytes() for member in members}
    for change, name in product(changes, members):
        if any(fnmatchcase(name, pattern) for pattern in change.within):
            for old, new in change.replace.items():
                found[name] = found[name].replace(old.encode(), new.encode())
    found |= {name: data + _NOTICE for name, data in found.items() if data != upstream.read(name)}
    for name, place in (pair for change in changes for pair in change.adds.items()):
        paths = (p for root in (_HERE, folder_of(target)) for p in (root / name).glob("*.py"))
        found |= {f"{place}/{path.name}": path.read_bytes() for path in paths}
    return found


def _hooks(package: str) -> dict[str, bytes]:
    names = {"__init__.py": "__init__.py", "hook.py": f"hook-{package}.py"}
    return {
        f"{package}_pyinstaller/{theirs}": (_HERE / "pyinstaller" / ours).read_bytes()
        for ours, theirs in names.items()
    }


def _libraries(manifest: Manifest, bundle: ZipFile, upstream: ZipFile) -> dict[str, _Binary]:
    """Each where upstream's Python files load it from, and with the DLLs that it needs beside it.

    A DLL that no library imports is loaded by its name, as a guest is.
    """
    places = {library_name(n): n for n in archives.member_names(upstream) if n.endswith(".so")}
    support = {packing.file_name(item.file): item for item in manifest.support}
    images = {one: Image(bundle.read(one.file), one.file) for one in manifest.libraries}
    imported = {one: {item.dll for item in image.imports} for one, image in images.items()}
    by_name = set(support).difference(*imported.values())
    found: dict[str, _Binary] = {}
    for library in (one for one in manifest.libraries if one.name in places):
        found[places[library.name]] = library
        for dll in by_name | (imported[library] & support.keys()):
            found[posixpath.join(posixpath.dirname(places[library.name]), dll)] = support[dll]
    return dict(sorted(found.items()))


def _metadata(
    manifest: Manifest,
    theirs: Message,
    changes: Sequence[WheelChange],
    licences: list[str],
    version: str,
) -> bytes:
    """Upstream's requirements stay, and all that describes the package is replaced."""
    own = minor(manifest.host.tensorflow)
    lacks = [f"`{item.library}`: {item.reason}." for item in missing_libraries(manifest)]
    omitted = manifest.guest.left_out if manifest.guest else ()
    lacks += (f"{', '.join(f'`{op}`' for op in one.ops)}: {one.reason}." for one in omitted)
    lacks += (change.lacks for change in changes if change.lacks)
    description = Template((_HERE / "description.md").read_text("utf-8")).substitute(
        name=manifest.recipe,
        version=version,
        upstream=manifest.version,
        minor=own,
        kernels=manifest.kernels.note if manifest.kernels else "",
        lacks="\n".join(f"- {line}" for line in lacks),
    )
    kept = [key for key in ("Name", "Requires-Python", "Provides-Extra") if not drops(changes, key)]
    fields = [
        ("Metadata-Version", "2.4"),
        *((name, value) for name, value in theirs.items() if name in kept),
        *(("Requires-Dist", line) for line in requirements(theirs, changes, own)),
        ("Version", version),
        ("Summary", f"An unofficial build of {manifest.recipe} for Windows, made by oplink"),
        ("License-Expression", manifest.licence),
        *(("License-File", name) for name in licences),
        ("Classifier", "Private :: Do Not Upload"),
        ("Description-Content-Type", "text/markdown"),
    ]
    return ("".join(f"{name}: {value}\n" for name, value in fields) + f"\n{description}").encode()


def _bill(manifest: Manifest, hashes: Mapping[str, str], pin: Pin, version: str) -> bytes:
    purl = f"pkg:pypi/{manifest.recipe}@{version.replace('+', '%2B')}"
    package = sbom.component(manifest.recipe, version, manifest.licence, purl)
    inputs = dict.fromkeys([Input.of(pin), *manifest.inputs])
    return sbom.document(package | sbom.pedigree(manifest), hashes, list(inputs))


def _write(path: Path, members: Mapping[str, bytes | Member], hashes: Mapping[str, str]) -> None:
    """`hashes` are those of the members of another zip, which stream: a guest has 600 MB."""
    record = "{}-{}.dist-info/RECORD".format(*path.name.split("-"))
    rows = csv.writer(text := io.StringIO(), lineterminator="\n")
    for name, content in members.items():
        if isinstance(content, Member):
            digest, size = hashes[name], content.archive.getinfo(content.name).file_size
        else:
            digest, size = hashlib.sha256(content).hexdigest(), len(content)
        encoded = urlsafe_b64encode(bytes.fromhex(digest)).decode().rstrip("=")
        rows.writerow((name, f"sha256={encoded}", size))
    write_zip(path, {**members, record: f"{text.getvalue()}{record},,\n".encode()})


def _about(manifest: Manifest, bundle: ZipFile) -> dict[str, bytes]:
    """The files of `.dist-info` that do not hold the version."""
    wheel = f"Wheel-Version: 1.0\nGenerator: oplink ({__version__})\nRoot-Is-Purelib: false\n"
    hooks = f"[pyinstaller40]\nhook-dirs = {_package(manifest)}_pyinstaller:hook_dirs\n"
    return {"WHEEL": f"{wheel}Tag: {TAG}\n".encode(), "entry_points.txt": hooks.encode()} | {
        f"licenses/{match[1]}": bundle.read(member)
        for member in archives.member_names(bundle)
        if (match := re.fullmatch("licences/(.+)", member))
    }


def write_wheel(bundle: Bundle, target: Target, job: Packing) -> Packed:
    (pin,), changes, cache = upstream_pins(target), changes_for(target), job.cache
    with (
        cache.scratch() as work,
        archives.open_zip(cache.fetch(pin)) as upstream,
        packing.opened(bundle, cache) as (manifest, archive),
    ):
        # The host's core is not in the wheel, which is so the same for every Python.
        core = Input.of(target.host.archives[WINDOWS])
        manifest = replace(manifest, inputs=tuple(one for one in manifest.inputs if one != core))
        package, about = _package(manifest), _about(manifest, archive)
        binaries = _libraries(manifest, archive, upstream)
        libraries = {name: Member(archive, one.file) for name, one in binaries.items()}
        hashes = {name: one.sha256 for name, one in binaries.items()}
        code = _python_files(upstream, target, changes, cache) | _hooks(package)
        licences = [name.partition("/")[2] for name in about if name.startswith("licenses/")]

        def contents(version: str) -> dict[str, bytes]:
            """All but the libraries, whose hashes are in it."""
            metadata = _metadata(manifest, wheel_metadata(upstream), changes, licences, version)
            bill = _bill(manifest, hashes, pin, version)
            info = {"METADATA": metadata, f"sboms/{sbom.FILE}": bill, **about}
            folder = f"{package}-{version}.dist-info"
            return dict(sorted(code.items())) | {f"{folder}/{n}": data for n, data in info.items()}

        number = packing.number_of(contents(wheel_version(manifest, packing.DRAFT)))
        version = wheel_version(manifest, number)
        check = job.check_wheel if bundle.manifest.ran_on else None

        def write(path: Path) -> None:
            _write(work / path.name, {**libraries, **contents(version)}, hashes)
            if check:
                check(work / path.name, target)
            with files.replacing(path) as temporary:
                shutil.copyfile(work / path.name, temporary)

        name = f"{package}-{version}-{TAG}.whl"
        reused = job.write(
            name, bundle, write, check and (target.host, files.tree_key(folder_of(target)))
        )
    return Packed(manifest, (job.out / name,), reused, Artifact(manifest.recipe, version))
