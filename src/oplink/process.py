"""The one gateway for subprocesses."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from oplink.errors import ToolError

# In a group of its own, Ctrl-C reaches only oplink, which finds the program's tree still whole.
# It starts suspended, so that it starts no child before it is in oplink's job.
_OWN_GROUP, _SUSPENDED = 0x200, 0x4


@dataclass(frozen=True)
class Finished:
    code: int | None
    """The exit code, or None if the time ran out."""
    output: str
    """Standard output and standard error, interleaved."""

    def tail(self, lines: int = 15) -> str:
        return "\n".join(self.output.strip().splitlines()[-lines:])


def run(
    argv: Sequence[str | Path],
    *,
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
    on_line: Callable[[str], None] | None = None,
) -> Finished:
    """Run a program with no shell. `env` adds to this process's; `on_line` hears it live.

    The output goes through a file, because Wine and Bazel leave servers behind that would
    hold a pipe open.
    """
    deadline = None if timeout is None else time.monotonic() + timeout
    with tempfile.TemporaryDirectory(prefix="oplink-", ignore_cleanup_errors=True) as folder:
        log = Path(folder, "output")
        with log.open("ab") as writer, log.open("rb") as reader:
            try:
                child = subprocess.Popen(
                    argv,
                    cwd=cwd,
                    env={**os.environ, **(env or {})},
                    stdin=subprocess.DEVNULL,
                    stdout=writer,
                    stderr=writer,
                    start_new_session=True,
                    creationflags=_OWN_GROUP | _SUSPENDED if sys.platform == "win32" else 0,
                )
            except OSError as error:
                raise ToolError(f"Cannot start {argv[0]}: {error.strerror}.") from error
            pending = b""
            with ExitStack() as stack:
                stack.callback(_stop, child)
                _end_with_this_process(child.pid, stack)
                code = None
                while code is None and (deadline is None or time.monotonic() < deadline):
                    with suppress(subprocess.TimeoutExpired):
                        code = child.wait(0.2)
                    if on_line:
                        *lines, pending = (pending + reader.read()).split(b"\n")
                        for line in lines:
                            on_line(_text(line).rstrip("\r"))
            if on_line and pending:
                on_line(_text(pending))
        return Finished(code, _text(log.read_bytes()).replace("\r\n", "\n"))


def _text(data: bytes) -> str:
    return data.decode("utf-8", errors="replace")


def _end_with_this_process(pid: int, stack: ExitStack) -> None:
    """End a program and its children even if oplink is killed, and so runs no more code."""
    if sys.platform == "win32":
        import psutil
        import win32api
        import win32con
        import win32job

        job: int = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value,assignment]
        kind = win32job.JobObjectExtendedLimitInformation
        stack.callback(win32api.CloseHandle, job)
        limits = win32job.QueryInformationJobObject(job, kind)
        limits["BasicLimitInformation"]["LimitFlags"] = win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        win32job.SetInformationJobObject(job, kind, limits)
        with suppress(win32api.error):  # a program that Windows keeps out of the job still runs
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(job, win32api.OpenProcess(rights, False, pid))
        psutil.Process(pid).resume()
    else:  # the pipe closes when oplink ends, in whatever way
        watch = ["/bin/sh", "-c", 'read -r _; kill -s KILL -- "-$0" 2>/dev/null', str(pid)]
        watcher = subprocess.Popen(watch, stdin=subprocess.PIPE, start_new_session=True)
        stack.enter_context(watcher)
        stack.callback(watcher.kill)


def _stop(child: subprocess.Popen[bytes]) -> None:
    """End a program that still runs, and all that it started."""
    if child.poll() is not None:
        return
    import psutil  # slow to import, and seldom needed

    descendants = []
    with suppress(psutil.Error):
        descendants = psutil.Process(child.pid).children(recursive=True)
    if sys.platform != "win32":  # the group also holds those whose parent has ended
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    for descendant in descendants:
        with suppress(psutil.Error):
            descendant.kill()
    child.wait()
