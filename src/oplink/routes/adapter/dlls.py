"""Compiling the adapter, and oplink's own kernels. docs/dev/adapter.md explains them."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec

from oplink.binary.demangle import demangle
from oplink.binary.pe import Image, open_image
from oplink.cache.store import Cache
from oplink.catalog.core_layouts import core_layouts, layout_of
from oplink.catalog.recipes import ADAPTED_MINOR, Broken
from oplink.catalog.recipes import ADAPTER_FILE as ADAPTER_FILE
from oplink.catalog.targets import Target
from oplink.errors import LinkError
from oplink.hosts.cores import Core
from oplink.linking.libraries import core_imports
from oplink.routes.adapter.accessors import lacking_accessors
from oplink.toolchains import clang, zig


def layouts_header() -> dict[str, str]:
    """The measured cores, as the generated file that native/base/core.h includes."""

    def row(values: object) -> str:
        if not isinstance(values, dict):
            return json.dumps(values)
        used = {k: v for k, v in values.items() if v is not None}
        return "{" + ", ".join(f".{name} = {row(value)}" for name, value in used.items()) + "}"

    rows = "".join(f"{row(layout)},\n" for layout in msgspec.to_builtins(core_layouts()))
    return {"core_layouts.h": f"constexpr oplink::CoreLayout kCoreLayouts[] = {{\n{rows}}};\n"}


def adapter_units() -> list[str]:
    return [name for name in clang.sources(["adapter"]) if name.endswith(".cc")]


def compile_adapter(cache: Cache) -> Path:
    """The one object from which every adapter is linked, whatever its name and its core."""
    return clang.compile_units([clang.RUNTIME, *adapter_units()], cache, layouts_header())


def compile_kernels(library: str, cache: Cache) -> Path:
    return clang.compile_units([clang.ENTRY, f"kernels/{library}.cc"], cache, layouts_header())


def _compile_settings(ops: Mapping[str, str], upstream: bool, cache: Cache) -> Path:
    rows = "".join(f"{json.dumps(theirs)}, {json.dumps(ours)},\n" for ours, theirs in ops.items())
    text = f"const char* const kRenames[] = {{\n{rows}0, 0}};\n"
    text += f"const _Bool kRunsUpstream = {int(upstream)};\n"
    return zig.compile_object("settings.c", {"settings.c": text}, cache, ())


def build_adapter(
    output: str,
    core: str,
    cache: Cache,
    kernels: str | None = None,
    ops: Mapping[str, str] | None = None,
    *,
    upstream: bool = True,
) -> Path:
    """The adapter for a core with this file name. It also registers `kernels`, if that is given.

    With `ops`, it registers only those of the libraries' ops, each under its key. Unless the
    libraries are `upstream`'s, no guard checks their inputs, whatever their ops are named.
    """
    objects = [compile_adapter(cache), _compile_settings(ops or {}, upstream, cache)]
    objects += [compile_kernels(kernels, cache)] if kernels else []
    return clang.link(output, objects, core, cache, registers=bool(kernels))


def build_kernels(library: str, core: str, cache: Cache) -> Path:
    """One of oplink's own op libraries, which need nothing but the C API."""
    objects = [clang.compile_units([clang.RUNTIME], cache), compile_kernels(library, cache)]
    return clang.link(f"{library}.dll", objects, core, cache, registers=True)


def lacking(libraries: Iterable[Image], adapter: Path) -> list[str]:
    """What the libraries import from TensorFlow, and the adapter does not export."""
    wanted = {name for library in libraries for name in core_imports(library)}
    with open_image(adapter) as image:
        return sorted(wanted - image.exports.keys())


def require_supplied(
    libraries: Iterable[Image], adapter: Path, tensorflow: str = ADAPTED_MINOR
) -> None:
    """Refuse a library that needs more than the adapter has on a core of that version."""
    for library in libraries:
        missing = [*map(demangle, lacking([library], adapter))]
        missing += lacking_accessors(library, measured=layout_of(tensorflow) is not None)
        if missing:
            raise LinkError(
                "\n  ".join([f"{library.label} imports symbols that the adapter lacks:", *missing]),
                "Do without them, or build it for the core itself: with `--from source`, or for a "
                "host of its own TensorFlow version.",
            )


def known_broken(target: Target, core: Core) -> tuple[Broken, ...]:
    """`target.broken`, for a core that may export less than others of its version."""
    layout = layout_of(core.tensorflow)
    if target.adapter and layout:
        with core.open() as image:
            if None in map(image.export, layout.for_tables):
                return target.adapter.without_tables
    return target.broken
