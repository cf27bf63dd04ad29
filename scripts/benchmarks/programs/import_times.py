"""Imports TensorFlow and then one module, and takes each of the named parts from that.

usage: import_times.py RESULT.json MODULE [PART...]

It gives TensorFlow's seconds, and then those from there to the end of each step. They are by the
clock, as Windows counts processor time in steps that are longer than some of these imports.
"""

import importlib
import json
import os
import sys
import time
from pathlib import Path

result, name, *parts = sys.argv[1:]
start = time.perf_counter()
tensorflow = importlib.import_module("tensorflow")
times = [time.perf_counter() - start]
# Upstream's tensorflow-io would register its file systems, which may reach for the network.
tensorflow.experimental.register_filesystem_plugin = lambda _: None
start = time.perf_counter()
module = importlib.import_module(name)
times.append(time.perf_counter() - start)
for part in parts:
    getattr(module, part)
    times.append(time.perf_counter() - start)
Path(result).write_text(json.dumps(times))
os._exit(0)
