"""A kept core must be the one that a new cache would give."""

import shutil
import zipfile

import pytest
from support.fake_pe import fake_dll

from oplink import files
from oplink.cache.store import Cache
from oplink.catalog.pin import Pin
from oplink.hosts.cut_core import STUB_FILE, cut_core
from oplink.toolchains import zig


@pytest.fixture
def stub_in(tmp_path):
    """A cache's folder -> the stand-in for Python beside the core that is cut there."""
    wheel = tmp_path / "tensorflow.zip"
    with zipfile.ZipFile(wheel, "w") as archive:
        core = fake_dll({"python311.dll": ["Py_IsInitialized", "PyDict_New"]}, version="2.10.1")
        archive.writestr("tensorflow/python/_pywrap_tensorflow_internal.pyd", core)
    pin = Pin(url=f"https://example.invalid/{wheel.name}", sha256=files.sha256(wheel))

    def cut(folder):
        cache = Cache(tmp_path / folder, offline=True)
        files.write_whole(cache.path_of(pin), wheel.read_bytes())
        return cut_core(pin, cache).path.with_name(STUB_FILE).read_bytes()

    return cut


def test_a_changed_header_reaches_a_kept_core(stub_in, tmp_path, monkeypatch):
    before = stub_in("kept")
    native = shutil.copytree(zig.NATIVE, tmp_path / "native")
    with (native / "win32.h").open("a", encoding="utf-8") as header:
        header.write("__declspec(dllexport) int added(void) { return 1; }\n")
    monkeypatch.setattr(zig, "NATIVE", native)
    assert before != stub_in("kept") == stub_in("new")


def test_a_changed_flag_reaches_a_kept_core(stub_in, monkeypatch):
    before = stub_in("kept")
    monkeypatch.setattr(zig, "COMPILE_FLAGS", (*zig.COMPILE_FLAGS, "-O0"))
    assert before != stub_in("kept") == stub_in("new")
