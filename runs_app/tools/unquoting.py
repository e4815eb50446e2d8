"""Mending the lists and objects that a model wrote as JSON text inside its arguments."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from jsonpointer import JsonPointerException, resolve_pointer

from sessions_app.text import MAX_DEPTH, clean_json

Schema = dict[str, Any]


def unquote(arguments: dict[str, Any], schema: Schema) -> dict[str, Any]:
    """Parse each string, at any depth, in a place where the schema wants a list or an object and allows no string."""
    mended: dict[str, Any] = _mend(arguments, [schema], schema, 1)
    return mended


def _mend(value: Any, schemas: list[Any], root: Schema, depth: int) -> Any:
    if depth >= MAX_DEPTH or not isinstance(value, str | list | dict):
        return value
    if isinstance(value, str) and not value.lstrip().startswith(("[", "{")):
        return value
    seen: set[int] = set()
    choices = [choice for schema in schemas for choice in _choices(schema, root, seen)]
    if isinstance(value, str):
        types = {name for choice in choices for name in _types(choice)}
        if "string" not in types and ("array" if value.lstrip()[0] == "[" else "object") in types:
            with suppress(ValueError, RecursionError):
                value = clean_json(json.loads(value), depth)
    if isinstance(value, dict):
        objects = [choice for choice in choices if "object" in _types(choice)]
        return {
            key: _mend(item, [_at_key(one, key) for one in objects], root, depth + 1) for key, item in value.items()
        }
    if isinstance(value, list):
        arrays = [choice for choice in choices if "array" in _types(choice)]
        return [_mend(item, [_at_index(one, n) for one in arrays], root, depth + 1) for n, item in enumerate(value)]
    return value


def _choices(schema: Any, root: Schema, seen: set[int]) -> Iterator[Schema]:
    """The schema, and those that it refers to or is composed of. `seen` stops references that run in a circle."""
    if not isinstance(schema, dict) or id(schema) in seen:
        return
    seen.add(id(schema))
    yield schema
    inner = [each for key in ("anyOf", "oneOf", "allOf") for each in schema.get(key, ())]
    if isinstance(reference := schema.get("$ref"), str) and reference.startswith("#"):
        with suppress(JsonPointerException):
            inner.append(resolve_pointer(root, reference[1:]))
    for each in inner:
        yield from _choices(each, root, seen)


def _types(schema: Schema) -> list[str]:
    if "type" in schema:
        return schema["type"] if isinstance(schema["type"], list) else [schema["type"]]
    if not schema.keys() - {"title", "description", "default"}:
        return ["string"]  # Anything goes, so a string is meant as one.
    hints = {"properties": "object", "items": "array", "prefixItems": "array", "enum": "string", "const": "string"}
    return [name for key, name in hints.items() if key in schema]


def _at_key(schema: Schema, key: str) -> Any:
    return schema.get("properties", {}).get(key, schema.get("additionalProperties"))


def _at_index(schema: Schema, index: int) -> Any:
    first, rest = schema.get("prefixItems", []), schema.get("items")
    if isinstance(rest, list):  # A tuple as draft 7 writes it.
        first, rest = rest, schema.get("additionalItems")
    return first[index] if index < len(first) else rest
