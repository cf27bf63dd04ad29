"""Imports TensorFlow and then one module, and gives the processor time of each in seconds.

usage: import_times.py RESULT.json MODULE
"""

import importlib
import json
import os
import sys
import time
from pathlib import Path


def seconds(module: str) -> float:
    start = time.process_time()
    importlib.import_module(module)
    return time.process_time() - start


tensorflow = seconds("tensorflow")
# Upstream's tensorflow-io would register its file systems, which may reach for the network.
sys.modules["tensorflow"].experimental.register_filesystem_plugin = lambda _: None
Path(sys.argv[1]).write_text(json.dumps([tensorflow, seconds(sys.argv[2])]))
os._exit(0)
