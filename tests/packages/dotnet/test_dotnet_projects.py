"""The printed lines in real .NET projects, before and after an upgrade."""

import functools
import json
import os
import zipfile
from pathlib import Path

import pytest
from support import bundles, pages, pasting, programs, releases
from support.programs import succeeded
from support.tools import edit, oplink

from oplink import files
from oplink.bundles.pack import write_zip

pytestmark = pytest.mark.real
RELEASE = "9af5707"
ODD = "Jürgen's R&D #1 $(x)"
MAIN = "class Program { static void Main() { System.Console.Write(Oplink.OpLibraries.Load()); } }"
LOAD = "Oplink.OpLibraries.Load()"
NO_FEEDS = "<configuration><packageSources><clear /></packageSources></configuration>"
CORE = {"kind": "core", "recipe": "core", "libraries": {}, "support": ()}
MONO = Path("/usr/lib/mono/4.5")
FRAMEWORK = (
    f"<FrameworkPathOverride>{MONO}</FrameworkPathOverride><LangVersion>7.3</LangVersion>"
    "<AutomaticallyUseReferenceAssemblyPackages>false</AutomaticallyUseReferenceAssemblyPackages>"
)


def project(items="", more="", framework="net8.0", kind="Exe"):
    return (
        f'<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><OutputType>{kind}</OutputType>'
        f"<TargetFramework>{framework}</TargetFramework><UseAppHost>false</UseAppHost>{more}"
        "<TreatWarningsAsErrors>true</TreatWarningsAsErrors></PropertyGroup>"
        f"<ItemGroup>{items}</ItemGroup></Project>"
    )


def solution(*paths):
    kind, debug = "{FAE04EC0-301F-11D3-BF4B-00C04F79EFBC}", "Debug|Any CPU"
    lines, built = ["Microsoft Visual Studio Solution File, Format Version 12.00"], []
    for number, path in enumerate(paths):
        own = f"{{{number:08}-0000-0000-0000-000000000001}}"
        lines.append(f'Project("{kind}") = "P{number}", "{path}", "{own}"\nEndProject')
        built += [f"{own}.{debug}.{key} = {debug}" for key in ("ActiveCfg", "Build.0")]
    lines += ["Global", "GlobalSection(SolutionConfigurationPlatforms) = preSolution"]
    lines += [f"{debug} = {debug}", "EndGlobalSection"]
    lines += ["GlobalSection(ProjectConfigurationPlatforms) = postSolution", *built]
    return "\n".join([*lines, "EndGlobalSection", "EndGlobal", ""])


def natives(*nupkgs):
    found = {}
    for path in nupkgs:
        with zipfile.ZipFile(path) as package:
            names = (name for name in package.namelist() if name.startswith("runtimes/"))
            found |= {Path(name).name: package.read(name) for name in names}
    return found


def assert_holds_only(folder, *nupkgs, own=("App.dll", "Lib.dll")):
    paths = (path for pattern in ("*.dll", "*.tsv") for path in folder.rglob(pattern))
    found = sorted((p.name, bundles.sha256(p.read_bytes())) for p in paths if p.name not in own)
    assert found == sorted((name, bundles.sha256(data)) for name, data in natives(*nupkgs).items())


@pytest.fixture
def build(cache, tmp_path, monkeypatch):
    """Packs a made-up core and op libraries of one size, and gives the packages and the lines."""
    monkeypatch.setenv("NUGET_PACKAGES", str(tmp_path / ".nuget"))

    def build(folder, text, version="1.2.3", out=tmp_path / ODD):
        libraries = {f"lib/{name}.dll": f"{name} {text}".encode() for name in ("a", version)}
        made = [
            bundles.made_up(tmp_path, "core-2.10.1", "core", libraries=libraries, version=version),
            bundles.made_up(tmp_path, "core-2.10.1", "core", **CORE),
        ]
        project = pasting.project_in(folder)
        done, lines = bundles.packed(made, ["nupkg"], out, cache, project=project)
        return [bundle.packages[0] for bundle in done], lines

    return build


def test_an_upgrade_from_the_last_release_leaves_only_the_new_dlls(cache, tmp_path, monkeypatch):
    """Real Addons, most of whose DLLs keep their sizes. The cores are made up, to be quick."""
    monkeypatch.setenv("NUGET_PACKAGES", str(tmp_path / ".nuget"))
    reference = '<PackageReference Include="oplink.core" Version="2.13.1.*" />'
    reference += '<PackageReference Include="Other" Version="1.0.0" />'
    team = NO_FEEDS.replace("<clear />", '<clear /><add key="team" value="team" />')
    texts = {"App/App.csproj": project(reference), "App/Main.cs": MAIN, "nuget.config": team}
    app, dist = pasting.write(tmp_path, texts) / "App", tmp_path / "dist"
    empty_package(tmp_path / "team", "Other", "1.0.0")
    args = ("build", "tensorflow-addons", "--format=nupkg", "--no-verify")

    def published(command, core):
        made = bundles.made_up(tmp_path, version=core, **CORE)
        (core_package,) = bundles.packed([made], ["nupkg"], dist, cache)[0][0].packages
        before = set(dist.iterdir())
        # The release cannot read the version of today's core.
        host = f"--project={app}" if command is oplink else f"--host=core-{core}"
        pasting.paste(pasting.printed(command(*args, host, cwd=tmp_path).stdout), app)
        publish = ["publish", app, "--output", "published", "-p:OutDir=../built/"]
        assert "warning" not in succeeded(programs.dotnet_sdk(publish, tmp_path, cache))
        (addons,) = set(dist.iterdir()) - before
        for folder in ("built", "published"):
            assert_holds_only(tmp_path / folder, addons, core_package)
        assets = json.loads((app / "obj/project.assets.json").read_bytes())
        assert addons.stem in {name.replace("/", ".") for name in assets["libraries"]}
        return natives(addons)

    old = published(lambda *a, **k: releases.released_oplink(RELEASE, *a, **k), "2.13.1")
    published(oplink, "2.13.1")  # the same version of Addons, which NuGet has kept
    # Without the mapping, this package of our id from another source would be the highest.
    empty_package(tmp_path / "team", "oplink.core", "2.14.1.999999999")
    edit(app / "App.csproj", "2.13.1.*", "2.14.1.*")
    new = published(oplink, "2.14.1")
    assert [n for n in new if n in old and len(old[n]) == len(new[n]) and old[n] != new[n]]


def empty_package(folder, name, version):
    about = f"<id>{name}</id><version>{version}</version><authors>a</authors>"
    nuspec = f"<package><metadata>{about}<description>a</description></metadata></package>"
    write_zip(folder / f"{name}.{version}.nupkg", {f"{name}.nuspec": nuspec.encode()})


def test_a_large_dll_is_hashed_only_once_it_has_lost_its_date(core_of, windows, cache, tmp_path):
    large = {"lib/large.dll": bytes(1 << 20)}  # TensorFlow refuses it, after the check
    made = bundles.made_up(tmp_path, "core-2.10.1", "core", libraries=large)
    texts = {"App.csproj": project(), "Main.cs": MAIN, "nuget.config": NO_FEEDS}
    app = pasting.project_in(pasting.write(tmp_path, texts))
    _, lines = bundles.packed([made], ["nupkg"], tmp_path, cache, project=app)
    pasting.paste(lines, tmp_path)
    succeeded(programs.dotnet_sdk(["build", "-o", "out"], tmp_path, cache))
    for path in core_of("core-2.10.1").path.parent.glob("*.dll"):
        files.link_or_copy(path, tmp_path / "out" / path.name)
    (path,) = tmp_path.glob("out/**/large.dll")
    before = path.stat()
    path.write_bytes(b"x" * before.st_size)
    run = functools.partial(programs.windows_dotnet, ["out/App.dll"], tmp_path, windows, cache)
    assert "large.dll is not the file that" in run().output
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "TensorFlow did not load" in run().output


def test_a_program_that_is_one_file_loads_old_and_new_packages(windows, cache, tmp_path):
    """The release's package comes last, so its loader would be the one compiled."""
    host, app = "--host=core-2.10.1", tmp_path / "App"
    example = pages.ROOT / "examples/csharp/Program.cs"
    listing = f"Console.WriteLine(string.Join('|', {LOAD}))"
    main = example.read_text("utf-8").replace(LOAD, listing)
    more = "<AllowUnsafeBlocks>true</AllowUnsafeBlocks><Nullable>enable</Nullable>"
    pasting.write(
        app, {"App.csproj": project(more=more), "Main.cs": main, "nuget.config": NO_FEEDS}
    )
    options = ("--format=nupkg", "--no-verify", "--out", tmp_path / "dist")
    for command, args in (
        (oplink, ["core", "2.10"]),
        (oplink, ["build", "tensorflow-addons", host]),
        (functools.partial(releases.released_oplink, RELEASE), ["build", "tensorflow-text", host]),
    ):
        pasting.paste(pasting.printed(command(*args, *options, cwd=app).stdout), app)
    (apphost,) = programs.fetched("windows_dotnet_sdk", cache).glob("dotnet/sdk/*/App*/apphost.exe")
    settings = {
        "PublishSingleFile": True,
        "IncludeNativeLibrariesForSelfExtract": True,
        "DebugType": "none",
        # These spare the packs that the SDK would download.
        "UseAppHost": True,
        "AppHostSourcePath": apphost,
        "EnableAppHostPackDownload": False,
        "_RequiresILLinkPack": False,
    }
    publish = ["publish", "App", "--runtime=win-x64", "--no-self-contained", "--output=out"]
    publish += [f"-p:{name}={value}" for name, value in settings.items()]
    succeeded(programs.dotnet_sdk(publish, tmp_path, cache))
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["App.exe"]
    root = programs.fetched("windows_dotnet", cache) / "dotnet"
    env = {"DOTNET_ROOT": root, "DOTNET_BUNDLE_EXTRACT_BASE_DIR": tmp_path / "unpacked"}
    env = {name: windows.path(path) for name, path in env.items()}
    env["DOTNET_SYSTEM_GLOBALIZATION_INVARIANT"] = "1"
    model = windows.path(pages.ROOT / pages.MODEL)
    printed = succeeded(windows.run(tmp_path / "out/App.exe", [model], env=env, timeout=600))
    assert pages.expected_ids() in printed and "image_ops.dll" in printed
    files.remove_tree(tmp_path)


def test_a_rebuilt_package_reaches_an_application_through_a_library(build, cache, tmp_path):
    """With central versions, source mapping and lock files, as in a company."""
    locked = "<RestorePackagesWithLockFile>true</RestorePackagesWithLockFile>"
    central = "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>"
    mapping = '<packageSource key="team"><package pattern="*" /></packageSource>'
    texts = {
        "All.sln": solution(r"src\Lib\Lib.csproj"),
        "Directory.Packages.props": f"<Project><PropertyGroup>{central}</PropertyGroup></Project>",
        "NuGet.Config": '<configuration><packageSources><clear /><add key="team" value="src" />'
        f"</packageSources><packageSourceMapping>{mapping}</packageSourceMapping></configuration>",
        "src/Lib/Lib.csproj": project(more=locked, kind="Library"),
        "src/Lib/Main.cs": MAIN,
        "App/App.csproj": project('<ProjectReference Include="../src/Lib/Lib.csproj" />'),
        "App/Main.cs": "System.Console.WriteLine();",
    }
    pasting.write(tmp_path, texts)

    def publish():
        return succeeded(programs.dotnet_sdk(["publish", "App", "-o", "out"], tmp_path, cache))

    made, lines = build(tmp_path, "first")
    pasting.paste(lines, tmp_path)
    publish()
    assert_holds_only(tmp_path / "out", *made)
    assert b"OpLibraries" not in (tmp_path / "out/App.dll").read_bytes()

    def date():
        with zipfile.ZipFile(made[0]) as package:
            return package.getinfo("runtimes/win-x64/native/a.dll").date_time

    before = date()
    for text in ("edit1", "edit2", "edit3", "edit4", "edit5", "edit6", "edit7"):
        made, lines = build(tmp_path, text)
        if date() < before:  # the hard case, since publishing copies only what is newer
            break
    assert date() < before
    pasting.paste(lines, tmp_path)
    publish()
    for folder in ("out", "App/bin"):
        assert_holds_only(tmp_path / folder, *made)
    assert [one.where for one in build(tmp_path, text)[1]] == ["Before the first model"]


def test_central_versions_and_each_kind_of_dotnet_framework_project(build, cache, tmp_path):
    programs.require_nuget()
    central = "<ManagePackageVersionsCentrally>true</ManagePackageVersionsCentrally>"
    x64 = "<RuntimeIdentifier>win-x64</RuntimeIdentifier>"
    names = ("central", "any", "x64")
    texts = {
        "nuget.config": NO_FEEDS,
        "central/Directory.Packages.props": f"<Project><PropertyGroup>{central}</PropertyGroup>"
        "</Project>",
        "central/App.csproj": project(),
        "any/App.csproj": project(more=FRAMEWORK, framework="net472"),
        "x64/App.csproj": project(more=FRAMEWORK + x64, framework="net472"),
        **{f"{name}/Main.cs": MAIN for name in names},
    }
    pasting.write(tmp_path, texts)
    for name in names:
        made, lines = build(tmp_path / name, "first")
        pasting.paste(lines, tmp_path / name)
        args = ["publish", name, "-p:OutDir=bin/built/", "-p:PublishDir=bin/published/"]
        assert "warning" not in succeeded(programs.dotnet_sdk(args, tmp_path, cache))
        for folder in ("built", "published"):
            assert_holds_only(tmp_path / name / "bin" / folder, *made)
    assert (tmp_path / "any/bin/built/tensorflow.dll").is_file()  # where DllImport looks


def test_a_packages_config_project_and_one_that_refers_to_it(build, cache, tmp_path):
    def legacy(name, kind, items):
        return (
            '<Project xmlns="http://schemas.microsoft.com/developer/msbuild/2003">'
            '<Import Project="$(MSBuildExtensionsPath)/Current/Microsoft.Common.props" />'
            f"<PropertyGroup><AssemblyName>{name}</AssemblyName><OutputType>{kind}</OutputType>"
            "<TargetFrameworkVersion>v4.7.2</TargetFrameworkVersion><OutputPath>bin</OutputPath>"
            f'{FRAMEWORK}</PropertyGroup><ItemGroup><Compile Include="Main.cs" />{items}'
            '<Reference Include="System"><Private>false</Private></Reference></ItemGroup>'
            '<Import Project="$(MSBuildToolsPath)/Microsoft.CSharp.targets" /></Project>'
        )

    texts = {
        "All.sln": solution(r"App\App.csproj", r"Lib\Lib.csproj"),
        "NuGet.Config": NO_FEEDS,
        "Lib/Lib.csproj": legacy("Lib", "Library", ""),
        "Lib/packages.config": "<packages></packages>",
        "Lib/Main.cs": MAIN,
        "App/App.csproj": legacy("App", "Exe", '<ProjectReference Include="../Lib/Lib.csproj" />'),
        "App/Main.cs": "class App { static void Main() {} }",
    }
    pasting.write(tmp_path, texts)

    def built(made):
        restore = ["restore", "Lib/packages.config", "-SolutionDirectory", ".", "-NoCache"]
        succeeded(programs.nuget([*restore, "-ConfigFile", "NuGet.Config"], tmp_path))
        args = ["build", "App", "--no-restore"]
        assert "0 Warning(s)" in succeeded(programs.dotnet_sdk(args, tmp_path, cache))
        for name in ("App", "Lib"):
            assert_holds_only(tmp_path / name / "bin", *made)
        return (tmp_path / "Lib/bin/tensorflow.dll").stat().st_ctime_ns

    made, lines = build(tmp_path / "Lib", "first", out=tmp_path / "dist")
    pasting.paste(lines, tmp_path / "Lib")
    copied = built(made)
    made, lines = build(tmp_path / "Lib", "later", out=tmp_path / "dist")
    pasting.paste(lines, tmp_path / "Lib")
    assert built(made) == copied  # the core is the same, and large
