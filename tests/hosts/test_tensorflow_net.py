"""The real TensorFlow.NET 0.11 and ML.NET 1.5, from Microsoft's wheel of NimbusML."""

import json
import shutil
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from support import pasting, programs, samples
from support.models import field, tensor
from support.no_avx import nehalem
from support.programs import succeeded
from support.tools import oplink

from oplink import files
from oplink.catalog import records
from oplink.doctor.advice import near_misses, old_strings
from oplink.doctor.facts import Facts
from oplink.errors import UsageError
from oplink.projects.dotnet_core import CORES
from oplink.projects.read import read_project

ASSEMBLIES = ["TensorFlow.NET", "NumSharp.Core", "Google.Protobuf", "Newtonsoft.Json"]
ASSEMBLIES += [
    f"Microsoft.ML.{name}" for name in ["Core", "CpuMath", "Data", "DataView", "TensorFlow"]
]
ANSWERS = ["number: 11", "string: a text that is longer than 24 bytes"]
# QEMU cannot give .NET its two views of one page, nor the address space that its heap reserves.
UNDER_QEMU = {"DOTNET_EnableWriteXorExecute": "0", "DOTNET_GCHeapHardLimit": "10000000"}


def frozen_graph():
    """y = x @ [[3], [4]]"""
    floats = b"\x30\x01"  # an AttrValue of the type DT_FLOAT
    shape = field(7, tensor([], [-1, 2]).tensor_shape.SerializeToString())
    weights = field(8, tensor([3, 4], [2, 1]).SerializeToString())

    def node(name, op, *inputs, **attrs):
        parts = [field(1, name), field(2, op), *(field(3, one) for one in inputs)]
        parts += (field(5, field(1, key) + field(2, value)) for key, value in attrs.items())
        return field(1, b"".join(parts))

    return (
        node("x", "Placeholder", dtype=floats, shape=shape)
        + node("w", "Const", dtype=floats, value=weights)
        + node("y", "MatMul", "x", "w", T=floats)
    )


@pytest.fixture(scope="module")
def no_avx(windows):
    machine = nehalem(windows)
    return replace(machine, env={**machine.env, **UNDER_QEMU})


@pytest.fixture(scope="module")
def top(windows, cache, tmp_path_factory):
    """`stock` has the program with its own core, and `fixed` with the one that the doctor names."""
    top = tmp_path_factory.mktemp("tfnet")
    project = shutil.copytree(Path(__file__).with_name("tfnet"), top / "app")
    publish = ["publish", "--runtime=win-x64", "--no-self-contained"]
    with zipfile.ZipFile(cache.fetch(samples.ML_NET_WHEEL)) as wheel:
        for name in [*ASSEMBLIES, "tensorflow"]:
            folder = project / "lib" if name in ASSEMBLIES else top / "stock"
            data = wheel.read(f"nimbusml/internal/libs/{name}.dll")
            files.write_whole(folder / f"{name}.dll", data)
    succeeded(programs.dotnet_sdk([*publish, "--source=lib", "--output=../stock"], project, cache))

    report = json.loads(
        oplink("doctor", top / "stock", "--cpu", "nehalem", "--json", code=1).stdout
    )
    (finding,) = report["findings"]
    assert finding["command"] == ["oplink", "core", "1.5.0", "--format", "nupkg"]
    printed = pasting.printed(oplink(*finding["command"][1:], cwd=project).stdout)
    pasting.paste(printed, project)
    succeeded(programs.dotnet_sdk([*publish, "--output=../fixed"], project, cache))
    (top / "graph.pb").write_bytes(frozen_graph())
    yield top
    files.remove_tree(top)


@pytest.mark.real
def test_its_own_core_needs_avx(top, windows, no_avx, cache):
    printed = succeeded(programs.windows_dotnet(["stock/App.dll"], top, windows, cache))
    assert {"version: 1.14.0", *ANSWERS} <= set(printed.splitlines())
    finished = programs.windows_dotnet(["stock/App.dll"], top, no_avx, cache)
    assert finished.code != 0
    assert "0xC000001D" in finished.output


@pytest.mark.real
def test_the_core_that_the_doctor_names_needs_none(top, no_avx, cache):
    printed = succeeded(programs.windows_dotnet(["fixed/App.dll"], top, no_avx, cache))
    assert {"version: 1.5.0", *ANSWERS} <= set(printed.splitlines())


@pytest.mark.real
def test_ml_net_scores_a_frozen_graph_on_it(top, no_avx, cache):
    printed = succeeded(programs.windows_dotnet(["fixed/App.dll", "graph.pb"], top, no_avx, cache))
    assert "scores: 11 -7" in printed.splitlines()


@pytest.mark.parametrize(
    ("package", "version", "wanted"),
    [
        ("Newtonsoft.Json", "13.0.3", "oplink core 2.10 --format nupkg"),
        ("TensorFlow.NET", "0.11.8.1", "oplink core 1.15 --format nupkg"),
        ("TensorFlow.NET", "[0.20.1]", "oplink core 2.3 --format nupkg"),
        ("TensorFlow.NET", "0.150.0", "oplink core 2.10 --format nupkg"),
        ("Microsoft.ML.TensorFlow", "3.0.0", "oplink core 2.3 --format nupkg"),
        ("Microsoft.ML.TensorFlow", "99.0.0", "dotnet restore"),
        ("TensorFlow.NET", "*", "dotnet restore"),
    ],
)
def test_a_project_with_no_core_is_told_which_to_make(package, version, wanted, tmp_path):
    named = f'<ItemGroup><PackageReference Include="{package}" Version="{version}" /></ItemGroup>'
    (tmp_path / "App.csproj").write_text(f'<Project Sdk="Microsoft.NET.Sdk">{named}</Project>')
    with pytest.raises(UsageError) as refused:
        read_project(tmp_path)
    assert wanted in refused.value.fix
    assert ("oplink core" in refused.value.fix) != ("dotnet restore" in refused.value.fix)


def test_only_the_old_layout_of_strings_gets_cores_that_have_it():
    for core in CORES["nuget:tensorflow.net"].values():
        needed = "TF_StringEncode" if core in ("1.15", "2.3") else "TF_StringInit"
        assert core in records.symbols()[needed]
    assert old_strings({"TF_StringEncode", "TF_Version"}) == {"TF_StringEncode"}
    assert old_strings({"TF_StringEncode", "TF_StringInit"}) == set()
    called = {"TF_StringEncode", "TFE_NewContext", "TF_GraphDebugString"}
    assert [line.split("`")[1] for line in near_misses(called, Facts())] == ["oplink core 1.5.0"]
