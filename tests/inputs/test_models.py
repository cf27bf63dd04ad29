import gzip
import io
import shutil
import tarfile
import zipfile

import pytest
from support.models import graph_def, saved_model, synthetic_model

from oplink.errors import InputError
from oplink.inputs.models import read_model, unpack

MODEL = saved_model((["serve"], graph_def(["Const", "Relu"])))
TEXT = 'node {\n  name: "a"  # Größe\n  op: "Const"\n}\nnode { name: "b" op: "Relu" }\n'


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def tarred(members):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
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
