"""A bundle in a long-lived process, which follows a script of scenarios."""

import gzip
import json
import os
import sys
from pathlib import Path

from support.tools import manifest_of, require, unzip
from support.wine_python import WindowsPython

SERVER = Path(__file__).parents[1] / "routes/adapter/server"


def windows_python(windows):
    own = sys.executable if sys.platform == "win32" else None
    program = require(os.environ.get("OPLINK_TEST_PYTHON", own), "needs OPLINK_TEST_PYTHON")
    return WindowsPython(windows, Path(program), {"TF_CPP_MIN_LOG_LEVEL": "3"})


class Server:
    def __init__(self, bundle, core, folder, windows, script=SERVER / "scenarios.py", **setup):
        self.script = script
        self.python, self.folder = windows_python(windows), unzip(bundle, folder)
        files = (folder / one["file"] for one in manifest_of(bundle)["libraries"])
        self.setup = {"core": windows.path(core.path), "libraries": [*map(windows.path, files)]}
        self.setup |= {"cases": {}, **setup}

    def add_case(self, case, answers_folder, calls):
        data = (answers_folder / case.graph).read_bytes()
        unpacked = gzip.decompress(data) if case.graph.endswith(".gz") else data
        (self.folder / f"{case.name}.pb").write_bytes(unpacked)
        fetches = [output.tensor for output in case.outputs]
        self.setup["cases"][case.name] = {"init": case.init, "fetches": fetches, "calls": calls}

    def run(self, *scenarios, code=0, env=None, **changes):
        """Each scenario's result, and what the process printed."""
        setup = self.setup | changes
        (self.folder / "setup.json").write_text(json.dumps(setup), "utf-8")
        args = ("-B", self.script, self.folder, *scenarios)
        output = self.python.run(*args, code=code, env=env, timeout=600)
        paths = [self.folder / f"{name}.json" for name in scenarios]
        return {path.stem: json.loads(path.read_bytes()) for path in paths if path.exists()}, output
