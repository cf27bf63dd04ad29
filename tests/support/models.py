"""Made-up models, written without TensorFlow and without oplink's own reader."""

import struct
from itertools import cycle, islice

from oplink.binary.protos import message


def field(number, value):
    """One length-delimited protobuf field."""
    value = value.encode() if isinstance(value, str) else value
    size, length = len(value), bytearray()
    while size > 127:
        length.append(size & 127 | 128)
        size >>= 7
    return bytes([number << 3 | 2, *length, size]) + value


def _nodes(number, ops):
    return b"".join(field(number, field(1, f"n{n}") + field(2, op)) for n, op in enumerate(ops))


def graph_def(ops, functions=None):
    """A node for each of `ops`. `functions` maps names to the ops of their bodies."""
    library = b"".join(
        field(1, field(1, field(1, name)) + _nodes(3, body))
        for name, body in (functions or {}).items()
    )
    return _nodes(1, ops) + (field(2, library) if library else b"")


def saved_model(*meta_graphs):
    """Each meta graph is (tags, GraphDef)."""
    return b"\x08\x01" + b"".join(
        field(2, field(1, b"".join(field(4, tag) for tag in tags)) + field(2, graph))
        for tags, graph in meta_graphs
    )


def synthetic_model(folder, nodes):
    """A SavedModel of `nodes` nodes, most of them in a chain of functions of 100 nodes each.

    The innermost function holds one SentencepieceOp. It can be read, but not run.
    """
    everyday = cycle(["Const", "MatMul", "BiasAdd", "Relu", "Identity", "Reshape"])
    count = (nodes - 1) // 100
    calls = [*(f"f{n}" for n in range(count)), "SentencepieceOp"]
    functions = {calls[n]: [*islice(everyday, 99), calls[n + 1]] for n in range(count)}
    graph = graph_def([*islice(everyday, nodes - 1 - 100 * count), calls[0]], functions)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pb").write_bytes(saved_model((["serve"], graph)))
    return folder


def tensor(values, shape=None, dtype=1, letter="f"):
    proto = message("TensorProto")
    proto.dtype = dtype
    for size in [len(values)] if shape is None else shape:
        proto.tensor_shape.dim.add(size=size)
    proto.tensor_content = struct.pack(f"<{len(values)}{letter}", *values)
    return proto


def tf_records(records):
    """A TFRecord file, but for its checksums, which oplink does not read."""
    return b"".join(struct.pack("<Q4x", len(one)) + one + bytes(4) for one in records)


def _tensor_info(side, key, tensor, dtype, shape):
    sizes = " ".join(f"dim {{ size: {size} }}" for size in shape or ())
    known = f"tensor_shape {{ {'unknown_rank: true' if shape is None else sizes} }}"
    return f'{side} {{ key: "{key}" value {{ name: "{tensor}" dtype: DT_{dtype} {known} }} }}'


def echo_model(folder, inputs, signatures=("serving_default",)):
    """A SavedModel in text form that gives back its inputs: key -> (type, shape). It runs."""
    nodes, ports = [], []
    for key, (dtype, shape) in inputs.items():
        typed = f"value {{ type: DT_{dtype} }}"
        nodes.append(f'name: "in_{key}" op: "Placeholder" attr {{ key: "dtype" {typed} }}')
        nodes.append(
            f'name: "out_{key}" op: "Identity" input: "in_{key}" attr {{ key: "T" {typed} }}'
        )
        ports.append(_tensor_info("inputs", key, f"in_{key}:0", dtype, shape))
        ports.append(_tensor_info("outputs", key, f"out_{key}:0", dtype, shape))
    graph = " ".join(f"node {{ {node} }}" for node in nodes)
    named = (
        f'signature_def {{ key: "{one}" value {{ {" ".join(ports)} }} }}' for one in signatures
    )
    meta = f'meta_info_def {{ tags: "serve" }} graph_def {{ {graph} }} {" ".join(named)}'
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "saved_model.pbtxt").write_text(f"meta_graphs {{ {meta} }}", "utf-8")
    return folder
