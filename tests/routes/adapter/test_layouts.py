"""MSVC compares every class that the adapter mirrors with TensorFlow 2.10's real headers."""

import re
from dataclasses import dataclass

import pytest
from measure_layouts import KNOWN_MEMBERS, measure
from msvc_layouts import layouts
from support.tools import require

from oplink import files
from oplink.catalog import lookup
from oplink.catalog.core_layouts import core_layouts, layout_of
from oplink.catalog.hosts import version_key
from oplink.errors import InputError
from oplink.routes.adapter.dlls import adapter_units, layouts_header
from oplink.toolchains import clang, zig
from oplink.toolchains.msvc import find_msvc

HEADERS = """c/tf_tensor_internal.h core/framework/lookup_interface.h core/framework/op_kernel.h
core/framework/resource_mgr.h core/framework/variant.h core/graph/graph_def_builder.h
core/platform/threadpool.h lite/kernels/shim/tf_op_shim.h core/lib/random/simple_philox.h
core/util/guarded_philox_random.h"""
# The standard classes name their members otherwise. Each size is compared, and these places.
STANDARD = {
    "std::string": {"size_": "_Mypair._Myval2._Mysize", "capacity_": "_Mypair._Myval2._Myres"},
    "std::string_view": {"data_": "_Mydata", "size_": "_Mysize"},
    "std::vector<int>": {"last_": "_Mypair._Myval2._Mylast", "end_": "_Mypair._Myval2._Myend"},
    "std::unique_ptr<int>": {},
    "std::shared_ptr<int>": {"pointer_": "_Ptr"},
    "std::initializer_list<int>": {"first_": "_First", "last_": "_Last"},
    "std::function<void()>": {"target_": "_Mystorage._Ptrs[7]"},
    "std::variant<bool, std::string_view>": {"index_": "_Which"},
    "std::unordered_map<std::string, std::string>": {
        "head_": "_List._Mypair._Myval2._Myhead",
        "buckets_": "_Vec",
        "mask_": "_Mask",
        "bucket_count_": "_Maxidx",
    },
    "std::optional<int64_t>": {"is_set": "_Has_value"},
    "std::ostream": {},
    "std::streambuf": {},
}
# Mirrors with no members, whose objects are the adapter's own, and parts with no name upstream.
ONLY_NAMES = re.compile(
    r"::(ThreadPool|GraphDefBuilder|InlinedVector<.*|Bytes.*|Helper|OpKernelRegistrar)$"
)


@dataclass(frozen=True)
class Mirror:
    size: int
    offsets: dict[str, int]


def probes(member_of):
    """Arrays whose sizes are those of the standard classes, and their members' places."""
    lines = []
    for number, (name, members) in enumerate(STANDARD.items()):
        lines.append(f"using T{number} = {name};")
        sizes = [f"sizeof(T{number})"]
        sizes += [f"1 + __builtin_offsetof(T{number}, {member_of(*m)})" for m in members.items()]
        fields = " ".join(f"char end{n}[{size}];" for n, size in enumerate([*sizes, 1]))
        lines.append(f"namespace tensorflow {{ struct Standard{number} {{ {fields} }}; }}")
    return "\n".join(lines)


def plain(name):
    return re.sub(
        r"\b(class|struct|enum|const|lts_\d+::)| ",
        "",
        re.sub(r",\s*struct std::default_delete<.*?>", "", name),
    )


@pytest.fixture(scope="module")
def clang_s_view(cache, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mirrors")
    texts = clang.sources(["base", "adapter"]) | layouts_header()
    texts["all.cc"] = "".join(f'#include "{unit}"\n' for unit in adapter_units())
    texts["all.cc"] += probes(lambda ours, _: ours)
    texts["all.cc"] += "".join(
        f"static_assert(sizeof(tensorflow::Standard{n}));" for n in range(len(STANDARD))
    )
    for name, text in texts.items():
        files.write_whole(folder / name, text.encode())
    dumps = ["-Xclang", "-fdump-record-layouts", "-Xclang", "-fdump-vtable-layouts"]
    flags = [*clang.FLAGS, "-O0", "-fno-access-control", *dumps]
    return zig.clang([*flags, "-c", "all.cc", "-o", "all.obj"], folder, cache)


@pytest.fixture(scope="module")
def real(windows, cache):
    require(find_msvc(), "needs MSVC")
    source = "#define _ALLOW_KEYWORD_MACROS\n#define private public\n#define protected public\n"
    names = "string string_view vector memory optional functional variant unordered_map ostream"
    source += "".join(f"#include <{name}>\n" for name in names.split())
    source += "#undef private\n#undef protected\n"
    source += "".join(f'#include "tensorflow/{name}"\n' for name in HEADERS.split())
    source += "static_assert(sizeof(tensorflow::TensorShapeIter<tensorflow::TensorShape>));\n"
    found = layouts("2.10", source + probes(lambda _, theirs: theirs), cache)
    return {plain(name): layout for name, layout in found.items()}


def mirrors(dump):
    pattern = r"^ +0 \| (?:class|struct) ((?:tensorflow|tflite|absl)::.*?)(?: \(empty\))?\n"
    for name, body, size in re.findall(pattern + r"((?:.+\n)*?) +\| \[sizeof=(\d+)", dump, re.M):
        members = re.findall(r"^ +(\d+) \|   \w.*[ *](\w+)$", body, re.M)
        offsets = {m: int(at) for at, m in members if not m.startswith("unused")}
        if not ONLY_NAMES.search(name):
            yield plain(name), Mirror(int(size), offsets)


@pytest.mark.real
def test_every_size_and_offset_is_upstream_s(clang_s_view, real):
    wrong, compared = {}, 0
    for name, mirror in mirrors(clang_s_view):
        # Of a template, MSVC has laid out only the instances that the headers use.
        template = name.partition("<")[0] + "<"
        theirs = real.get(name) or next((real[n] for n in real if n.startswith(template)), None)
        assert theirs, f"TensorFlow has no {name}"
        compared += len(mirror.offsets)
        if mirror.size != theirs.size or not mirror.offsets.items() <= theirs.offsets.items():
            wrong[name] = mirror, theirs
    assert wrong == {}
    assert compared > 100


@pytest.mark.real
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("oplink::HostTable", "tensorflow::lookup::LookupInterface"),
        ("oplink::Device", "tensorflow::DeviceBase"),
        ("oplink::View", "tflite::shim::TensorView"),
        ("oplink::TextStream::Buffer", "std::basic_streambuf<char,std::char_traits<char>>"),
    ],
)
def test_the_vtables_that_upstream_calls_begin_as_its_own(clang_s_view, real, ours, theirs):
    table = re.search(rf"^VFTable for .*'{ours}' \(\d+ entr.*\n((?:.+\n)+)", clang_s_view, re.M)[1]
    methods = re.findall(r"^ +\d+ \| .*?::(~?\w+)\(", table, re.M)
    slots = ["{dtor}" if method.startswith("~") else method for method in methods]
    assert slots and slots == real[theirs].slots[: len(slots)]


@pytest.mark.real
@pytest.mark.parametrize("minor", ["2.18", "2.22"])
def test_a_recorded_layout_is_what_the_script_measures(windows, cache, minor):
    require(find_msvc(), "needs MSVC")
    assert measure(minor, cache) == layout_of(minor)


@pytest.mark.real
def test_a_string_with_a_member_that_the_adapter_would_not_set_is_refused(
    windows, cache, monkeypatch
):
    require(find_msvc(), "needs MSVC")
    monkeypatch.delitem(KNOWN_MEMBERS["TF_TString_View"], "owner_ref")
    with pytest.raises(InputError, match=r"2\.22 has changed TF_TString_View\."):
        measure("2.22", cache)


def test_every_core_from_2_5_on_is_measured_and_no_other_is_guessed():
    minors = [core.minor for core in lookup.wheel_cores() if version_key(core.minor) >= (2, 5)]
    assert [layout.minor for layout in core_layouts()] == minors
    assert layout_of("2.16.0-rc1") == layout_of("2.16.2") != layout_of("2.10.1")
    assert [layout_of(version) for version in ("2.16.0-dev20231013", "2.99.0")] == [None, None]
