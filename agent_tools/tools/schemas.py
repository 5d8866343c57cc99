"""JSON Schema in the plain dialect that every model provider takes."""

from collections.abc import Collection
from copy import deepcopy
from functools import lru_cache
from typing import Any

from langchain_core.utils.json_schema import dereference_refs
from pydantic import BaseModel

from playproof.agent_tools.tools.expecting import ACTING

Json = dict[str, Any]

_PORTABLE = ("type", "enum", "minimum", "maximum", "minItems", "maxItems")


def portable_schema(model: type[BaseModel], hidden: Collection[str]) -> Json:
    return deepcopy(_object(_full_schema(model), hidden))


def without_null(schema: Json) -> tuple[Json, bool]:
    """A schema of "X or null" as one of X, and whether it took null."""
    kinds = schema.get("type")
    options = [{"type": kind} for kind in kinds] if isinstance(kinds, list) else schema.get("anyOf", [])
    others = [option for option in options if option.get("type") != "null"]
    if len(others) != 1:
        return schema, len(others) < len(options)
    return {key: value for key, value in schema.items() if key != "anyOf"} | others[0], len(options) > 1


@lru_cache(maxsize=512)
def _full_schema(model: type[BaseModel]) -> Json:
    """Kept, since pydantic takes milliseconds over each and a toolkit has dozens."""
    return dereference_refs(model.model_json_schema())


def _object(schema: Json, hidden: Collection[str]) -> Json:
    required = schema.get("required", [])
    # A model writes arguments in this order: first what to do, then what to expect of it.
    names = sorted(schema["properties"], key=lambda name: (name in ACTING, name not in required))
    properties = {
        name: _property(schema["properties"][name], hidden, optional=name not in required)
        for name in names
        if name not in hidden
    }
    return {"type": "object", "properties": properties, "required": required}


def _property(schema: Json, hidden: Collection[str], *, optional: bool) -> Json:
    schema, _ = without_null(schema)
    if schema["type"] == "object":
        return _object(schema, hidden)
    plain = {key: schema[key] for key in _PORTABLE if key in schema}
    if "items" in schema:
        plain["items"] = _property(schema["items"], hidden, optional=False)
    if optional:  # Strict mode makes a model send every key, so it needs a way to say nothing.
        plain = {"anyOf": [plain, {"type": "null"}]}
    return plain | ({"description": schema["description"]} if "description" in schema else {})
