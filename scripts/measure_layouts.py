"""Measure what the adapter needs of each core beyond its C API, and write it to recipes/records.

    python scripts/measure_layouts.py [MINOR...]

It reads each version's exports, and has MSVC lay out the classes in its headers. A version in
which something differs that the adapter takes to be the same everywhere is refused.
"""

import re
from collections.abc import Callable
from pathlib import Path

import click
import msgspec
from msvc_layouts import Layout, layouts

from oplink import files
from oplink.binary.demangle import demangle
from oplink.bundles.manifest import encode
from oplink.cache.store import Cache
from oplink.catalog import lookup
from oplink.catalog.core_layouts import FILE, CoreLayout, ManagerLayout, core_layouts
from oplink.catalog.hosts import version_key
from oplink.cli.display import TerminalProgress
from oplink.cli.main import run
from oplink.errors import InputError
from oplink.hosts.provide import own_core

OLDEST = "2.5"
PROBE = Path(__file__).with_suffix(".cc")
# The mirrored classes that the adapter also uses for the core's own objects.
SAME_OFFSETS = {
    "ResourceHandle": {
        "device_": 0,
        "container_": 32,
        "name_": 64,
        "hash_code_": 96,
        "maybe_type_name_": 104,
    },
    "core::RefCounted": {"ref_": 8},
    "TensorInterface": {"tensor_": 8},
    "TF_Tensor": {"tensor": 0},
    "T(F|SL)_Status": {"status": 0},
    "DeviceBase::CpuWorkerThreads": {"num_threads": 0},
    "Eigen::ThreadPoolDevice": {"pool_": 0, "num_threads_": 8, "allocator_": 16},
    "Variant": {"heap_value_": 0, "inline_value_": 0, "is_inline_": 56},
    "VariantTensorData": {"type_name_": 0, "metadata_": 32, "tensors_": 64},
}
# The adapter fills these in, so a member that it does not know would be left unset.
KNOWN_MEMBERS = {
    "TF_TString_Small": {"size": 0, "str": 1},
    "TF_TString_Large": {"size": 0, "cap": 8, "ptr": 16},
    "TF_TString_Offset": {"size": 0, "offset": 4, "count": 8},
    "TF_TString_View": {"size": 0, "ptr": 8, "owner_ref": 16},
}
SAME_SIZES = {"TF_TString": 24}
FIRST_SLOTS = {
    "core::RefCounted": "{dtor}",
    "Eigen::ThreadPoolInterface": "Schedule ScheduleWithHint Cancel NumThreads CurrentThreadId",
    "Eigen::Allocator": "{dtor} allocate deallocate",
    "Variant::ValueInterface": "{dtor} TypeId RawPtr RawPtr Clone CloneInto MoveAssign MoveInto "
    "TypeName DebugString Encode Encode Decode Decode",
}
_GET_ATTR = r"GetNodeAttr\(tensorflow::AttrSlice const &, .*string_view.*, {} \*\)"
EXPORTS = {
    "lookup_resource": r"LookupResource\(.*, tensorflow::ResourceBase \*\*\)",
    "get_int_attr": _GET_ATTR.format("__int64"),
    "get_bool_attr": _GET_ATTR.format("bool"),
    "get_string_attr": _GET_ATTR.format("std::string"),
    "get_float_attr": _GET_ATTR.format("float"),
    "get_ints_attr": _GET_ATTR.format("std::vector<__int64,.*>"),
}
_LOCKS = re.compile(r"\?(lock|unlock)@Mutex@lts_\d+@absl@@QEAAXXZ", re.IGNORECASE)


def _exports(names: list[str]) -> dict[str, str | None]:
    functions = tuple(f"?{re.split(r'[^A-Za-z]', text)[0]}@" for text in EXPORTS.values())
    names = [name for name in names if name.startswith(functions)]
    return {
        field: next((n for n in names if re.search(f"tensorflow::{pattern}$", demangle(n))), None)
        for field, pattern in EXPORTS.items()
    }


def _manager(of: Callable[[str], Layout], names: list[str]) -> ManagerLayout:
    locks = {match[1].lower(): match[0] for match in map(_LOCKS.fullmatch, names) if match}
    fields = set(ManagerLayout.__struct_fields__) - locks.keys()
    numbers = {field: of(f"measured_{field}").size - 1 for field in fields}
    return msgspec.convert(locks | numbers, ManagerLayout, strict=False)


def measure(minor: str, cache: Cache) -> CoreLayout:
    with own_core(lookup.wheel_core(minor), cache).open() as image:
        names = list(image.exports)
    exports = _exports(names)
    walks = exports["lookup_resource"] is None
    found = layouts(minor, f"#define WALKS {int(walks)}\n{PROBE.read_text('utf-8')}", cache)

    def of(pattern: str) -> Layout:
        whole = re.compile(rf"((tensorflow|tsl)::(\w+::)?)?{pattern}")
        return next(layout for name, layout in found.items() if whole.fullmatch(name))

    changed = [n for n, same in SAME_OFFSETS.items() if not same.items() <= of(n).offsets.items()]
    changed += [n for n, ours in KNOWN_MEMBERS.items() if of(n).offsets.items() - ours.items()]
    changed += [n for n, size in SAME_SIZES.items() if of(n).size != size]
    changed += [n for n, same in FIRST_SLOTS.items() if not " ".join(of(n).slots).startswith(same)]
    if changed:
        raise InputError(
            f"TensorFlow {minor} has changed {', '.join(changed)}.",
            "Make what differs a field of CoreLayout, here and in native/base/core.h.",
        )
    table, counted = of("LookupInterface").slots, of("core::RefCounted").slots
    return CoreLayout(
        minor=minor,
        **exports,
        find_slot=table.index("Find"),
        key_dtype_slot=table.index("key_dtype"),
        value_dtype_slot=table.index("value_dtype"),
        worker_threads_slot=of("DeviceBase").slots.index("tensorflow_cpu_worker_threads"),
        attrs_in_inference_context=of("InferenceContext").offsets["attrs_"],
        version_in_inference_context=of("InferenceContext").offsets["graph_def_version_"],
        version_in_construction=of("OpKernelConstruction").offsets["graph_def_version_"],
        params_in_kernel_context=of("OpKernelContext").offsets["params_"],
        device_in_params=of("OpKernelContext::Params").offsets["device"],
        resource_in_handle=of("ResourceHandle").offsets.get("resource_"),
        notify_deleted_slot=counted.index("NotifyDeleted") if "NotifyDeleted" in counted else None,
        eigen_device_slot=of("DeviceBase").slots.index("eigen_cpu_device"),
        manager=_manager(of, names) if walks else None,
    )


@click.command(help=__doc__)
@click.argument("minors", nargs=-1)
def command(minors: tuple[str, ...]) -> None:
    cache = Cache(progress=TerminalProgress())
    known = {layout.minor: layout for layout in core_layouts()} if minors else {}
    every = (c.minor for c in lookup.wheel_cores() if version_key(c.minor) >= version_key(OLDEST))
    for minor in minors or every:
        with cache.progress.step(f"TensorFlow {minor}"):
            known[minor] = measure(lookup.wheel_core(minor).minor, cache)
        files.write_whole(FILE, encode([known[one] for one in sorted(known, key=version_key)]))


if __name__ == "__main__":
    run(command)
