"""Each case that the doctor tells apart, on real files."""

import shutil
import zipfile
from pathlib import Path

import pytest
from support import samples
from support.reports import findings, paste, printed, report
from support.tools import manifest_of, require, unzip

from oplink.cache import conda
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.catalog.pin import Pin
from oplink.catalog.rules import tools
from oplink.toolchains import jdk
from oplink.toolchains.msvc import find_msvc

pytestmark = pytest.mark.real
TEXT_2_4, TEXT_2_10 = "tensorflow-text==2.4.3", "tensorflow-text==2.10.0"
JAVACPP_CORE = Pin(
    "pkg:maven/org.bytedeco/tensorflow@1.15.5-1.5.8?classifier=windows-x86_64",
    sha256="c94dad6156b544529846bf058c9ff12a6fe76c4ce43329bf3ab78af9bf676911",
    size=26208437,
)
JAVACPP_MKL = Pin(
    "pkg:maven/org.bytedeco/mkl-dnn@0.21.5-1.5.8?classifier=windows-x86_64",
    sha256="48937a08acb1eafde253dd855fd2b50bfebdf71759394bfe7e135d0a2a33ec75",
    size=34448676,
)
SPARK_NLP = Pin(
    "pkg:maven/com.johnsnowlabs.nlp/spark-nlp_2.12@5.5.3",
    sha256="f601b0b434ef80d6596bf4a95bfb1b3ba2c1893f40734d6f5af302d1332f584a",
    size=47895455,
)


@pytest.fixture(autouse=True)
def runtime(cache, monkeypatch):
    """A machine with the current VC runtime and no CUDA, whatever this one has."""
    folder = conda.unpacked(tools().vc_runtime, cache)
    monkeypatch.setattr("oplink.cli.commands.doctor.system_folders", lambda: (folder,))
    return folder


def take(archive, ending, to):
    with zipfile.ZipFile(archive) as opened:
        member = next(name for name in opened.namelist() if name.endswith(ending))
        to.parent.mkdir(parents=True, exist_ok=True)
        to.write_bytes(opened.read(member))
    return to


def jar_of(host, cache):
    return cache.fetch(lookup.host(host).archives[WINDOWS])


def test_a_wheel_on_a_host_gets_the_build_command_with_no_download(wheel_of, tmp_path, monkeypatch):
    wheel = wheel_of(TEXT_2_10)
    monkeypatch.setenv("OPLINK_CACHE", str(tmp_path))
    found = findings(wheel, "--host", "tfjava-0.5.0", "--offline")
    assert list(found) == ["python-core"]
    assert len(found["python-core"]["files"]) == 19
    assert found["python-core"]["command"][1:] == [
        "build",
        "tensorflow-text",
        "--host",
        "tfjava-0.5.0",
    ]


def test_the_relink_command_cures_a_wheels_library(wheel_of, core_of, tmp_path, monkeypatch):
    library = take(wheel_of(TEXT_2_4), "_sentencepiece_tokenizer.so", tmp_path / "my ops/a b.so")
    core = core_of("tfjava-0.3.3").path
    monkeypatch.chdir(library.parent)
    paste(printed("doctor", library, "--core", core, "--cpu", "avx")[1], tmp_path)
    assert findings(library.parent / "relinked", "--core", core) == {}


def test_another_minor_version(wheel_of, core_of, tmp_path):
    library = take(wheel_of(TEXT_2_4), "_regex_split_ops.so", tmp_path / "text-2.10.dll")
    found = findings(library, "--core", core_of("tfjava-0.5.0").path)
    assert list(found) == ["other-version", "python-core"]
    first = found["other-version"]
    assert "built for TensorFlow 2.4," in first["cause"]
    assert f"lacks {len(first['symbols'])} of the symbols" in first["cause"]
    assert all("tensorflow::" in symbol for symbol in first["symbols"])
    assert "tfjava-0.3.3" in first["details"][-1]


def test_files_for_other_systems(wheel_of, cache):
    for archive, words in [
        (wheel_of(TEXT_2_4, "linux-x86_64"), "Linux (ELF) binary for x86-64"),
        (wheel_of(TEXT_2_4, "macosx-x86_64"), "macOS (Mach-O) binary for x86-64"),
        (cache.fetch(samples.X86_WHEEL), "Windows binary for 32-bit x86"),
        (cache.fetch(samples.ARM_WHEEL), "Windows binary for ARM64"),
    ]:
        assert words in findings(archive)["wrong-format"]["cause"]


def test_a_dll_two_levels_down_and_no_vc_runtime(built, tmp_path, cache):
    bundle = built("build", "tensorflow-contrib", "--host", "tfjava-legacy-1.12.0")
    library = take(bundle, "/lstm_ops.dll", tmp_path / "lstm_ops.dll")
    take(bundle, "/tensorflow.dll", tmp_path / "tensorflow.dll")
    found = report("doctor", library, "--system", tmp_path, "--cpu", "avx")["findings"]
    chains = {chain: finding for finding in found for chain in finding["details"]}
    assert "bundle's lib folder" in chains["lstm_ops.dll -> tensorflow.dll -> tf_nopy.dll"]["fix"]
    assert "Redistributable" in chains["lstm_ops.dll -> MSVCP140.dll"]["fix"]
    assert findings(jar_of("tfjava-0.3.3", cache), "--system", tmp_path) == {}  # it carries one


def test_javacpps_core_finds_its_dlls_in_another_jar(cache):
    core = cache.fetch(JAVACPP_CORE)
    assert findings(core, cache.fetch(JAVACPP_MKL)) == {}
    assert "mkl-dnn" in findings(core)["missing-dll"]["fix"]


def test_a_jar_for_several_systems_is_not_blamed_for_the_others(cache, tmp_path):
    found = report("doctor", cache.fetch(SPARK_NLP))
    assert found["ok"]
    assert any("none for Windows" in note for note in found["notes"])
    shutil.copy(cache.fetch(SPARK_NLP), tmp_path)
    shutil.copy(jar_of("tfjava-0.3.3", cache), tmp_path)
    found = report("doctor", tmp_path, "--cpu", "avx")
    assert found["ok"]
    assert [file["host"] for file in found["files"] if file["kind"] == "core"] == ["tfjava-0.3.3"]


def test_the_host_of_a_jar_with_no_core_is_named(cache):
    api = cache.fetch(lookup.host("tfjava-0.5.0").jars[0])
    assert "--host tfjava-0.5.0" in report("doctor", api)["error"]["fix"]
    assert (
        f"{api} is a part of tfjava-0.5.0."
        in report("doctor", api, cache.fetch(SPARK_NLP))["notes"]
    )


def test_a_python_extension_gets_no_all_clear(wheel_of, tmp_path):
    extension = take(wheel_of(TEXT_2_10), "tflite_registrar.pyd", tmp_path / "registrar.pyd")
    for named in (extension, tmp_path):
        found = findings(named, "--host", "core-2.16.2", "--offline")
        assert "Only Python can load it" in found["python-extension"]["cause"]


def test_a_message_with_a_jar_gets_a_build_for_that_jar(cache):
    jar = jar_of("tfjava-0.3.3", cache)
    found = findings("--error", "Op type not registered 'SentencepieceOp'", "--core", jar)
    assert found["op-not-registered"]["command"][2:] == ["tensorflow-text", "--core", str(jar)]


def test_a_gpu_core(cache):
    found = findings(cache.fetch(samples.GPU_WHEEL))["missing-cuda"]
    assert "CUDA 9.0, cuDNN 7" in found["cause"]


def test_a_new_compilers_mutex_and_a_jdks_old_runtime(windows, cache, tmp_path):
    msvc = require(find_msvc(), "needs MSVC")
    shutil.copy(Path(samples.__file__).with_name("locks.cpp"), tmp_path)
    for name, flags in [("new", []), ("safe", ["/D_DISABLE_CONSTEXPR_MUTEX_CONSTRUCTOR"])]:
        args = ["/O2", "/MD", "/EHsc", "/LD", *flags, "locks.cpp", f"/Fe:{name}.dll"]
        assert windows.run(msvc.bin / "cl.exe", args, cwd=tmp_path, env=msvc.env).code == 0
    old = ("--java", jdk.pinned(WINDOWS, cache))
    found = findings(tmp_path / "new.dll", *old)["old-runtime"]
    assert "version 14.29" in found["cause"]
    assert findings(tmp_path / "safe.dll", *old) == {}
    assert findings(tmp_path / "new.dll") == {}


def test_a_32_bit_launcher(cache, tmp_path):
    take(cache.fetch(samples.X86_WHEEL), ".pyd", tmp_path / "bin/java.exe")
    assert "32-bit" in findings("--java", tmp_path)["java-not-64-bit"]["cause"]


def test_tensorflow_net(cache, core_of, tmp_path):
    wheel = cache.fetch(samples.ML_NET_WHEEL)
    binding = take(wheel, "/TensorFlow.NET.dll", tmp_path / "TensorFlow.NET.dll")
    take(wheel, "/tensorflow.dll", tmp_path / "tensorflow.dll")
    assert findings(tmp_path) == {}
    # The later cores without AVX have the other layout of strings.
    found = findings(tmp_path, "--cpu", "nehalem")["no-avx"]
    assert found["command"] == ["oplink", "core", "1.5.0", "--format", "nupkg"]
    assert found["details"] == []
    found = findings(binding, "--core", core_of("tfjava-1.1.0").path, "--cpu", "nehalem")["no-avx"]
    assert found["command"][2] == "1.5.0"

    found = findings(binding, "--core", core_of("core-2.10.1").path, "--cpu", "nehalem")
    assert list(found) == ["missing-entry-point"]
    lacking = found["missing-entry-point"]
    assert "TF_StringEncodedSize: exported by TensorFlow 1.5 to 2.3" in lacking["details"]
    assert lacking["command"] == ["oplink", "core", "2.3.4", "--format", "nupkg"]


def test_avx_is_found_from_the_code(core_of):
    found = findings(core_of("core-1.12.0").path, "--cpu", "no-avx")
    assert found["no-avx"]["command"] == ["oplink", "core", "1.5.0"]
    found = findings(core_of("tfjava-0.5.0").path.parent, "--cpu", "no-avx")
    assert found["no-avx"]["command"] == ["oplink", "core", "tfjava-1.2.0", "--format", "maven"]


def test_a_java_binding_on_an_older_core(core_of):
    binding = core_of("tfjava-0.5.0").path.with_name("jnitensorflow.dll")
    found = findings(binding, "--core", core_of("tfjava-0.3.3").path)["missing-entry-point"]
    assert "TF_StringInit" in found["symbols"]


def test_contrib_on_legacy_java(wheel_of, core_of, tmp_path):
    library = take(
        wheel_of("tensorflow-contrib==1.12.0"), "_lstm_ops.so", tmp_path / "_lstm_ops.so"
    )
    found = findings(library, core_of("tfjava-legacy-1.12.0").path)
    assert list(found) == ["no-cpp-api"]
    assert "1.15" in found["no-cpp-api"]["details"][0]
    assert "LSTMBlockCell" in found["no-cpp-api"]["details"][0]
    assert found["no-cpp-api"]["command"][2:] == [
        "tensorflow-contrib",
        "--host",
        "tfjava-legacy-1.12.0",
    ]


def test_clashes(wheel_of, core_of, tmp_path, cache):
    take(wheel_of(TEXT_2_4), "_normalize_ops.so", tmp_path / "old/a.dll")
    take(wheel_of(TEXT_2_10), "_normalize_ops.so", tmp_path / "b.dll")
    take(wheel_of(TEXT_2_10), "_regex_split_ops.so", tmp_path / "c.dll")
    shutil.copy(jar_of("tfjava-0.3.3", cache), tmp_path)
    shutil.copy(core_of("tfjava-legacy-1.12.0").path, tmp_path)
    found = findings(tmp_path)
    assert {Path(file).name for file in found["two-copies"]["files"]} == {"a.dll", "b.dll"}
    cores = {Path(file).name for file in found["two-cores"]["files"]}
    assert cores == {"tensorflow_cc.dll", "tensorflow_jni.dll"}


def test_a_2_4_bundle_has_no_finding(built):
    assert findings(built("build", "--host", "tfjava-0.3.3")) == {}


def test_a_2_10_library_on_a_later_core_gets_the_adapters_bundle(wheel_of, tmp_path):
    library = take(wheel_of(TEXT_2_10), "_sentencepiece_tokenizer.so", tmp_path / "ops.so")
    found = findings(library, "--host", "tfjava-1.1.0", "--offline")["other-version"]
    assert found["command"] == ["oplink", "build", "tensorflow-text", "--host", "tfjava-1.1.0"]


def test_the_adapters_libraries_in_a_jar_and_without_a_manifest(built, tmp_path, monkeypatch):
    bundle = built("build", "--host", "tfjava-1.1.0", "--format", "zip,jar", "--no-verify")
    (jar,) = bundle.parent.glob("*-windows-*.jar")
    assert findings(jar) == {}
    folder = unzip(bundle, tmp_path / "app")
    monkeypatch.setenv("OPLINK_CACHE", str(tmp_path / "cache"))  # so that the records answer
    (folder / "manifest.json").unlink()
    assert findings(folder, "--host", "core-2.16.2", "--offline") == {}
    ((code, later),) = findings(folder, "--host", "core-2.22.0", "--offline").items()
    assert (code, "tables of Unicode" in later["cause"]) == ("known-broken", True)
    (folder / "lib/oplink_adapter.dll").unlink()
    found = findings(folder, "--host", "core-2.16.2", "--offline")
    assert "bundle's lib folder" in found["missing-dll"]["fix"]


PYTHON_PAIRS = [
    (f"{recipe}=={release.version}", host.name)
    for recipe in lookup.recipe_names()
    for release in lookup.recipe_targets(lookup.recipe_folder(recipe))[0].recipe.releases
    for host in lookup.hosts().values()
    if host.traits.is_python and WINDOWS in release.wheels and release.fits(host)
]


@pytest.mark.parametrize(("wheel", "host"), PYTHON_PAIRS)
def test_upstreams_wheel_is_well_in_the_python_that_it_is_for(
    wheel, host, wheel_of, tmp_path, monkeypatch
):
    monkeypatch.setenv("OPLINK_CACHE", str(tmp_path))  # so that the records answer
    assert findings(wheel_of(wheel), "--host", host, "--offline") == {}


def test_upstreams_wheel_in_another_python_gets_the_release_for_that_python(wheel_of):
    wheel = wheel_of("tensorflow-addons==0.20.0")
    (found,) = report("doctor", wheel, "--host", "python-2.14", "--cpu", "avx")["findings"]
    assert "tensorflow-addons==0.22.0" in found["command"]


def test_a_bundle_on_the_wrong_host(built):
    found = findings(built("build", "--host", "tfjava-0.5.0"), "--host", "tfjava-0.4.2")
    assert list(found) == ["other-version"]


@pytest.mark.parametrize(
    "args",
    [
        ("build", "--host", "tfjava-0.5.0"),
        ("build", "tensorflow-contrib", "--host", "tfjava-legacy-1.12.0"),
        ("build", "--host", "tfjava-0.3.3", "--platform", "linux-x86_64", "--no-verify"),
        ("core", "2.10"),
    ],
    ids=" ".join,
)
def test_no_false_alarm_on_a_bundle(built, cache, tmp_path, args):
    bundle = built(*args)
    manifest = manifest_of(bundle)
    host, java = manifest["host"]["name"], ("--java", jdk.pinned(WINDOWS, cache))
    assert findings(bundle) == {}
    folder = unzip(bundle, tmp_path)
    assert findings(folder, "--host", host, *java) == {}
    if manifest["platform"] == WINDOWS and manifest["kind"] == "ops":
        (folder / "manifest.json").unlink()  # as in a program's folder
        shutil.copy(jar_of(host, cache), folder)
        assert findings(folder, *java) == {}
    shutil.rmtree(folder)
