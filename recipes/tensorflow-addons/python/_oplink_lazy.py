"""The parts of Addons that need tf_keras come with it, and a program without it pays for neither.

They must not wait for their first use, as `load_model` finds only the classes that are imported.
"""

import importlib
import sys
from functools import partial
from types import ModuleType

import wrapt

_KERAS = ("activations", "callbacks", "layers", "losses", "metrics", "optimizers", "rnn", "seq2seq")
# Package -> its attributes that need tf_keras -> their modules
_LATE = {
    "tensorflow_addons": {
        **{name: f"tensorflow_addons.{name}" for name in (*_KERAS, "text")},
        "types": "tensorflow_addons.utils.types",
    },
    "tensorflow_addons.utils": {
        name: f"tensorflow_addons.utils.{name}" for name in ("keras_utils", "types")
    },
}
_MODULES = {module for names in _LATE.values() for module in names.values()}
_unfinished = {"tf_keras", *_MODULES}


def _finished(name: str, _: ModuleType) -> None:
    """If a module of Addons asked for tf_keras, the others need it whole, and wait for its end."""
    _unfinished.discard(name)
    if "tf_keras" not in _unfinished and not any(one in sys.modules for one in [*_unfinished]):
        import tensorflow_addons.utils._oplink_keras  # noqa: F401


def _attribute(package: str, name: str) -> ModuleType:
    if name not in _LATE[package]:
        raise AttributeError(f"module {package!r} has no attribute {name!r}")
    # That brings all the parts, under its one lock. Threads that each began with a part could
    # meet each other's modules half made.
    import tf_keras  # noqa: F401

    module = importlib.import_module(_LATE[package][name])
    setattr(sys.modules[package], name, module)
    return module


def _names(package: str) -> list[str]:
    return sorted({*vars(sys.modules[package]), *_LATE[package]})


def start() -> None:
    for package in _LATE:
        vars(sys.modules[package]).update(
            __getattr__=partial(_attribute, package), __dir__=partial(_names, package)
        )
    top = sys.modules["tensorflow_addons"]
    top.__all__ = [name for name in dir(top) if not name.startswith("_")]
    for name in (*_MODULES, "tf_keras"):
        wrapt.register_post_import_hook(partial(_finished, name), name)
