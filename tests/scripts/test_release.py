import json
import zipfile

import pytest
import release
from msgspec.structs import replace

from oplink import files
from oplink.catalog.hosts import PLATFORMS, WINDOWS
from oplink.catalog.lookup import host
from oplink.cli.main import invoke
from oplink.errors import InputError, RunError, UsageError
from oplink.pipeline.listing import entries
from oplink.pipeline.packages import obstacle

CATALOG = {entry.name: entry for entry in entries()}
KNOWN = replace(CATALOG["tensorflow-text-2.4.3-tfjava-0.3.3-windows-x86_64"], status="run-checked")
NEW = replace(CATALOG["tensorflow-text-2.4.3-tfjava-0.3.3-linux-x86_64"], status="never built")


def finish(artifacts, entry, shared=b"loader", verified=True):
    """Leave what the target's two jobs would."""
    contents = {f"{entry.name}.zip": entry.name.encode(), "loader.jar": shared}
    built = artifacts / f"target-{entry.name}"
    for name, data in contents.items():
        files.write_whole(built / name, data)
    if verified:
        sums = "".join(f"{files.sha256(built / name)}  {name}\n" for name in contents)
        files.write_whole(artifacts / f"{built.name}-verified/SHA256SUMS", sums.encode())
    return built


def test_the_plan_has_a_job_for_every_target_that_fits(tmp_path):
    output = tmp_path / "output"
    assert invoke(release.command, ["plan", "--output", str(output)]) == 0
    (line,) = output.read_text().splitlines()
    jobs = [job for batch in json.loads(line.removeprefix("batches=")) for job in batch["jobs"]]
    fitting = [name for name, entry in CATALOG.items() if entry.status != "does not fit"]
    assert sorted(job["name"] for job in jobs) == sorted(fitting)


def test_each_job_suits_its_target():
    assert set(release.RUNNERS) == set(PLATFORMS)
    for entry in CATALOG.values():
        job = release.job(entry)
        words = job.build.split()
        assert words[1] == {"ops": "build-windows", "core": "core"}[entry.kind]
        assert (job.runner == "windows-2022") == (entry.platform == WINDOWS)
        assert ("--complete" in words) == (entry.platform == WINDOWS and entry.kind == "ops")
        for wanted in words[words.index("--format") + 1].split(","):
            assert obstacle(wanted, host(entry.host), entry.platform) is None


@pytest.mark.parametrize(
    ("status", "optional", "must_run"),
    [
        ("never built", True, True),
        ("run-checked", False, True),
        ("link-checked, not run", False, True),
        ("loaded, not run", False, False),
    ],
)
def test_the_status_decides_what_is_asked_of_a_job(status, optional, must_run):
    job = release.job(replace(KNOWN, status=status))
    assert (job.optional, "--require-run" in job.verify) == (optional, must_run)


def test_a_target_that_does_not_fit_is_skipped():
    misfit = replace(NEW, status="does not fit")
    assert release.chosen([KNOWN, misfit], "core-* tensorflow-text-*") == [KNOWN]
    with pytest.raises(UsageError, match="No target matches"):
        release.chosen([KNOWN, misfit], "*linux*")


def test_no_matrix_outgrows_githubs_limit():
    many = [replace(KNOWN, name=f"target{number}") for number in range(600)]
    assert [len(batch.jobs) for batch in release.batches([*many, NEW])] == [256, 256, 88, 1]


def test_a_never_built_target_is_published_only_once_verified(tmp_path):
    finish(tmp_path, KNOWN)
    finish(tmp_path, NEW, verified=False)
    published, failed = release.gather([KNOWN, NEW], tmp_path)
    assert (list(published), list(failed)) == ([KNOWN], [NEW])
    finish(tmp_path, NEW)
    assert list(release.gather([KNOWN, NEW], tmp_path)[0]) == [KNOWN, NEW]


def test_a_known_target_that_failed_stops_the_release(tmp_path):
    finish(tmp_path, KNOWN, verified=False)
    finish(tmp_path, NEW)
    with pytest.raises(RunError, match=f"{KNOWN.name}: it was not built, or did not pass"):
        release.gather([KNOWN, NEW], tmp_path)


def test_an_empty_release_is_refused(tmp_path):
    with pytest.raises(RunError, match="no target passed"):
        release.gather([NEW], tmp_path)


def test_only_the_verified_bytes_are_published(tmp_path):
    built = finish(tmp_path, KNOWN)
    (built / "stray.txt").write_text("not in the receipt")
    published, _ = release.gather([KNOWN], tmp_path)
    assert {path.name for path in published[KNOWN]} == {f"{KNOWN.name}.zip", "loader.jar"}
    (built / "loader.jar").write_bytes(b"built again")
    with pytest.raises(RunError, match=r"loader\.jar is not the file that was verified"):
        release.gather([KNOWN], tmp_path)


def test_copies_of_a_shared_file_must_agree(tmp_path):
    finish(tmp_path, KNOWN)
    finish(tmp_path, NEW, shared=b"another loader")
    assert "different loader.jar" in release.gather([NEW, KNOWN], tmp_path)[1][NEW]
    with pytest.raises(RunError, match=r"different loader\.jar"):
        release.gather([KNOWN, replace(NEW, status="run-checked")], tmp_path)


def test_too_many_files_are_refused_before_any_upload(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "MOST_ASSETS", 3)
    finish(tmp_path, KNOWN)
    with pytest.raises(InputError, match="too many"):
        release.gather([KNOWN], tmp_path)


def test_a_failed_collection_leaves_no_folder_and_an_old_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "listed", lambda: [KNOWN])
    built = finish(tmp_path, KNOWN)
    assert not zipfile.is_zipfile(built / f"{KNOWN.name}.zip")
    collect = ["collect", str(tmp_path), "--out"]
    assert invoke(release.command, [*collect, str(tmp_path / "out")]) == InputError.exit_code
    assert not (tmp_path / "out").exists()
    assert invoke(release.command, [*collect, str(built)]) == UsageError.exit_code
    assert (built / "loader.jar").exists()
