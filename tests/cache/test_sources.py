import io
import tarfile
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oplink.cache import sources
from oplink.errors import InputError

COMMIT = "ab" * 20


def tar(folder, members, comment=None):
    """Bytes are a file's contents, and text is a link's target."""
    path = folder / "src.tar.gz"
    with tarfile.open(path, "w:gz", pax_headers={"comment": comment} if comment else {}) as archive:
        for name, data in members.items():
            entry = tarfile.TarInfo(name)
            if isinstance(data, str):
                entry.type, entry.linkname = tarfile.SYMTYPE, data
                archive.addfile(entry)
            else:
                entry.size = len(data)
                archive.addfile(entry, io.BytesIO(data))
    return path


def zipped(folder, members, comment=None):
    with zipfile.ZipFile(folder / "src.zip", "w") as archive:
        archive.comment = (comment or "").encode()
        for name, data in members.items():
            archive.writestr(name, data)
    return folder / "src.zip"


def contents(folder):
    found = filter(lambda path: path.is_file(), folder.rglob("*"))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


def unpacked(path, keep=("*",), commit=None):
    sources.unpack(path, path.parent / "out", keep, commit)
    return contents(path.parent / "out")


@pytest.mark.parametrize("pack", [tar, zipped])
class TestEitherFormat:
    def test_one_top_folder_is_dropped(self, tmp_path, pack):
        path = pack(tmp_path, {"p-1/a": b"1", "p-1/d/b": b"2"})
        assert unpacked(path) == {"a": b"1", "d/b": b"2"}

    def test_several_top_folders_stay(self, tmp_path, pack):
        members = {"a": b"1", "d/b": b"2"}
        assert unpacked(pack(tmp_path, members)) == members

    def test_keep_chooses_and_must_match(self, tmp_path, pack):
        path = pack(tmp_path, {"p/a": b"1", "p/d/e/b": b"2"})
        assert unpacked(path, ["d/*"]) == {"d/e/b": b"2"}
        with pytest.raises(InputError, match="no file that matches 'x/"):
            unpacked(path, ["d/*", "x/*"])

    def test_the_commit_must_be_the_archives(self, tmp_path, pack):
        path = pack(tmp_path, {"p/a": b"1"}, COMMIT)
        assert unpacked(path, commit=COMMIT) == {"a": b"1"}
        with pytest.raises(InputError, match="not git's archive of the commit"):
            unpacked(path, commit="cd" * 20)

    @pytest.mark.parametrize("name", ["../x", "p/../../x", "C:/x", "p/A", "p/a/b"])
    def test_escapes_and_collisions_are_refused(self, tmp_path, pack, name):
        with pytest.raises(InputError, match=r"escape|one file on Windows|a file and a folder"):
            unpacked(pack(tmp_path, {"p/a": b"1", name: b"2"}))
        assert not (tmp_path / "out").exists()


def test_a_link_becomes_a_copy_only_of_a_file_in_the_archive(tmp_path):
    (tmp_path / "private").write_bytes(b"private")
    members = {"p/d/in": "../a", "p/a": b"1", "p/out": str(tmp_path / "private"), "p/up": ".."}
    assert unpacked(tar(tmp_path, members)) == {"a": b"1", "d/in": b"1"}


@given(at=st.integers(0, 400), byte=st.none() | st.integers(0, 255))
def test_damage_is_harmless_or_reported(tmp_path_factory, at, byte):
    members = {"a": bytes(range(256)), "b": b"2"}
    path = tar(tmp_path_factory.mktemp("t"), members)
    data = path.read_bytes()
    path.write_bytes(data[:at] if byte is None else data[:at] + bytes([byte]) + data[at + 1 :])
    with suppress(InputError):
        assert unpacked(path) == members


def test_a_copy_leaves_out_hidden_files_and_the_output(tmp_path):
    for name in ("op.cc", "d/op.h", ".bazelrc", ".env", ".git/HEAD", "dist/op.zip"):
        (tmp_path / "op" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "op" / name).write_bytes(b"")
    sources.copy(tmp_path / "op", tmp_path / "copy", skip=[tmp_path / "op/dist"])
    assert set(contents(tmp_path / "copy")) == {"op.cc", "d/op.h", ".bazelrc"}
