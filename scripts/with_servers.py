"""Run a command beside the servers that TensorFlow I/O's clients talk to.

    python scripts/with_servers.py COMMAND...

The command and the servers get a network of their own, which has only loopback, so the ports are
always free and no client can reach another machine. Every process in it ends with the command.
Needs Linux, and the right to make user namespaces. `cases/io_servers.py` starts the servers.
"""

import os
import subprocess
import sys
from pathlib import Path

from oplink import files
from oplink.cache.store import Cache

HERE = Path(__file__).resolve().parent
NAMESPACES = ("--map-root-user", "--net", "--uts", "--pid", "--mount-proc", "--kill-child")
MOCKS = ("confluent-kafka==2.16.1", "grpcio==1.70.0")
# Of the same years as the drivers in I/O.
DATABASES = ("mongodb=4.2", "postgresql=14")


def _install(folder: Path) -> None:
    conda = [sys.executable, str(HERE.parent / ".ci" / "conda_env.py")]
    subprocess.run([*conda, folder / "databases", "linux-64", *DATABASES], check=True)
    uv = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--python", sys.executable]
    subprocess.run([*uv, "--target", folder / "mocks", *MOCKS], check=True)


def launcher() -> list[str]:
    """The words to put before a command. The first call installs the servers."""
    key = files.key(sys.version, *MOCKS, *DATABASES)
    folder = Cache().folder("servers", key, _install, changes=True)
    servers = str(HERE / "cases" / "io_servers.py")
    return ["unshare", *NAMESPACES, sys.executable, "-B", servers, str(folder)]


if __name__ == "__main__":
    os.execvp("unshare", [*launcher(), *sys.argv[1:]])
