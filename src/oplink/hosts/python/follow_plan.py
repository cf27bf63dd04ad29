"""Follows a run check's plan in Python's TensorFlow. runcheck/plan.py has the protocol.

Everything runs in the eager context, as it does for users. It also runs in Python 3.8.
"""

from __future__ import annotations

import uuid
from pathlib import Path
from typing import Any

import plan_steps  # type: ignore[import-not-found]
from plan_steps import listed

plan_steps.watch_plan()  # before the import, which may take a minute

import tensorflow as tf  # noqa: E402
from tensorflow.core.framework.tensor_pb2 import TensorProto  # noqa: E402
from tensorflow.python.client import pywrap_tf_session  # noqa: E402
from tensorflow.python.saved_model import loader_impl  # noqa: E402


def _raw(tensors: Any) -> list[bytes]:
    return [tensor.numpy().tobytes() for tensor in tensors]


def ops() -> list[bytes]:
    return [pywrap_tf_session.TF_GetBuffer(pywrap_tf_session.TF_GetAllOpList())]


def load(path: str) -> list[bytes]:
    return [pywrap_tf_session.TF_GetOpList(pywrap_tf_session.TF_LoadLibrary(path))]


def graph(file: str, targets: str, fetches: str) -> list[bytes]:
    definition = tf.compat.v1.GraphDef.FromString(Path(file).read_bytes())
    own = uuid.uuid4().hex.encode()  # one context holds the resources of every graph
    for node in definition.node:
        if node.op in ("HashTableV2", "SentencepieceOp"):
            node.attr["shared_name"].s = (node.attr["shared_name"].s or node.name.encode()) + own
    whole = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(definition, name=""), [])
    for target in listed(targets):
        whole.prune([], whole.graph.get_operation_by_name(target))()
    return _raw(whole.prune([], listed(fetches))()) if fetches else []


def model(folder: str, tags: str, feed: str, fetches: str, *texts: str) -> list[bytes]:
    loaded = tf.saved_model.load(folder, listed(tags))
    if not feed:
        return []
    signature = (
        loader_impl.parse_saved_model(folder).meta_graphs[0].signature_def["serving_default"]
    )
    keys = {tensor.name: key for key, tensor in signature.outputs.items()}
    strings = tf.constant([bytes.fromhex(text[1:]) for text in texts])
    results = loaded.signatures["serving_default"](strings)
    return _raw(results[keys[name]] for name in listed(fetches))


def _tensor_names(info: Any) -> list[str]:
    """Those of an output's dense parts, in the order in which `tf.nest` gives the parts."""
    if info.HasField("coo_sparse"):
        parts = ("indices", "values", "dense_shape")
        return [getattr(info.coo_sparse, f"{part}_tensor_name") for part in parts]
    return [part.name for part in info.composite_tensor.components] or [info.name]


def _signature_caller(loaded: Any, signature: Any, name: str, feeds: str, fetches: str) -> Any:
    keys = {info.name: key for key, info in signature.inputs.items()}
    outputs = {key: _tensor_names(info) for key, info in signature.outputs.items()}

    def run(*values: Any) -> list[Any]:
        arguments = {keys[feed]: value for feed, value in zip(listed(feeds), values)}  # noqa: B905
        results: dict[str, Any] = {}
        for key, value in loaded.signatures[name](**arguments).items():
            results.update(zip(outputs[key], tf.nest.flatten(value, True)))  # noqa: B905
        return [results[one] for one in listed(fetches)]

    return run


def serve(
    folder: str, tags: str, name: str, feeds: str, fetches: str, *_codec: str
) -> plan_steps.Caller:
    """Python has the codec's ops as functions."""
    loaded, name = tf.saved_model.load(folder, listed(tags)), bytes.fromhex(name[1:]).decode()
    if hasattr(loaded, "prune"):  # a graph of TensorFlow 1, which may have no signature
        run = loaded.prune(listed(feeds), listed(fetches))
    else:
        graphs = loader_impl.parse_saved_model(folder).meta_graphs
        meta = next(one for one in graphs if set(one.meta_info_def.tags) == set(listed(tags)))
        run = _signature_caller(loaded, meta.signature_def[name], name, feeds, fetches)

    def call(number: int) -> None:
        given = tf.io.parse_tensor(Path(f"{number}.in").read_bytes(), tf.string).numpy()
        results = run(
            *(tf.io.parse_tensor(one, TensorProto.FromString(one).dtype) for one in given)
        )
        stored = tf.stack([tf.io.serialize_tensor(one) for one in results])
        Path(f"{number}.0").write_bytes(tf.io.serialize_tensor(stored).numpy())

    return call


plan_steps.follow(ops, load, graph, model, serve)
