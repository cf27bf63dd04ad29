import hashlib
import json
import zipfile

import pytest
from support.tools import oplink

from oplink.steps.pack import write_zip

pytestmark = pytest.mark.real
DLL = "lib/mst_ops.dll"


@pytest.fixture
def bundle(built, windows):
    return built("build", "--host", "tfjava-0.3.3")


def altered(bundle, tmp_path, change, *, rehash=False):
    with zipfile.ZipFile(bundle) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members["manifest.json"])
    change(members, manifest)
    for library in manifest["libraries"] if rehash else ():
        library["sha256"] = hashlib.sha256(members[library["file"]]).hexdigest()
    write_zip(tmp_path / "bundle.zip", members | {"manifest.json": json.dumps(manifest).encode()})
    return tmp_path / "bundle.zip"


def test_a_sound_bundle(bundle):
    assert "run-checked (" in oplink("verify", bundle, "--require-run").stdout
    assert "link-checked, not run" in oplink("verify", bundle, "--no-verify").stdout
    oplink("verify", bundle, "--no-verify", "--require-run", code=6)


def test_keys_of_a_later_release_are_ignored(bundle, tmp_path):
    later = altered(bundle, tmp_path, lambda _, manifest: manifest.update(novel=1))
    assert "link-checked" in oplink("verify", later, "--no-verify").stdout


@pytest.mark.parametrize(
    ("change", "code", "words"),
    [
        (lambda m, _: m.update({DLL: m[DLL] + b"\0"}), 3, "does not match the manifest"),
        (lambda m, _: m.pop(DLL), 3, f"disagree on {DLL}"),
        (lambda m, _: m.update({"lib/extra.dll": m[DLL]}), 3, "disagree on lib/extra.dll"),
        (lambda _, m: m.update(format=2), 3, "Upgrade oplink"),
        (lambda _, m: m["libraries"][0].update(file="../x.dll"), 3, "cannot be read"),
        (lambda _, m: m["libraries"][0].update(ops=["Invented"]), 6, "other ops"),
    ],
    ids=["changed", "missing", "extra", "newer", "escaping", "wrong-ops"],
)
def test_a_bundle_that_is_not_what_it_says(bundle, tmp_path, change, code, words):
    assert words in oplink("verify", altered(bundle, tmp_path, change), code=code).stderr


def test_a_missing_import_that_wine_would_forgive(bundle, tmp_path):
    def misspell(members, _):
        members[DLL] = members[DLL].replace(b"CtxFailureWithWarning@", b"CtxFailureWithWarninX@")

    result = oplink("verify", altered(bundle, tmp_path, misspell, rehash=True), code=5)
    assert "CtxFailureWithWarninX" in result.stderr


def test_another_core(bundle, core_of):
    result = oplink("verify", bundle, "--core", core_of("tfjava-0.5.0").path, code=5)
    assert "wants TensorFlow 2.4" in result.stderr
