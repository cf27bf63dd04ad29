"""The workflows: what their linters cannot know, and a replay of a release."""

import hashlib
import json
import os
import re
import shutil
import sys
import tomllib
import zipfile
from io import BytesIO
from pathlib import Path

import pytest
from support import github as stand_in
from support.tools import manifest_of, require, require_windows_programs
from support.workflow_replay import WORKFLOWS, Replay, workflow

from oplink import __version__
from oplink.catalog.rules import tools
from oplink.toolchains.machine import why_not

ROOT = Path(__file__).parents[1]
JOBS = {
    (path.name, name): job
    for path in WORKFLOWS.glob("*.yml")
    for name, job in workflow(path.name)["jobs"].items()
}
STEPS = [step for job in JOBS.values() for step in job.get("steps", ())]


def test_only_the_last_job_can_write_and_it_installs_nothing():
    writers = [key for key, job in JOBS.items() if "write" in job["permissions"].values()]
    assert writers == [("release.yml", "publish")]
    steps = JOBS[writers[0]]["steps"]
    assert not [step for step in steps if "setup" in step.get("uses", "")]
    assert {step["run"].split()[0] for step in steps if "run" in step} == {"cp", "python3"}


def test_ci_and_the_never_built_workflow_ask_for_their_sets():
    assert JOBS["ci.yml", "paths"]["with"]["options"] == "--set paths --required"
    assert JOBS["never-built.yml", "targets"]["with"]["options"] == "--set never-built --required"
    assert "workflow_dispatch" in workflow("never-built.yml")[True]  # YAML reads `on` as true


def test_nothing_is_spliced_into_a_shell_and_every_action_is_pinned():
    for step in STEPS:
        assert "${{" not in step.get("run", "")
        assert "uses" not in step or re.fullmatch(r"\./.+|[\w/-]+@[0-9a-f]{40}", step["uses"])


def test_the_versions_are_the_projects_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = JOBS["ci.yml", "check"]["strategy"]["matrix"]["python"][0]
    assert project["requires-python"] == f">={oldest}"
    newest = JOBS["ci.yml", "check"]["strategy"]["matrix"]["python"][-1]
    assert f"--force-python {newest} " in (ROOT / ".ci/run").read_text("utf-8")
    (java,) = {step["with"]["java-version"] for step in STEPS if "java" in step.get("uses", "")}
    assert all(f"openjdk@{java}?" in pin.address for pin in tools().jdk.values())


def test_the_sessions_exist():
    named = {name for step in STEPS for name in re.findall(r"nox -s (\S+)", step.get("run", ""))}
    noxfile = (ROOT / "noxfile.py").read_text("utf-8")
    assert named >= {"lint", "tests", "release"}
    assert [name for name in named if f"def {name.replace('-', '_')}(" not in noxfile] == []


WINDOWS_TEXT = "tensorflow-text-2.4.3-tfjava-0.3.3-windows-x86_64"
CORE = "core-1.12.0-windows-x86_64"
NEW_AND_GOOD = "tensorflow-text-2.4.3-tfjava-0.3.3-linux-x86_64"
NEW_AND_UNFIT = "tensorflow-text-2.10.0-tfjava-0.5.0-linux-x86_64"
NEW_AND_NOT_RUN = "tensorflow-text-2.4.3-tfjava-0.3.3-macosx-x86_64"  # as no Mac is here


@pytest.fixture
def github():
    with stand_in.serving() as server:
        yield server


@pytest.fixture
def replay(tmp_path, cache, github):
    require_windows_programs()
    require(why_not("linux-x86_64") is None, "needs x86-64 Linux")
    checkout, runner = tmp_path / "checkout", tmp_path / "runner"
    for name in ("src", "recipes", "patches", "scripts"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("noxfile.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    known = {name: {"status": "run-checked"} for name in (WINDOWS_TEXT, CORE)}
    (checkout / "recipes/records/targets.json").write_text(json.dumps(known))
    runner.mkdir()
    (runner / "c").symlink_to(cache.root.parent)
    (tmp_path / "artifacts").mkdir()
    env = {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        "NOX_DEFAULT_VENV_BACKEND": "uv",
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "GITHUB_SHA": "0" * 40,
        "GITHUB_REPOSITORY": stand_in.REPOSITORY,
        "GITHUB_RUN_ID": stand_in.RUN,
        "GITHUB_SERVER_URL": stand_in.WEB,
    }
    targets = " ".join((WINDOWS_TEXT, CORE, NEW_AND_GOOD, NEW_AND_UNFIT, NEW_AND_NOT_RUN))
    values = {
        "inputs.only": targets,
        "inputs.only || ''": targets,
        "inputs.options": "",
        "inputs.tag": "v1 $(exit 1)",
        "inputs.tag || github.ref_name": "v1 $(exit 1)",
        "runner.temp": str(runner),
        "github.token": stand_in.TOKEN,
        # The repository is private.
        "!github.event.repository.private || vars.OPLINK_ATTEST == 'true'": "",
        "steps.attest.outcome == 'success'": "",
    }
    return Replay(checkout, tmp_path / "artifacts", env, values)


@pytest.mark.real
def test_a_manual_run_stops_before_any_build_if_its_tag_names_another_commit(replay, github):
    assert JOBS["release.yml", "targets"]["needs"] == "tag"
    replay.env |= github.env
    assert replay.job("release.yml", "tag"), replay.log[-1]
    github.tags = {replay.values["inputs.tag"]: ["1" * 40]}
    assert not replay.job("release.yml", "tag")
    assert replay.log[-1].startswith(f"error: The tag v1 $(exit 1) names the commit {'1' * 40}")
    replay.values["inputs.tag"] = ""
    assert replay.job("release.yml", "tag")


@pytest.mark.real
def test_a_release_from_the_plan_to_the_upload(replay, github, tmp_path):
    assert replay.job("plan.yml", "plan"), replay.log[-1]
    batches = json.loads((tmp_path / "output").read_text().removeprefix("batches="))
    failed = {}
    for row in (row for batch in batches for row in batch["jobs"]):
        for name in ("build", "verify"):
            if not replay.job("targets.yml", name, row):
                assert row["optional"], replay.log[-1]
                failed.setdefault(row["name"], name)
    assert failed == {NEW_AND_UNFIT: "build", NEW_AND_NOT_RUN: "verify"}
    logs = {
        name: (replay.artifacts / f"log-{job}-{name}" / f"{job}.log").read_text()
        for name, job in failed.items()
    }
    assert "libstdc++ ABI" in logs[NEW_AND_UNFIT]
    assert "link-checked, not run" in logs[NEW_AND_NOT_RUN]
    assert replay.job("release.yml", "collect"), replay.log[-1]
    assert not list(replay.artifacts.glob("release/assets/*x86_64.zip"))
    github.artifacts = replay.artifacts
    replay.env |= github.env
    assert replay.job("release.yml", "publish"), replay.log[-1]

    (release,) = github.releases
    assert (release["tag_name"], release["draft"]) == ("v1 $(exit 1)", False)
    uploaded = github.files()
    bundles = [f"{name}.zip" for name in (WINDOWS_TEXT, NEW_AND_GOOD, CORE)]
    assets = sorted([*bundles, "maven-repository.zip"])
    assert set(uploaded) == {*assets, "SHA256SUMS"}
    sums = [f"{hashlib.sha256(uploaded[name]).hexdigest()}  {name}" for name in assets]
    assert uploaded["SHA256SUMS"].decode().splitlines() == sums
    assert {manifest_of(BytesIO(uploaded[name]))["status"] for name in bundles} == {"run-checked"}
    with zipfile.ZipFile(BytesIO(uploaded["maven-repository.zip"])) as archive:
        jars = {Path(name).name for name in archive.namelist() if name.endswith(".jar")}
    java = "tensorflow-text-tfjava-0.3.3"
    stems = {f"oplink-loader-{__version__}", f"{java}-windows-2.4.3", f"{java}-linux-2.4.3"}
    assert sorted(name.rpartition("-")[0] for name in jars) == sorted(stems)
    downloads = f"{stand_in.WEB}/{stand_in.REPOSITORY}/releases/download/v1%20%24%28exit%201%29"
    assert all(f"({downloads}/{name})" in release["body"] for name in assets)
    assert f"- `{NEW_AND_UNFIT}`" in release["body"]
