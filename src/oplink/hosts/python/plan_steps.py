"""What the Python clients share of the protocol in runcheck/plan.py. It runs on Python 3.6 too."""
# ruff: noqa: UP006, UP035, UP045

import itertools
import os
import threading
import time
from pathlib import Path
from typing import Any, Callable, List, Optional

_PLAN = Path("plan.txt")
Caller = Callable[[int], None]
"""What `serve` gives: it makes the call of a number."""


def listed(field: str) -> List[str]:
    return field.split(",") if field else []


def _watch_plan() -> None:
    while _PLAN.exists():
        time.sleep(0.1)
    os._exit(1)


def watch_plan() -> None:
    threading.Thread(target=_watch_plan, daemon=True).start()


def _take(number: int, action: Callable[..., Any], *fields: object, is_call: bool = False) -> Any:
    try:
        result = action(*fields)
    except Exception as error:  # whatever it is, it is the step's outcome
        code = getattr(error, "error_code", None) if is_call else None
        text = f"status {int(code)}: {error}" if code else str(error)
        Path(f"{number}.error").write_bytes(text.encode(errors="replace"))
        Path(f"{number}.failed").write_bytes(b"")
        return None
    for index, data in enumerate(result if isinstance(result, list) else []):
        Path(f"{number}.{index}").write_bytes(data)
    Path(f"{number}.ok").write_bytes(b"")
    return result


def follow(*steps: Callable[..., Any]) -> None:
    """Each function is the step of its name. This ends the process."""
    named = {step.__name__: step for step in steps}
    lines = _PLAN.read_text("utf-8").split("\n")[:-1]
    caller: Optional[Caller] = None
    for number, line in enumerate(lines):
        kind, *fields = line.split("\t")
        result = _take(number, named[kind], *fields)
        caller = result if kind == "serve" else None
    if caller:
        for number in itertools.count(len(lines)):
            signal, waits = Path(f"{number}.go"), 0
            while not signal.exists():
                time.sleep(0.002 if waits < 20 else 0.02)
                waits += 1
            _take(number, caller, number, is_call=True)
    os._exit(0)  # TensorFlow takes seconds to unload
