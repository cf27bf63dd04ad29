"""Op definitions, as the table from which a front registers them with the host."""

from collections.abc import Iterable, Sequence
from typing import Any

from oplink.binary.protos import TYPE_NAMES, message
from oplink.catalog.recipes import Guest


def read_ops(op_list: bytes) -> dict[str, Any]:
    return {op.name: op for op in message("OpList", op_list).op}


def why_it_cannot_cross(op: Any) -> str | None:
    arguments = (*op.input_arg, *op.output_arg)
    if any(argument.is_ref for argument in arguments):
        return "it changes a reference variable, which belongs to the host"
    if any(TYPE_NAMES.get(argument.type) == "variant" for argument in arguments):
        return "it takes or gives a variant, such as a dataset, which cannot cross between cores"
    if any("func" in attr.type or "tensor" in attr.type for attr in op.attr):
        return "it has a function or a tensor as an attribute, which cannot cross between cores"
    return None


def table(ops: Sequence[Any], guest: Guest, core_file: str, file: str | None, avx: bool) -> str:
    """The ops.h that native/guest/front.c includes."""
    rows = [
        (
            _text(op.name),
            int(op.is_stateful),
            _text(guest.own_kernels.get(op.name, "")),
            _text(guest.input_checks.get(op.name, "")),
            _array("GuestAttr", (map(_text, (_attr(a), a.name, a.type)) for a in op.attr)),
            _array("GuestArgument", map(_argument, op.input_arg)),
            _array("GuestArgument", map(_argument, op.output_arg)),
            f"infer_shapes_{index}",
        )
        for index, op in enumerate(ops)
    ]
    library = (_text(core_file), _text(file) if file else 0, int(avx))
    return "".join(f"SHAPE_FUNCTION({index})\n" for index in range(len(ops))) + (
        "static struct GuestLibrary library = "
        f"{_row((*library, _array('GuestOp', rows), 'create_kernel'))};\n"
    )


def _row(fields: Iterable[object]) -> str:
    return "{" + ", ".join(map(str, fields)) + "}"


def _array(kind: str, rows: Iterable[Iterable[object]]) -> str:
    return f"(const struct {kind}[])" + _row(f"\n{_row(row)}" for row in (*rows, [0]))


def _text(text: str | bytes) -> str:
    """A literal for C, and also for a message's text form."""
    data = text.encode() if isinstance(text, str) else text
    plain = (chr(b) if 32 <= b < 127 and chr(b) not in "\"'\\?" else f"\\{b:03o}" for b in data)
    return f'"{"".join(plain)}"'


def _argument(argument: Any) -> tuple[object, ...]:
    kind = argument.type_attr or argument.type_list_attr or TYPE_NAMES[argument.type]
    count = f"{argument.number_attr} * " if argument.number_attr else ""
    kind = f"Ref({count}{kind})" if argument.is_ref else count + kind
    spec = _text(f"{argument.name}: {kind}")
    return spec, argument.type, _text(argument.type_attr), _text(argument.number_attr)


def _attr(attr: Any) -> str:
    """As REGISTER_OP spells it."""
    kind, allowed = attr.type, attr.allowed_values.list
    if choices := [*(TYPE_NAMES[one] for one in allowed.type), *map(_text, allowed.s)]:
        kind = f"list({_row(choices)})" if kind.startswith("list") else _row(choices)
    spec = f"{attr.name}: {kind}" + (f" >= {attr.minimum}" if attr.has_minimum else "")
    if not attr.HasField("default_value"):
        return spec
    ((field, value),) = attr.default_value.ListFields()
    if field.name != "list":
        return f"{spec} = {_value(field.name, value)}"
    items = (_value(field.name, one) for field, many in value.ListFields() for one in many)
    return f"{spec} = [{', '.join(items)}]"


def _value(kind: str, value: Any) -> str:
    if kind == "shape":
        dims = "".join(f" dim {{ size: {dim.size} }}" for dim in value.dim)
        return "{ unknown_rank: true }" if value.unknown_rank else f"{{{dims} }}"
    if kind == "type":
        return f"DT_{TYPE_NAMES[value].upper()}"
    return _text(value) if kind == "s" else repr(value).lower()
