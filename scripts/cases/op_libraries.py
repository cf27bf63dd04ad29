"""Find and load the op libraries of an installed wheel."""

import importlib.util
import re
from pathlib import Path
from typing import Any, Dict, Iterable, List, NamedTuple

import tensorflow as tf
from tensorflow.core.framework import op_def_pb2

try:
    from tensorflow.python.client import pywrap_tf_session as c_api
except ImportError:
    from tensorflow.python import pywrap_tensorflow as c_api


class OpLibrary(NamedTuple):
    """A loaded op library: the names of its ops, and a module with a function for each."""

    ops: List[str]
    functions: Any
    definitions: Iterable[Any] = ()


def package_folder(package: str) -> Path:
    """Locate a top-level package without importing it."""
    return Path(importlib.util.find_spec(package).origin).parent


def library_name(path: Path) -> str:
    """Return the name by which recipes know the library."""
    return re.sub(r"^(_|lib)", "", path.stem)


def load(paths: Iterable[Path]) -> Dict[str, OpLibrary]:
    """Load the files that are not Python extensions, by name."""
    return {library_name(path): _load(path) for path in sorted(paths) if not _is_extension(path)}


def _is_extension(path: Path) -> bool:
    return f"PyInit_{path.stem}\0".encode() in path.read_bytes()


def _load(path: Path) -> OpLibrary:
    serialized = c_api.TF_GetOpList(c_api.TF_LoadLibrary(str(path)))
    ops = op_def_pb2.OpList.FromString(serialized).op
    return OpLibrary(sorted(op.name for op in ops), tf.load_op_library(str(path)), ops)
