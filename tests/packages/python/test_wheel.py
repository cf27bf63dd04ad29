"""The wheel for Python's TensorFlow 2.22. Building it installs and runs it."""

import json
import re
import shlex
import zipfile
from importlib.metadata import Distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import parse_wheel_filename
from support.linux_tensorflow import REFERENCE, linux_python, run_linux
from support.python_wheels import page_blocks
from support.tools import manifest_of, oplink, unzip
from support.wine_python import let_rust_load, run_to_success, uv_for_windows
from wheel.wheelfile import WheelFile

from oplink import files
from oplink.catalog import lookup
from oplink.hosts.python_packages import install, installed, python_of
from oplink.hosts.python_runner import interpreter, python_with
from oplink.packages.python.check import differences, linux_calls

HOST = "python-2.22"
(_, *BUILD), INSTALL = map(shlex.split, page_blocks("sh")[0].splitlines())
"""The quick start of docs/python.md."""
SCRIPT = Path(__file__).with_name("with_keras_hub.py")


def install_line(wheel):
    """With the number that this build has, in place of the page's."""
    return [re.sub(r"(?<===).*oplink.*", wheel.name.split("-")[1], word) for word in INSTALL]


@pytest.fixture(scope="module")
def target():
    return lookup.select(chosen=[lookup.host(HOST)])[0]


@pytest.fixture(scope="module")
def wheel(windows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    printed = oplink(*BUILD, "--format=zip,wheel", cwd=folder, env={"OPLINK_MSVC": "none"}).stdout
    (path,) = folder.glob("dist/*.whl")
    assert " ".join(install_line(path)[:5]) in printed
    return path


@pytest.mark.real
def test_it_ran_in_real_tensorflow_with_nothing_broken(wheel):
    manifest = manifest_of(next(wheel.parent.glob("*.zip")))
    assert (manifest["status"], manifest["known_broken"]) == ("run-checked", [])
    assert {library["check"] for library in manifest["libraries"]} == {"run"}
    assert "No problem found" in oplink("doctor", wheel).stdout


@pytest.mark.real
def test_the_next_check_need_not_compile_tensorflow(wheel, target, cache):
    site = installed([target.host.archives["windows-x86_64"]], cache)
    assert list(site.glob("tensorflow/python/framework/__pycache__/ops.*.pyc"))


@pytest.mark.real
def test_it_is_upstream_s_python_unchanged(wheel, target, cache):
    with WheelFile(wheel) as ours:  # reading checks the RECORD
        contents = {name: ours.read(name) for name in ours.namelist()}
    with zipfile.ZipFile(cache.fetch(target.release.wheels["linux-x86_64"])) as upstream:
        theirs = {name: upstream.read(name) for name in upstream.namelist() if name.endswith(".py")}
    changed = [Path(name).name for name in theirs if contents[name] != theirs[name]]
    assert changed == []
    assert not [name for name, data in contents.items() if data.startswith(b"\x7fELF")]
    for folder in ("ops", "metrics"):
        assert f"tensorflow_text/python/{folder}/oplink_adapter.dll" in contents


@pytest.mark.real
def test_its_metadata_says_what_it_is(wheel, tmp_path):
    _, version, _, tags = parse_wheel_filename(wheel.name)
    assert re.fullmatch(r"2\.22\.0\+oplink\.\d{9} py3-none-win_amd64", f"{version} {min(tags)}")
    assert version in Requirement("tensorflow-text==2.22.0").specifier
    (about,) = unzip(wheel, tmp_path).glob("*.dist-info")
    package = Distribution.at(about)
    assert "tensorflow<2.23,>=2.22.0" in package.requires
    for words in ("not upstream's release", "2.10.0, with oplink's binary patches", "Lite"):
        assert words in package.metadata["Description"]
    assert all((about / "licenses" / n).is_file() for n in package.metadata.get_all("License-File"))
    bill = json.loads((about / "sboms/sbom.cdx.json").read_bytes())
    used = {(part["name"], part.get("version")) for part in bill["components"]}
    assert {("tensorflow-text", "2.22.0"), ("tensorflow-text", "2.10.0")} <= used


@pytest.mark.real
def test_it_is_the_same_bytes_each_time(wheel, tmp_path):
    oplink(*BUILD, "--no-verify", "--out", tmp_path, env={"SOURCE_DATE_EPOCH": "1700000000"})
    assert files.sha256(tmp_path / wheel.name) == files.sha256(wheel)


@pytest.mark.real
def test_the_quick_start_and_a_saved_model_give_linux_s_ids(wheel, target, windows, cache):
    linux, graph = linux_python(*REFERENCE), target.answers_folder / "sentencepiece.pb"
    assert INSTALL[:4] == ["pip", "install", "--find-links", wheel.parent.name]
    with cache.scratch() as work:
        typed = ("--find-links", wheel.parent, *install_line(wheel)[4:])
        uv_for_windows(python_of(target.host), "install", "--target", work / "site", *typed)
        assert list(work.glob("site/tensorflow-2.22.*.dist-info"))
        let_rust_load(work / "site", windows, cache)
        python, machine = python_with([work / "site"], python_of(target.host), windows, cache)
        paths = [SCRIPT, graph, work / "windows.json", work / "model"]
        run_to_success(python, paths, machine, work, 1500)
        run_linux(linux, SCRIPT, graph, work / "linux.json", work / "model")
        ours, theirs = (json.loads((work / f"{n}.json").read_bytes()) for n in ("windows", "linux"))
    assert ours == theirs
    assert ours["WordPiece"]["ids"][0] == [8, 9, 10, 11, 12]


@pytest.mark.real
def test_every_docstring_s_example_prints_what_it_prints_on_linux(wheel, target, windows, cache):
    script = SCRIPT.with_name("docstring_examples.py")
    with cache.scratch() as work:
        install([wheel], work / "site")
        python, machine = interpreter(target.host, windows, cache, [work / "site"])
        run_to_success(python, [script, work / "windows.json"], machine, work, 1500)
        run_linux(linux_python(*REFERENCE), script, work / "linux.json")
        ours, theirs = (json.loads((work / f"{n}.json").read_bytes()) for n in ("windows", "linux"))
    assert {name: ours[name] for name in theirs if ours[name] != theirs[name]} == {}
    assert sum(isinstance(printed, str) for printed in ours.values()) >= 300


def test_another_answer_or_static_shape_fails_the_check(target):
    recorded = linux_calls(target)
    found = recorded | {"bert": recorded["bert"] | {"static shapes": ["<unknown>"]}}
    del found["pad"]
    faults = [fault.partition(":")[0] for fault in differences(found, recorded)]
    assert faults == ["bert, static shapes", *(f"pad, {way}" for way in recorded["pad"])]


def test_numbers_may_differ_only_by_rounding():
    recorded = {"warp": {"eager": [[0.5, 2]]}}
    for got, faults in [([0.500001, 2], 0), ([0.501, 2], 1), ([0.5, 3], 1), ([0.5], 1)]:
        assert len(list(differences({"warp": {"eager": [got]}}, recorded))) == faults


@pytest.mark.parametrize(
    ("args", "words"),
    [
        (("--host", "tfjava-1.1.0", "--format", "wheel"), "tfjava-1.1.0 is not Python"),
        (("--host", HOST, "--format", "nupkg"), "needs a standalone core"),
        (("--host", HOST, "--from", "source"), "does not fit python-2.22"),
    ],
)
def test_what_cannot_be_made_is_refused_before_any_download(args, words, tmp_path):
    assert words in oplink("build", *args, "--offline", cwd=tmp_path, code=2).stderr
