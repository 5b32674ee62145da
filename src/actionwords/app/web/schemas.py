"""Checking the JSON that the page sends, so that the rest of the app can trust its types."""

import json
from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from actionwords.errors import InputError

Schema = Mapping[str, Any]


def list_of(item: Schema, fewest: int = 0) -> Schema:
    """Describe a list of any length whose items are all of one kind."""
    return {"type": "array", "items": item, "minItems": fewest}


def tuple_of(*items: Schema) -> Schema:
    """Describe a list that has one item of each given kind."""
    return {"type": "array", "prefixItems": list(items), "items": False, "minItems": len(items)}


def object_of(required: Schema, optional: Schema | None = None) -> Schema:
    """Describe an object by the kinds of its fields. It may have no other fields."""
    return {
        "type": "object",
        "properties": {**required, **(optional or {})},
        "required": list(required),
        "additionalProperties": False,
    }


TEXT: Schema = {"type": "string", "maxLength": 1000}
SECONDS: Schema = {"type": "number", "minimum": 0, "maximum": 1e8}
PIXELS: Schema = {"type": "integer", "minimum": 0, "maximum": 99_999}
#: A label or a recording's id, with a start and an end.
SPAN = tuple_of(TEXT, SECONDS, SECONDS)


def parsed(body: bytes) -> Any:
    """Parse the body of a request as JSON, without the values that standard JSON lacks."""
    try:
        value = json.loads(body)
        json.dumps(value, allow_nan=False, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        raise InputError("The request is not valid JSON. Reload the page.") from None
    return value


def checked(value: Any, schema: Schema) -> Any:
    """Return a value if it fits a schema, and otherwise raise an InputError."""
    if error := best_match(Draft202012Validator(schema).iter_errors(value)):
        raise InputError(f"The request is not valid at {error.json_path}: {error.message:.120}")
    return value
