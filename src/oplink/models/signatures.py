"""The signatures of a SavedModel: the tensors that a caller feeds and fetches."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_INT64 = 9


@dataclass(frozen=True)
class Port:
    """An input or an output, or one dense part of a ragged or sparse one."""

    key: str
    tensor: str
    dtype: int
    shape: tuple[int, ...] | None = None
    """None if the rank is unknown. A size of -1 is unknown."""
    is_part: bool = False


@dataclass(frozen=True)
class Signature:
    name: str
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]


def signatures_of(meta_graph: Any) -> dict[str, Signature]:
    """Those that a user may call. The loader's own are named like `__saved_model_init_op`."""
    named = {_text(entry.key): entry.value for entry in meta_graph.signature_def}
    return {
        name: Signature(name, _ports(named[name].inputs), _ports(named[name].outputs))
        for name in sorted(named)
        if not name.startswith("__saved_model")
    }


def _ports(entries: Any) -> tuple[Port, ...]:
    named = {_text(entry.key): entry.value for entry in entries}
    return tuple(port for key in sorted(named) for port in _parts(key, named[key]))


def _parts(key: str, info: Any, is_part: bool = False) -> Iterator[Port]:
    if info.HasField("coo_sparse"):
        for part, dtype in (("indices", _INT64), ("values", info.dtype), ("dense_shape", _INT64)):
            tensor = _text(getattr(info.coo_sparse, f"{part}_tensor_name"))
            yield Port(f"{key}.{part}", tensor, dtype, is_part=True)
    elif info.HasField("composite_tensor"):
        for number, component in enumerate(info.composite_tensor.components):
            yield from _parts(f"{key}.{number}", component, is_part=True)
    else:
        known = info.HasField("tensor_shape") and not info.tensor_shape.unknown_rank
        shape = tuple(dim.size for dim in info.tensor_shape.dim) if known else None
        yield Port(key, _text(info.name), info.dtype, shape, is_part)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
