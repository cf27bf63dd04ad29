"""The publisher and the real `gh`, against a stand-in for GitHub."""

import hashlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from releasing import publish
from releasing.publish import Failure, Setback
from support import github as stand_in

from oplink import files

pytestmark = pytest.mark.real


@pytest.fixture
def server(tmp_path, monkeypatch):
    with stand_in.serving() as server:
        server.waits, server.artifacts = [], tmp_path / "artifacts"
        monkeypatch.setattr(publish, "time", SimpleNamespace(sleep=server.waits.append))
        for name, value in (server.env | {"GH_CONFIG_DIR": str(tmp_path / "gh")}).items():
            monkeypatch.setenv(name, value)
        yield server


def collected(tmp_path, bundles=2, text="bundle"):
    """What `collect` and the build jobs leave. Give every file that is to be published."""
    contents = {f"b{number}.zip": f"{text} {number}".encode() for number in range(bundles)}
    for name, data in contents.items():
        files.write_whole(tmp_path / "artifacts" / f"target-{name[:-4]}" / name, data)
    local = {"maven-repository.zip": b"maven"}
    sums = (f"{hashlib.sha256(data).hexdigest()}  {n}\n" for n, data in (contents | local).items())
    local |= {"SHA256SUMS": "".join(sums).encode(), "provenance.sigstore.json": b"{}"}
    for name, data in local.items():
        files.write_whole(tmp_path / "release/assets" / name, data)
    (tmp_path / "release/notes.md").write_text("[Windows](./b0.zip)")
    return contents | local


def run(server):
    job = publish.Publication(stand_in.WEB, stand_in.REPOSITORY, "v1", "c0ffee")
    publish.persist(lambda: job.publish(server.artifacts.with_name("release"), stand_in.RUN))


@pytest.mark.parametrize("tags", [{}, {"v1": ["c0ffee"], "v1.1": "0ther"}], ids=str)
def test_a_release_is_public_only_once_it_is_whole(server, tmp_path, tags):
    wanted, server.tags = collected(tmp_path), tags
    run(server)
    (release,) = server.releases
    assert (release["draft"], release["target_commitish"]) == (False, "c0ffee")
    assert release["body"] == f"[Windows]({stand_in.WEB}/owner/name/releases/download/v1/b0.zip)"
    assert (server.public_with, server.waits) == (wanted, [2] * len(wanted))


@pytest.mark.parametrize("target", ["0ther", [["0ther"]]], ids=str)
def test_a_tag_of_another_commit_is_refused_before_any_write(server, tmp_path, target):
    collected(tmp_path)
    server.tags = {"v1.1": "c0ffee", "v1": target}
    with pytest.raises(Failure, match="v1 names the commit 0ther, and this run builds c0ffee"):
        run(server)
    assert server.writes == 0


def test_a_tag_that_is_pushed_during_the_uploads_keeps_the_release_a_draft(server, tmp_path):
    collected(tmp_path)
    publish.time.sleep = lambda _: server.tags.update(v1="0ther")
    with pytest.raises(Failure, match="names the commit 0ther"):
        run(server)
    assert (server.releases[0]["draft"], server.public_with) == (True, None)


@pytest.mark.parametrize(
    "mishaps", [{1: "lost"}, {2: "damaged"}, {3: "lost"}, {3: 403}, {7: "lost"}], ids=str
)
def test_any_write_may_fail(server, tmp_path, mishaps):
    wanted, server.mishaps = collected(tmp_path), dict(mishaps)
    run(server)
    assert (server.mishaps, len(server.releases), server.public_with) == ({}, 1, wanted)


def test_a_second_run_brings_a_draft_up_to_date_and_a_third_changes_nothing(
    server, tmp_path, monkeypatch
):
    collected(tmp_path, bundles=3)
    monkeypatch.setattr(publish, "WAITS", ())
    server.mishaps = {8: 403}
    with pytest.raises(Setback, match="HTTP 403"):
        run(server)
    (kept,) = (n for n, (_, data) in server.assets.items() if data == b"maven")
    wanted = collected(tmp_path, bundles=2, text="rebuilt")
    run(server)
    assert (server.public_with, kept in server.assets) == (wanted, True)

    writes = server.writes
    (tmp_path / "release/assets/provenance.sigstore.json").write_text("signed again")
    run(server)
    collected(tmp_path, text="built once more")
    with pytest.raises(Failure, match=r"published with other files: SHA256SUMS, b0\.zip"):
        run(server)
    assert server.writes == writes


def test_only_the_verified_bytes_are_published(server, tmp_path):
    collected(tmp_path)
    (tmp_path / "artifacts/target-b1/b1.zip").write_text("built again")
    with pytest.raises(Failure, match=r"b1\.zip is not the file that was verified"):
        run(server)
    files.remove_tree(tmp_path / "artifacts/target-b1")
    with pytest.raises(Failure, match="no artifact"):
        run(server)
    assert (server.public_with, "b1.zip" in server.files()) == (None, False)


def test_it_needs_no_package_and_a_refusal_is_final_and_shows_no_token(server, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "wrong-token")
    args = [f"--web={stand_in.WEB}", f"--repository={stand_in.REPOSITORY}", "--tag=x", "--commit=x"]
    result = subprocess.run(
        [sys.executable, "-S", "-m", "releasing.publish", *args],
        cwd=Path(publish.__file__).parents[1],
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stdout) == (1, "")
    assert "Bad credentials" in result.stderr and "wrong-token" not in result.stderr
