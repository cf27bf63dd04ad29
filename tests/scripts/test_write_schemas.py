import json

import jsonschema
import pytest
from write_schemas import MODELS, SCHEMAS, schema


@pytest.mark.parametrize("name", MODELS)
def test_the_published_schema_is_current_and_valid(name):
    published = json.loads((SCHEMAS / name).read_bytes())
    assert published == json.loads(schema(MODELS[name]))
    jsonschema.Draft202012Validator.check_schema(published)
