"""The files of a guest: its core, the runtime and the fronts. docs/dev/guest.md explains them."""

import re
import shutil
from pathlib import Path

from oplink import files
from oplink.binary.pe import open_image
from oplink.binary.pe_edit import overwrite_name
from oplink.cache.store import Cache
from oplink.errors import LinkError
from oplink.hosts.cores import Core
from oplink.hosts.cut_core import companions
from oplink.routes.adapter.dlls import layouts_header
from oplink.toolchains import clang, zig

_RUNTIME_EXPORTS = ("register", "create_kernel", "infer_shapes")
_POOL_SWITCH = ("TF_OVERRIDE_GLOBAL_THREADPOOL", "OPLINK_GUEST_OWN_THREAD_POOLS")
"""The variable that gives each context a thread pool, and its name in a guest alone."""


def compile_runtime(cache: Cache) -> Path:
    units = [name for name in clang.sources(["guest"]) if name.endswith(".cc")]
    adapter = clang.sources(["adapter"])
    borrowed = {name: adapter[name] for name in ("adapter/adapter.h", "adapter/wire.h")}
    return clang.compile_units([clang.RUNTIME, *units], cache, borrowed | layouts_header())


def build_runtime(output: str, host_core: str, cache: Cache) -> Path:
    return clang.link(output, [compile_runtime(cache)], host_core, cache, registers=False)


def build_front(output: str, table: str, runtime: str, cache: Cache) -> Path:
    texts = {"library.h": clang.sources(["guest"])["guest/library.h"], "ops.h": table}
    imports = {runtime: [f"oplink_guest_{name}" for name in _RUNTIME_EXPORTS]}
    return zig.build("guest/front.c", output, cache, generated=texts, imports=imports)


def private_core(core: Core, tag: str, cache: Cache) -> dict[Path, str]:
    """A copy of a core from a wheel, and then its companions, each with its purpose.

    Windows binds an import to any loaded DLL of that name, so oplink's names all get the `tag`.
    """
    purposes = {core.path: f"it is the guest, a core of TensorFlow {core.tensorflow}"}
    purposes |= {path: f"for the guest, {why}" for path, why in companions(core).items()}
    # Each must fit in the place of the old name, such as tf_nopy.dll and tf_dep0.dll.
    names = {p.name: tag + p.name[-5:] if p.name.startswith("tf_") else p.name for p in purposes}
    names[core.name] = f"tfg_{tag}.dll"

    def make(folder: Path) -> None:
        files.require_space(folder, core.path.stat().st_size, "A guest core")
        for path in purposes:
            with open_image(shutil.copyfile(path, folder / names[path.name]), write=True) as image:
                for one in image.imports:
                    overwrite_name(image, one.name_offset, one.dll, names.get(one.dll, one.dll))
                if path == core.path:
                    switch = image.data.find(_POOL_SWITCH[0].encode() + b"\0")
                    if switch < 0 or not all(map(image.export, _guest_functions())):
                        raise LinkError(f"TensorFlow {core.tensorflow} cannot be a guest.")
                    overwrite_name(image, switch, *_POOL_SWITCH)

    folder = cache.folder("cores", files.key(core.sha256, names, _POOL_SWITCH), make)
    return {folder / names[path.name]: purpose for path, purpose in purposes.items()}


def _guest_functions() -> list[str]:
    """They are bound at run time, where no link check sees them."""
    return re.findall(r"^ +X\((\w+),", clang.sources(["guest"])["guest/guest_core.h"], re.MULTILINE)
