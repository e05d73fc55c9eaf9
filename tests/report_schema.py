"""docs/report.schema.json, against which every JSON document that a test gets is validated."""

import functools
import json
from pathlib import Path

SCHEMA = Path(__file__).resolve().parents[1] / "docs" / "report.schema.json"


def closed(node):
    """Users must allow for new keys, but here a key that the schema lacks is a fault."""
    return {"additionalProperties": False, **node} if "properties" in node else node


@functools.cache
def validator(kind):
    """For one kind of document, so that a failure names the key."""
    import fastjsonschema

    schema = json.loads(SCHEMA.read_text(), object_hook=closed)
    (choice,) = [choice for choice in schema.pop("oneOf") if choice["$ref"] == f"#/definitions/{kind}"]
    return fastjsonschema.compile({**schema, "allOf": [choice]})


def validate_json(document):
    validator(document["kind"])(document)
