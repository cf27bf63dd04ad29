"""Finding MSVC, and the flags with which it compiles against TensorFlow's headers."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from oplink import files, process
from oplink.catalog.hosts import version_key
from oplink.errors import ToolError

COMPILE_FLAGS = (
    "/nologo",
    "/O2",
    "/MD",
    "/EHsc",
    "/bigobj",
    "/Brepro",
    "/std:c++17",
    "/Zc:preprocessor",  # REGISTER_KERNEL_BUILDER does not compile without it
    "/Zc:__cplusplus",
    "/Zc:inline",  # unused inline functions would need symbols that cores do not export
    "/DNDEBUG",
    "/DNOMINMAX",
    "/DWIN32_LEAN_AND_MEAN",
    "/DNOGDI",
    "/D_USE_MATH_DEFINES",
    "/DEIGEN_STRONG_INLINE=inline",
    "/D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR",  # or std::mutex crashes on VC runtime 14.29
)
"""`__FILE__` shows in the output, so name sources and headers by relative paths."""
LINK_FLAGS = ("/NOLOGO", "/MACHINE:X64", "/Brepro", "/INCREMENTAL:NO", "/OPT:REF", "/MANIFEST:NO")

HOW_TO_GET = (
    "On Windows, install Visual Studio 2019 or later, or its Build Tools, with the workload "
    "'Desktop development with C++'. Elsewhere, set OPLINK_MSVC to the folder of a copy of "
    "cl.exe, with INCLUDE and LIB. See docs/source-builds.md."
)
PROGRAMS = ("cl.exe", "link.exe", "lib.exe")
SDK_HEADERS = ("ucrt", "um", "shared", "winrt", "cppwinrt")
"""All that vcvars64 names. Abseil's time zones need `winrt`."""


@dataclass(frozen=True)
class Msvc:
    bin: Path
    """The folder of cl.exe."""
    env: dict[str, str]
    """What its programs need in their environment."""
    identity: str
    """Changes with the compiler, its headers' folders and its libraries' folders."""

    @property
    def speaks_english(self) -> bool:
        """Whether Visual Studio's English language pack is installed."""
        return (self.bin / "1033" / "clui.dll").is_file()


def compile_flags(tensorflow: str) -> list[str]:
    """The C++ standard must be the core's, because it changes `absl::string_view` in names."""
    version = version_key(tensorflow)
    replaced = {"/std:c++17": "/std:c++14"} if version < (2, 10) else {}
    if version < (2, 7):  # these headers define Eigen's hashes again if __cplusplus is right
        replaced["/Zc:__cplusplus"] = "/Zc:__cplusplus-"
    return [replaced.get(flag, flag) for flag in COMPILE_FLAGS]


def find_msvc() -> Msvc | None:
    """The x86-64 MSVC that OPLINK_MSVC names, or else the newest that is installed."""
    named = os.environ.get("OPLINK_MSVC")
    if named == "none":
        return None
    if named:
        return _named(Path(named).absolute())
    if sys.platform == "win32" and (studio := _visual_studio()):
        return installed_in(studio, _windows_kits())
    return None


def _named(folder: Path) -> Msvc:
    for program in PROGRAMS:
        if not (folder / program).is_file():
            raise ToolError(
                f"OPLINK_MSVC names {folder}, which holds no {program}.",
                "Name a folder such as VC/Tools/MSVC/VERSION/bin/Hostx64/x64, or unset it.",
            )
    for name in ("INCLUDE", "LIB"):
        if not os.environ.get(name):
            raise ToolError(
                f"OPLINK_MSVC is set, and {name} is not.",
                "Set INCLUDE and LIB to the folders of MSVC and the Windows SDK, as vcvars64 does.",
            )
    return _msvc(folder, os.environ["INCLUDE"], os.environ["LIB"])


def installed_in(studio: Path, kits: Path) -> Msvc:
    """The default compiler of a Visual Studio, with the newest Windows SDK in `kits`."""
    default = studio / "VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt"
    versions = [path.name for path in studio.glob("VC/Tools/MSVC/*")]
    if default.is_file() and (preferred := default.read_text("utf-8-sig").strip()) in versions:
        versions = [preferred]
    tools = studio / "VC/Tools/MSVC" / max(versions, key=version_key, default="")
    if not (tools / "bin/Hostx64/x64/cl.exe").is_file():
        raise ToolError(f"{studio} has no compiler for x86-64.", HOW_TO_GET)
    sdks = [
        path.name
        for path in kits.glob("Include/*")
        if (path / "ucrt").is_dir() and (kits / "Lib" / path.name / "um/x64").is_dir()
    ]
    if not sdks:
        raise ToolError(f"There is no Windows SDK in {kits}.", HOW_TO_GET)
    sdk = max(sdks, key=version_key)
    include = [tools / "include", *(kits / "Include" / sdk / part for part in SDK_HEADERS)]
    lib = [tools / "lib/x64", *(kits / "Lib" / sdk / part / "x64" for part in ("ucrt", "um"))]
    return _msvc(tools / "bin/Hostx64/x64", ";".join(map(str, include)), ";".join(map(str, lib)))


def _msvc(folder: Path, include: str, lib: str) -> Msvc:
    # VSLANG asks for messages in English, and gets them if that language pack is there.
    env = {"INCLUDE": include, "LIB": lib, "VSLANG": "1033"}
    return Msvc(folder, env, files.key(files.sha256(folder / "cl.exe"), include, lib))


def _program_files() -> Path:
    return Path(os.environ.get("PROGRAMFILES(X86)", "C:/Program Files (x86)"))


def _visual_studio() -> Path | None:
    vswhere = _program_files() / "Microsoft Visual Studio/Installer/vswhere.exe"
    if not vswhere.is_file():
        return None
    needs = ["-requires", "Microsoft.VisualStudio.Component.VC.Tools.x86.x64", "-version", "16.0"]
    query = ["-latest", "-products", "*", *needs, "-property", "installationPath", "-utf8"]
    found = process.run([vswhere, *query], timeout=60)
    return Path(found.output.strip()) if found.code == 0 and found.output.strip() else None


def _windows_kits() -> Path:
    if sys.platform == "win32":
        import winreg

        roots = r"SOFTWARE\Microsoft\Windows Kits\Installed Roots"
        access = winreg.KEY_READ | winreg.KEY_WOW64_32KEY
        with suppress(OSError), winreg.OpenKey(winreg.HKEY_LOCAL_MACHINE, roots, 0, access) as key:
            return Path(winreg.QueryValueEx(key, "KitsRoot10")[0])
    return _program_files() / "Windows Kits/10"
