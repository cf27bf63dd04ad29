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
    part_of: str | None = None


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


def _parts(key: str, info: Any, part_of: str | None = None) -> Iterator[Port]:
    known = info.HasField("tensor_shape") and not info.tensor_shape.unknown_rank
    shape = tuple(dim.size for dim in info.tensor_shape.dim) if known else None
    if info.HasField("coo_sparse"):
        rank = len(shape) if shape else 2  # as parsers of tf.Example give it
        parts = ("indices", _INT64, (-1, rank)), ("values", info.dtype, (-1,))
        for part, dtype, sizes in (*parts, ("dense_shape", _INT64, (rank,))):
            tensor = _text(getattr(info.coo_sparse, f"{part}_tensor_name"))
            yield Port(f"{key}.{part}", tensor, dtype, sizes, key)
    elif info.HasField("composite_tensor"):
        for number, component in enumerate(info.composite_tensor.components):
            yield from _parts(f"{key}.{number}", component, part_of or key)
    else:
        yield Port(key, _text(info.name), info.dtype, shape, part_of)


def _text(data: bytes) -> str:
    return data.decode(errors="replace")
