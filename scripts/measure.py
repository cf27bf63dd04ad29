"""Run a command, and print its seconds, peak megabytes and exit code as JSON.

This is a process of its own because a child's peak memory starts at its parent's size.
"""

import json
import os
import sys
import time

if sys.platform == "win32":
    sys.exit("The benchmark needs Linux or macOS.")
else:
    output, *argv = sys.argv[1:]
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    redirect = [(os.POSIX_SPAWN_OPEN, 1, output, flags, 0o644)]
    start = time.perf_counter()
    child = os.posix_spawnp(argv[0], argv, os.environ, file_actions=redirect)
    _, status, usage = os.wait4(child, 0)
    megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)
    print(json.dumps([time.perf_counter() - start, megabytes, os.waitstatus_to_exitcode(status)]))
