"""Starting Windows CPython with real TensorFlow."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from oplink.cache import conda
from oplink.cache.store import Cache
from oplink.catalog.hosts import WINDOWS, Host
from oplink.catalog.rules import tools
from oplink.hosts.plan import Runner
from oplink.hosts.python_packages import installed, python_of, requirements_of
from oplink.process import Finished
from oplink.toolchains.machine import Machine

SCRIPTS = Path(__file__).with_name("python")


def interpreter(
    host: Host, machine: Machine, cache: Cache, more: Sequence[Path] = ()
) -> tuple[Path, Machine]:
    """python.exe, and a machine on which it imports the host's TensorFlow and what is in `more`."""
    pinned = (installed(pins, cache) for pins in ([host.archives[WINDOWS]], requirements_of(host)))
    return python_with([*more, *pinned], python_of(host), machine, cache)


def python_with(
    sites: Sequence[Path], version: str, machine: Machine, cache: Cache
) -> tuple[Path, Machine]:
    """That version's python.exe, and a machine on which it imports what is in `sites`."""
    home = conda.unpacked([*tools().python_of(version), *tools().vc_runtime], cache)
    env = {
        "PYTHONHOME": machine.path(home),
        "PYTHONPATH": machine.path_list([*sites, SCRIPTS]),
        "PYTHONNOUSERSITE": "1",
        "PYTHONUTF8": "1",
        # Compiling TensorFlow takes longer than the check, so its bytecode stays beside it.
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": "",
        "CONDA_DLL_SEARCH_MODIFICATION_ENABLE": "1",
        "TF_CPP_MIN_LOG_LEVEL": "2",
    }
    # NumPy needs what Wine's own C runtime lacks. Python 3.12 and later fail in Wine 8's WMI, and
    # do without it.
    if overrides := machine.env.get("WINEDLLOVERRIDES"):
        env["WINEDLLOVERRIDES"] = f"ucrtbase=n,b;_wmi.pyd=;{overrides}"
    return home / "python.exe", replace(machine, env={**machine.env, **env})


def run_python(
    python: Path, args: Sequence[str], machine: Machine, folder: Path, timeout: float
) -> Finished:
    """`folder` is the working folder, and is in the cache."""
    if machine.name == "native":
        return machine.run(python, args, cwd=folder, timeout=timeout)
    # Under Wine, CPython does not start with a file of Linux's as its output, so cmd opens one.
    # The words come from variables, in which cmd takes no character as special.
    words = {f"OPLINK_WORD{n}": word for n, word in enumerate([machine.path(python), *args])}
    command = " ".join(f'"%{name}%"' for name in words)
    (folder / "start.cmd").write_text(f"@{command} <NUL >output.txt 2>&1\n@exit %ERRORLEVEL%\n")
    shell = replace(machine, launcher=(*machine.launcher, "cmd", "/d", "/c"))
    finished = shell.run(folder / "start.cmd", cwd=folder, env=words, timeout=timeout)
    output = folder / "output.txt"
    printed = output.read_text("utf-8", errors="replace") if output.exists() else ""
    return replace(finished, output=printed + finished.output)


def python_runner(host: Host, machine: Machine, cache: Cache) -> Runner:
    python, prepared = interpreter(host, machine, cache)

    def start(folder: Path, timeout: float) -> Finished:
        script = machine.path(SCRIPTS / "follow_plan.py")
        return run_python(python, [script], prepared, folder, timeout)

    return Runner(host.name, machine, start)
