"""A user's model in the form that hosts load."""

import hashlib
from pathlib import Path

from google.protobuf import text_format

from oplink import files
from oplink.binary.protos import message
from oplink.models import graphs, read
from oplink.models.read import SAVED_MODEL_FILES, Model
from oplink.runcheck.check import UserModel

_TABLES = "init_all_tables"  # the node that tf.tables_initializer() makes
_READ_AT_LOAD = (*SAVED_MODEL_FILES, "fingerprint.pb", "variables", "assets")


def contents_hash(model: UserModel) -> str:
    """Changes with anything that a host reads to load the model, and with nothing beside it.

    Files of answers hold it, so it is the same on every system and in every release.
    """
    if model.path.is_file():
        return files.sha256(model.path)
    tops = [model.path / name for name in _READ_AT_LOAD]
    read = (path for top in tops for path in (top, *top.rglob("*")) if path.is_file())
    lines = sorted(f"{files.sha256(p)}  {p.relative_to(model.path).as_posix()}\n" for p in read)
    return hashlib.sha256("".join(lines).encode(errors="replace")).hexdigest()


def as_loadable(model: Model, work: Path) -> UserModel:
    """The model in a form that every host loads: a SavedModel with tags, or a binary graph."""
    graph, name = model.graph, str(model.path)
    work.mkdir(exist_ok=True)
    named = model.member or model.path.name in SAVED_MODEL_FILES
    if graph.form == "SavedModel" and named and graph.tags:
        folder = read.unpack(model, work) if model.member else model.path.absolute().parent
        return UserModel(folder, graph.tags, name)
    if not model.is_text:
        data = graphs.parsed_graph(graph.form, model.data).SerializeToString()
        (work / "graph.pb").write_bytes(data)
        return UserModel(work / "graph.pb", name=name)
    # Hosts parse text only as a SavedModel, so make one of it.
    text, tags = model.data, graph.tags
    if graph.form == "GraphDef":
        text, tags = b'meta_info_def { tags: "serve" }\ngraph_def {\n%b\n}' % text, ("serve",)
    if graph.form != "SavedModel":
        text = b"meta_graphs {\n%b\n}\n" % text
    (work / "saved_model.pbtxt").write_bytes(text)
    return UserModel(work, tags, name)


def as_saved_model(frozen: Model, work: Path) -> UserModel:
    """A frozen graph in the one form that hosts serve. Loading it fills the graph's tables."""
    graph, saved = (
        graphs.parsed_graph("GraphDef", frozen.data, frozen.is_text),
        message("SavedModel"),
    )
    meta = saved.meta_graphs.add(meta_info_def={"tags": [b"serve"]})
    if any(node.name == _TABLES for node in graph.node):
        meta.collection_def.add(key=b"legacy_init_op").value.node_list.value.append(
            _TABLES.encode()
        )
    if frozen.is_text:
        head = text_format.MessageToString(meta).encode()
        text = b"meta_graphs {\n%b graph_def {\n%b\n}\n}\n" % (head, frozen.data)
        files.write_whole(work / "saved_model.pbtxt", text)
    else:
        meta.graph_def.CopyFrom(graph)
        files.write_whole(work / "saved_model.pb", saved.SerializeToString())
    return UserModel(work, name=str(frozen.path))
