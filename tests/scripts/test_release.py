import json
import re
import zipfile
from contextlib import nullcontext

import pytest
import release
from msgspec.structs import replace
from releasing import collect, plan
from support import bundles

from oplink import files
from oplink.bundles import manifest as manifests
from oplink.bundles.listing import entries
from oplink.catalog.hosts import PLATFORMS, WINDOWS, minor
from oplink.catalog.lookup import host
from oplink.catalog.provenance import PYTHON_EXTENSION, Omission
from oplink.cli.main import invoke
from oplink.errors import InputError, RunError, UsageError
from oplink.packages.dotnet import nupkg
from oplink.packages.formats import obstacle
from oplink.packages.java import jar
from oplink.packages.java.pom import pom
from oplink.packages.python.repack import TAG, wheel_version

NUMBER = "123456789"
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


def planned(folder, *args):
    output = folder / "output"
    assert invoke(release.command, ["plan", *args, "--output", str(output)]) == 0
    line = output.read_text().splitlines()[-1]
    jobs = [job for batch in json.loads(line.removeprefix("batches=")) for job in batch["jobs"]]
    return {CATALOG[job["name"]]: job for job in jobs}


def test_every_target_that_fits_can_be_asked_for(tmp_path):
    fitting = {entry for entry in CATALOG.values() if entry.status != "does not fit"}
    assert set(planned(tmp_path, "--only", "*")) == fitting


def test_a_release_has_one_target_for_each_need_and_at_most_150_files(tmp_path):
    def need(entry):
        return entry.recipe, entry.host_kind, minor(entry.tensorflow), entry.platform

    chosen = list(planned(tmp_path))
    every = list(planned(tmp_path, "--only", "*"))
    later = [e for e in every if "adapter" in e.route or e.route == "guest"]
    small_wheels = [e for e in later if (e.host_kind, e.route) == ("python", "adapter")]
    others = [e for e in later if e.recipe != "tensorflow-text" and e not in small_wheels]
    newest = ("tfjava-1.1.0", "core-2.22.0", "python-2.22")
    left_to_users = [e for e in others if e.host not in newest]
    assert sorted(map(need, chosen)) == sorted({need(e) for e in every if e not in left_to_users})
    for recipe in ("tensorflow-addons", "tensorflow-contrib"):
        hosts = {e.host for e in chosen if e in others and e.recipe == recipe}
        assert hosts == {"tfjava-1.1.0", "core-2.22.0"}
    assert collect.most_files(chosen) <= 150
    names = {entry.name for entry in chosen}
    assert KNOWN.name in names  # the newest of three versions, on the newest of four hosts
    assert f"tensorflow-text-2.10.0-tfjava-0.5.0-{WINDOWS}" in names
    with_wheels = {(e.recipe, e.host) for e in chosen if release.formats(e) == "zip,wheel"}
    first = {"tensorflow-text": 11, "tensorflow-addons": 15, "tensorflow-io": 22}
    assert with_wheels == {(r, f"python-2.{n}") for r in first for n in range(first[r], 23)}


def test_ci_takes_each_path_once_and_can_fail(tmp_path):
    jobs = planned(tmp_path, "--set", "paths", "--required")
    assert {(job["runner"], job["optional"]) for job in jobs.values()} == {("windows-2022", False)}
    paths = [
        "core" if e.kind == "core" else "redirect" if e.host_kind == "tfjava-legacy" else e.route
        for e in jobs
    ]
    assert sorted(paths) == sorted(["core", "redirect", *{e.route for e in CATALOG.values()}])


def test_the_never_built_set_is_those_of_windows():
    windows = replace(KNOWN, status="never built")
    assert plan.never_built([KNOWN, NEW, windows]) == [windows]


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
    ("status", "route", "ran_on", "blocks"),
    [
        ("run-checked", "wheel", "wine", True),
        ("run-checked", "source", "native", True),
        ("run-checked", "source", "wine", False),
        ("never built", "wheel", None, False),
        ("link-checked, not run", "wheel", None, False),
        ("loaded, not run", "wheel", "wine", False),
    ],
)
def test_only_what_has_run_can_block_and_everything_must_run(
    status, route, ran_on, blocks, tmp_path
):
    entry = replace(KNOWN, name="other", status=status, route=route, ran_on=ran_on)
    job = release.job(entry)
    assert (job.optional, "--require-run" in job.verify) == (not blocks, True)
    finish(tmp_path, KNOWN)
    with pytest.raises(RunError) if blocks else nullcontext():
        assert list(release.gather([KNOWN, entry], tmp_path)[1]) == [entry]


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
    monkeypatch.setattr(collect, "MOST_ASSETS", 3)
    finish(tmp_path, KNOWN)
    with pytest.raises(InputError, match="too many"):
        release.gather([KNOWN], tmp_path)


def test_a_failed_collection_leaves_no_folder_and_an_old_one_is_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(release, "listed", lambda: [KNOWN])
    built = finish(tmp_path, KNOWN)
    assert not zipfile.is_zipfile(built / f"{KNOWN.name}.zip")
    args = ["collect", str(tmp_path), "--out"]
    assert invoke(release.command, [*args, str(tmp_path / "out")]) == InputError.exit_code
    assert not (tmp_path / "out").exists()
    assert invoke(release.command, [*args, str(built)]) == UsageError.exit_code
    assert (built / "loader.jar").exists()


def receipt(artifacts, entry, left_out=()):
    """What the verify job leaves of a made-up bundle: its sums, its manifest and its packages."""
    folder = artifacts / f"target-{entry.name}-verified"
    fields = {name: getattr(entry, name) for name in ("name", "kind", "recipe", "version")}
    made = bundles.made_up(folder, entry.host, entry.host_kind, entry.platform, **fields)
    manifest = replace(made.manifest, left_out=left_out)
    java = jar.artifact_of(manifest, "oplink", NUMBER)
    dotnet = f"{nupkg.package_id(manifest)}.{nupkg.package_version(entry.version, NUMBER)}"
    packages = {
        "jar": [java.file_name("jar"), java.file_name("pom")],
        "nupkg": [f"{dotnet}.nupkg"],
        "wheel": [f"{entry.recipe.replace('-', '_')}-{wheel_version(manifest, NUMBER)}-{TAG}.whl"],
    }
    for name in packages.get(release.formats(entry).removeprefix("zip,"), ()):
        (folder / name).write_bytes(pom(java, "", "", None))
    sums = "".join(f"{files.sha256(path)}  {path.name}\n" for path in folder.iterdir())
    files.write_whole(folder / "SHA256SUMS", sums.encode())
    files.write_whole(folder / "manifest.json", manifests.encode(manifest))
    made.path.unlink()
    return folder


def test_a_whole_release_is_collected_from_the_receipts_alone(tmp_path):
    chosen, out = list(planned(tmp_path)), tmp_path / "out"
    failed = next(entry for entry in chosen if entry.platform == "macosx-arm64")
    python, real = Omission("pybinds", PYTHON_EXTENSION), Omission("tpu_ops", "it does harm")
    for entry in chosen:
        if entry != failed:
            receipt(tmp_path, entry, (python, real) if entry == KNOWN else (python,))
    assert invoke(release.command, ["collect", str(tmp_path), "--out", str(out)]) == 0

    listed = (out / "assets/SHA256SUMS").read_text().split()[1::2]
    zips = [f"{entry.name}.zip" for entry in chosen if entry != failed]
    assert listed == sorted([*zips, collect.MAVEN, collect.NUGET, collect.WHEELS])
    with zipfile.ZipFile(out / "assets" / collect.MAVEN) as archive:
        names = archive.namelist()
    text = "tensorflow-text-tfjava-0.3.3-windows"
    assert f"maven/oplink/{text}/2.4.3-{NUMBER}/{text}-2.4.3-{NUMBER}.jar.sha1" in names
    assert f"maven/oplink/{text}/maven-metadata.xml" in names
    with zipfile.ZipFile(out / "assets" / collect.NUGET) as archive:
        assert f"nuget/oplink.core.2.10.1.{NUMBER}.nupkg" in archive.namelist()
    with zipfile.ZipFile(out / "assets" / collect.WHEELS) as archive:
        wheel = f"tensorflow_text-2.22.0+oplink.{NUMBER}-py3-none-win_amd64.whl"
        assert f"wheels/{wheel}" in archive.namelist()

    notes = (out / "notes.md").read_text()
    assert notes.startswith("## You have this, download that")
    assert sorted(re.findall(r"\]\(\./(.+?)\)", notes)) == listed
    rows = re.findall(r"(?m)^\| (?!You have|---)(.+?) \| (.+?) \|", notes)
    assert rows[0] == ("TF Java 1.2.0 (TensorFlow 2.21)", "the core")
    assert rows[1] == ("TF Java 1.2.0 (TensorFlow 2.21)", "tensorflow-text 2.21.1")
    assert notes.index("core 2.22") < notes.index("TF Java 0.3.0 to 0.3.3")
    assert re.findall(r"\./(\S+)\.zip\) \((\d+) left out", notes) == [(KNOWN.name, "1")]
    assert f"| `tensorflow-text==2.11.0+oplink.{NUMBER}` |" in notes
    assert f"| `tensorflow-addons==0.23.0+oplink.tf2.16.{NUMBER}` |" in notes
    assert notes.endswith(f"- `{failed.name}`\n")


def test_the_only_artifact_has_no_folder_of_its_own(tmp_path):
    args = [str(receipt(tmp_path, KNOWN)), "--only", KNOWN.name, "--out", str(tmp_path / "out")]
    assert invoke(release.command, ["collect", *args]) == 0
    assert f"{KNOWN.name}.zip" in (tmp_path / "out/assets/SHA256SUMS").read_text()
