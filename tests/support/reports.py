"""Reading the reports of `doctor` and `needs`, and pasting the commands in them."""

import contextlib
import io
import json
import subprocess
import sys
from pathlib import Path
from unittest import mock

import jsonschema

from oplink.cache import place
from oplink.cli import main
from oplink.shell import command_line

SCHEMAS = Path(__file__).parents[2] / "schemas"


def printed(*args):
    """The exit code and the output of a command, run in this process."""
    output = io.StringIO()
    with (
        contextlib.redirect_stdout(output),
        contextlib.redirect_stderr(output),
        # On Windows, pytest's folders are deep enough for the warning about the cache's path.
        mock.patch.object(place, "DEEPEST", 0),
    ):
        code = main.invoke(main.oplink, list(map(str, args)))
    return code, output.getvalue()


def report(command, *args):
    """The JSON, checked against the published schema and against the exit code."""
    output = io.StringIO()
    with contextlib.redirect_stdout(output):
        code = main.invoke(main.oplink, [command, *map(str, args), "--json"])
    found = json.loads(output.getvalue())
    jsonschema.validate(found, json.loads((SCHEMAS / f"{command}-1.json").read_text()))
    assert code == (found["error"]["exit_code"] if "error" in found else int(not found["ok"]))
    return found


def findings(*args):
    """The doctor's findings by code, for a processor with AVX unless `args` name another."""
    found = report("doctor", "--cpu", "avx", *args)
    assert "error" not in found, found
    return {finding["code"]: finding for finding in found["findings"]}


def paste(output, cwd):
    """Run the first `oplink` command of a report's text, in this system's shell."""
    line = next(line.strip() for line in output.splitlines() if line.strip().startswith("oplink "))
    line = f"{command_line([sys.executable])} -m {line}"
    result = subprocess.run(line, shell=True, cwd=cwd, capture_output=True, input=b"")
    assert result.returncode == 0, (line, result.stdout, result.stderr)
    return result
