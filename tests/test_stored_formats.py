"""What users have stored still opens. The files in data/format-N are never edited."""

import json
from pathlib import Path

import jsonschema
import msgspec

from oplink.bundles import manifest
from oplink.catalog import lookup

FORMAT_1 = Path(__file__).parent / "data/format-1"


def test_a_manifest_of_format_1_opens_whole_and_fits_its_schema():
    data = (FORMAT_1 / "manifest.json").read_bytes()
    read = json.loads(msgspec.json.encode(manifest.decode(data, "format 1")))
    assert json.loads(data).items() <= read.items()
    schema = json.loads((Path(__file__).parents[1] / "schemas/manifest-1.json").read_bytes())
    jsonschema.validate(json.loads(data), schema)


def test_a_recipe_and_a_check_of_format_1_open():
    (target,) = lookup.select(str(FORMAT_1), [lookup.host("tfjava-1.1.0")])
    assert target.name == "my-op-0.1.0-tfjava-1.1.0-windows-x86_64"
    assert [case.op for case in target.answers.cases] == ["ScaleBy"]
