import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_pe import fake_dll
from wheel.wheelfile import WheelFile

from oplink.cache import archives
from oplink.errors import InputError
from oplink.hosts.cores import file_core


def make_zip(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def read_all(path):
    with archives.open_zip(path) as archive:
        return {name: archive.read(name) for name in archives.member_names(archive)}


@pytest.mark.parametrize(
    "name", ["../x.so", "a/../../x.so", "/x.so", "a\\..\\..\\x.so", "C:/x.so", "x.so:s", "a/NUL.so"]
)
def test_escaping_names(tmp_path, name):
    with pytest.raises(InputError, match="escape"):
        read_all(make_zip(tmp_path / "a.zip", {name: b"x"}))


@pytest.mark.parametrize("twin", ["LIB/x.so", "lib/x.so.", "lib/./x.so"])
def test_colliding_names(tmp_path, twin):
    with pytest.raises(InputError, match="one file on Windows"):
        read_all(make_zip(tmp_path / "a.zip", {"lib/x.so": b"x", twin: b"y"}))


def test_an_absurd_size(tmp_path):
    with pytest.raises(InputError, match="absurd 70 MB"):
        read_all(make_zip(tmp_path / "a.zip", {"x.so": bytes(70 << 20)}))


@pytest.mark.parametrize(
    "name", ["a-1-py3-none-any.whl", "a-1-py3-none-any (1).whl", "my-2-py3-none-any.whl", "a.WHL"]
)
def test_a_wheel_of_any_name_is_read_and_must_match_its_record(tmp_path, name):
    with WheelFile(tmp_path / "a-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("a/_x.so", b"original")
    path = (tmp_path / "a-1-py3-none-any.whl").rename(tmp_path / name)
    members = read_all(path)
    assert members["a/_x.so"] == b"original"
    make_zip(path, members | {"a/_x.so": b"replaced"})
    with pytest.raises(InputError, match=r"Hash mismatch for file 'a/_x\.so'"):
        read_all(path)
    with pytest.raises(InputError, match="Hash mismatch"), archives.open_zip(path) as archive:
        archives.extract(archive, "a/_x.so", tmp_path / "x.so")
    with pytest.raises(InputError, match=r"No hash found for file 'a/_y\.so'"):
        read_all(make_zip(path, members | {"a/_y.so": b"added"}))


def test_backslashes_and_unrelated_odd_names(tmp_path):
    members = {
        "native/": b"",
        "native/tensorflow.dll": fake_dll(version="2.3.1"),
        "native/tensorflow.dll:Zone.Identifier": b"[ZoneTransfer]",
        "docs/aux.txt": b"",
        "docs/Index": b"",
        "docs/index": b"",
    }
    path = make_zip(tmp_path / "a.zip", members)
    path.write_bytes(path.read_bytes().replace(b"native/", b"native\\"))
    core = file_core(path)
    assert (list(core.path.parent.iterdir()), core.tensorflow) == ([core.path], "2.3.1")


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_damaged_data_of_each_method(tmp_path, method):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", method) as archive:
        archive.writestr("a", bytes(range(256)) * 9)
    data = (tmp_path / "a.zip").read_bytes()
    (tmp_path / "a.zip").write_bytes(data[:40] + b"\xff" * 20 + data[60:])
    with pytest.raises(InputError, match="damaged"):
        read_all(tmp_path / "a.zip")


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    path = make_zip(tmp_path_factory.mktemp("zip") / "a.zip", {"a/é": b"one" * 50, "b": b"two"})
    return path, path.read_bytes()


@given(st.data())
def test_any_damage_is_read_or_refused_with_the_file_s_name(sample, data):
    path, original = sample
    damaged = bytearray(original)
    places = st.integers(0, len(original) - 1)
    for at, byte in data.draw(st.dictionaries(places, st.integers(0, 255), max_size=4)).items():
        damaged[at] = byte
    path.write_bytes(damaged[: data.draw(st.none() | places)])
    try:
        assert set(read_all(path).values()) <= {b"one" * 50, b"two", b""}
    except InputError as error:
        assert "a.zip" in error.cause


def test_finds_the_64_bit_core_of_a_nupkg_with_its_neighbours(tmp_path):
    members = {
        "runtimes/win-arm/native/tensorflow.dll": fake_dll(machine=0x1C4),
        "runtimes/win-x64/native/tensorflow.dll": fake_dll(version="2.3.1"),
        "runtimes/win-x64/native/libiomp5md.dll": fake_dll(),
        "runtimes/win-x64/native/ucrtbase.dll": fake_dll(),
    }
    core = file_core(make_zip(tmp_path / "redist.nupkg", members))
    assert (core.name, core.tensorflow) == ("tensorflow.dll", "2.3.1")
    assert {path.name for path in core.path.parent.iterdir()} == {core.name, "libiomp5md.dll"}
