"""A guest in a NuGet package, from the printed lines to Linux's answers."""

import pytest
from support import pages, pasting, programs
from support.programs import succeeded
from support.tools import oplink

from oplink.catalog import lookup

HOST, RECIPE = "core-2.22.0", "tensorflow-contrib"
PROJECT = """<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>
<OutputType>Exe</OutputType><TargetFramework>net8.0</TargetFramework><UseAppHost>false</UseAppHost>
<AllowUnsafeBlocks>true</AllowUnsafeBlocks></PropertyGroup><ItemGroup></ItemGroup></Project>"""
NO_FEEDS = "<configuration><packageSources><clear /></packageSources></configuration>"
SENTENCES = '"Grüße aus dem Café", "東京の天気 is fine 🙂"'


@pytest.mark.real
@pytest.mark.exhaustive
def test_the_example_predicts_with_a_forest_of_tensorflow_1(windows, cache, tmp_path):
    (target,) = lookup.select(RECIPE, [lookup.host(HOST)])
    (case,) = (case for case in target.answers.cases if case.name == "forest")
    lines = ", ".join(f'"{line}"' for line in case.inputs[0].values)
    main = (pages.ROOT / "examples/csharp/Program.cs").read_text("utf-8").replace(SENTENCES, lines)
    app = tmp_path / "Jürgen 田中"
    pasting.write(app, {"App.csproj": PROJECT, "Main.cs": main, "nuget.config": NO_FEEDS})
    options = ("--format=nupkg", "--no-verify", "--out", tmp_path / "dist")
    for args in (["core", "2.22"], ["build", RECIPE, "--host", HOST]):
        pasting.paste(pasting.printed(oplink(*args, *options, cwd=app).stdout), app)
    succeeded(programs.dotnet_sdk(["build", app, "--output=out"], tmp_path, cache))
    model = windows.path(target.answers_folder / case.model)
    printed = succeeded(programs.windows_dotnet(["out/App.dll", model], tmp_path, windows, cache))
    (line,) = (line for line in printed.splitlines() if line.startswith("scores: "))
    assert list(map(float, line.split()[1:])) == pytest.approx(case.outputs[0].values)
