"""Running Windows CPython from a test, and knowing when a test is running in it under Wine."""

import ctypes
import os
import subprocess
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import pytest

from oplink.hosts.python_runner import run_python
from oplink.toolchains import zig
from oplink.toolchains.machine import Machine


def skip_under_wine(reason):
    """For what works on Windows but that Wine 8 lacks."""
    if sys.platform == "win32" and hasattr(ctypes.cdll.ntdll, "wine_get_version"):
        pytest.skip(f"under Wine, {reason}")


def uv_for_windows(version, command, *args):
    """Run `uv pip COMMAND` in the checkout, as if for that Python on Windows."""
    uv = [sys.executable, "-m", "uv", "pip", command, "--quiet", "--python", sys.executable]
    platform = ["--python-platform", "x86_64-pc-windows-msvc", "--python-version", version]
    subprocess.run([*uv, *platform, *args], cwd=Path(__file__).parents[2], check=True)


def run_to_success(program, args, machine, folder, timeout):
    """`run_python`, with each `Path` in `args` as the machine spells it."""
    words = [machine.path(arg) if isinstance(arg, Path) else arg for arg in args]
    finished = run_python(program, words, machine, folder, timeout)
    assert finished.code == 0, finished.tail(30)


def let_rust_load(site, machine, cache):
    """Have a Python that imports from `site` load the DLL that Rust needs and Wine 8 lacks.

    It also reads the `.pth` files there, as it would in its own `site-packages`.
    """
    source = Path(__file__).with_name("process_prng.c")
    imports = {"advapi32.dll": ["SystemFunction036"]}
    prng = zig.build(source, "bcryptprimitives.dll", cache, imports=imports)
    loads_it = f"import ctypes; ctypes.CDLL({machine.path(prng)!r})"
    reads_them = f"import site; site.addsitedir({machine.path(site)!r})"
    (site / "sitecustomize.py").write_text(f"{loads_it}\n{reads_them}\n", "utf-8")


@dataclass(frozen=True)
class WindowsPython:
    machine: Machine
    program: Path
    env: dict[str, str]

    def run(self, *args, cwd=None, env=None, code=0, timeout=1800):
        """Assert its exit code, which None takes to be any but 0, and give its output.

        Under Wine it needs pipes to start.
        """
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("OPLINK_", "PYTEST_"))
        }
        words = [self.machine.path(arg) if isinstance(arg, Path) else arg for arg in args]
        child = subprocess.Popen(
            [*self.machine.launcher, self.program, *words],
            cwd=cwd,
            env={**inherited, **self.machine.env, **self.env, **(env or {})},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            bufsize=0,
        )
        child.stdin.close()
        # Wine's server may hold the pipe open long after the program has ended.
        chunks = []

        def drain():
            with child.stdout:
                while chunk := child.stdout.read(1 << 16):
                    chunks.append(chunk)

        reader = threading.Thread(target=drain, daemon=True)
        reader.start()
        try:
            ended = child.wait(timeout)
        except subprocess.TimeoutExpired:
            ended = None
        finally:
            child.kill()
        reader.join(timeout=5)
        output = b"".join(chunks).decode(errors="replace")
        assert ended is not None, f"It did not end in {timeout} s. It printed:\n{output}"
        assert ended != 0 if code is None else ended == code, output
        return output
