"""Running oplink as a user does, and skipping for lack of a tool."""

import json
import os
import subprocess
import sys
import zipfile

import pytest

from oplink.catalog.hosts import WINDOWS
from oplink.toolchains.machine import why_not


def require(present, reason):
    """Skip the test unless `present`; in CI, where everything is installed, fail it."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return present


def require_windows_programs():
    require(why_not(WINDOWS) is None, "needs Windows or Wine")


def oplink(*args, code=0, env=None, cwd=None, stdin=""):
    """Run the command, and assert its exit code and that it printed no traceback."""
    result = subprocess.run(
        [sys.executable, "-m", "oplink", *map(str, args)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        input=stdin,
        env={**os.environ, "PYTHONUTF8": "1", **{k: str(v) for k, v in (env or {}).items()}},
        cwd=cwd,
    )
    assert "Traceback" not in result.stderr, result.stderr
    assert result.returncode == code, result.stdout + result.stderr
    return result


def manifest_of(bundle):
    with zipfile.ZipFile(bundle) as archive:
        return json.loads(archive.read("manifest.json"))


def unzip(archive, folder):
    with zipfile.ZipFile(archive) as opened:
        opened.extractall(folder)
    return folder


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")
