"""Write `answers.json` and the graph files beside it."""

import gzip
import json
from pathlib import Path
from typing import Any, Dict

import numpy as np

Json = Dict[str, Any]

FORMAT = 1
NUMERIC_DTYPES = {"bool", "uint8", "int8", "int16", "int32", "int64", "float32", "float64"}
LARGEST_PLAIN_GRAPH = 20_000


def describe_tensor(name: str, value: Any) -> Json:
    """Return the entry for a tensor that was fed or fetched."""
    array = np.asarray(value, dtype=object if isinstance(value, bytes) else None)
    flat = array.ravel()
    dtype = "string" if array.dtype == object else array.dtype.name
    if dtype == "string":
        values = [item.decode("utf-8") for item in flat]
    elif dtype == "float32":
        # The shortest decimal that reads back as the same float32.
        values = [float(str(item)) for item in flat]
    elif dtype in NUMERIC_DTYPES:
        values = flat.tolist()
    else:
        raise ValueError(f"{name} is {dtype}, which the run check cannot compare")
    return {"tensor": name, "dtype": dtype, "shape": list(array.shape), "values": values}


def write_graph(folder: Path, name: str, graph: bytes) -> str:
    """Write a serialized GraphDef, compressed if it is large, and return its file name."""
    if len(graph) <= LARGEST_PLAIN_GRAPH:
        path = folder / f"{name}.pb"
        path.write_bytes(graph)
    else:
        path = folder / f"{name}.pb.gz"
        with path.open("wb") as file, gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed:
            packed.write(graph)
    return path.name


def write_answers(folder: Path, answers: Json) -> None:
    """Write `answers.json`, with one line for each tensor and each list of names."""
    text = _layout({"format": FORMAT, **answers}, "")
    (folder / "answers.json").write_text(text + "\n", encoding="utf-8")


def _layout(value: Any, indent: str) -> str:
    inner = indent + "  "
    if isinstance(value, dict) and "tensor" not in value:
        lines = [f"{inner}{json.dumps(key)}: {_layout(item, inner)}" for key, item in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        return "[\n" + ",\n".join(inner + _layout(item, inner) for item in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
