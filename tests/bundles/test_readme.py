import pytest
from support import bundles

from oplink.bundles.readme import readme
from oplink.catalog.provenance import Omission


@pytest.mark.parametrize(
    ("kind", "call"),
    [("tfjava", "TensorFlow.loadLibrary"), ("djl", "getEngine"), ("core", "TF_GetCode")],
)
def test_a_bundle_shows_its_hosts_call_and_the_load_order(tmp_path, kind, call):
    text = readme(bundles.made_up(tmp_path, host_kind=kind).manifest).decode()
    assert call in text
    assert text.index('"lib/z.dll"') < text.index('"lib/a.dll"')
    assert "Keep `lib/helper.dll` in place" in text


def test_a_package_shows_its_loader_and_the_caveats(tmp_path):
    manifest = bundles.made_up(tmp_path, left_out=(Omission("b", "it costs $5"),)).manifest
    text = readme(manifest, "nupkg-ops").decode()
    assert "OpLibraries.Load()" in text
    assert "Left out: `b`: it costs $5." in text
    assert "lib/" not in text
