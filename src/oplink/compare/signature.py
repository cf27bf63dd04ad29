"""Choosing the signature to call, and refusing one that cannot be compared."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec

from oplink.compare.tensors import Dims, letter_of, type_name
from oplink.errors import InputError, RunError, UsageError, suggest
from oplink.hosts import plan
from oplink.models.read import Model
from oplink.models.signatures import Port, Signature
from oplink.runcheck.check import UserModel
from oplink.runcheck.serving import MOST_TENSORS

DEFAULT = "serving_default"
_TENSOR = re.compile(r"[A-Za-z0-9.][A-Za-z0-9_./>-]*(:[0-9]{1,9})?")
_NOT_IN_JSON = ("bfloat16", "complex64", "complex128")
_EXPORT = "Export the model with a signature of plain tensors."


def choose_signature(model: Model, name: str | None) -> Signature:
    signatures = model.graph.signatures
    if model.graph.form == "GraphDef":
        raise UsageError(
            f"{model.path} is a frozen graph, which has no signature.",
            "Name its inputs with --feed and its outputs with --fetch, such as --feed text:0.",
        )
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
    return comparable(signatures[name])


def frozen_signature(
    model: UserModel,
    feeds: Sequence[str],
    fetches: Sequence[str],
    runner: plan.Runner,
    libraries: Sequence[Path],
) -> Signature:
    """Only a core can tell the type of a node's output, so the reference is asked."""
    keys = [name.removesuffix(":0") for name in (*feeds, *fetches)]
    tensors = [key if ":" in key else f"{key}:0" for key in keys]
    if wrong := [one for one in tensors if not _TENSOR.fullmatch(one) or tensors.count(one) > 1]:
        cause = f"{wrong[0]!r} is no tensor's name, or is given twice."
        raise UsageError(cause, "Give --feed or --fetch for each tensor, such as --fetch scores:0.")
    steps = [plan.load_step(path, runner) for path in libraries]
    fields = ("ports", str(model.path), ",".join(model.tags), ",".join(tensors))
    outcomes = plan.follow(runner, [*steps, plan.Step("reading the graph", fields)], model.path)
    if error := next((one.error for one in outcomes if one.error), None):
        fix = "Check --feed and --fetch. --reference chooses another version."
        raise RunError(f"{runner.name} failed at reading the graph: {error}", fix)
    found = msgspec.json.decode(outcomes[-1].outputs[0], type=list[tuple[int, Dims | None]])
    described = zip(keys, tensors, found, strict=True)
    ports = tuple(Port(key, tensor, dtype, shape) for key, tensor, (dtype, shape) in described)
    return comparable(Signature("", ports[: len(feeds)], ports[len(feeds) :]))


def comparable(signature: Signature) -> Signature:
    if problem := _problem(signature):
        what = f"signature {signature.name!r}" if signature.name else "graph"
        raise InputError(f"The {what} cannot be compared: {problem}.", _EXPORT)
    return signature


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
