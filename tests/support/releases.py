"""Earlier releases of oplink, from git's history."""

import io
import subprocess
import tarfile
from pathlib import Path

from oplink.cache.store import Cache
from support.tools import oplink, require

ROOT = Path(__file__).parents[2]
RELEASES = ["4e095e8", "c344fa4", "9af5707"]


def checkout(commit):
    """The files of a release."""

    def unpack(folder):
        git = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
        require(git.returncode == 0, f"needs a clone whose history has {commit}")
        with tarfile.open(fileobj=io.BytesIO(git.stdout)) as archive:
            archive.extractall(folder, filter="data")

    return Cache().folder("releases", commit, unpack)


def released_oplink(commit, *args, **options):
    """Run the command as that release had it."""
    env = {"PYTHONPATH": checkout(commit) / "src", "PYTHONDONTWRITEBYTECODE": "1"}
    return oplink(*args, env=env, **options)
