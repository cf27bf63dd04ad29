"""The few fields of TensorFlow's protocol buffers that oplink reads or writes.

Parsing keeps every field that is not listed, so a message survives being written back.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

# Message -> field -> (number, type). A leading * marks a repeated field.
_MESSAGES: dict[str, dict[str, tuple[int, str]]] = {
    "Dim": {"size": (1, "int64")},
    "TensorShapeProto": {"dim": (2, "*Dim")},
    "TensorProto": {
        "dtype": (1, "int32"),
        "tensor_shape": (2, "TensorShapeProto"),
        "tensor_content": (4, "bytes"),
        "string_val": (8, "*bytes"),
    },
    "ListValue": {
        "s": (2, "*bytes"),
        "i": (3, "*int64"),
        "f": (4, "*float"),
        "b": (5, "*bool"),
        "type": (6, "*int32"),
    },
    "AttrValue": {
        "list": (1, "ListValue"),
        "s": (2, "bytes"),
        "i": (3, "int64"),
        "f": (4, "float"),
        "b": (5, "bool"),
        "type": (6, "int32"),
        "tensor": (8, "TensorProto"),
    },
    "Attr": {"key": (1, "string"), "value": (2, "AttrValue")},
    "NodeDef": {
        "name": (1, "string"),
        "op": (2, "string"),
        "input": (3, "*string"),
        "attr": (5, "*Attr"),
    },
    "GraphDef": {"node": (1, "*NodeDef")},
    "OpDef": {"name": (1, "string")},
    "OpList": {"op": (1, "*OpDef")},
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
    return declare("oplink", _MESSAGES)


def message(name: str, data: bytes = b"") -> Any:
    """A message of the named type, parsed from `data`."""
    return _classes()[name].FromString(data)


def op_names(op_list: bytes) -> tuple[str, ...]:
    return tuple(sorted(op.name for op in message("OpList", op_list).op))
