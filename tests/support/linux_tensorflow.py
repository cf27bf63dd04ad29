"""Upstream's Linux wheels in an environment of their own, as the reference for what is right."""

import os
import platform
import subprocess
import sys

from oplink import files
from oplink.cache.store import Cache
from support.tools import require

# What most tests compare with. Those that ask for the same requirements share one environment.
# KerasHub fails with the newest releases of the other two, on any system.
KERAS = ("keras-hub==0.32.0", "keras==3.15.1", "tokenizers==0.22.1")
REFERENCE = ("tensorflow==2.22.0", "tensorflow-text==2.22.0", "numpy<2.6", *KERAS)


def linux_python(*requirements, base=sys.executable):
    """The Python of an environment that holds `requirements`, made once and kept in the cache."""
    require((sys.platform, platform.machine()) == ("linux", "x86_64"), "needs x86-64 Linux")

    def install(folder):
        _run(sys.executable, "-m", "uv", "venv", "--python", base, folder)
        python = folder / "bin" / "python"
        _run(sys.executable, "-m", "uv", "pip", "install", "--python", python, *requirements)

    which = (sys.base_prefix, sys.version) if base == sys.executable else (str(base),)
    key = files.key(*which, *sorted(requirements))
    return Cache().folder("linux-python", key, install, changes=True) / "bin" / "python"


def run_linux(python, *args, env=None):
    """Run that Python, assert that it succeeds, and give its standard output."""
    return _run(python, *args, env={"TF_CPP_MIN_LOG_LEVEL": "2", "PYTHONUTF8": "1", **(env or {})})


def _run(*words, env=None):
    result = subprocess.run(
        [str(word) for word in words],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, **(env or {})},
        timeout=1800,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
