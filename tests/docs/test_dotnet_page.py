"""docs/dotnet.md and the C# loader, with the real .NET SDK and .NET for Windows."""

import re
import shutil
import zipfile
from contextlib import contextmanager

import pytest
from support import bundles, models, pages, pasting, programs
from support.programs import succeeded
from support.tools import edit, oplink

from oplink import files

NATIVE = "runtimes/win-x64/native"
TEXT = "oplink.tensorflow-text.core-2.10.1"


@contextmanager
def changed(path, change):
    """The file is gone meanwhile, or has a replacement made in it and keeps its date."""
    aside = path.rename(path.with_name("aside"))
    try:
        if change:
            path.write_bytes(aside.read_bytes().replace(*change))
            shutil.copystat(aside, path)
        yield
    finally:
        aside.replace(path)


@pytest.fixture(scope="module")
def top(built, windows, cache, tmp_path_factory):
    """A project in which the page was followed, with a checkout beside it. Its path needs UTF-8."""
    zips = built("core", "2.10"), built("build", "--host", "core-2.10.1")
    checkout = pages.checkout(tmp_path_factory.mktemp("dotnet") / "Jürgen 田中", *zips)
    top = shutil.copytree(checkout / "examples/csharp", checkout / "app")
    (checkout / "dist").rename(top / "dist")
    bare = re.sub(r"(?s)<ItemGroup>.*</ItemGroup>", "", (top / "Tokenize.csproj").read_text())
    config = "<configuration><packageSources><clear /></packageSources></configuration>"
    pasting.write(top, {"Tokenize.csproj": bare, "nuget.config": config})
    pasting.follow("dotnet.md", top)
    succeeded(programs.dotnet_sdk(["build", "--output", "out"], top, cache))
    ran = programs.windows_dotnet(["out/Tokenize.dll", f"../{pages.MODEL}"], top, windows, cache)
    assert pages.expected_ids() in succeeded(ran).splitlines()
    yield top
    files.remove_tree(checkout)


@pytest.mark.real
def test_the_example_runs_a_model_with_other_names(top, windows, cache):
    models.echo_model(top / "own", {"sentence": ("STRING", [-1])})
    ran = programs.windows_dotnet(["out/Tokenize.dll", "own"], top, windows, cache)
    assert "sentence: Gr" in succeeded(ran)
    assert " is fine " in ran.output


@pytest.mark.real
def test_only_the_cores_package_has_a_core(top):
    def natives(name):
        with zipfile.ZipFile(next(top.glob(f"dist/{name}.*.nupkg"))) as package:
            bundles.check_sbom(package)
            return {path.rpartition("/")[2] for path in package.namelist() if NATIVE in path}

    assert {"tensorflow.dll", "tf_nopy.dll"} <= natives("oplink.core")
    assert not natives("oplink.core") & natives(TEXT)


@pytest.mark.real
def test_two_packages_share_one_loader_when_published_for_windows(top, windows, cache):
    oplink("build", "tensorflow-addons", "--host", "core-2.10.1", "--format", "nupkg", cwd=top)
    project = top.parent / "examples/csharp"  # which takes whatever versions have been built
    edit(project / "nuget.config", "../../dist", "../../app/dist")
    addons = '<PackageReference Include="oplink.tensorflow-addons.core-2.10.1" Version="0.*" />'
    edit(project / "Tokenize.csproj", "</ItemGroup>", f"{addons}</ItemGroup>")
    edit(
        project / "Program.cs",
        "Oplink.OpLibraries.Load();",
        "System.Threading.Tasks.Parallel.For(0, 4, _ => Oplink.OpLibraries.Load());"
        "foreach (var path in Oplink.OpLibraries.Load()) Console.WriteLine(path);",
    )
    (project / "Early.cs").write_text(
        "static class Early { [System.Runtime.CompilerServices.ModuleInitializer]"
        " internal static void Load() => Oplink.OpLibraries.Load(); }"
    )
    publish = ["publish", project, "--runtime", "win-x64", "--no-self-contained", "--output", "two"]
    succeeded(programs.dotnet_sdk(publish, top, cache))
    left = (top / "two" / f"{TEXT}.oplink.tsv").read_text().replace("2.10.1", "2.9.3")
    (top / "two/left-by-an-upgrade.oplink.tsv").write_text(left.replace("mst_ops", "gone"))
    args = ["two/Tokenize.dll", f"../{pages.MODEL}"]
    lines = succeeded(programs.windows_dotnet(args, top, windows, cache)).splitlines()
    assert pages.expected_ids() in lines
    for library in ("image_ops.dll", "sentencepiece_tokenizer.dll"):
        assert sum(line.endswith(f"\\two\\{library}") for line in lines) == 1


@pytest.mark.real
@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (f"{TEXT}.oplink.tsv", None, "No op libraries are in"),
        ("tensorflow.dll", None, "The application has no tensorflow.dll"),
        ("tf_nopy.dll", None, "Windows did not load"),
        ("mst_ops.dll", None, "mst_ops.dll is not in"),
        ("mst_ops.dll", (b"tensorflow.dll", b"tensorflew.dll"), "mst_ops.dll is not the file that"),
        (
            f"{TEXT}.oplink.tsv",
            (b"tensorflow\t2.10.1", b"tensorflow\t2.1.1"),
            "runs TensorFlow 2.10.1, but its package of tensorflow-text is for TensorFlow 2.1.1",
        ),
    ],
)
def test_a_faulty_deployment_is_explained(top, windows, cache, file, change, message):
    with changed(top / "out" / NATIVE / file, change):
        finished = programs.windows_dotnet(["out/Tokenize.dll", "model"], top, windows, cache)
    assert finished.code != 0
    assert message in finished.output


@pytest.mark.real
def test_signed_dlls_can_skip_the_hash_check(top, windows, cache):
    setting = b'"configProperties": {'
    switch = setting + b'"Oplink.SkipHashCheck": true,'
    with (
        changed(top / "out/Tokenize.runtimeconfig.json", (setting, switch)),
        changed(top / "out" / NATIVE / "mst_ops.dll", (b"tensorflow.dll", b"tensorflew.dll")),
    ):
        finished = programs.windows_dotnet(["out/Tokenize.dll", "model"], top, windows, cache)
    assert "TensorFlow did not load" in finished.output
