"""A host that keeps a model loaded and answers calls, and that is started again if it crashes."""

import math
import re
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from msgspec import Struct

from oplink import files
from oplink.binary.protos import DTYPES, message
from oplink.catalog.answers import Tensor, TypeAttr
from oplink.errors import RunError
from oplink.hosts import plan
from oplink.hosts.plan import Runner, Step, StepResult
from oplink.models.signatures import Signature
from oplink.process import Finished
from oplink.runcheck.cases import add_constant, add_node
from oplink.runcheck.check import UserModel

MOST_TENSORS = 256
"""The inputs or outputs that every client can hold."""
_PATIENCE = 10.0  # seconds for a host to see that its plan is gone
# The statuses that every client tells apart: the code, and the ends of Java's exceptions.
_STATUSES = {
    "INVALID_ARGUMENT": (3, "InvalidArgument|IllegalArgument"),
    "RESOURCE_EXHAUSTED": (8, "ResourceExhausted"),
    "FAILED_PRECONDITION": (9, "FailedPrecondition|IllegalState"),
    "OUT_OF_RANGE": (11, "OutOfRange|IndexOutOfBounds"),
    "UNIMPLEMENTED": (12, "Unimplemented|UnsupportedOperation"),
}
_OTHER_STATUS = re.compile(r"status [0-9]+: |[\w.]*TensorFlowException: ")


class Reply(Struct, frozen=True, array_like=True):
    """What came of a call. Files of answers hold these."""

    outputs: bytes = b""
    """A bundle of tensors, as `packed` makes it."""
    error: str | None = None
    crashed: bool = False
    """The host ended or hung. `error` says which."""


Promise = Callable[[], Reply]
"""Waits for an answer."""


def packed(tensors: Sequence[bytes]) -> bytes:
    """Serialized TensorProtos as one, a vector of strings."""
    proto = message("TensorProto")
    proto.dtype = DTYPES["string"][0]
    proto.tensor_shape.dim.add(size=len(tensors))
    proto.string_val.extend(tensors)
    return bytes(proto.SerializeToString())


def unpacked(data: bytes) -> list[Any]:
    return [message("TensorProto", one) for one in message("TensorProto", data).string_val]


def _codec(signature: Signature) -> tuple[bytes, list[str], list[str]]:
    """The graph that plan.py describes, with its inputs and outputs. TensorFlow 1.5 has its ops."""
    graph, text = message("GraphDef"), TypeAttr("string")

    def typed(name: str, op: str, inputs: list[str], attr: str, dtype: int) -> None:
        add_node(graph, name, op, inputs, {}).attr.add(key=attr).value.type = dtype

    add_node(graph, "call", "Placeholder", [], {"dtype": TypeAttr("int32")})
    add_node(graph, "number", "AsString", ["call"], {"T": TypeAttr("int32")})
    for name, suffix in (("request", ".in"), ("result", ".0")):
        add_constant(graph, f"{name}_suffix", Tensor("string", (suffix,), ()))
        add_node(graph, name, "StringJoin", ["number", f"{name}_suffix"], {"N": 2})
    inputs = [f"input_{number}" for number in range(len(signature.inputs))]
    add_node(graph, "read", "ReadFile", ["request"], {})
    add_node(graph, "vector", "ParseTensor", ["read"], {"out_type": text})
    add_node(graph, "each", "Unpack", ["vector"], {"T": text, "num": len(inputs)})
    for number, port in enumerate(signature.inputs):
        typed(inputs[number], "ParseTensor", [f"each:{number}"], "out_type", port.dtype)
    outputs = [f"output_{number}" for number in range(len(signature.outputs))]
    for name, port in zip(outputs, signature.outputs, strict=True):
        typed(name, "Placeholder", [], "dtype", port.dtype)
        typed(f"{name}_bytes", "SerializeTensor", [name], "T", port.dtype)
    parts = [f"{name}_bytes" for name in outputs]
    add_node(graph, "all", "Pack", parts, {"T": text, "N": len(parts)})
    add_node(graph, "bytes", "SerializeTensor", ["all"], {"T": text})
    add_node(graph, "write", "WriteFile", ["result", "bytes"], {})
    return graph.SerializeToString(), inputs, outputs


@dataclass
class _Call:
    request: bytes
    answer: Reply | None = None


class _Process:
    """One life of the host. Its steps and calls end in order."""

    def __init__(self, runner: Runner, folder: Path, steps: int) -> None:
        self.folder, self.asked, self.ended = folder, steps, 0
        self._finished: Future[Finished] = Future()
        threading.Thread(target=self._run, args=[runner], daemon=True).start()

    def _run(self, runner: Runner) -> None:
        try:
            self._finished.set_result(runner.start(self.folder, math.inf))
        except Exception as error:  # `next_outcome` raises it
            self._finished.set_exception(error)

    def send(self, request: bytes) -> None:
        (self.folder / f"{self.asked}.in").write_bytes(request)
        (self.folder / f"{self.asked}.go").write_bytes(b"")
        self.asked += 1

    def next_outcome(self, timeout: float) -> StepResult | Finished:
        """That of the next step, or how the host fell."""
        start = time.monotonic()
        while True:
            gone = self._finished.done()
            over = any((self.folder / f"{self.ended}.{end}").exists() for end in ("ok", "failed"))
            if over and (outcome := plan.outcome_of(self.ended, self.folder)):
                ends = ("ok",) if outcome.error is None else ("error", "failed")
                for suffix in ("in", "go", "0", *ends):
                    files.remove(self.folder / f"{self.ended}.{suffix}")
                self.ended += 1
                return outcome
            if gone:
                return self._finished.result()
            if (waited := time.monotonic() - start) > timeout:
                return Finished(None, "")
            time.sleep(min(0.004 + waited / 10, 0.05))

    def stop(self) -> None:
        files.remove(self.folder / "plan.txt")
        wait([self._finished], _PATIENCE)


class Server:
    """Calls may be asked ahead, so that the host works while oplink does."""

    def __init__(
        self,
        runner: Runner,
        libraries: Sequence[Path],
        model: UserModel,
        signature: Signature,
        folder: Path,
        fix: str = plan.ASK_DOCTOR,
    ) -> None:
        """`folder` is for its own use. `fix` is the advice if the model does not load."""
        self.crashes = 0
        self._runner, self._folder, self._fix = runner, folder, fix
        self._timeout = plan.run_timeout()
        self._codec, inputs, outputs = _codec(signature)
        lists = ([p.tensor for p in signature.inputs], [p.tensor for p in signature.outputs])
        fields = ["serve", runner.machine.path(model.path), ",".join(model.tags)]
        fields += [f"x{signature.name.encode().hex()}", *map(",".join, lists), "codec.pb"]
        self._steps = [plan.load_step(path, runner) for path in libraries]
        self._steps.append(Step("loading the model", (*fields, *map(",".join, (inputs, outputs)))))
        self._open: deque[_Call] = deque()
        self._process: _Process | None = None

    def __enter__(self) -> Self:
        self._started()
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.stop()

    def ask(self, request: bytes) -> Promise:
        """`request` holds the signature's inputs, as `packed` makes it."""
        call = _Call(request)
        self._open.append(call)
        if self._process:
            self._process.send(request)

        def answer() -> Reply:
            while call.answer is None:
                self._open[0].answer = self._next_answer()
                self._open.popleft()
            return call.answer

        return answer

    def _started(self) -> _Process:
        if self._process is None:
            folder = self._folder / str(self.crashes)
            folder.mkdir(parents=True)
            (folder / "codec.pb").write_bytes(self._codec)
            plan.write_plan(self._steps, folder)
            self._process = _Process(self._runner, folder, len(self._steps))
            for call in self._open:
                self._process.send(call.request)
        return self._process

    def _next_answer(self) -> Reply:
        process = self._started()
        for step in self._steps[process.ended :]:
            outcome = process.next_outcome(self._timeout)
            if isinstance(outcome, Finished):
                raise plan.fallen(self._runner, step, outcome, self._timeout)
            if outcome.error is not None:
                cause = f"{self._runner.name} failed at {step.title}: {_line(outcome.error)}"
                raise RunError(cause, self._fix)
        outcome = process.next_outcome(self._timeout)
        if isinstance(outcome, Finished):
            process.stop()
            self._process, self.crashes = None, self.crashes + 1
            return Reply(error=self._how_it_fell(outcome), crashed=True)
        if outcome.error is not None:
            return Reply(error=_with_status(_line(outcome.error)))
        return Reply(outcome.outputs[0])

    def _how_it_fell(self, finished: Finished) -> str:
        if finished.code is None:
            return f"It hung, and was stopped after {self._timeout:g} s (OPLINK_RUN_TIMEOUT)."
        how = f"exit code {plan.exit_code(finished.code)}"
        with suppress(ValueError):
            how = signal.Signals(-finished.code).name
        said = _line(finished.tail(25))
        return f"It crashed ({how})" + (f": {said}" if said else ".")


def _with_status(error: str) -> str:
    """A call's error as it is from any client: after the name of its status, if that is known."""
    for name, (code, classes) in _STATUSES.items():
        if start := re.match(rf"status {code}: |[\w.]*({classes})Exception: ", error):
            return f"{name}: {error[start.end() :]}"
    start = _OTHER_STATUS.match(error)
    return error[start.end() :] if start else error


def status_of(error: str) -> tuple[str | None, str]:
    """The name of the status in a reply's error, and the rest."""
    name, _, rest = error.partition(": ")
    return (name, rest) if name in _STATUSES else (None, error)


def _line(text: str) -> str:
    """A host's message may quote a whole input."""
    line = " ".join(text.split())
    return line if len(line) <= 1000 else f"{line[:700]} ... {line[-300:]}"
