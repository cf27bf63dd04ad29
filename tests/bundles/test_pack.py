import zipfile
from pathlib import Path

import pytest

from oplink import files
from oplink.bundles.pack import Member, record_sums, write_zip
from oplink.cache.store import Cache

THEIRS = Path(__file__).parents[1] / "data/users-SHA256SUMS"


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


def built(folder, name, text=""):
    """Write a file and record it, as a build does. Give its line."""
    (folder / name).write_text(name + text)
    record_sums(folder, {name: files.sha256(folder / name)}, Cache())
    return f"{files.sha256(folder / name)}  {name}".encode()


def test_sums_keep_other_builds_files_and_drop_those_that_are_gone(tmp_path):
    kept, _ = built(tmp_path, "kept.zip"), built(tmp_path, "gone.zip")
    (tmp_path / "gone.zip").unlink()
    new = built(tmp_path, "new.jar")
    assert (tmp_path / "SHA256SUMS").read_bytes().splitlines() == [kept, new]


@pytest.mark.parametrize(
    "saved",
    [
        lambda data: data,
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"QA", b"J\xfcrgen").rstrip(),
    ],
    ids=["clean", "Notepad", "cp1252, no last line end"],
)
def test_a_users_own_sums_keep_every_byte(tmp_path, saved):
    theirs = saved(THEIRS.read_bytes().replace(b"\r\n", b"\n"))
    (tmp_path / "SHA256SUMS").write_bytes(theirs)
    built(tmp_path, "ours.zip")
    ours, end = built(tmp_path, "ours.zip", "again"), b"\r\n" if b"\r" in theirs else b"\n"
    assert (tmp_path / "SHA256SUMS").read_bytes() == theirs.rstrip() + end + ours + end


def test_the_users_line_for_a_rebuilt_file_gets_its_new_hash_where_it_stands(tmp_path):
    (tmp_path / "SHA256SUMS").write_bytes(b"SHA256 (a.zip) = " + b"A" * 64 + b"\n# end\n")
    digest = built(tmp_path, "a.zip")[:64]
    assert (tmp_path / "SHA256SUMS").read_bytes() == b"SHA256 (a.zip) = " + digest + b"\n# end\n"


def test_sums_in_utf_16_are_left_alone_with_a_warning(tmp_path):
    cache, warnings = Cache(), []
    cache.progress.warn = warnings.append
    (tmp_path / "SHA256SUMS").write_bytes(theirs := THEIRS.read_text().encode("utf-16"))
    record_sums(tmp_path, {"a.zip": "0" * 64}, cache)
    assert (tmp_path / "SHA256SUMS").read_bytes() == theirs
    assert "is not UTF-8" in warnings[-1]
