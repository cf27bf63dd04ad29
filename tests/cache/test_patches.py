import difflib
from contextlib import suppress

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from unidiff.patch import PatchSet

from oplink.cache.patches import apply_patch
from oplink.errors import CompileError
from oplink.resources import PATCHES

HEAD = "--- a/f.txt\n+++ b/f.txt\n"
CHANGE = HEAD + "@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
LINES = st.lists(st.sampled_from(["a\n", "b\n", "\n", "-- c\n", "++ d\n", "é\x0c\n", "@@\n"]))


def patched(folder, source, patch):
    (folder / "src").mkdir(exist_ok=True)
    (folder / "src/f.txt").write_bytes(source.encode())
    (folder / "x.patch").write_bytes(patch.encode())
    apply_patch(folder / "x.patch", folder / "src")
    return (folder / "src/f.txt").read_bytes().decode()


@given(old=LINES, new=LINES, context=st.integers(0, 3))
def test_any_diff_turns_old_into_new(tmp_path_factory, old, new, context):
    assume(old != new)
    patch = "".join(difflib.unified_diff(old, new, "a/f.txt", "b/f.txt", n=context))
    assert patched(tmp_path_factory.mktemp("p"), "".join(old), patch) == "".join(new)


@given(start=st.integers(0, len(CHANGE)), length=st.integers(0, 9), junk=st.text("@+-\\ 09,\n"))
def test_a_damaged_patch_applies_or_is_reported(tmp_path_factory, start, length, junk):
    patch = CHANGE[:start] + junk + CHANGE[start + length :]
    with suppress(CompileError):
        assert (
            patched(tmp_path_factory.mktemp("p"), "one\ntwo\nthree\n", patch) != "one\ntwo\nthree\n"
        )


@pytest.mark.parametrize("in_patch", ["\n", "\r\n"])
@pytest.mark.parametrize("in_file", ["\n", "\r\n"])
def test_a_file_keeps_its_line_ends_and_may_have_shifted(tmp_path, in_file, in_patch):
    source = "zero\none\ntwo\nthree\n".replace("\n", in_file)
    assert patched(tmp_path, source, CHANGE.replace("\n", in_patch)) == source.replace("two", "2")


def test_a_last_line_may_lack_its_newline(tmp_path):
    marker = "\\ No newline at end of file\n"
    assert patched(tmp_path, "one", f"{HEAD}@@ -1 +1 @@\n-one\n{marker}+1\n") == "1\n"
    assert patched(tmp_path, "one\n", f"{HEAD}@@ -1 +1 @@\n-one\n+1\n{marker}") == "1"


def test_git_patches_add_and_remove_files(tmp_path):
    (tmp_path / "old").write_bytes(b"x\n")
    (tmp_path / "x.patch").write_text(
        "Subject: a change\n\n"
        "diff --git a/old b/old\ndeleted file mode 100644\nindex 587be6b..0000000\n"
        "--- a/old\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n"
        "diff --git a/d/new b/d/new\nnew file mode 100644\nindex 0000000..975fbec\n"
        "--- /dev/null\n+++ b/d/new\n@@ -0,0 +1 @@\n+y\n-- \n2.39.5\n"
    )
    apply_patch(tmp_path / "x.patch", tmp_path)
    assert not (tmp_path / "old").exists()
    assert (tmp_path / "d/new").read_bytes() == b"y\n"


@pytest.mark.parametrize(
    ("patch", "words"),
    [
        (CHANGE + "@@ -9 +9 @@\n-nine\n+9\n", r"hunk 2 of f.txt \(line 9\).*no line 'nine'"),
        (HEAD + "@@ -2 +2 @@\n-2\n+two\n", "hunk 1 of f.txt.*has that change already"),
        (HEAD + "@@ -1 +1 @@\n-one\n+one\n", "hunk 1 of f.txt.*changes nothing"),
        ("Only words.\n", "changes nothing"),
        (CHANGE.replace("f.txt", "g.txt"), "g.txt is not in the sources"),
        ("--- /dev/null\n+++ b/f.txt\n@@ -0,0 +1 @@\n+y\n", "f.txt exists already"),
        ("--- /dev/null\n+++ b/../out\n@@ -0,0 +1 @@\n+y\n", "not a path such as"),
        (HEAD + "@@ -1,5 +1,5 @@\n one\n", "not a unified diff"),
    ],
)
def test_a_failure_names_patch_file_and_hunk(tmp_path, patch, words):
    with pytest.raises(CompileError, match=f"x.patch.*{words}"):
        patched(tmp_path, "one\ntwo\nthree\n", patch)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("patch", sorted(PATCHES.rglob("*.patch")), ids=lambda path: path.name)
def test_no_line_of_a_shipped_patch_falls_outside_its_hunks(patch):
    text = patch.read_text("utf-8")
    added = [line for line in text.splitlines() if line.startswith("+") and line[:3] != "+++"]
    assert PatchSet(text).added == len(added) > 0
