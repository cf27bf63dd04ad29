"""Write the JSON Schemas in schemas/ from the models that make the JSON.

python scripts/write_schemas.py
"""

import msgspec

from oplink import files
from oplink.bundles.listing import Listing
from oplink.bundles.manifest import Manifest, encode
from oplink.cli.reports import ErrorReport
from oplink.compare.report import CompareReport
from oplink.doctor.diagnosis import DoctorReport
from oplink.models.needs import NeedsReport
from oplink.resources import RECIPES

SCHEMAS = RECIPES.parent / "schemas"
MODELS: dict[str, list[type]] = {
    "manifest-1.json": [Manifest],
    "list-1.json": [Listing, ErrorReport],
    "doctor-1.json": [DoctorReport, ErrorReport],
    "needs-1.json": [NeedsReport, ErrorReport],
    "compare-1.json": [CompareReport, ErrorReport],
}


def schema(models: list[type]) -> bytes:
    choices, definitions = msgspec.json.schema_components(models)
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    top = {"oneOf": choices} if choices[1:] else choices[0]
    # JSON Schema spells the end of a text `$`, which in Python would let a newline through.
    return encode(dialect | top | {"$defs": definitions}).replace(rb"\\Z", b"$")


if __name__ == "__main__":
    for name, models in MODELS.items():
        files.write_whole(SCHEMAS / name, schema(models))
