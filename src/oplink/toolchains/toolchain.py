"""The Bazel repository `@oplink`: MSVC as a toolchain, the headers and the import library."""

import json
import os
import struct
from dataclasses import dataclass
from pathlib import Path

from oplink import files
from oplink.cache.headers import inner_folders
from oplink.catalog.hosts import minor
from oplink.catalog.rules import rules
from oplink.toolchains.machine import Machine
from oplink.toolchains.msvc import LINK_FLAGS, PROGRAMS, Msvc, compile_flags

REPOSITORY = Path(__file__).with_name("bazel_repository")
SUPPORT_GROUP = "oplink_support"
"""Bazel's output group for the DLLs that the targets may import."""
# Workspaces copy the library that TF_SHARED_LIBRARY_NAME names, in a rule that never runs again.
# So that one is empty, the same for every host, and the toolchain links the real one. It lies
# in a folder that oplink 0.1.0 did not name, so that copies from that time are made again.
_EMPTY_FOLDER, _EMPTY_LIBRARY = "stub", "tensorflow.lib"
_FOR_TENSORFLOW_1 = ("/FIexternal/oplink/tensorflow1.h",)


@dataclass(frozen=True)
class Toolchain:
    msvc: Msvc
    machine: Machine
    tensorflow: str
    headers: Path
    import_library: Path

    def install(self, folder: Path, workspace: Path) -> list[str]:
        """Write the repository to `folder`, tell `workspace` of it, and give Bazel's flags."""
        files.remove_tree(folder)
        folder.mkdir(parents=True, exist_ok=True)
        for path in REPOSITORY.iterdir():
            (folder / path.name).write_bytes(_with_unix_line_ends(path))
        files.write_whole(folder / _EMPTY_FOLDER / _EMPTY_LIBRARY, _empty_library())
        (folder / "core.lib").write_bytes(self.import_library.read_bytes())
        if self.machine.launcher:
            for program in PROGRAMS:
                files.write_whole(folder / "wine" / program, (folder / "launcher.sh").read_bytes())
                (folder / "wine" / program).chmod(0o755)
        settings = json.dumps(self._settings(), indent=4, ensure_ascii=False)
        (folder / "settings.bzl").write_bytes(f"SETTINGS = {settings}\n".encode())
        preferred = workspace / "WORKSPACE.bazel"
        with (preferred if preferred.is_file() else workspace / "WORKSPACE").open("ab") as file:
            file.write((folder / "WORKSPACE.suffix").read_bytes())
        return [
            f"--override_repository=oplink={folder.as_posix()}",
            "--platforms=@oplink//:windows",
            "--extra_toolchains=@oplink//:toolchain",
            "--incompatible_enable_cc_toolchain_resolution",
            "--crosstool_top=@oplink//:suite",
            "--cpu=x64_windows",
            "--compilation_mode=opt",
            "--spawn_strategy=local",  # Windows has no sandbox, and Wine cannot work in one
            "--nobuild_runfile_links",
            "--aspects=@oplink//:support.bzl%support",
            f"--output_groups=+{SUPPORT_GROUP}",
            # The switches of tensorflow-text, Addons and TensorFlow's custom-op template.
            f"--repo_env=TF_HEADER_DIR={self.headers.as_posix()}",
            f"--repo_env=TF_SHARED_LIBRARY_DIR={folder.as_posix()}/{_EMPTY_FOLDER}",
            f"--repo_env=TF_SHARED_LIBRARY_NAME={_EMPTY_LIBRARY}",
        ]

    def launcher(self, folder: Path) -> list[str]:
        """What Bazel itself must be started with."""
        wine = self.machine.launcher
        return ["bash", str(folder / "with_wine.sh"), *wine] if wine else []

    def _settings(self) -> dict[str, object]:
        msvc, machine = self.msvc, self.machine
        # With the identity in each action, another compiler or other headers rebuild all.
        identity = files.key(msvc.identity, self.headers.name)
        env = {**msvc.env, **machine.env, "OPLINK_COMPILER": identity}
        if machine.launcher:
            tools, system_headers = "wine", []
            env |= {"OPLINK_WINE": machine.launcher[0], "OPLINK_MSVC": machine.path(msvc.bin)}
            env["PATH"] = os.defpath
        else:
            tools = msvc.bin.as_posix()
            folders = filter(None, msvc.env["INCLUDE"].split(";"))
            system_headers = [Path(os.path.normpath(folder)).as_posix() for folder in folders]
            env["PATH"] = str(msvc.bin)
        extra = _FOR_TENSORFLOW_1 if self.tensorflow.startswith("1.") else ()
        rebinds = [f"/ALTERNATENAME:{rule.symbol}={rule.to}" for rule in rules().rebinds]
        return {
            "tools": tools,
            "english": int(msvc.speaks_english),  # Starlark has no `true`
            "system_headers": system_headers,
            "env": {name: value for name, value in env.items() if value},
            "headers": self.headers.as_posix(),
            "inner_headers": [f"include/{name}" for name in inner_folders(minor(self.tensorflow))],
            "compile_flags": [*compile_flags(self.tensorflow), *extra],
            "link_flags": [*LINK_FLAGS, *rebinds],
        }


def _with_unix_line_ends(path: Path) -> bytes:
    return path.read_bytes().replace(b"\r\n", b"\n")


def _empty_library() -> bytes:
    """An index of no symbols, and an object of no sections: link.exe calls any less corrupt."""
    members = {b"/": bytes(4), b"empty.obj/": struct.pack("<2H3I2HI", 0x8664, 0, 0, 20, 0, 0, 0, 4)}
    return b"!<arch>\n" + b"".join(
        b"%-16s%-12d%-12s%-8d%-10d`\n" % (name, 0, b"", 0, len(data)) + data
        for name, data in members.items()
    )
