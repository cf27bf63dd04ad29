"""Prints the files that a package's hook gives PyInstaller, which finds it by its entry point.

usage: hooked_files.py PACKAGE
"""

import json
import runpy
import sys
from importlib.metadata import entry_points
from pathlib import Path

from PyInstaller import compat

# As on Windows, where these are not Python's extension modules.
compat.ALL_SUFFIXES[:] = [one for one in compat.ALL_SUFFIXES if not one.endswith(".so")]
points = entry_points(group="pyinstaller40", name="hook-dirs")
hooks = (Path(folder, f"hook-{sys.argv[1]}.py") for point in points for folder in point.load()())
(hook,) = filter(Path.exists, hooks)
print(json.dumps(runpy.run_path(str(hook))["datas"]))
