"""The CMake section of docs/cores.md, with CMake for Windows and MSVC."""

import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from support import pages
from support.programs import succeeded
from support.tools import require, unzip

from oplink import files, process
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.routes.core.route import cmake_package
from oplink.toolchains.msvc import find_msvc

SECTION = pages.page("cores.md").partition("## CMake")[2].partition("\n## ")[0]


def program(name, cache):
    pins = tomllib.loads(Path(__file__).with_name("cmake.toml").read_text("utf-8"))
    pin = Pin(**pins[name][WINDOWS])
    folder = cache.folder("cmake", pin.sha256[:16], lambda to: unzip(cache.fetch(pin), to))
    return next(folder.rglob(f"{name}.exe"))


def test_the_lines_shown_are_the_examples():
    (shown,) = pages.blocks(SECTION, "cmake")
    example = (pages.ROOT / "examples/c/CMakeLists.txt").read_text("utf-8").splitlines()
    assert set(shown.splitlines()) <= set(example)


@pytest.mark.real
def test_the_example_builds_and_answers(built, windows, cache, tmp_path):
    msvc = require(find_msvc(), "needs MSVC")
    cmake, ninja = program("cmake", cache), program("ninja", cache)
    top = pages.checkout(tmp_path / "my [work]", built("core", "2.10"))
    text = unzip(built("build", "--host", "core-2.10.1"), top / "text")
    # What a developer prompt has on its PATH: Ninja, the compiler, and the SDK's resource compiler.
    (ucrt,) = (one for one in msvc.env["INCLUDE"].split(";") if one.endswith("ucrt"))
    kits, _, version, _ = ucrt.replace("\\", "/").rsplit("/", 3)
    tools = f"{windows.path_list([ninja.parent, msvc.bin])};{kits}/bin/{version}/x64"
    # Under Wine, MSVC can write no debug database, which CMake's own trial build asks for.
    (top / "wine.cmake").write_text("set(CMAKE_TRY_COMPILE_CONFIGURATION Release)")
    wine = {"WINEPATH": tools, "CMAKE_TOOLCHAIN_FILE": windows.path(top / "wine.cmake")}
    env = msvc.env | (wine if windows.name == "wine" else {"PATH": tools})
    for line in "".join(pages.blocks(SECTION, "sh")).splitlines():
        first, *args = (word.replace("$PWD", windows.path(top)) for word in shlex.split(line))
        if first == "python":
            succeeded(process.run([sys.executable, *args], cwd=top))
        else:
            succeeded(windows.run(cmake, args, cwd=top, env=env, timeout=600))
    args = [windows.path(text / "lib/sentencepiece_tokenizer.dll"), str(pages.MODEL)]
    printed = succeeded(windows.run(top / "build/tokenize.exe", args, cwd=top, timeout=600))
    assert pages.expected_ids() in printed.splitlines()
    files.remove_tree(top)


@pytest.mark.real
def test_which_requests_a_core_meets(windows, cache, tmp_path):
    met = ["", "2", "2.10", "2.10.0", "2.10.1 EXACT", "2.9...2.11", "2.10...2.10.1"]
    unmet = ["1", "2.1", "2.9", "2.11", "2.10.2", "2.10.0 EXACT", "2.9...<2.10.1", "2.11...2.16"]
    for name, data in cmake_package("2.10.1").items():
        files.write_whole(tmp_path / "core" / name, data)
    script = "cmake_minimum_required(VERSION 3.20)\nfunction(add_library)\nendfunction()\n"
    script += "function(set_target_properties)\nendfunction()\n"  # no script can make a target
    for request in met + unmet:
        script += (
            "unset(tensorflow_DIR CACHE)\n"
            f"find_package(tensorflow {request} CONFIG QUIET PATHS ${{CMAKE_SOURCE_DIR}}/core)\n"
            f'if(tensorflow_FOUND)\nmessage("met:{request}")\nendif()\n'
        )
    (tmp_path / "ask.cmake").write_text(script)
    cmake = program("cmake", cache)
    printed = succeeded(windows.run(cmake, ["-P", "ask.cmake"], cwd=tmp_path, timeout=120))
    assert printed.splitlines() == [f"met:{request}" for request in met]
