import pytest

from oplink.errors import ToolError
from oplink.toolchains.msvc import PROGRAMS, compile_flags, find_msvc, installed_in


def compiler_in(folder):
    folder.mkdir(parents=True)
    for program in PROGRAMS:
        (folder / program).write_bytes(b"MZ")
    return folder


@pytest.fixture
def named(tmp_path, monkeypatch):
    monkeypatch.setenv("OPLINK_MSVC", str(compiler_in(tmp_path / "bin")))
    monkeypatch.setenv("INCLUDE", "C:/include")
    monkeypatch.setenv("LIB", "C:/lib")
    return tmp_path / "bin"


def test_the_identity_follows_the_compiler(named):
    before = find_msvc()
    assert (before.bin, before.env["LIB"]) == (named, "C:/lib")
    (named / "cl.exe").write_bytes(b"MZ2")
    assert find_msvc().identity != before.identity


def test_none_means_absent(monkeypatch):
    monkeypatch.setenv("OPLINK_MSVC", "none")
    assert find_msvc() is None


def test_half_a_setting_is_an_error(named, monkeypatch):
    monkeypatch.delenv("LIB")
    with pytest.raises(ToolError, match="LIB is not"):
        find_msvc()
    (named / "link.exe").unlink()
    with pytest.raises(ToolError, match=r"holds no link\.exe"):
        find_msvc()


def test_visual_studio_gives_its_default_compiler_and_the_newest_whole_sdk(tmp_path):
    studio, kits = tmp_path / "vs", tmp_path / "kits"
    with pytest.raises(ToolError, match="no compiler"):
        installed_in(studio, kits)
    for version in ("14.9.1", "14.44.1"):
        compiler_in(studio / f"VC/Tools/MSVC/{version}/bin/Hostx64/x64")
    with pytest.raises(ToolError, match="no Windows SDK"):
        installed_in(studio, kits)
    for version in ("10.0.9000.0", "10.0.22621.0", "10.0.26100.0"):
        (kits / "Include" / version / "ucrt").mkdir(parents=True)
    for version in ("10.0.9000.0", "10.0.22621.0"):
        (kits / "Lib" / version / "um/x64").mkdir(parents=True)
    found = installed_in(studio, kits)
    assert "14.44.1" in found.bin.parts
    parts = ("ucrt", "um", "shared", "winrt", "cppwinrt")
    folders = [str(kits / "Include/10.0.22621.0" / part) for part in parts]
    assert found.env["INCLUDE"].split(";")[1:] == folders

    (studio / "VC/Auxiliary/Build").mkdir(parents=True)
    (studio / "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt").write_text("14.9.1\n")
    assert "14.9.1" in installed_in(studio, kits).bin.parts


@pytest.mark.parametrize(("tensorflow", "standard"), [("1.12", 14), ("2.9", 14), ("2.10", 17)])
def test_the_standard_is_the_cores(tensorflow, standard):
    flags = compile_flags(tensorflow)
    assert [flag for flag in flags if flag.startswith("/std:")] == [f"/std:c++{standard}"]
