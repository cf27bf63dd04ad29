"""Finding the graph in whatever a user calls a model."""

import codecs
import io
import posixpath
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from oplink import files
from oplink.binary.identify import HEAD, identify, read_head
from oplink.cache import archives, tars
from oplink.errors import InputError
from oplink.models import graphs

SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_LARGEST = 2 << 30  # protobuf's own limit
_DENSEST_GRAPH = 50  # a graph is held in memory, so its limit is below its archive's
# The IR version, where a SavedModel has a 1, and then one of the fields that follow it.
_ONNX = re.compile(rb"\x08[\x02-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]")
_AGAIN = "Download or copy it again."
_GIVE = "Give a SavedModel folder, a saved_model.pb or .pbtxt, a frozen graph, or a TF Hub archive."
_EXPORT = (
    "Hosts load SavedModels. Export one in Python with model.export(FOLDER), or in Keras 2 with "
    "tf.saved_model.save(model, FOLDER), and give that folder."
)


@dataclass(frozen=True)
class Model:
    path: Path
    """The file that holds the graph, or the archive that holds that file."""
    member: str | None
    graph: graphs.Graph
    data: bytes
    """The graph's file. Text is in UTF-8, however it was saved."""
    is_text: bool


def read_model(path: Path) -> Model:
    if path.is_dir():
        path = _file_in_folder(path)
    head = read_head(path)
    kind = identify(head).format
    member = None
    if kind == "zip":
        member, data = _from_zip(path)
    elif tars.is_tar(head):
        member, data = _from_tar(path)
    else:
        _refuse_other_formats(str(path), head)
        _require_small(str(path), path.stat().st_size)
        data = path.read_bytes()
    return _parse(path, member, data)


def unpack(model: Model, folder: Path) -> Path:
    """Unpack the SavedModel of an archive, and give its folder."""
    top = posixpath.dirname(model.member or "")
    prefix = f"{top}/" if top else ""

    def wanted(name: str) -> bool:
        return name.startswith(prefix) and archives.is_portable(name)

    if tars.is_tar(read_head(model.path)):
        with tars.open_tar(model.path) as tar:
            entries = [e for e in tars.regular_files(model.path, tar) if wanted(e.name)]
            archives.check_members(model.path, ((e.name, e.size) for e in entries))
            files.require_space(folder, sum(e.size for e in entries), "Unpacking the model")
            for entry in entries:
                if source := tar.extractfile(entry):
                    archives.stream(source, folder / entry.name)
    else:
        with archives.open_zip(model.path) as archive:
            archives.unpack(archive, filter(wanted, archives.member_names(archive)), folder)
    return folder / top


def _file_in_folder(folder: Path) -> Path:
    for name in SAVED_MODEL_FILES:
        if (folder / name).is_file():
            return folder / name
    patterns = ("*/saved_model.pb*", "*/*/saved_model.pb*", "*/*/*/saved_model.pb*")
    if below := sorted({f.parent for pattern in patterns for f in islice(folder.glob(pattern), 5)}):
        raise InputError(
            f"{folder} is not a model, but a folder above one.",
            f"Give the folder that holds saved_model.pb: {', '.join(map(str, below))}",
        )
    if any((folder.absolute().parent / name).is_file() for name in SAVED_MODEL_FILES):
        raise InputError(f"{folder} is a part of a model.", f"Give {folder.absolute().parent}")
    suffixes = (".pb", ".pbtxt", ".meta", ".h5", ".keras", ".tflite", ".onnx", ".gz", ".zip")
    others = sorted(str(file) for file in folder.iterdir() if file.suffix in suffixes)
    fix = f"Name the file itself: {', '.join(others[:5])}" if others else _GIVE
    raise InputError(f"{folder} holds no saved_model.pb.", fix)


def _is_graph_file(member: str) -> bool:
    return posixpath.basename(member) in SAVED_MODEL_FILES


def _rank(member: str) -> tuple[int, str]:
    return member.count("/"), member


def _choose(path: Path, members: Sequence[str]) -> str:
    found = sorted(filter(_is_graph_file, members), key=_rank)
    if not found:
        if {"config.json", "model.weights.h5"} <= set(members):
            raise InputError(f"{path} is a Keras model (.keras), which holds no graph.", _EXPORT)
        raise InputError(f"{path} is an archive with no saved_model.pb.", f"Unpack it. {_GIVE}")
    depth = found[0].count("/")
    folders = sorted({posixpath.dirname(name) for name in found if name.count("/") == depth})
    if len(folders) > 1:
        raise InputError(
            f"{path} holds several models: {', '.join(folders[:5])}.", "Unpack it, and give one."
        )
    return found[0]


def _from_zip(path: Path) -> tuple[str, bytes]:
    with archives.open_zip(path) as archive:
        member = _choose(path, archives.member_names(archive))
        _require_small_member(path, member, archive.getinfo(member).file_size)
        return member, archive.read(member)


def _from_tar(path: Path) -> tuple[str, bytes]:
    """In one pass, since gzip cannot seek, and holding only the graph that is nearest the top."""
    names, best, data = [], "", io.BytesIO()
    with tars.open_tar(path) as tar:
        for entry in tars.regular_files(path, tar):
            names.append(entry.name)
            is_best = _is_graph_file(entry.name) and (not best or _rank(entry.name) <= _rank(best))
            if is_best and (file := tar.extractfile(entry)):
                archives.check_members(path, [(entry.name, entry.size)])
                _require_small_member(path, entry.name, entry.size)
                best, data = entry.name, io.BytesIO()
                shutil.copyfileobj(file, data, files.CHUNK)
    return _choose(path, names), data.getvalue()


def _require_small_member(path: Path, member: str, size: int) -> None:
    _require_small(member, size)
    archives.require_plausible(path, size, _DENSEST_GRAPH)


def _require_small(label: str, size: int) -> None:
    if size > _LARGEST:
        raise InputError(f"{label} has {size >> 20} MB, and no graph can pass 2 GB.", _GIVE)


def _refuse_other_formats(label: str, head: bytes) -> None:
    identity = identify(head)
    if identity.format == "empty":
        raise InputError(f"{label} is empty.", _AGAIN)
    if identity.format == "lfs":
        raise InputError(
            f"{label} is a Git LFS pointer, not the model.", "In its repository, run: git lfs pull"
        )
    if head.startswith(b"\x89HDF\r\n"):
        raise InputError(f"{label} is a Keras HDF5 model (.h5), which holds no graph.", _EXPORT)
    if head[4:8] == b"TFL3":
        raise InputError(
            f"{label} is a TensorFlow Lite model, which LiteRT runs and no TensorFlow core does.",
            "Give the SavedModel that it was converted from.",
        )
    if _ONNX.match(head):
        raise InputError(
            f"{label} is an ONNX model, which ONNX Runtime runs and no TensorFlow core does.",
            "Give the SavedModel that it was converted from.",
        )
    if head.lstrip().lower().startswith((b"<!doctype", b"<html")):
        raise InputError(f"{label} is a web page, not the model.", "Download the file itself.")
    if identity.format in ("pe", "elf", "macho"):
        raise InputError(f"{label} is {identity}, not a model.", "For that, use `oplink doctor`.")


def _parse(path: Path, member: str | None, data: bytes) -> Model:
    label = f"{member} in {path}" if member else str(path)
    _refuse_other_formats(label, data[:HEAD])
    if graph := graphs.from_binary(data):
        return Model(path, member, graph, data, is_text=False)
    if identify(data[:HEAD]).format != "text" and not data.startswith(codecs.BOM_UTF16_LE):
        raise InputError(f"{label} is cut short, damaged, or not a graph.", f"{_AGAIN} {_GIVE}")
    # TensorFlow escapes whatever is not ASCII, so only a comment can be in another encoding.
    text = files.text(data)
    try:
        graph = graphs.from_text(text)
    except ValueError as error:
        raise InputError(
            f"{label} is cut short, or not a graph in text form: {error}", f"{_AGAIN} {_GIVE}"
        ) from None
    if graph is None:
        raise InputError(f"{label} is text that holds no graph, or a node with no op.", _GIVE)
    return Model(path, member, graph, text.encode(), is_text=True)
