"""docs/c.md, with MSVC."""

import sys

import pytest
from support import pages
from support.programs import succeeded
from support.tools import oplink, require

from oplink import files, process
from oplink.toolchains.msvc import find_msvc


@pytest.mark.real
def test_the_commands_work_in_a_folder_that_is_not_ascii(built, windows, tmp_path):
    msvc = require(find_msvc(), "needs MSVC")
    bundles = built("core", "2.10"), built("build", "--host", "core-2.10.1")
    top = pages.checkout(tmp_path / "Jürgen 田中", *bundles)

    def run(program, env=None):
        return lambda args: succeeded(windows.run(program, args, cwd=top, env=env, timeout=600))

    pages.follow(
        "c.md",
        {
            "oplink": lambda args: oplink(*args, cwd=top).stdout,
            "python": lambda args: succeeded(process.run([sys.executable, *args], cwd=top)),
            "cl": run(msvc.bin / "cl.exe", msvc.env),
            "core/lib/tokenize.exe": run(top / "core/lib/tokenize.exe"),
        },
    )
    files.remove_tree(top)
