"""The few fields of TensorFlow's protocol buffers that oplink reads or writes.

Parsing keeps every field that is not listed, so a message survives being written back.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# TensorFlow's DataType, by number.
_TYPES = (
    "invalid float double int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 "
    "bfloat16 qint16 quint16 uint16 complex128 half resource variant uint32 uint64 float8_e5m2 "
    "float8_e4m3fn float8_e4m3fnuz float8_e4m3b11fnuz float8_e5m2fnuz int4 uint4 int2 uint2"
)
TYPE_NAMES = dict(enumerate(_TYPES.split()))
DTYPES = {
    "float32": (1, "f"),
    "float64": (2, "d"),
    "int32": (3, "i"),
    "uint8": (4, "B"),
    "int16": (5, "h"),
    "int8": (6, "b"),
    "string": (7, ""),
    "int64": (9, "q"),
    "bool": (10, "?"),
    "uint16": (17, "H"),
    "resource": (20, ""),
    "variant": (21, ""),
    "uint32": (22, "I"),
    "uint64": (23, "Q"),
}
"""The types that oplink writes, by their names in Python: the number, and struct's letter."""

_GRAPH = {"node": (1, "*NodeDef"), "library": (2, "FunctionDefLibrary")}
# Message -> field -> (number, type). A leading * marks a repeated field.
MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "Dim": {"size": (1, "int64")},
    "TensorShapeProto": {"dim": (2, "*Dim"), "unknown_rank": (3, "bool")},
    "TensorProto": {
        "dtype": (1, "int32"),
        "tensor_shape": (2, "TensorShapeProto"),
        "tensor_content": (4, "bytes"),
        "string_val": (8, "*bytes"),
    },
    "NameAttrList": {"name": (1, "string")},
    "ListValue": {
        "s": (2, "*bytes"),
        "i": (3, "*int64"),
        "f": (4, "*float"),
        "b": (5, "*bool"),
        "type": (6, "*int32"),
        "shape": (7, "*TensorShapeProto"),
        "func": (9, "*NameAttrList"),
    },
    "AttrValue": {
        "list": (1, "ListValue"),
        "s": (2, "bytes"),
        "i": (3, "int64"),
        "f": (4, "float"),
        "b": (5, "bool"),
        "type": (6, "int32"),
        "shape": (7, "TensorShapeProto"),
        "tensor": (8, "TensorProto"),
        "func": (10, "NameAttrList"),
    },
    "Attr": {"key": (1, "string"), "value": (2, "AttrValue")},
    "NodeDef": {
        "name": (1, "string"),
        "op": (2, "string"),
        "input": (3, "*string"),
        "attr": (5, "*Attr"),
    },
    "AttrDef": {
        "name": (1, "string"),
        "type": (2, "string"),
        "default_value": (3, "AttrValue"),
        "has_minimum": (5, "bool"),
        "minimum": (6, "int64"),
        "allowed_values": (7, "AttrValue"),
    },
    "ArgDef": {
        "name": (1, "string"),
        "type": (3, "int32"),
        "type_attr": (4, "string"),
        "number_attr": (5, "string"),
        "type_list_attr": (6, "string"),
        "is_ref": (16, "bool"),
    },
    "OpDef": {
        "name": (1, "string"),
        "input_arg": (2, "*ArgDef"),
        "output_arg": (3, "*ArgDef"),
        "attr": (4, "*AttrDef"),
        "is_stateful": (17, "bool"),
    },
    "OpList": {"op": (1, "*OpDef")},
    "FunctionDef": {"signature": (1, "OpDef"), "node_def": (3, "*NodeDef")},
    "FunctionDefLibrary": {"function": (1, "*FunctionDef")},
    "GraphDef": _GRAPH,
    "MetaInfoDef": {"tags": (4, "*bytes"), "tensorflow_version": (5, "bytes")},
    "CooSparse": {
        "values_tensor_name": (1, "bytes"),
        "indices_tensor_name": (2, "bytes"),
        "dense_shape_tensor_name": (3, "bytes"),
    },
    "CompositeTensor": {"components": (2, "*TensorInfo")},
    "TensorInfo": {
        "name": (1, "bytes"),
        "dtype": (2, "int32"),
        "tensor_shape": (3, "TensorShapeProto"),
        "coo_sparse": (4, "CooSparse"),
        "composite_tensor": (5, "CompositeTensor"),
    },
    "NamedTensor": {"key": (1, "bytes"), "value": (2, "TensorInfo")},
    "SignatureDef": {"inputs": (1, "*NamedTensor"), "outputs": (2, "*NamedTensor")},
    "NamedSignature": {"key": (1, "bytes"), "value": (2, "SignatureDef")},
    "NodeList": {"value": (1, "*bytes")},
    "CollectionDef": {"node_list": (1, "NodeList")},
    "NamedCollection": {"key": (1, "bytes"), "value": (2, "CollectionDef")},
    "MetaGraphDef": {
        "meta_info_def": (1, "MetaInfoDef"),
        "graph_def": (2, "GraphDef"),
        "collection_def": (4, "*NamedCollection"),
        "signature_def": (5, "*NamedSignature"),
    },
    "SavedModel": {"meta_graphs": (2, "*MetaGraphDef")},
    # Text names its fields, so one message can stand for a graph in any of its three forms.
    "Text": _GRAPH
    | {
        "meta_graphs": (3, "*MetaGraphDef"),
        "meta_info_def": (4, "MetaInfoDef"),
        "graph_def": (5, "GraphDef"),
        "signature_def": (6, "*NamedSignature"),
    },
}


def declare(package: str, messages: dict[str, dict[str, tuple[int, str]]]) -> dict[str, Any]:
    """Make message classes from a table like the one above."""
    kinds = descriptor_pb2.FieldDescriptorProto
    file = descriptor_pb2.FileDescriptorProto(name=f"{package}.proto", package=package)
    for name, fields in messages.items():
        described = file.message_type.add(name=name)
        for field_name, (number, spelling) in fields.items():
            kind = spelling.lstrip("*")
            label = kinds.LABEL_OPTIONAL if kind == spelling else kinds.LABEL_REPEATED
            field = described.field.add(name=field_name, number=number, label=label)
            if kind in messages:
                field.type, field.type_name = kinds.TYPE_MESSAGE, f".{package}.{kind}"
            else:
                field.type = kinds.Type.Value(f"TYPE_{kind.upper()}")
    pool = descriptor_pool.DescriptorPool()
    pool.Add(file)
    return {
        name: message_factory.GetMessageClass(pool.FindMessageTypeByName(f"{package}.{name}"))
        for name in messages
    }


@cache
def _classes() -> dict[str, Any]:
    return declare("oplink", MESSAGES)


def message(name: str, data: bytes = b"") -> Any:
    """A message of the named type, parsed from `data`."""
    return _classes()[name].FromString(data)


def attr_words(value: Any) -> tuple[str, ...]:
    """The items of an AttrValue as text. A tensor, a shape or a function has none."""
    if value.HasField("list"):
        items = [(field.name, one) for field, many in value.list.ListFields() for one in many]
    else:
        items = [(field.name, one) for field, one in value.ListFields()]
    wordless = ("tensor", "shape", "func")
    return tuple(_word(kind, item) for kind, item in items if kind not in wordless)


def _word(kind: str, item: Any) -> str:
    if kind == "type":
        return TYPE_NAMES.get(item, f"type {item}")
    if kind == "s":  # may be a whole tokenizer's model
        return str(item[:64].decode(errors="replace"))
    return f"{item:g}" if kind == "f" else str(item).lower()


def op_names(op_list: bytes) -> tuple[str, ...]:
    return tuple(sorted(op.name for op in message("OpList", op_list).op))
