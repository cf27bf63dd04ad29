"""The workflows: what their linters cannot know, and a replay of a release."""

import json
import os
import re
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from support.tools import manifest_of, require, require_windows_programs
from support.workflow_replay import WORKFLOWS, Replay, workflow

from oplink import __version__, files
from oplink.catalog.rules import tools
from oplink.tools.machine import why_not

ROOT = Path(__file__).parents[1]
JOBS = {
    (path.name, name): job
    for path in WORKFLOWS.glob("*.yml")
    for name, job in workflow(path.name)["jobs"].items()
}
STEPS = [step for job in JOBS.values() for step in job.get("steps", ())]


def test_only_the_last_job_can_write_and_it_checks_nothing_out():
    writers = [key for key, job in JOBS.items() if "write" in job["permissions"].values()]
    assert writers == [("release.yml", "publish")]
    assert not [step for step in JOBS[writers[0]]["steps"] if "checkout" in step.get("uses", "")]


def test_nothing_is_spliced_into_a_shell_and_every_action_is_pinned():
    for step in STEPS:
        assert "${{" not in step.get("run", "")
        assert "uses" not in step or re.fullmatch(r"\./.+|[\w/-]+@[0-9a-f]{40}", step["uses"])


def test_the_versions_are_the_projects_own():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = JOBS["ci.yml", "check"]["strategy"]["matrix"]["python"][0]
    assert project["requires-python"] == f">={oldest}"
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
def replay(tmp_path, cache):
    require_windows_programs()
    require(why_not("linux-x86_64") is None, "needs x86-64 Linux")
    checkout, runner = tmp_path / "checkout", tmp_path / "runner"
    for name in ("src", "recipes", "patches", "scripts"):
        shutil.copytree(ROOT / name, checkout / name)
    for name in ("noxfile.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, checkout)
    known = {name: {"status": "run-checked"} for name in (WINDOWS_TEXT, CORE)}
    (checkout / "recipes/records/targets.json").write_text(json.dumps(known))
    # In place of GitHub: a `gh` that keeps what it would upload, and an attestation.
    gh = '#!/bin/sh\nwhile [ "$1" != -- ]; do shift; done\nto="$UPLOADS/$2"; shift 2\n'
    files.write_whole(runner / "gh", f'{gh}mkdir -p "$to" && cp "$@" "$to"\n'.encode())
    (runner / "gh").chmod(0o755)
    (runner / "attestation").write_text("{}")
    (runner / "c").symlink_to(cache.root.parent)
    (tmp_path / "artifacts").mkdir()
    env = {
        "PATH": os.pathsep.join(
            [str(runner), str(Path(sys.executable).parent), os.environ["PATH"]]
        ),
        "NOX_DEFAULT_VENV_BACKEND": "uv",
        "GITHUB_OUTPUT": str(tmp_path / "output"),
        "GITHUB_SHA": "0" * 40,
        "UPLOADS": str(tmp_path / "uploads"),
    }
    targets = (WINDOWS_TEXT, CORE, NEW_AND_GOOD, NEW_AND_UNFIT, NEW_AND_NOT_RUN)
    values = {
        "inputs.only || '*'": " ".join(targets),
        "inputs.tag || github.ref_name": "v1 $(exit 1)",
        "runner.temp": str(runner),
        "steps.attest.outputs.bundle-path": str(runner / "attestation"),
        "github.repository": "owner/name",
        "github.token": "",
    }
    return Replay(checkout, tmp_path / "artifacts", env, values)


@pytest.mark.real
def test_a_release_from_the_plan_to_the_upload(replay, tmp_path):
    assert replay.job("release.yml", "plan"), replay.log[-1]
    batches = json.loads((tmp_path / "output").read_text().removeprefix("batches="))
    failed = {}
    for row in (row for batch in batches for row in batch["jobs"]):
        for name in ("build", "verify"):
            if not replay.job("targets.yml", name, row):
                assert row["optional"], replay.log[-1]
                failed.setdefault(row["name"], replay.log[-1])
    assert set(failed) == {NEW_AND_UNFIT, NEW_AND_NOT_RUN}, failed
    assert "libstdc++ ABI" in failed[NEW_AND_UNFIT]
    assert "link-checked, not run" in failed[NEW_AND_NOT_RUN]
    assert replay.job("release.yml", "collect"), replay.log[-1]
    assert replay.job("release.yml", "publish"), replay.log[-1]

    uploaded = tmp_path / "uploads" / "v1 $(exit 1)"
    bundles = {f"{name}.zip" for name in (WINDOWS_TEXT, NEW_AND_GOOD, CORE)}
    java = "tensorflow-text-tfjava-0.3.3-2.4.3"
    packages = {f"{java}-windows-x86_64.jar", f"{java}-linux-x86_64.jar", f"{java}.pom"}
    packages |= {f"oplink-loader-{__version__}.{suffix}" for suffix in ("jar", "pom")}
    assets = sorted(bundles | packages | {"oplink.core.1.12.0.nupkg"})
    assert {p.name for p in uploaded.iterdir()} == {
        *assets,
        "SHA256SUMS",
        "provenance.sigstore.json",
    }
    sums = [f"{files.sha256(uploaded / name)}  {name}" for name in assets]
    assert (uploaded / "SHA256SUMS").read_text().splitlines() == sums
    assert {manifest_of(uploaded / name)["status"] for name in bundles} == {"run-checked"}
    notes = (replay.artifacts / "release/notes.md").read_text()
    assert all(name in notes for name in (*assets, f"- `{NEW_AND_UNFIT}`"))
    assert "| tfjava-0.3.3 (TensorFlow 2.4.1) | windows-x86_64 | tensorflow-text 2.4.3 |" in notes
