import zipfile

import pytest
from support import bundles

from oplink.catalog.provenance import Input


def sbom_of(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return bundles.check_sbom(archive)


def test_inputs_are_named_so_that_scanners_can_look_them_up(tmp_path):
    components = sbom_of(bundles.made_up(tmp_path))["components"]
    wheel, host, source = (item for item in components if item["type"] == "library")
    assert (wheel["name"], wheel["version"]) == ("ops", "1.2.3")
    assert wheel["hashes"] == [{"alg": "SHA-256", "content": "1" * 64}]
    assert (host["group"], host["purl"]) == ("org.example", host["bom-ref"])
    assert source["version"] in source["externalReferences"][0]["url"]


def test_a_core_bundle_lists_its_core(tmp_path):
    components = sbom_of(bundles.made_up(tmp_path, kind="core", libraries={}))["components"]
    assert "lib/tensorflow.dll" in [item["name"] for item in components]


def test_the_serial_number_follows_the_contents(tmp_path):
    serials = [
        sbom_of(bundles.made_up(tmp_path, libraries={"lib/a.dll": data}))["serialNumber"]
        for data in (b"one", b"one", b"two")
    ]
    assert serials[0] == serials[1] != serials[2]


def test_inputs_that_are_local_or_listed_twice_are_valid(tmp_path):
    inputs = (Input("my patch.diff", "4" * 64), Input("my patch.diff", "4" * 64))
    components = sbom_of(bundles.made_up(tmp_path, inputs=inputs))["components"]
    assert [item["name"] for item in components if item["type"] == "library"] == ["my patch.diff"]


def test_dependencies_from_one_archive_keep_their_names_and_licences(tmp_path):
    inputs = tuple(
        Input("https://example.org/a.zip", sha512="5" * 128, name=name, licence=licence)
        for name, licence in (("a", "MIT"), ("b", "Zlib"))
    )
    components = sbom_of(bundles.made_up(tmp_path, inputs=inputs))["components"]
    a, b = (item for item in components if item["type"] == "library")
    assert (a["name"], b["name"], b["licenses"]) == ("a", "b", [{"expression": "Zlib"}])
    assert a["hashes"] == [{"alg": "SHA-512", "content": "5" * 128}]


@pytest.mark.real
@pytest.mark.parametrize("args", [("build", "--host", "tfjava-0.5.0"), ("core", "2.10")])
def test_real_bundles_have_a_valid_one(built, args):
    with zipfile.ZipFile(built(*args)) as archive:
        sbom = bundles.check_sbom(archive)
    assert any(item.get("purl", "").startswith("pkg:pypi/") for item in sbom["components"])
