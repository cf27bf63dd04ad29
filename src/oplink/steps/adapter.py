"""Compiling the adapter, and oplink's own kernels. docs/adapter.md explains them."""

import json
from collections.abc import Iterable
from pathlib import Path

import msgspec

from oplink.binary.demangle import demangle
from oplink.binary.pe import Image, open_image
from oplink.catalog.core_layouts import core_layouts, layout_of
from oplink.catalog.recipes import Broken
from oplink.catalog.targets import Target
from oplink.errors import LinkError
from oplink.inputs.cache import Cache
from oplink.inputs.cores import Core
from oplink.steps.libraries import core_imports
from oplink.tools import clang

ADAPTER_FILE = "oplink_adapter.dll"


def layouts_header() -> dict[str, str]:
    """The measured cores, as the generated file that native/adapter/core.cc includes."""

    def row(values: dict[str, object]) -> str:
        literals = {k: "nullptr" if v is None else json.dumps(v) for k, v in values.items()}
        return "{" + ", ".join(f".{name} = {text}" for name, text in literals.items()) + "},\n"

    rows = "".join(row(msgspec.structs.asdict(layout)) for layout in core_layouts())
    return {"core_layouts.h": f"constexpr oplink::CoreLayout kCoreLayouts[] = {{\n{rows}}};\n"}


def adapter_units() -> list[str]:
    return [name for name in clang.sources(["adapter"]) if name.endswith(".cc")]


def compile_adapter(cache: Cache) -> Path:
    """The one object from which every adapter is linked, whatever its name and its core."""
    return clang.compile_units([clang.RUNTIME, *adapter_units()], cache, layouts_header())


def compile_kernels(library: str, cache: Cache) -> Path:
    return clang.compile_units([clang.ENTRY, f"kernels/{library}.cc"], cache)


def build_adapter(output: str, core: str, cache: Cache, kernels: str | None = None) -> Path:
    """The adapter for a core with this file name. It also registers `kernels`, if that is given."""
    objects = [compile_adapter(cache), *([compile_kernels(kernels, cache)] if kernels else [])]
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


def require_supplied(libraries: Iterable[Image], adapter: Path) -> None:
    for library in libraries:
        if missing := lacking([library], adapter):
            heading = f"{library.label} imports symbols that the adapter lacks:"
            raise LinkError(
                "\n  ".join([heading, *map(demangle, missing)]),
                "The adapter serves only tensorflow-text 2.10's libraries. Build this one from "
                "source, or use a host of its own TensorFlow version.",
            )


def known_broken(target: Target, core: Core) -> tuple[Broken, ...]:
    """`target.broken`, for a core that may export less than others of its version."""
    layout = layout_of(core.tensorflow)
    if target.route == "adapter" and target.recipe.adapter and layout and layout.lookup_resource:
        with core.open() as image:
            if image.export(layout.lookup_resource) is None:
                return target.recipe.adapter.without_tables
    return target.broken
