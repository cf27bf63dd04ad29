"""What each release promised, and what users made with it."""

import json
import re
import zipfile

import pytest
from support.releases import RELEASES, ROOT, checkout, released_oplink
from support.tools import oplink

from oplink.catalog.answers import Answers
from oplink.catalog.hosts import HostFile
from oplink.catalog.recipes import Recipe
from oplink.catalog.strict import load

pytestmark = pytest.mark.real
ADAPTER_RELEASE = "c344fa4"


def keys(schema):
    kinds = json.loads(schema.read_bytes())["$defs"]
    return {(name, key) for name in kinds for key in kinds[name].get("properties", ())}


@pytest.mark.parametrize("release", RELEASES)
def test_the_keys_of_its_json_stay(release):
    schemas = list(checkout(release).glob("schemas/*.json"))
    assert schemas
    for schema in schemas:
        assert keys(schema) <= keys(ROOT / "schemas" / schema.name)


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize(
    ("pattern", "model"),
    [("*/recipe.toml", Recipe), ("hosts/*.toml", HostFile), ("*/answers/*/answers.json", Answers)],
)
def test_its_catalog_opens(release, pattern, model):
    assert [load(path, model) for path in (checkout(release) / "recipes").glob(pattern)]


def test_its_maven_repository_keeps_every_file_when_it_is_added_to(tmp_path):
    build = ("build", "--format", "maven", "--no-verify", "--out", tmp_path)
    released_oplink(ADAPTER_RELEASE, *build, "--host", "tfjava-1.1.0")
    stored = [p for p in tmp_path.glob("maven/**/*") if p.is_file() and "metadata" not in p.name]
    before = [path.read_bytes() for path in stored]
    oplink(*build, "--host", "tfjava-0.5.0")
    assert stored and [path.read_bytes() for path in stored] == before
    assert "0.1.0" in (tmp_path / "maven/oplink/oplink-loader/maven-metadata.xml").read_text()


def test_the_wheel_keeps_every_public_file_of_its_wheel(tmp_path):
    def members(out):
        (wheel,) = out.glob("*.whl")
        with zipfile.ZipFile(wheel) as archive:
            return {n for n in archive.namelist() if not re.search(r"dist-info/|/_oplink_", n)}

    build = ("build", "--host", "python-2.22", "--no-verify", "--out")
    released_oplink(ADAPTER_RELEASE, *build, tmp_path / "old")
    oplink(*build, tmp_path / "new")
    assert members(tmp_path / "old") <= members(tmp_path / "new")
