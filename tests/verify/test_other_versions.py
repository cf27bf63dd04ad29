"""Bundles of other versions of oplink. The manifests in data/manifests are never edited."""

import json
from pathlib import Path

import pytest
from support.bundles import altered, forged
from support.tools import oplink

from oplink.binary.pe import Image
from oplink.bundles.pack import write_zip
from oplink.cache.archives import open_zip
from oplink.errors import InputError
from oplink.linking.relink import relink
from oplink.verify import verdict
from oplink.verify.verdict import verify

pytestmark = pytest.mark.real
MANIFESTS = sorted((Path(__file__).parents[1] / "data/manifests").glob("*.json"))
DLL = "lib/mst_ops.dll"


@pytest.fixture(scope="module", params=MANIFESTS, ids=lambda path: path.stem)
def stored(request, wheel_of, core_of, tmp_path_factory):
    """A release's bundle, from its manifest. Its DLLs are only relinked, as they were then."""
    manifest = json.loads(request.param.read_bytes())
    members = {"manifest.json": request.param, "README.md": b"In the words of that release."}
    wheel, host = wheel_of(f"{manifest['recipe']}=={manifest['version']}"), manifest["host"]
    with open_zip(wheel) as archive, core_of(host["name"]).open() as core:
        for library in manifest["libraries"]:
            original = Image(archive.read(library["origin"]), library["origin"])
            members[library["file"]] = relink(original, core, host["core"]).image.data
    path = tmp_path_factory.mktemp("stored") / f"{manifest['name']}.zip"
    write_zip(path, members, compress=False)
    return path


def unchecked(found):
    return {claim for item in found.unchecked for claim in item.claims}


def test_it_is_link_checked_and_the_rest_is_unchecked(stored, cache):
    found = verify(stored, cache)
    assert found.status == "link-checked, not run"
    assert {"oplink", "lib/", "README.md", "known_broken"} <= unchecked(found)


def test_it_runs_on_request_without_its_broken_library(stored, windows):
    assert "add --require-run" in oplink("verify", stored).stdout
    printed = oplink("verify", stored, "--require-run").stdout
    assert "run-checked (" in printed and "wordpiece_tokenizer is known to be broken" in printed


def test_its_hashes_still_count(stored, cache, tmp_path):
    with pytest.raises(InputError, match="does not match the manifest"):
        verify(altered(stored, tmp_path, lambda m, _: m.update({DLL: m[DLL] + b"\0"})), cache)


@pytest.mark.parametrize("version", ["0.2.0", "99.0.0"])
def test_a_version_in_the_manifest_never_gets_foreign_code_run(
    built, cache, tmp_path, monkeypatch, windows, version
):
    def change(members, manifest):
        manifest["oplink"] = version
        members[DLL] += b"\0"

    monkeypatch.setattr(verdict, "run_check", lambda *_, **__: pytest.fail("It ran the DLLs."))
    bundle = forged(built("build", "--host", "tfjava-0.3.3", "--no-verify"), tmp_path, change)
    assert "lib/" in unchecked(verify(bundle, cache))
