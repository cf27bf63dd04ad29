import struct

import pefile
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.fake_pe import BASE, fake_dll

from oplink.binary.pe import Image, open_image
from oplink.binary.pe_edit import only_jumped_through
from oplink.binary.version import core_version
from oplink.errors import InputError

names = st.text("abcXYZ019_?@$", min_size=1, max_size=30)
SAMPLE = fake_dll({"a.dll": ["one", 7]}, ["two"], forwarders={"f": "b.g"}, version="2.4.1")


def imports_of(image):
    return {item.dll: [symbol.name for symbol in item.symbols] for item in image.imports}


def read_everything(data):
    image = Image(data, "x.dll")
    return image.imports, image.exports, image.forwarders, core_version(image)


@given(st.dictionaries(names, st.lists(names, max_size=8), max_size=4), st.sets(names, max_size=20))
def test_reads_back_any_tables(imports, exports):
    image = Image(fake_dll(imports, exports), "x.dll")
    assert imports_of(image) == imports
    assert set(image.exports) == exports
    for name in (*exports, *imports):
        assert image.export(name) == image.exports.get(name)


def test_ordinals_forwarders_and_version():
    image = Image(SAMPLE, "x.dll")
    assert imports_of(image) == {"a.dll": ["one", "#7"]}
    assert image.forwarders == {"f": ("b.dll", "g")}
    assert core_version(image) == "2.4.1"
    assert core_version(Image(fake_dll(exports=["TF_NewGraph"]), "x.dll")) is None


def test_goes_past_each_silent_limit_of_pefile():
    many = [f"symbol{n}" for n in range(9000)] + ["x" * 2000]
    image = Image(fake_dll({"core.dll": many}, many), "x.dll")
    assert imports_of(image) == {"core.dll": many}
    assert set(image.exports) == set(many)


@given(st.integers(0, len(SAMPLE) - 1))
def test_any_truncation_is_refused(size):
    with pytest.raises(InputError):
        read_everything(SAMPLE[:size])


@given(
    st.dictionaries(st.integers(0, len(SAMPLE) - 1), st.integers(0, 255), min_size=1, max_size=12)
)
def test_any_damage_is_read_or_refused_with_the_file_s_name(changes):
    data = bytearray(SAMPLE)
    for offset, byte in changes.items():
        data[offset] = byte
    try:
        read_everything(bytes(data))
    except InputError as error:
        assert "x.dll" in error.cause


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"", "an empty file"),
        (b"<html>404</html>\n", "a text file"),
        (b"\x7fELF".ljust(18, b"\0") + b"\x3e\0", "Linux .ELF. binary for x86-64"),
        (b"\xcf\xfa\xed\xfe\x0c\0\0\x01", "macOS .Mach-O. binary for ARM64"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"),
        (fake_dll(machine=0x14C), "32-bit x86"),
        (fake_dll(machine=0xAA64), "ARM64"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_says_what_a_wrong_file_is(tmp_path, data, words):
    (tmp_path / "x.so").write_bytes(data)
    with pytest.raises(InputError, match=words), open_image(tmp_path / "x.so"):
        pass


@given(st.integers(0, 0x22000))
@pytest.mark.parametrize(("opcode", "harmless"), [(b"\xff\x25", True), (b"\x8b\x05", False)])
def test_finds_a_read_of_a_slot_at_any_distance(opcode, harmless, at):
    data = bytearray(fake_dll({"core.dll": ["f"]}, code=b"\x90" * 0x22010))
    (symbol,) = Image(data, "x").imports[0].symbols
    data[512 + at : 518 + at] = opcode + struct.pack("<i", symbol.slot - (BASE + at + 6))
    assert only_jumped_through(Image(data, "x"), symbol) is harmless


@pytest.mark.real
def test_reads_every_export_of_a_real_core(core_of):
    core = core_of("tfjava-0.5.0")
    with core.open() as image:
        headers = pefile.PE(data=image.data[: image.offset(image.table(0)[0]) + 40], fast_load=True)
        (stated,) = struct.unpack("<I", headers.get_data(image.table(0)[0] + 24, 4))
        assert len(image.exports) == stated == 43510
    assert core.tensorflow == "2.10.1"
