"""Compile examples/rust for Windows on x86-64 Linux, and check its tokens under Wine.

    nox -s rust

It needs MSVC's libraries, and for the crate's build script a C compiler and OpenSSL's headers.
The first run compiles the crate and its dependencies, which takes some minutes.
"""

import os
import shutil
import sys
from pathlib import Path

import click

from oplink import files, process
from oplink.cache import conda
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.strict import load
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.cli.text import echo
from oplink.errors import CompileError, RunError, ToolError
from oplink.resources import RECIPES
from oplink.toolchains import zig
from oplink.toolchains.machine import machine_for, native_platform
from oplink.toolchains.msvc import HOW_TO_GET, Msvc, find_msvc

EXAMPLE = RECIPES.parent / "examples" / "rust"
HOST = "core-2.13.1"
TARGET = "x86_64-pc-windows-msvc"
MODEL = "sentencepiece_model"


def bundle(arguments: list[str], folder: Path) -> Path:
    """The `lib` folder of what an oplink command builds."""
    out = folder.with_name(f"{folder.name}-dist")
    finished = process.run([sys.executable, "-m", "oplink", *arguments, "--out", out])
    if finished.code != 0:
        raise RunError(f"oplink {' '.join(arguments)} failed:\n{finished.tail()}")
    (archive,) = out.glob("*.zip")
    shutil.unpack_archive(archive, folder)
    return folder / "lib"


def lower_case_libraries(msvc: Msvc, folder: Path) -> Path:
    """The Windows SDK spells `kernel32.Lib`, and Linux minds the case."""
    files.remove_tree(folder)
    folder.mkdir()
    folders = (
        Path(one.removeprefix("Z:").replace("\\", "/")) for one in msvc.env["LIB"].split(";")
    )
    for name, path in {p.name.lower(): p for one in folders for p in one.glob("*.*")}.items():
        (folder / name).symlink_to(path)
    return folder


def compile_example(core: Path, msvc: Msvc, work: Path, cache: Cache) -> Path:
    if not (core / "tensorflow.lib").is_file():  # the crate would download a core of its own
        raise CompileError(f"{core} has no tensorflow.lib.")
    pins = load(Path(__file__).with_suffix(".toml"), dict[str, list[Pin]])["packages"]
    rust = conda.unpacked(pins, cache) / "bin"
    crate = Path(shutil.copytree(EXAMPLE, work / "crate", dirs_exist_ok=True))
    env = {
        # The crate looks for tensorflow.lib in PATH, which it splits at semicolons.
        "PATH": f"{rust}:{os.environ['PATH']}:;{core}",
        "LIB": str(lower_case_libraries(msvc, work / "libraries")),
        "CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_LINKER": "rust-lld",
        "CARGO_PROFILE_DEV_DEBUG": "false",
    }
    finished = process.run([rust / "cargo", "build", "--target", TARGET], cwd=crate, env=env)
    if finished.code != 0:
        raise CompileError(f"cargo failed:\n{finished.tail(40)}")
    return Path(shutil.copy(crate / "target" / TARGET / "debug" / "tokenize.exe", core))


def supply_what_wine_lacks(folder: Path, cache: Cache) -> None:
    """Rust's standard library imports a DLL of Windows that Wine 8 does not have."""
    source = RECIPES.parent / "tests" / "support" / "process_prng.c"
    imports = {"advapi32.dll": ["SystemFunction036"]}
    shutil.copy(zig.build(source, "bcryptprimitives.dll", cache, imports=imports), folder)


@click.command(help=__doc__)
def command() -> None:
    if native_platform() != "linux-x86_64":
        raise ToolError("This script runs on x86-64 Linux.", "On Windows, follow docs/c.md.")
    if not (msvc := find_msvc()):
        raise ToolError("The example links to MSVC's libraries.", HOW_TO_GET)
    cache = Cache(progress=TerminalProgress())
    windows, work = machine_for(WINDOWS, cache), cache.root / "rust"
    with cache.lock("rust"):
        with cache.progress.step("Compile the example"):
            program = compile_example(bundle(["core", HOST], work / "core"), msvc, work, cache)
            supply_what_wine_lacks(program.parent, cache)
        with cache.progress.step("Build tensorflow-text"):
            (target,) = lookup.select(chosen=[lookup.host(HOST)])
            text = bundle(["build", "--host", HOST], work / "text")
        paths = (text / "sentencepiece_tokenizer.dll", target.answers_folder / MODEL)
        finished = windows.run(program, [windows.path(one) for one in paths], cwd=work, timeout=600)
    (case,) = (case for case in target.answers.cases if case.model == MODEL)
    expected = "ids: " + " ".join(map(str, case.outputs[0].values))
    if finished.code != 0 or expected not in finished.output.splitlines():
        gave = f"The example ended with code {finished.code}:\n{finished.tail()}"
        raise RunError(f"Linux gives '{expected}'. {gave}")
    echo(f"{expected}\nThat is what TensorFlow gives on Linux.")


if __name__ == "__main__":
    run(command)
