import re
import zipfile
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import bundles

from oplink.bundles.manifest import Support
from oplink.packages.dotnet import nupkg


def packed(bundle):
    (done,), _ = bundles.packed([bundle], ["nupkg"], bundle.path.parent)
    return zipfile.ZipFile(done.packages[0])


def natives(package):
    prefix = "runtimes/win-x64/native/"
    return {name.removeprefix(prefix) for name in package.namelist() if name.startswith(prefix)}


def test_a_package_of_ops_has_its_libraries_the_loader_and_a_type_for_each_part(tmp_path):
    licence = "R&D </license>"
    with packed(bundles.made_up(tmp_path, "core-2.10.1", "core", licence=licence)) as package:
        bundles.check_sbom(package)
        name = "oplink.ops.core-2.10.1"
        assert natives(package) == {"z.dll", "a.dll", "helper.dll", f"{name}.oplink.tsv"}
        assert {"build/OpLibraries.cs", f"build/{name}.targets"} <= set(package.namelist())
        nuspec = ElementTree.fromstring(package.read(f"{name}.nuspec"))
        assert (nuspec.findtext(".//{*}id"), nuspec.findtext(".//{*}license")) == (name, licence)
        types = ElementTree.fromstring(package.read("[Content_Types].xml"))
        typed = {element.get("PartName")[1:] for element in types.findall("{*}Override")}
        assert set(package.namelist()) - typed == {"_rels/.rels", "[Content_Types].xml"}


def test_a_package_of_a_core_has_only_what_runs(tmp_path):
    support = (Support("lib/tensorflow.lib", "", bundles.sha256(b"lib/tensorflow.lib")),)
    with packed(bundles.made_up(tmp_path, kind="core", libraries={}, support=support)) as package:
        bundles.check_sbom(package)
        assert re.search(r"oplink\.core\.1\.2\.3\.\d{9}\.nupkg$", package.filename)
        assert natives(package) == {"tensorflow.dll"}
        assert "build/OpLibraries.cs" not in package.namelist()


def test_a_file_has_another_date_just_if_it_has_other_bytes(tmp_path):
    def dates(text):
        libraries = {"lib/a b.dll": text, "lib/same.dll": b"same"}
        with packed(bundles.made_up(tmp_path, libraries=libraries)) as package:
            return {one.filename.rpartition("/")[2]: one.date_time for one in package.infolist()}

    old, new = dates(b"old"), dates(b"new")
    changed = {name for name in old if old[name] != new[name]}
    assert changed == {"a%20b.dll", "oplink.ops.tfjava-0.5.0.oplink.tsv"}
    assert dates(b"old") == old


def test_names_that_nuget_would_refuse_become_valid_and_stay_distinct(tmp_path):
    recipes = ["a-b", "a--b", "a..b", "a-", "a" * 63 + "b", "a" * 64]
    ids = {
        nupkg.package_id(bundles.made_up(tmp_path, "h" * 40, recipe=r).manifest) for r in recipes
    }
    assert len(ids) == len(recipes)
    assert all(re.fullmatch(r"\w+([.-]\w+)*", name) and len(name) <= 100 for name in ids)


@pytest.mark.parametrize(
    ("version", "normal"),
    [("1", "1.0.0.7"), ("1.02.3.4", "1.2.3.7-v4"), ("2.0.0rc1", "2.0.0.7-rc1")],
)
def test_versions_take_nugets_normal_form(version, normal):
    assert nupkg.package_version(version, "7") == normal


@given(st.from_regex(r"[0-9]{1,3}(\.[0-9]{1,3}){0,5}[a-z0-9.]{0,6}", fullmatch=True))
def test_every_recipes_version_has_a_normal_form(version):
    assert re.fullmatch(r"(\d+\.){3}7(-[a-z][a-z0-9-]*)?", nupkg.package_version(version, "7"))
