"""Each part of the API is imported at its first use. None of them registers anything."""

from __future__ import annotations

import importlib
from typing import Any

_API = "tensorflow_io.python.api"
_MODULES = ("audio", "bigtable", "experimental", "genome", "image", "version")
_CLASSES = {
    "IODataset": "tensorflow_io.python.ops.io_dataset",
    "IOTensor": "tensorflow_io.python.ops.io_tensor",
}


def offer(package: dict[str, Any]) -> None:
    """`package` is the `globals()` of one that has the API's names."""

    def attribute(name: str) -> object:
        if name in _MODULES:
            package[name] = importlib.import_module(f"{_API}.{name}")
        elif name in _CLASSES:
            package[name] = getattr(importlib.import_module(_CLASSES[name]), name)
        else:
            raise AttributeError(f"module {package['__name__']!r} has no attribute {name!r}")
        return package[name]

    names = [*_CLASSES, *_MODULES]
    package.update(__all__=names, __getattr__=attribute, __dir__=lambda: [*{*package, *names}])
