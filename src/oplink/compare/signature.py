"""Choosing the signature to call, and refusing one that cannot be compared."""

import re

from oplink.compare.tensors import letter_of, type_name
from oplink.errors import InputError, UsageError, suggest
from oplink.models.read import Model
from oplink.models.signatures import Signature
from oplink.runcheck.serving import MOST_TENSORS

DEFAULT = "serving_default"
_TENSOR = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*(:[0-9]{1,9})?")
_NOT_IN_JSON = ("bfloat16", "complex64", "complex128")
_EXPORT = "Export the model with a signature of plain tensors."


def choose_signature(model: Model, name: str | None) -> Signature:
    signatures = model.graph.signatures
    if model.graph.form != "SavedModel" or not (signatures and model.graph.tags):
        raise InputError(
            f"{model.path} has no signature, so its inputs and outputs are unknown.",
            "Give a SavedModel that was saved with one: tf.saved_model.save(..., signatures=...).",
        )
    if name is None:
        name = DEFAULT if len(signatures) > 1 else next(iter(signatures))
        if name not in signatures:
            raise UsageError(
                f"The model has several signatures, and none is {DEFAULT}.",
                f"Name one with --signature: {', '.join(map(repr, signatures))}.",
            )
    if name not in signatures:
        raise UsageError(f"The model has no signature {name!r}.", suggest(name, signatures))
    if problem := _problem(signatures[name]):
        raise InputError(f"The signature {name!r} cannot be compared: {problem}.", _EXPORT)
    return signatures[name]


def _problem(signature: Signature) -> str | None:
    for kind, ports in (("input", signature.inputs), ("output", signature.outputs)):
        if not 0 < len(ports) <= MOST_TENSORS:
            return f"it has {len(ports)} {kind}s, and must have from 1 to {MOST_TENSORS}"
        for port in ports:
            unwritten = kind == "input" and type_name(port.dtype) in _NOT_IN_JSON
            if letter_of(port.dtype) is None or unwritten:
                return f"its {kind} {port.key!r} is of the type {type_name(port.dtype)}"
            if not _TENSOR.fullmatch(port.tensor):
                return f"its {kind} {port.key!r} is {port.tensor!r}, which is no tensor's name"
    return None
