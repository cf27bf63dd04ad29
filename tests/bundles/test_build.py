"""The main job, with real wheels and real TF Java."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import jsonschema
import pytest
from support.tools import manifest_of, oplink, require, unzip

from oplink import files
from oplink.binary.pe import Image
from oplink.catalog import lookup
from oplink.catalog.hosts import WINDOWS
from oplink.errors import RunError
from oplink.hosts.plan import Step, follow
from oplink.hosts.provide import start_host
from oplink.linking.relink import relink
from oplink.resources import RECIPES
from oplink.runcheck.check import run_check

pytestmark = pytest.mark.real
ROOT = RECIPES.parent
SMALL = ("build", "--host", "tfjava-0.3.3")
NO_MSVC = {"OPLINK_MSVC": "none"}


def checks_of(manifest):
    return {library["name"]: library["check"] for library in manifest["libraries"]}


@pytest.fixture(scope="module")
def main_job(windows, tmp_path_factory):
    folder = tmp_path_factory.mktemp("main")
    result = oplink("build", env=NO_MSVC, cwd=folder)
    manifests = {m["host"]["name"]: m for m in map(manifest_of, folder.glob("dist/*.zip"))}
    return folder / "dist", result.stdout, manifests


def test_five_whole_run_checked_bundles_with_no_compiler(main_job):
    dist, table, manifests = main_job
    schema = json.loads((ROOT / "schemas/manifest-1.json").read_bytes())
    counts = {host: (len(m["libraries"]), len(m["left_out"])) for host, m in manifests.items()}
    assert counts == {
        "tfjava-0.3.3": (13, 0),
        "tfjava-0.4.2": (15, 0),
        "tfjava-0.5.0": (19, 0),
        "tfjava-1.0.0": (23, 0),
        "tfjava-1.1.0": (23, 0),
    }
    for manifest in manifests.values():
        jsonschema.validate(manifest, schema)
        path = dist / f"{manifest['name']}.zip"
        assert f"{files.sha256(path)}  {path.name}\n" in (dist / "SHA256SUMS").read_text()
        assert path.name in table
        assert {"sentencepiece-model", "normalize"} <= set(manifest["cases"])
        assert set(checks_of(manifest).values()) == {"run"}
        assert manifest["left_out"] == []
        with zipfile.ZipFile(path) as bundle:
            assert b"Apache License" in bundle.read("licences/LICENSE")
            assert b'"lib/sentencepiece_tokenizer.dll"' in bundle.read("README.md")


def test_nothing_is_known_to_be_broken(main_job):
    _, table, manifests = main_job
    assert [host for host in manifests if manifests[host]["known_broken"]] == []
    assert checks_of(manifests["tfjava-0.3.3"])["wordpiece_tokenizer"] == "run"
    assert "broken:" not in table


def test_a_second_build_does_nothing_but_repair_a_changed_zip(main_job):
    dist = main_job[0]
    assert "5 of 5 up to date" in oplink("build", env=NO_MSVC, cwd=dist.parent).stdout
    (path,) = dist.glob("*0.3.3*.zip")
    good = path.read_bytes()
    path.write_bytes(good[:-1])
    assert "4 of 5 up to date" in oplink("build", env=NO_MSVC, cwd=dist.parent).stdout
    assert path.read_bytes() == good


def test_the_user_s_failure_and_then_the_success(main_job, wheel_of, core_of, cache, tmp_path):
    (target,) = lookup.select(chosen=[lookup.host("tfjava-0.5.0")])
    runner = start_host(target.host, WINDOWS, core_of("tfjava-0.5.0"), cache)
    name = "sentencepiece_tokenizer"
    model = [case for case in target.answers.cases if case.name == "sentencepiece-model"]

    wheel = unzip(wheel_of("tensorflow-text==2.10.0"), tmp_path / "wheel")
    steps = [
        Step("load", ("load", runner.machine.path(next(wheel.rglob(f"_{name}.so"))))),
        Step(
            "model",
            ("model", runner.machine.path(target.answers_folder / model[0].model), "serve", "", ""),
        ),
    ]
    library, saved_model = follow(runner, steps, tmp_path)
    assert f"_{name}.so not found" in library.error
    assert "Op type not registered 'SentencepieceOp'" in saved_model.error

    bundle = unzip(main_job[0] / f"{target.name}.zip", tmp_path / "Jürgen's bundle")
    dll = {name: bundle / f"lib/{name}.dll"}
    assert run_check(runner, dll, model, target.answers_folder, cache).passed == tuple(model)


def test_wordpiece_fails_the_check_without_its_binary_patch(
    windows, wheel_of, core_of, cache, tmp_path
):
    (target,) = lookup.select(chosen=[lookup.host("tfjava-0.3.3")])
    core, dll = core_of("tfjava-0.3.3"), tmp_path / "wordpiece_tokenizer.dll"
    wheel = unzip(wheel_of("tensorflow-text==2.4.3"), tmp_path / "wheel")
    original = Image(next(wheel.rglob("_wordpiece_tokenizer.so")).read_bytes(), dll.name)
    with core.open() as image:
        dll.write_bytes(relink(original, image, core.name).image.data)
    runner = start_host(target.host, WINDOWS, core, cache)
    with pytest.raises(RunError, match="using the wrong type"):
        run_check(runner, {dll.stem: dll}, target.answers.cases, target.answers_folder, cache)


@pytest.mark.sample
def test_the_adapter_links_to_a_real_core_with_no_wine(tmp_path):
    args = ("--host", "tfjava-1.1.0", "--no-verify", "--out", tmp_path)
    oplink("build", *args, env={"OPLINK_WINE": "none"})
    manifest = manifest_of(next(tmp_path.glob("*.zip")))
    assert (manifest["status"], len(manifest["libraries"])) == ("link-checked, not run", 23)


@pytest.mark.parametrize(("host", "count"), [("tfjava-0.4.2", 2), ("tfjava-0.5.0", 5)])
def test_the_libraries_that_need_the_shim_run_through_the_adapter(main_job, host, count):
    manifest = main_job[2][host]
    rules = [rule for library in manifest["libraries"] for rule in library["rules"]]
    assert sum("library of tensorflow-text 2.10.0" in rule for rule in rules) == count
    assert any("tensorflow-text@2.10.0" in item["address"] for item in manifest["inputs"])
    assert [item["file"] for item in manifest["support"]] == ["lib/oplink_tflite_shim.dll"]
    (target,) = lookup.select(chosen=[lookup.host(host)])
    failing = {case.name for case in target.answers.cases if case.error}
    assert failing and failing <= set(manifest["cases"])


def test_a_bundle_for_a_later_core_says_whose_kernels_it_holds(main_job):
    dist, _, manifests = main_job
    manifest = manifests["tfjava-1.1.0"]
    assert (manifest["version"], manifest["route"]) == ("2.18.1", "adapter")
    assert (manifest["kernels"]["version"], manifest["known_broken"]) == ("2.10.0", [])
    assert [item["address"].partition("@")[0] for item in manifest["inputs"]] == [
        "pkg:pypi/tensorflow-text",
        "pkg:maven/org.tensorflow/tensorflow-core-native",
    ]
    with zipfile.ZipFile(dist / f"{manifest['name']}.zip") as bundle:
        assert b"2.10.0, with oplink's binary patches" in bundle.read("README.md")
        pedigree = json.loads(bundle.read("sbom.cdx.json"))["metadata"]["component"]["pedigree"]
    assert [ancestor["version"] for ancestor in pedigree["ancestors"]] == ["2.10.0"]


def test_where_nothing_can_run(main_job, tmp_path):
    require(sys.platform == "linux", "only Linux can be without Wine")
    result = oplink(*SMALL, "--out", tmp_path, env={"OPLINK_WINE": "none"})
    manifest, ran = manifest_of(next(tmp_path.glob("*.zip"))), main_job[2]["tfjava-0.3.3"]
    assert manifest["status"] == "link-checked, not run"
    assert set(checks_of(manifest).values()) == {"link-checked"}
    assert [item["ops"] for item in manifest["libraries"]] == [i["ops"] for i in ran["libraries"]]
    assert "Wine" in result.stdout


def test_a_core_given_by_file_is_a_variant(windows, cache, tmp_path):
    jar = cache.fetch(lookup.host("tfjava-0.3.3").archives[WINDOWS])
    oplink("build", "--core", jar, "--out", tmp_path)
    (bundle,) = tmp_path.glob("tensorflow-text-2.4.3-file-*-windows-x86_64.zip")
    assert manifest_of(bundle)["status"] == "run-checked"
    assert "--core" in oplink("verify", bundle, code=2).stderr
    assert "run-checked" in oplink("verify", bundle, "--core", jar).stdout


def test_an_installed_copy_makes_the_same_bytes_anywhere_offline(cache, tmp_path):
    """From a wheel, with another cache, folder, time zone and umask."""
    args = (*SMALL, "--no-verify", "--offline", "--out")
    oplink("fetch", *SMALL[1:], "--no-verify")
    oplink(*args, tmp_path / "first")

    pip = [sys.executable, "-m", "uv", "pip", "install", "-q", "--no-deps"]
    subprocess.run(
        [*pip, "--python", sys.executable, "--target", tmp_path / "site", ROOT], check=True
    )
    other = tmp_path / "田中" / cache.root.name
    (target,) = lookup.select(chosen=[lookup.host("tfjava-0.3.3")])
    for pin in (target.release.wheels[WINDOWS], target.host.archives[WINDOWS]):
        files.link_or_copy(cache.path_of(pin), other / cache.path_of(pin).relative_to(cache.root))
    env = {"PYTHONPATH": tmp_path / "site", "OPLINK_CACHE": other.parent, "TZ": "Asia/Tokyo"}
    umask = os.umask(0o077)
    try:
        oplink(*args, "second", env=env, cwd=tmp_path)
    finally:
        os.umask(umask)
    first, second = (
        {p.name: p.read_bytes() for p in (tmp_path / d).iterdir()} for d in ("first", "second")
    )
    assert first == second
    shutil.rmtree(tmp_path / "site/oplink/recipes/tensorflow-text")
    assert "no recipe named" in oplink(*args, "third", env=env, cwd=tmp_path, code=2).stderr
    assert (tmp_path / "site/oplink/patches").is_dir()


def test_a_full_disk_leaves_no_part_of_a_bundle(tmp_path):
    resource = pytest.importorskip("resource")
    args = [sys.executable, "-m", "oplink", *SMALL, "--no-verify", "--out"]
    subprocess.run([*args, tmp_path / "warm"], check=True, capture_output=True)

    def limit():  # room for each DLL, but not for the zip
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, 1_500_000))

    result = subprocess.run(
        [*args, tmp_path / "out"], capture_output=True, text=True, preexec_fn=limit
    )
    assert (result.returncode, "The disk is full" in result.stderr) == (9, True), result.stderr
    assert list((tmp_path / "out").iterdir()) == []


@pytest.mark.parametrize(
    ("recipe", "count", "op"),
    [("tensorflow-addons", 7, "Addons>GatherTree"), ("tensorflow-io", 1, "IO>AudioDecodeWAV")],
)
def test_other_recipes(built, windows, recipe, count, op):
    manifest = manifest_of(built("build", recipe, "--host", "tfjava-0.5.0"))
    assert list(checks_of(manifest).values()) == ["run"] * count
    assert any(op in library["ops"] for library in manifest["libraries"])
