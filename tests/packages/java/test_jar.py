import zipfile
from xml.etree import ElementTree

import pytest
from support import bundles

from oplink.errors import InputError
from oplink.packages.java import jar
from oplink.packages.java.pom import Publisher


def test_a_jar_holds_only_data_and_nothing_that_a_fat_jar_would_lose(tmp_path):
    bundle = bundles.made_up(tmp_path)
    version = bundles.jar_of(bundle).artifact.version
    folder = f"oplink-bundles/{bundle.manifest.name}-{version.removeprefix('1.2.3-')}/"
    with zipfile.ZipFile(bundle.path.with_suffix(".jar")) as archive:
        outside = [name for name in archive.namelist() if not name.startswith(folder)]
        assert outside == ["META-INF/MANIFEST.MF", "oplink-bundles/index.txt"]
        assert archive.read(f"{folder}licences/LICENSE") == b"theirs"
        purl = bundles.check_sbom(archive)["metadata"]["component"]["purl"]
    assert purl == f"pkg:maven/oplink/ops-tfjava-0.5.0-windows@{version}"


def test_a_variant_is_another_artifact(tmp_path):
    bundle = bundles.made_up(tmp_path, name="ops-1.2.3-tfjava-0.5.0-windows-x86_64-source")
    assert bundles.jar_of(bundle).artifact.name == "ops-tfjava-0.5.0-source-windows"


def test_a_recipes_text_stays_text_in_the_pom(tmp_path):
    licence = "R&D </name> $version ü"
    pom = bundles.jar_of(bundles.made_up(tmp_path, licence=licence)).pom
    assert ElementTree.fromstring(pom).findtext(".//{*}license/{*}name") == licence


@pytest.mark.parametrize("licence", ["MIT\x07", "MIT\ufffe", "${env.TOKEN}"])
def test_text_that_a_pom_cannot_keep_as_text_is_refused(licence, tmp_path):
    with pytest.raises(InputError, match="Take"):
        bundles.jar_of(bundles.made_up(tmp_path, licence=licence))
    assert not list(tmp_path.glob("*.jar"))


def test_the_loader_does_not_depend_on_zlib_and_its_version_names_its_classes(tmp_path):
    def loader(code):
        (tmp_path / "oplink/OpLibraries.class").write_bytes(code)
        return jar.of_loader(tmp_path, Publisher())

    (tmp_path / "oplink").mkdir()
    assert loader(b"code").artifact == loader(b"code").artifact != loader(b"other").artifact
    loader(b"code").write(tmp_path / "loader.jar")
    with zipfile.ZipFile(tmp_path / "loader.jar") as archive:
        bundles.check_sbom(archive)
        assert archive.read("oplink/OpLibraries.class") == b"code"
        assert {entry.compress_type for entry in archive.infolist()} == {zipfile.ZIP_STORED}
