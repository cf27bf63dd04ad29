"""Follows the steps `load`, `ports` and `serve` of a plan, through the C API of a Linux wheel.

usage: c_api_client.py CORE [global]

It imports nothing of the wheel, so it needs none of the wheel's requirements. It runs on Python 3.6
too, because the core of an old wheel loads only in the Python that it was built for.
"""
# ruff: noqa: UP006, UP035

import ctypes
import json
import os
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any, List, Sequence, Tuple

import plan_steps  # type: ignore[import-not-found]
from plan_steps import listed

plan_steps.watch_plan()
CORE = ctypes.CDLL(sys.argv[1], ctypes.RTLD_GLOBAL if sys.argv[2:] else ctypes.RTLD_LOCAL)
TF_INT32 = 3


class Output(ctypes.Structure):
    _fields_ = (("operation", c_void_p), ("index", c_int))


def tf(name: str, *arguments: Any, gives: Any = c_void_p) -> Any:
    function = getattr(CORE, "TF_" + name)
    function.restype = gives
    result = function(*arguments)
    return c_void_p(result) if gives is c_void_p else result


class StatusError(Exception):
    def __init__(self, status: c_void_p) -> None:
        super().__init__(tf("Message", status, gives=c_char_p).decode(errors="replace"))
        self.error_code = tf("GetCode", status, gives=c_int)


def checked(name: str, *arguments: Any, gives: Any = c_void_p) -> Any:
    """For a function whose last argument is a status."""
    status = tf("NewStatus")
    try:
        result = tf(name, *arguments, status, gives=gives)
        if tf("GetCode", status, gives=c_int):
            raise StatusError(status)
        return result
    finally:
        tf("DeleteStatus", status)


def array(kind: Any, items: Sequence[Any]) -> Any:
    return (kind * len(items))(*items)


def find(graph: c_void_p, names: str) -> Any:
    found = []
    for name in listed(names):
        node, _, index = name.partition(":")
        operation = tf("GraphOperationByName", graph, node.encode())
        if not operation or int(index or -1) >= tf("OperationNumOutputs", operation, gives=c_int):
            raise RuntimeError(f"The graph has no {name}")
        found.append(Output(operation, int(index or 0)))
    return array(Output, found)


def run(session: c_void_p, feeds: Any, values: List[Any], fetches: Any, *targets: Any) -> List[Any]:
    results = (c_void_p * len(fetches))()
    fed = (feeds, array(c_void_p, values), len(values))
    fetched = (fetches, results, len(fetches), array(c_void_p, targets), len(targets))
    checked("SessionRun", session, None, *fed, *fetched, None)
    return [c_void_p(result) for result in results]


def load(path: str) -> None:
    checked("LoadLibrary", os.fsencode(path))


def load_model(folder: str, tags: str) -> Tuple[c_void_p, c_void_p]:
    """Its session and its graph."""
    options, graph = tf("NewSessionOptions"), tf("NewGraph")
    words = array(c_char_p, [tag.encode() for tag in listed(tags)])
    where = (os.fsencode(folder), words, len(words))
    return checked("LoadSessionFromSavedModel", options, None, *where, graph, None), graph


def ports(folder: str, tags: str, tensors: str) -> List[bytes]:
    graph, found = load_model(folder, tags)[1], []
    for tensor in find(graph, tensors):
        rank = checked("GraphGetTensorNumDims", graph, tensor, gives=c_int)
        sizes = (c_int64 * max(rank, 0))()
        checked("GraphGetTensorShape", graph, tensor, sizes, rank)
        dtype = tf("OperationOutputType", tensor, gives=c_int) % 100  # a reference adds 100
        found.append([dtype, None if rank < 0 else list(sizes)])
    return [json.dumps(found).encode()]


def serve(folder: str, tags: str, _signature: str, *fields: str) -> plan_steps.Caller:
    feeds, fetches, codec_file, inputs, outputs = fields
    model, model_graph = load_model(folder, tags)
    options, codec_graph = tf("NewSessionOptions"), tf("NewGraph")
    data = Path(codec_file).read_bytes()
    definition = tf("NewBufferFromString", data, c_size_t(len(data)))
    checked("GraphImportGraphDef", codec_graph, definition, tf("NewImportGraphDefOptions"))
    codec = checked("NewSession", codec_graph, options)
    fed, fetched = find(model_graph, feeds), find(model_graph, fetches)
    parsed, stored = find(codec_graph, inputs), find(codec_graph, "call," + outputs)
    write, nothing = find(codec_graph, "write")[0].operation, find(codec_graph, "")

    def call(number: int) -> None:
        held = [tf("AllocateTensor", TF_INT32, None, 0, c_size_t(4))]
        try:
            tf("TensorData", held[0], gives=ctypes.POINTER(c_int))[0] = number
            held += run(codec, stored, held[:1], parsed)
            results = run(model, fed, held[1:], fetched)
            held += results
            run(codec, stored, held[:1] + results, nothing, write)
        finally:
            for tensor in held:
                tf("DeleteTensor", tensor)

    return call


plan_steps.follow(load, ports, serve)
