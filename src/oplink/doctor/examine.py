"""What one file is, from its contents."""

import hashlib
import mmap
import struct
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from oplink.binary import cuda, dotnet
from oplink.binary.avx import needs_avx
from oplink.binary.identify import WINDOWS_X64, identify, read_head
from oplink.binary.pe import Image, open_image
from oplink.binary.version import core_version
from oplink.bundles.manifest import Manifest
from oplink.catalog import records
from oplink.catalog.hosts import span
from oplink.catalog.messages import Language
from oplink.catalog.rules import rules
from oplink.errors import InputError
from oplink.linking.libraries import is_python_extension, library_name
from oplink.models.offers import known_libraries

Role = Literal[
    "core",
    "python-core",
    "op-library",
    "binding",
    "python-extension",
    "other",
    "foreign",
    "damaged",
]
USES_TENSORFLOW = ("core", "python-core", "op-library", "binding")
_C_API = ("TF_", "TFE_")
_OLD_STRINGS = ("TF_StringEncode", "TF_StringDecode")
_C_OP_API = {"TF_NewKernelBuilder", "TF_NewOpDefinitionBuilder"}
_ADAPTER_EXPORT = "??1OpKernel@tensorflow@@UEAA@XZ"  # else only a core defines it
_VERSION_SIGNATURE = b"\xbd\x04\xef\xfe"  # of VS_FIXEDFILEINFO


@dataclass(frozen=True)
class Location:
    """Where a file is."""

    path: Path
    """On disk now. For a member of an archive, that is a scratch folder."""
    label: str
    archive: Path | None = None
    named: bool = False
    """Whether the user named this very file."""
    group: Path | None = None
    """The folder or package that it came in. Files that were named, and jars, share None."""
    bundle: Manifest | None = None

    @property
    def in_jar(self) -> bool:
        return self.archive is not None and self.archive.suffix.lower() == ".jar"

    @property
    def source(self) -> str:
        """What stands for it in a command."""
        return str((self.archive or self.path).absolute())


@dataclass(frozen=True, eq=False)
class File:
    place: Location
    kind: Role
    description: str
    wants: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The symbols that it needs of each DLL, to load."""
    exports: Collection[str] = ()
    tensorflow: tuple[str, ...] = ()
    """A core's version, or the minor versions that an op library may have been built for."""
    needs_avx: bool | None = None
    late_cuda: str | None = None
    linker: tuple[int, int] = (0, 0)
    runtime: tuple[int, int] | None = None
    """The version of a VC runtime DLL."""
    catalog: tuple[str, str] | None = None
    """The recipe and library that an op library is."""
    fingerprint: str = ""
    """Equal for copies of an op library, relinked or not."""
    language: Language | None = None
    """That of a binding, where the file shows it."""
    mentions_tensorflow: bool = False
    format: str = "pe"
    """As `binary.identify` names it."""

    @property
    def label(self) -> str:
        return self.place.label

    @property
    def name(self) -> str:
        return self.place.path.name


def named_first(labels: Sequence[str]) -> str:
    return labels[0] + (f" (with {len(labels) - 1} more like it)" if labels[1:] else "")


def examine(place: Location) -> File:
    head = read_head(place.path)
    identity = identify(head)
    try:
        if identity.format == "pe" and dotnet.is_assembly(head):
            return _assembly(place)
        if identity == WINDOWS_X64 or (identity.format == "pe" and not identity.processor):
            with open_image(place.path, place.label) as image:
                return _image(place, image)
    except InputError as error:
        return File(place, "damaged", error.cause.removeprefix(f"{place.label} is ").rstrip("."))
    related = identity.processor is not None and _contains(place.path, b"tensorflow")
    return File(
        place, "foreign", str(identity), mentions_tensorflow=related, format=identity.format
    )


def _contains(path: Path, text: bytes) -> bool:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(text) >= 0


def _assembly(place: Location) -> File:
    declared = (
        dotnet.platform_invokes(place.path, place.label) if _contains(place.path, b"TF_") else {}
    )
    calls = tuple(name for names in declared.values() for name in names if name.startswith(_C_API))
    if "TF_StringInit" in calls:  # TensorFlow.NET still declares the old functions, and calls none
        calls = tuple(one for one in calls if not one.startswith(_OLD_STRINGS))
    if not calls:
        return File(place, "other", "a .NET assembly")
    description = f"a .NET binding that declares {len(calls)} entry points"
    return File(place, "binding", description, {"tensorflow.dll": calls}, language="dotnet")


def _image(place: Location, image: Image) -> File:
    wants = image.wants(delayed=False)
    file = File(
        place,
        "other",
        "a 64-bit Windows binary that does not use TensorFlow",
        {dll: tuple(names) for dll, names in wants.items()},
        image.exports,
        linker=image.linker_version,
    )
    used = [name for names in wants.values() for name in names if is_tensorflow_symbol(name)]
    if version := core_version(image):
        file = replace(file, needs_avx=needs_avx(image))
        if file.name.lower().startswith("tfg_"):  # it serves a bundle's libraries, not the host
            return replace(file, description=f"a guest core of TensorFlow {version}")
        python = is_python_extension(image)
        return replace(
            file,
            kind="python-core" if python else "core",
            description=("Python's core" if python else "a core") + f" of TensorFlow {version}",
            tensorflow=(version,),
            late_cuda=cuda.late_runtime(image),
        )
    if is_python_extension(image):
        return replace(file, kind="python-extension", description="a Python extension")
    if file.name.lower() in rules().vc_runtime:
        return replace(file, description="a VC runtime DLL", runtime=_file_version(image))
    if not used:
        return file
    if any(name.startswith("Java_") for name in image.exports):
        return replace(file, kind="binding", description="a Java binding", language="java")
    if is_c_api(used) and _ADAPTER_EXPORT in image.exports:
        return replace(file, description="an adapter between op libraries and a core")
    if is_c_api(used) and not _C_OP_API.intersection(used):
        return replace(file, kind="binding", description="a client of the C API")
    if any(rules().is_core(dll) for dll, _ in image.forwarders.values()):
        return replace(file, description="a DLL that forwards to a core")
    # The C API is stable, so a library that keeps to it belongs to no one version.
    imported = () if is_c_api(used) else (name for names in wants.values() for name in names)
    versions = tuple(records.versions_exporting(imported))
    code = image.sections[0]
    return replace(
        file,
        kind="op-library",
        description="an op library" + (f" for TensorFlow {span(versions)}" if versions else ""),
        tensorflow=versions,
        catalog=_catalog_library(file.name, image),
        fingerprint=hashlib.sha256(image.data[code.offset : code.offset + code.size]).hexdigest(),
    )


def is_c_api(symbols: Collection[str]) -> bool:
    return all(name.startswith(_C_API) for name in symbols)


def is_tensorflow_symbol(name: str) -> bool:
    return name.startswith(_C_API) or "@tensorflow@@" in name


def _file_version(image: Image) -> tuple[int, int] | None:
    at = image.data.rfind(_VERSION_SIGNATURE, 0, len(image.data) - 12)
    if at < 0:
        return None
    minor, major = struct.unpack_from("<2H", image.data, at + 8)
    return major, minor


def _catalog_library(file_name: str, image: Image) -> tuple[str, str] | None:
    """The library whose op names the file holds. Its own name only says which to try first."""
    name = library_name(file_name)
    known = {(target.recipe.name, library, ops) for target, library, ops in known_libraries()}
    # Addons' names end in those of contrib, so ops with a name space are tried first.
    order = sorted(known, key=lambda k: (k[1] != name, ">" not in "".join(k[2]), -len(k[2]), k[:2]))
    for recipe, library, ops in order:
        held = (image.data.find(op.encode() + b"\0") >= 0 for op in sorted(ops))
        if (any(held) or not ops) if library == name else (ops and all(held)):
            return recipe, library
    return None
