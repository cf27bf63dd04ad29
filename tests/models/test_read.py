import gzip
import io
import random
import shutil
import tarfile
import tracemalloc
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.models import graph_def, saved_model, synthetic_model

from oplink.cache import tars
from oplink.errors import InputError
from oplink.models.read import read_model, unpack

MODEL = saved_model((["serve"], graph_def(["Const", "Relu"])))
TEXT = 'node {\n  name: "a"  # Größe\n  op: "Const"\n}\nnode { name: "b" op: "Relu" }\n'


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members, mode="w:gz", **options):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode, **options) as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return data.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        pytest.param(MODEL, id="saved model"),
        pytest.param(graph_def(["Const", "Relu"]), id="frozen"),
        pytest.param(tarred({"./saved_model.pb": MODEL, "./assets/a": b"a"}), id="hub"),
        pytest.param(tarred({"saved_model.pb": MODEL}, "w"), id="tar"),
        pytest.param(tarred({"saved_model.pb": MODEL}, "w:xz"), id="xz"),
        pytest.param(tarred({"saved_model.pb": MODEL}, "w:bz2"), id="bzip2"),
        pytest.param(zipped({"m\\saved_model.pb": MODEL, "m\\12:30.log": ""}), id="windows zip"),
        pytest.param(zipped({"m/saved_model.pb": MODEL}), id="zip"),
        pytest.param(TEXT.encode(), id="text"),
        pytest.param(TEXT.encode("cp1252"), id="ansi"),
        pytest.param(TEXT.replace("\n", "\r").encode("utf-8-sig"), id="bom and cr"),
        pytest.param(TEXT.replace("\n", "\r\n").encode("utf-16"), id="powershell"),
    ],
)
def test_every_form_is_known_by_its_contents(tmp_path, data):
    (tmp_path / "model").write_bytes(data)
    assert read_model(tmp_path / "model").graph.ops == {"Const": 1, "Relu": 1}


@pytest.mark.parametrize(
    ("data", "cause", "fix"),
    [
        (b"\x89HDF\r\n\x1a\n" + bytes(99), "Keras HDF5", "model.export"),
        (zipped({"config.json": "{}", "model.weights.h5": ""}), ".keras", "model.export"),
        (b"\x1c\0\0\0TFL3" + bytes(99), "TensorFlow Lite", "converted from"),
        (b"\x08\x07\x12\x07pytorch\x1a\x031.9\x3a\x00", "an ONNX model", "converted from"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer", "git lfs pull"),
        (b"", "is empty", "again"),
        (MODEL[:-3], "cut short", "again"),
        (TEXT.encode()[:-4], "cut short", "again"),
        (tarred({"saved_model.pb": MODEL})[:-40], "cut short", "again"),
        (zipped({"saved_model.pb": MODEL})[:-9], "truncated", "again"),
        (gzip.compress(MODEL), "not a tar archive", "unpack it"),
        (b"<!DOCTYPE html><p>Sign in", "web page", "Download"),
        (b'item { id: 1 name: "cat" }', "holds no graph", "SavedModel folder"),
        (zipped({"a/saved_model.pb": MODEL, "b/saved_model.pb": MODEL}), "several", "give one"),
        (tarred({"../saved_model.pb": MODEL}), "would escape", "trust"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_model_is_named(tmp_path, data, cause, fix):
    (tmp_path / "model").write_bytes(data)
    with pytest.raises(InputError) as raised:
        read_model(tmp_path / "model")
    assert cause in raised.value.cause
    assert fix in raised.value.fix


def test_a_folder_above_or_below_names_the_right_one(tmp_path):
    model = synthetic_model(tmp_path / "export" / "1", 10)
    (model / "variables").mkdir()
    for wrong in (model.parent, model / "variables"):
        with pytest.raises(InputError) as raised:
            read_model(wrong)
        assert raised.value.fix.endswith(str(model))


@pytest.mark.parametrize("form", ["zip", "gztar"])
def test_an_archive_unpacks_to_its_model(tmp_path, form):
    model = synthetic_model(tmp_path / "in" / "m", 10)
    (model / "vocabulary.txt").write_text("a")
    archive = shutil.make_archive(tmp_path / "packed", form, model.parent)
    folder = unpack(read_model(tmp_path / archive), tmp_path / "out")
    assert sorted(path.name for path in folder.iterdir()) == ["saved_model.pb", "vocabulary.txt"]


def test_unpacking_refuses_a_member_that_escapes(tmp_path):
    (tmp_path / "m.tar.gz").write_bytes(tarred({"saved_model.pb": MODEL, "../out.txt": b"x"}))
    with pytest.raises(InputError, match="escape"):
        unpack(read_model(tmp_path / "m.tar.gz"), tmp_path / "to")
    assert not (tmp_path / "out.txt").exists()


def test_unpacking_passes_over_what_windows_cannot_name(tmp_path):
    members = {"m/saved_model.pb": MODEL, "m/saved_model.pb:Zone.Identifier": b""}
    for number, data in enumerate([tarred(members), zipped(members)]):
        (tmp_path / "model").write_bytes(data)
        folder = unpack(read_model(tmp_path / "model"), tmp_path / str(number))
        assert [path.name for path in folder.iterdir()] == ["saved_model.pb"]


def test_a_bad_checksum_is_not_read_in_silence(tmp_path):
    stored = tarred({"saved_model.pb": MODEL}, compresslevel=0)
    (tmp_path / "m.tar.gz").write_bytes(stored.replace(b"Relu", b"Selu"))
    with pytest.raises(InputError, match="CRC check failed"):
        read_model(tmp_path / "m.tar.gz")


def test_a_damaged_header_is_not_taken_for_the_end(tmp_path):
    data = tarred({"saved_model.pb": MODEL, "assets/words": b"a"}, "w")
    (tmp_path / "m.tar").write_bytes(data.replace(b"words", b"birds"))
    with pytest.raises(InputError, match="a header is damaged"):
        read_model(tmp_path / "m.tar")


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "model.tar"


PACKED = {mode: tarred({"saved_model.pb": MODEL}, mode) for mode in ("w:gz", "w:xz", "w:bz2")}


@given(st.sampled_from(sorted(PACKED)), st.integers(6, 300), st.integers(1, 255))
def test_any_damage_to_a_compressed_tar_is_harmless_or_refused(scratch, mode, place, flip):
    data = bytearray(PACKED[mode])
    data[place % len(data)] ^= flip
    scratch.write_bytes(data)
    try:
        assert read_model(scratch).data == MODEL
    except InputError as error:
        assert "model.tar" in error.cause


def header(name, size, kind=tarfile.REGTYPE):
    entry = tarfile.TarInfo(name)
    entry.size, entry.type = size, kind
    return entry.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (header("variables/data", 20 << 30), "absurd 20480 MB"),
        (header("saved_model.pb", 100 << 20), "absurd 100 MB"),
    ],
    ids=["side member", "graph"],
)
def test_a_flood_is_refused_from_its_header(tmp_path, start, words):
    """None of the promised data follows, so inflating it would give another error."""
    (tmp_path / "m.tar.gz").write_bytes(gzip.compress(start + random.Random(0).randbytes(1 << 20)))
    with pytest.raises(InputError, match=words):
        read_model(tmp_path / "m.tar.gz")


def test_only_one_of_many_graphs_is_held(tmp_path):
    graphs = {f"{number}/saved_model.pb": bytes(1 << 20) for number in range(60)}
    (tmp_path / "m.tar.gz").write_bytes(tarred(graphs, compresslevel=1))
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="several models"):
            read_model(tmp_path / "m.tar.gz")
        assert tracemalloc.get_traced_memory()[1] < 10 << 20
    finally:
        tracemalloc.stop()


def test_too_many_members(tmp_path, monkeypatch):
    monkeypatch.setattr(tars, "MOST_MEMBERS", 2)
    (tmp_path / "m.tar.gz").write_bytes(tarred(dict.fromkeys("abc", b"")))
    with pytest.raises(InputError, match="more than 2 members"):
        read_model(tmp_path / "m.tar.gz")
