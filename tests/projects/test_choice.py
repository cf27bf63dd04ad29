"""--host, --core and --project, with the examples and with real jars."""

import re
import shutil
import zipfile

import pytest
from support import pages
from support.fake_pe import fake_dll
from support.tools import oplink

from oplink.cache.store import Cache
from oplink.catalog import fingerprints, lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import UsageError
from oplink.projects.choice import choose_hosts
from oplink.projects.recognise import host_of

EXAMPLES = pages.ROOT / "examples"
NATIVE = "org/tensorflow/internal/c_api"
API = "META-INF/maven/org.tensorflow/tensorflow-core-api/pom.properties"


def jar(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def chosen(path):
    return choose_hosts(Cache(), project=path)


def jars_of(name, cache):
    host = lookup.host(name)
    return [cache.fetch(pin) for pin in (*host.jars, host.archives[WINDOWS])]


def test_the_command_says_what_it_found_and_where():
    project = EXAMPLES / "csharp" / "Tokenize.csproj"
    lines = project.read_text("utf-8").splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if '"oplink.core"' in text)
    result = oplink("list", "--project", project.parent)
    assert f"Found core-2.10.1 (TensorFlow 2.10.1) in {project}, line {line}." in result.stderr
    assert set(re.findall(r"\b(?:core|tfjava|python)-[0-9.]+", result.stdout)) == {"core-2.10.1"}


def test_selectors_that_do_not_go_together(tmp_path):
    core = tmp_path / "tensorflow.dll"
    core.write_bytes(fake_dll(version="2.16.0-dev"))
    with pytest.raises(UsageError, match="--host and --project both"):
        choose_hosts(Cache(), ["tfjava-0.5.0"], project=tmp_path)
    for selector in ({"core_file": core}, {"project": tmp_path}):
        with pytest.raises(UsageError, match="stands for a Windows host"):
            choose_hosts(Cache(), platforms=["linux-x86_64"], **selector)


def test_a_restored_package_gives_its_core_and_not_its_version(tmp_path, monkeypatch):
    native = tmp_path / "packages/scisharp.tensorflow.redist/2.16.0/runtimes/win-x64/native"
    native.mkdir(parents=True)
    (native / "tensorflow.dll").write_bytes(fake_dll(version="2.10.0"))
    monkeypatch.setenv("NUGET_PACKAGES", str(tmp_path / "packages"))
    (tmp_path / "a.csproj").write_text(
        '<Project><PackageReference Include="SciSharp.TensorFlow.Redist">'
        "<Version>2.16.0</Version></PackageReference></Project>"
    )
    choice = chosen(tmp_path)
    assert (choice.hosts[0].kind, choice.hosts[0].tensorflow) == ("file", "2.10.0")
    assert choice.arguments == ("--core", str(native / "tensorflow.dll"))
    assert choice.build_tool == "dotnet"


def test_an_unknown_core_counts_for_more_than_the_name_on_its_jar(tmp_path):
    core = {f"{NATIVE}/{WINDOWS}/tensorflow_cc.dll": fake_dll(version="2.7.1")}
    path = jar(tmp_path / "app.jar", {API: "version=0.4.1", **core})
    assert host_of(path) is None
    assert chosen(path).core.tensorflow == "2.7.1"


def test_a_jar_with_no_windows_core(tmp_path):
    linux = jar(
        tmp_path / "a.jar", {API: "#x\r\nversion=0.4.1\r\n", f"{NATIVE}/linux-x86_64/a": ""}
    )
    assert (host_of(linux).name, chosen(linux).platforms) == ("tfjava-0.4.1", ("linux-x86_64",))
    nested = f"BOOT-INF/lib/tensorflow-core-native-1.0.0-rc.2-{WINDOWS}.jar"
    boot = jar(tmp_path / "b.jar", {nested: "", "BOOT-INF/lib/tensorflow-api-0.36.0.jar": ""})
    assert (host_of(boot).name, chosen(boot).platforms) == ("tfjava-1.0.0-rc.2", (WINDOWS,))
    with pytest.raises(UsageError, match="more than one host"):
        chosen(tmp_path)


def test_a_jar_or_a_folder_with_no_host(tmp_path):
    for path in (jar(tmp_path / "a.jar", {"A.class": ""}), tmp_path):
        with pytest.raises(UsageError, match="and no core or jar"):
            chosen(path)


def test_every_host_has_a_fingerprint():
    assert list(fingerprints.recorded()) == list(lookup.hosts())


@pytest.mark.real
@pytest.mark.parametrize(
    "name", ["tfjava-0.5.0", "tfjava-1.0.0", "tfjava-legacy-1.12.0", "djl-0.27.0", "djl-0.36.0"]
)
def test_a_folder_of_real_jars(name, cache, tmp_path):
    for path in jars_of(name, cache):
        shutil.copyfile(path, tmp_path / path.name)
    assert chosen(tmp_path).arguments == ("--host", name)
    shutil.rmtree(tmp_path)


@pytest.mark.real
def test_a_real_core_is_named_by_its_bytes(cache, core_of, tmp_path):
    for name in ("tfjava-0.5.0", "tfjava-1.0.0", "tfjava-legacy-1.12.0", "djl-0.19.0"):
        assert host_of(jars_of(name, cache)[-1]).name == name
    assert host_of(core_of("core-2.10.1").path).name == "core-2.10.1"
    shared = core_of("tfjava-1.0.0").path
    assert host_of(shared).name == "tfjava-1.0.0"
    alone = shutil.copyfile(shared, tmp_path / shared.name)
    assert host_of(alone).name == "libtensorflow-2.16.2"
    with alone.open("r+b") as file:
        file.seek(1 << 20)
        file.write(b"changed")
    assert host_of(alone) is None
    alone.unlink()


@pytest.mark.real
def test_a_native_jar_of_another_release_is_refused(cache, tmp_path):
    for path in (jars_of("tfjava-0.5.0", cache)[0], jars_of("djl-0.19.0", cache)[-1]):
        shutil.copyfile(path, tmp_path / path.name)
    with pytest.raises(UsageError, match=r"tfjava-0\.5\.0 in .*\n.*core of djl-0\.19\.0"):
        chosen(tmp_path)
