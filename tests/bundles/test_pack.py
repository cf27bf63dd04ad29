import zipfile

import pytest

from oplink import files
from oplink.bundles.pack import Member, update_sums, write_zip


def test_a_zip_depends_on_its_contents_and_not_on_where_they_were(tmp_path):
    data = b"data" * 1000
    (tmp_path / "file").write_bytes(data)
    write_zip(tmp_path / "bytes.zip", {"a": data})
    write_zip(tmp_path / "path.zip", {"a": tmp_path / "file"})
    with zipfile.ZipFile(tmp_path / "bytes.zip") as archive:
        assert archive.getinfo("a").date_time == (1980, 1, 1, 0, 0, 0)
        write_zip(tmp_path / "member.zip", {"a": Member(archive, "a")})
    assert len({path.read_bytes() for path in tmp_path.glob("*.zip")}) == 1


def test_a_failure_leaves_the_old_zip_and_nothing_else(tmp_path):
    path = tmp_path / "a.zip"
    path.write_bytes(b"old")
    with pytest.raises(FileNotFoundError):
        write_zip(path, {"a": b"new", "b": tmp_path / "absent"})
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_sums_keep_other_builds_files_and_drop_those_that_are_gone(tmp_path):
    kept, gone, new = (tmp_path / name for name in ("kept.zip", "gone.zip", "new.jar"))
    for path in (kept, gone, new):
        path.write_text(path.name)
    update_sums(tmp_path, {path.name: files.sha256(path) for path in (kept, gone)})
    gone.unlink()
    update_sums(tmp_path, {new.name: files.sha256(new)})
    lines = [f"{files.sha256(path)}  {path.name}" for path in (kept, new)]
    assert (tmp_path / "SHA256SUMS").read_text().splitlines() == lines
