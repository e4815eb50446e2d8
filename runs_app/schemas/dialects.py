"""Rewrite a schema of an older JSON Schema draft as draft 2020-12, the only one that all providers take."""

import re
import warnings
from typing import Any

Schema = dict[str, Any]

_ONE = (
    *("additionalProperties", "contains", "else", "if", "items", "not", "propertyNames", "then"),
    *("unevaluatedItems", "unevaluatedProperties"),
)
_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
_MAPS = ("$defs", "definitions", "dependentSchemas", "patternProperties", "properties")


def upgraded(schema: Any) -> Any:
    """Return the schema in draft 2020-12, without the regular expressions that only JavaScript can read."""
    if not isinstance(schema, dict):
        return schema
    node = {key: value for key, value in schema.items() if key != "$schema"}
    if str(node.get("$id")).startswith("#"):  # Older drafts named parts of a schema in this way.
        del node["$id"]
    for rewrite in (_tuples, _bounds, _dependencies, _patterns):
        rewrite(node)
    for key, value in node.items():
        if key in _ONE:
            node[key] = upgraded(value)
        elif key in _LISTS and isinstance(value, list):
            node[key] = [upgraded(item) for item in value]
        elif key in _MAPS and isinstance(value, dict):
            node[key] = {name: upgraded(item) for name, item in value.items()}
    return node


def _tuples(node: Schema) -> None:
    """`items` stays beside `prefixItems`, since OpenAI refuses an array without it."""
    if isinstance(target := node.get("$ref"), str):
        node["$ref"] = re.sub(r"(?<!/properties)/items(?=/\d+(/|$))", "/prefixItems", target)
    if isinstance(node.get("items"), list):
        members, node["items"] = node["items"], node.pop("additionalItems", {})
        if members:
            node["prefixItems"] = members
    if node.get("items") is False:
        node["maxItems"] = len(node.get("prefixItems", []))
    if isinstance(node.get("items"), bool) or ("items" not in node and node.get("type") == "array"):
        node["items"] = {}


def _bounds(node: Schema) -> None:
    for flag, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if isinstance(node.get(flag), bool) and node.pop(flag) and bound in node:
            node[flag] = node.pop(bound)


def _dependencies(node: Schema) -> None:
    for name, needs in node.pop("dependencies", {}).items():
        key = "dependentRequired" if isinstance(needs, list) else "dependentSchemas"
        node[key] = node.get(key, {}) | {name: needs}


def _patterns(node: Schema) -> None:
    """Such a pattern is told to the model in words, and checked by the server."""
    if isinstance(pattern := node.get("pattern"), str) and not _is_portable(pattern):
        node["description"] = f"{node.get('description', '')} Must match /{node.pop('pattern')}/.".strip()
    if not all(map(_is_portable, node.get("patternProperties", {}))):
        del node["patternProperties"]
        node.pop("additionalProperties", None)


def _is_portable(pattern: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            re.compile(pattern)
    except (re.error, OverflowError):
        return False
    return not re.search(r"(?<!\\)\[\^?\]", pattern)  # Python reads [] and [^] as the start of a longer class.


def parts(node: Schema) -> list[Any]:
    """Return the subschemas directly within an upgraded schema."""
    listed = [part for key in _LISTS if isinstance(node.get(key), list) for part in node[key]]
    named = [part for key in _MAPS if isinstance(node.get(key), dict) for part in node[key].values()]
    return [*(node[key] for key in _ONE if key in node), *listed, *named]
