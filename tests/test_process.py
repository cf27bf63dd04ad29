import subprocess
import sys

import psutil
import pytest

from oplink import process

# Each generation leaves its parent's process group, and the last one names them all.
TREE = """
import os, subprocess, sys, time
code, *pids = sys.argv[1:]
pids.append(str(os.getpid()))
if len(pids) < 3:
    streams = {"stdin": subprocess.DEVNULL, "stdout": sys.stdout, "stderr": sys.stdout}
    subprocess.Popen([sys.executable, "-c", code, code, *pids], start_new_session=True, **streams)
else:
    print(*pids, flush=True)
time.sleep(120)
"""


def has_ended(program):
    try:
        return program.status() == psutil.STATUS_ZOMBIE or not program.is_running()
    except psutil.NoSuchProcess:
        return True


def soon_ended(tree):
    for _ in range(100):
        if not all(map(has_ended, tree)):
            process.time.sleep(0.1)
    return all(map(has_ended, tree))


@pytest.mark.parametrize("ending", ["time-out", "Ctrl-C"])
def test_the_whole_tree_is_ended(monkeypatch, ending):
    tree = []

    def hear(line):
        tree.extend(psutil.Process(int(pid)) for pid in line.split())
        if ending == "Ctrl-C":
            raise KeyboardInterrupt
        now = process.time.monotonic
        monkeypatch.setattr(process.time, "monotonic", lambda: now() + 1000)

    argv = [sys.executable, "-c", TREE, TREE]
    if ending == "Ctrl-C":
        with pytest.raises(KeyboardInterrupt):
            process.run(argv, on_line=hear)
    else:
        assert process.run(argv, timeout=100, on_line=hear).code is None
    assert len(tree) == 3
    assert soon_ended(tree)


PARENT = """
import sys
from oplink import process
process.run([sys.executable, "-c", *sys.argv[1:] * 2], on_line=lambda line: print(line, flush=True))
"""


def test_children_end_with_a_parent_that_is_killed():
    argv = [sys.executable, "-c", PARENT, TREE.replace("start_new_session=True, ", "")]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(argv, **pipes) as parent:
        tree = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        assert len(tree) == 3 and not any(map(has_ended, tree))
        parent.kill()
    assert soon_ended(tree)


def test_a_finished_run_leaves_no_process():
    before = psutil.Process().children()
    assert process.run([sys.executable, "-c", "print(1)"]) == process.Finished(0, "1\n")
    assert psutil.Process().children() == before
