import hashlib
import re
import zipfile
from xml.etree import ElementTree

import pytest
from support import bundles

from oplink.catalog.hosts import WINDOWS
from oplink.errors import UsageError
from oplink.packages.java import maven, packager
from oplink.packages.java.pom import Publisher

HOMEPAGE = "https://me:MARKER@git.example.com/R&D?token=MARKER#MARKER"
ACME = Publisher("com.acme.ml", HOMEPAGE)
LINUX = "linux-x86_64"
OPS = "com/acme/ml/ops-tfjava-0.5.0"


@pytest.fixture
def add(tmp_path, monkeypatch):
    """Packs made-up bundles into one repository, with a loader that needs no JDK."""
    monkeypatch.setattr(packager, "compile_loader", lambda *_: tmp_path)

    def add(*platforms, **changes):
        made = [bundles.made_up(tmp_path, platform=one, **changes) for one in platforms]
        about = {"group": ACME.group, "homepage": HOMEPAGE}
        _, lines = bundles.packed(made, ["maven"], tmp_path / "out", **about)
        return re.search(r"com\.acme\.ml:ops-tfjava-0\.5\.0:([^']+)", lines[2].text)[1]

    return add


def contents(root):
    return {p.relative_to(root).as_posix(): p.read_bytes() for p in root.rglob("*") if p.is_file()}


def texts(data, path):
    found = ElementTree.fromstring(data).findall("/".join(f"{{*}}{t}" for t in path.split("/")))
    return [element.text for element in found]


def test_a_later_build_adds_a_platform_and_a_version_and_changes_no_artifact(add, tmp_path):
    root = tmp_path / "out/maven"
    first = add(WINDOWS)
    before = contents(root)
    both, edited = add(LINUX, WINDOWS), add(WINDOWS, libraries={"lib/a.dll": b"new"})
    newer = add(WINDOWS, version="1.10.0")
    after = contents(root)
    assert {n for n in before if before[n] != after[n] and maven.METADATA not in n} == set()
    metadata = after[f"{OPS}/maven-metadata.xml"]
    assert texts(metadata, "versioning/versions/version") == [*sorted([first, both, edited]), newer]
    assert texts(metadata, "versioning/release") == [newer]
    whole = f"{OPS}/{both}/ops-tfjava-0.5.0-{both}"
    needs = texts(after[f"{whole}.pom"], "dependencies/dependency/artifactId")
    assert needs == ["ops-tfjava-0.5.0-linux", "ops-tfjava-0.5.0-windows"]
    assert f"{whole}.jar" in after
    assert [path.name for path in root.parent.iterdir()] == ["maven"]


def test_every_file_has_its_checksums_and_damage_is_repaired(add, tmp_path):
    root = tmp_path / "out/maven"
    add(WINDOWS, LINUX)
    sound = contents(root)
    for name in (name for name in sound if name.endswith((".jar", ".pom", ".xml"))):
        for kind in ("md5", "sha1", "sha256", "sha512"):
            assert sound[f"{name}.{kind}"].decode() == hashlib.new(kind, sound[name]).hexdigest()
    next(root.rglob("*.jar.sha1")).write_text("0")
    next(root.rglob("*.pom")).unlink()
    next(root.rglob("*-windows-*.jar")).write_text("0")
    add(LINUX, WINDOWS)
    assert contents(root) == sound


def test_every_pom_has_the_group_and_what_repository_managers_ask_for(add, tmp_path):
    add(WINDOWS, LINUX)
    poms = [data for name, data in contents(tmp_path / "out").items() if name.endswith(".pom")]
    assert len(poms) == 4
    for pom in poms:
        assert {*texts(pom, "groupId"), *texts(pom, "dependencies/dependency/groupId")} == {
            ACME.group
        }
        assert texts(pom, "url") == texts(pom, "scm/url") == ["https://git.example.com/R&D"]
        for path in ("name", "description", "licenses/license/name", "developers/developer/name"):
            assert any(texts(pom, path)), path


def test_no_credential_of_the_homepage_is_written_or_shown(add, tmp_path):
    add(WINDOWS, LINUX)
    written = contents(tmp_path / "out")
    for path in (tmp_path / "out").rglob("*.jar"):
        with zipfile.ZipFile(path) as archive:
            written |= {(path, name): archive.read(name) for name in archive.namelist()}
    assert [name for name, data in written.items() if b"MARKER" in data] == []
    with pytest.raises(UsageError, match="not a web address") as raised:
        Publisher(homepage="https://me:MARKER/x@git.example.com")
    assert "MARKER" not in str(raised.value)


@pytest.mark.parametrize("group", ["", "..", "a..b", "a/b", "a b", "a.", "${x}", "ü", "a\n"])
def test_a_group_that_is_no_group_is_refused(group):
    with pytest.raises(UsageError, match="cannot be a Maven groupId"):
        Publisher(group)
