"""The doctor on made-up DLLs. test_doctor_real.py has the real ones."""

import zipfile

import pytest
from support.fake_pe import fake_dll
from support.reports import findings, paste, printed, report

from oplink.catalog import records
from oplink.toolchains import cpu

KERNEL = "??1OpKernel@tensorflow@@UEAA@XZ"
PYTHON = "_pywrap_tensorflow_internal.pyd"
CORE = fake_dll(exports=[KERNEL], version="2.10.1")


def library(core="tensorflow.dll", code=b"", **others):
    return fake_dll({core: [KERNEL]} | {f"{n}.dll": s for n, s in others.items()}, code=code)


@pytest.fixture
def app(tmp_path):
    def write(files, folder="my app (x64)"):
        for name, data in files.items():
            (tmp_path / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / folder / name).write_bytes(data)
        return tmp_path / folder

    return write


@pytest.fixture
def jdk(app):
    def write(version):
        release = f'JAVA_VERSION="{version}"'.encode()
        return app({"bin/java.exe": fake_dll(), "release": release}, f"jdk-{version}")

    return write


def test_a_healthy_folder_is_well(app):
    folder = app(
        {"tensorflow.dll": CORE, "ops.dll": library(), "x86/a.dll": fake_dll(machine=0x14C)}
    )
    code, output = printed("doctor", folder)
    assert (code, output.splitlines()[-1]) == (0, "No problem found.")


def test_the_relink_command_works_when_pasted(app, tmp_path):
    folder = app({"_my ops.so": library(PYTHON), "core & co/tensorflow.dll": CORE})
    core = folder / "core & co/tensorflow.dll"
    code, output = printed("doctor", folder / "_my ops.so", "--core", core)
    assert (code, "imports Python's core" in output) == (1, True)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        paste(printed("doctor", "_my ops.so", "--core", core)[1], tmp_path)
    assert findings(folder / "relinked", "--core", core) == {}


def test_a_core_is_known_by_its_contents(app):
    (file,) = report("doctor", app({"renamed.bin": CORE}) / "renamed.bin")["files"]
    assert (file["kind"], file["tensorflow"]) == ("core", ["2.10.1"])


def test_a_dependency_two_levels_down(app):
    files = {"tensorflow.dll": CORE, "ops.dll": library(icu=["f"]), "far/data.dll": fake_dll()}
    folder = app(files | {"ICU.dll": fake_dll({"data.dll": ["g"]}, ["f"])})
    found = findings(folder)["missing-dll"]
    assert found["details"] == ["ops.dll -> ICU.dll -> data.dll"]
    assert str(folder / "far" / "data.dll") in found["fix"]
    app({"data.dll": fake_dll(machine=0x14C)})
    assert "32-bit" in findings(folder)["wrong-format"]["cause"]
    app({"data.dll": fake_dll(exports=["h"])})
    assert findings(folder)["missing-symbols"]["symbols"] == ["g"]
    app({"data.dll": fake_dll(exports=["g"])})
    assert findings(folder) == {}


def test_a_cycle_of_dependencies_ends(app):
    ring = {"a.dll": fake_dll({"b.dll": ["f"]}, ["f"]), "b.dll": fake_dll({"a.dll": ["f"]}, ["f"])}
    assert findings(app(ring) / "a.dll") == {}


def test_what_an_adapter_forwards_is_checked(app):
    def adapter(symbol):
        return fake_dll(
            exports=["?f@shim@tflite@@YAXXZ"], forwarders={KERNEL: f"tensorflow.{symbol}"}
        )

    folder = app({"tensorflow.dll": CORE, "ops.dll": library("b.dll"), "b.dll": adapter(KERNEL)})
    assert findings(folder) == {}
    app({"b.dll": adapter("TF_Gone")})
    assert findings(folder)["missing-symbols"]["symbols"] == ["TF_Gone"]


def test_a_library_linked_to_another_core(app):
    found = findings(app({"tensorflow_cc.dll": CORE, "ops.dll": library()}))
    assert found["other-core"]["command"][:2] == ["oplink", "relink"]


def test_namesakes_with_other_code_are_no_copies(app):
    files = {"a/ops.dll": library(code=b"\x90"), "b/ops.dll": library(code=b"\xcc")}
    assert findings(app(files)) == {}
    assert list(findings(app({"c/renamed.dll": library(code=b"\x90")}))) == ["two-copies"]


def test_a_guest_core_is_no_second_core_and_its_exports_are_checked(app):
    files = {"tensorflow.dll": CORE, "old.dll": library("tfg_1.dll")}
    assert findings(app(files | {"tfg_1.dll": fake_dll(exports=[KERNEL], version="1.15.5")})) == {}
    assert list(findings(app({"tfg_1.dll": fake_dll(version="1.15.5")}))) == ["missing-symbols"]


def test_a_guest_core_may_need_avx_where_the_hosts_core_does_not(app):
    vmovups = b"\xc5\xf8\x10\x00"
    guest = fake_dll(exports=[KERNEL], version="1.15.5", code=vmovups * 300)
    folder = app({"tensorflow.dll": CORE, "old.dll": library("tfg_1.dll"), "tfg_1.dll": guest})
    assert findings(folder, "--cpu", "no-avx")["no-avx"]["files"] == [str(folder / "tfg_1.dll")]
    well = report("doctor", folder, "--cpu", "avx")
    assert well["ok"] and any("tfg_1.dll needs a processor with AVX" in n for n in well["notes"])
    app({"tfg_1.dll": fake_dll(exports=[KERNEL], version="1.15.5")})
    assert findings(folder, "--cpu", "no-avx") == {}


def test_a_core_in_a_jar_clashes_with_one_beside_it(app):
    folder = app({"tensorflow.dll": CORE, "unrelated.jar": b"cut"})
    jar(folder / "native.jar", {"windows-x86_64/tensorflow_cc.dll": CORE})
    assert len(findings(folder)["two-cores"]["files"]) == 2


def jar(path, members):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def test_only_a_bindings_loader_finds_dlls_in_other_jars(tmp_path):
    helper = jar(tmp_path / "helper.jar", {"b/helper.dll": fake_dll(exports=["f"])})
    core = fake_dll({"helper.dll": ["f"]}, [KERNEL], version="2.10.1")
    native = jar(tmp_path / "native.jar", {"a/tensorflow.dll": core})
    assert (list(findings(native)), findings(native, helper)) == (["missing-dll"], {})
    ops = jar(tmp_path / "ops.jar", {"c/ops.dll": library(helper=["f"])})
    assert list(findings(native, helper, ops)) == ["missing-dll"]


def test_a_library_behind_an_adapter_fits_any_core_with_its_c_api(app):
    only_2_10 = next(name for name, known in records.symbols().items() if known == {"2.10"})
    builder = ["TF_NewKernelBuilder"]
    folder = app(
        {
            "ops.dll": fake_dll({"oplink_adapter.dll": [KERNEL, only_2_10]}),
            "own.dll": fake_dll({"tensorflow.dll": builder}, code=b"\x90"),
            "oplink_adapter.dll": fake_dll({"tensorflow.dll": builder}, [KERNEL, only_2_10]),
            "tensorflow.dll": fake_dll(exports=builder, version="2.18.0"),
        }
    )
    assert findings(folder) == {}
    app({"tensorflow.dll": fake_dll(version="2.18.0")})
    assert findings(folder)["missing-symbols"]["symbols"] == builder


def test_a_project_names_the_host(app):
    folder = app(
        {"build.gradle": b"implementation 'org.tensorflow:tensorflow-core-platform:0.4.2'"}
    )
    found = findings("--error", "Op type not registered 'RougeL'", "--project", folder)
    assert found["op-not-registered"]["command"][-2:] == ["--host", "tfjava-0.4.2"]


def test_a_core_that_opens_cuda_late(app):
    core = fake_dll(version="2.10.1", code=b"\x0064_112\0").replace(b".text\0\0\0", b".nv_fatb")
    folder = app({"tensorflow.dll": core})
    assert "CUDA 11.x" in findings(folder, "--system", folder)["missing-cuda"]["cause"]
    app({"cudart64_110.dll": fake_dll()})
    assert findings(folder, "--system", folder) == {}


def test_a_dotnet_binding_with_both_layouts_of_strings_calls_the_new_one(app, monkeypatch):
    declared = {"tensorflow": ["TF_StringInit", "TF_StringEncodedSize"]}
    monkeypatch.setattr("oplink.binary.dotnet.is_assembly", lambda _: True)
    monkeypatch.setattr("oplink.binary.dotnet.platform_invokes", lambda *_: declared)
    folder = app({"a.dll": fake_dll(code=b"TF_")})
    assert findings(folder, "--host", "core-2.10.1", "--offline") == {}
    assert list(findings(folder, "--host", "core-2.3.4", "--offline")) == ["missing-entry-point"]


def test_a_binding_with_no_core_in_its_folder(app):
    found = findings(app({"app.exe": fake_dll({"tensorflow.dll": ["TF_StringEncode"]})}))
    assert found["missing-dll"]["command"] == ["oplink", "core", "2.3.4"]


@pytest.mark.parametrize(
    ("data", "code", "words"),
    [
        (library()[:600], "damaged", "truncated"),
        (b"", "wrong-format", "an empty file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "wrong-format", "Git LFS pointer"),
    ],
    ids=["cut", "empty", "lfs"],
)
def test_what_is_no_dll_at_all(app, data, code, words):
    assert words in findings(app({"_ops.so": data, "tensorflow.dll": CORE}))[code]["cause"]


@pytest.mark.parametrize(("version", "expected"), [("1.8.0_402", 1), ("17.0.2", 1), ("18", 0)])
def test_paths_that_an_old_jdk_cannot_pass(app, jdk, monkeypatch, version, expected):
    odd = findings(app({"ops.dll": library()}, "Jürgen"), "--java", jdk(version))
    assert ["-Dfile.encoding=UTF-8" in one["fix"] for one in odd.values()] == [True] * expected
    monkeypatch.chdir(folder := app({"ops.dll": library()}))
    relative = findings("ops.dll", "--java", jdk(version))
    assert [str(folder) in one["fix"] for one in relative.values()] == [True] * expected
    assert findings(folder / "ops.dll", "--java", jdk(version)) == {}


def test_this_machines_processor_is_read_unless_another_is_named(monkeypatch):
    assert cpu.has_avx() in (True, False, None)
    monkeypatch.setattr(cpu, "has_avx", lambda: False)
    (found,) = report("doctor", "--host", "libtensorflow-2.16.2", "--offline")["findings"]
    assert found["command"] == ["oplink", "core", "2.14.1"]
    assert findings("--host", "libtensorflow-2.16.2", "--offline", "--cpu", "Haswell") == {}


def test_the_nearest_core_without_avx_has_the_bindings_entry_points(app):
    def nearest(symbol):
        folder = app({"app.exe": fake_dll({"tensorflow.dll": [symbol]})})
        found = findings(folder / "app.exe", "--host", "core-2.3.4", "--offline", "--cpu", "no-avx")
        return found["no-avx"]["command"][-1]

    assert (nearest("TF_NewGraph"), nearest("TF_StringEncode")) == ("2.5.3", "1.5.0")


def test_the_records_answer_for_a_host_that_is_not_in_the_cache(app):
    only_2_4 = next(name for name, known in records.symbols().items() if known == {"2.4"})
    folder = app({"ops.dll": fake_dll({"tensorflow_cc.dll": [KERNEL, only_2_4]})})
    found = findings(folder, "--host", "tfjava-0.5.0", "--offline")["other-version"]
    assert "built for TensorFlow 2.4," in found["cause"]
    assert "tfjava-0.3.3" in found["fix"]
    assert findings(folder, "--host", "tfjava-0.3.3", "--offline") == {}


def test_a_symbol_that_no_record_knows_is_not_guessed_at(app):
    folder = app({"ops.dll": fake_dll({"tensorflow_cc.dll": [KERNEL, "?Rare@tensorflow@@YAXXZ"]})})
    found = report("doctor", folder, "--host", "tfjava-0.5.0", "--offline")
    assert found["error"]["kind"] == "download"


def test_errors_are_json_too(app):
    folder = app({"notes.txt": b"", "ops.dll": library()})
    for args, words in [
        ((), "nothing to examine"),
        (("--error", " "), "empty"),
        ((folder / "gone",), "does not exist"),
        ((app({"a.txt": b""}, "bare"),), "holds no DLL"),
        (("--core", folder / "ops.dll"), "is an op library"),
        (("--java", folder), "no bin/java.exe"),
        (("--core", folder / "ops.dll", "--host", "tfjava-0.5.0"), "both name the core"),
    ]:
        assert words in report("doctor", *args)["error"]["cause"]


@pytest.mark.parametrize("mode", [[], ["--json"]])
def test_a_name_in_a_file_cannot_drive_the_terminal(app, mode):
    folder = app({"ops.dll": library(**{"\x1b[2J\x9b\nNo problem found.\n": ["f"]})})
    code, output = printed("doctor", folder, *mode)
    assert (code, "[2J" in output) == (1, True)
    assert not set(output) & set("\x1b\x9b")
    assert "No problem found." not in output.splitlines()
