import ast
from pathlib import Path

import pytest
from support.tools import require

from oplink.catalog.hosts import WINDOWS
from oplink.toolchains.machine import Machine, Wine
from oplink.toolchains.msvc import Msvc, compile_flags, find_msvc
from oplink.toolchains.toolchain import REPOSITORY, Toolchain

MSVC = Msvc(Path('C:/Visual "Studio"/bin'), {"INCLUDE": "C:/a b;C:/c;", "LIB": "C:\\new"}, "id")


def install(folder, machine):
    (folder / "src").mkdir(exist_ok=True)
    (folder / "core.lib").write_bytes(b"!<arch>\n")
    toolchain = Toolchain(MSVC, machine, "2.18", folder / "include", folder / "core.lib")
    flags = toolchain.install(folder / "oplink", folder / "src")
    written = {path.name: path.read_bytes() for path in (folder / "oplink").glob("*.*")}
    settings = written.pop("settings.bzl").decode().removeprefix("SETTINGS = ")
    return flags, written, ast.literal_eval(settings)


def test_windows_and_wine_differ_only_in_how_the_programs_start(tmp_path):
    flags, written, native = install(tmp_path, Machine(WINDOWS))
    wine_flags, wine_written, wine = install(tmp_path, Wine(WINDOWS, ("wine",), {}, tmp_path))
    assert (flags, written) == (wine_flags, wine_written)
    assert {key for key in native if native[key] != wine[key]} == {"tools", "system_headers", "env"}
    assert (tmp_path / "oplink" / wine["tools"] / "cl.exe").is_file()


def test_paths_stay_text(tmp_path):
    _, _, settings = install(tmp_path, Machine(WINDOWS))
    assert settings["tools"] == MSVC.bin.as_posix()
    assert settings["env"]["LIB"] == "C:\\new"
    assert settings["system_headers"] == ["C:/a b", "C:/c"]


def test_the_workspace_file_that_bazel_prefers_is_added_to(tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/WORKSPACE.bazel").write_text("theirs()")
    install(tmp_path, Machine(WINDOWS))
    text = (tmp_path / "src/WORKSPACE.bazel").read_text()
    assert text.startswith("theirs()\n")
    assert "@oplink" in text


@pytest.mark.real
def test_tensorflow_1_gets_msvcs_hashes_without_stdext(windows, tmp_path):
    msvc = require(find_msvc(), "needs MSVC")
    source = windows.path(Path(__file__).parents[1] / "data/hash_compare.cc")
    flags = [*compile_flags("1.12"), f"/I{windows.path(REPOSITORY)}", source]
    for extra in (["/c", "/DWITHOUT_STDEXT"], ["/link", "/MANIFEST:NO"]):
        built = windows.run(msvc.bin / "cl.exe", [*flags, *extra], cwd=tmp_path, env=msvc.env)
        assert built.code == 0, built.output
    assert windows.run(tmp_path / "hash_compare.exe").code == 0
