"""A tool's schema in a form that every provider takes. For one that it does not, it refuses the whole request."""

import hashlib
import re
from collections.abc import Callable
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]

_COMBINATIONS = ("allOf", "anyOf", "oneOf")
_REFUSED_AT_THE_TOP = (*_COMBINATIONS, "not", "enum", "$ref")
_LEGAL_NAME = re.compile(r"[\w.-]{1,64}", re.ASCII)
_MAX_DEPTH = 3


def self_contained(schema: Schema) -> Schema:
    return dict(_without_references(schema, lambda target: not target.startswith("#")))


def rooted(schema: Schema) -> Schema:
    """Write out a reference at the top, where providers want the type and the properties. It may allow more."""
    for _ in range(_MAX_DEPTH):
        if not isinstance(target := _definition(schema, schema), dict):
            break
        own = {key: value for key, value in schema.items() if key != "$ref"}
        both = {"properties": target.get("properties", {}) | own["properties"]} if "properties" in own else {}
        schema = target | own | both
    return schema


def for_models(schema: Schema) -> tuple[Schema, dict[str, str]]:
    """The schema to offer, and the server's own name for each argument that has another there."""
    offered, renamed = _with_legal_names(_flat(rooted(schema)))
    gone = (*(f"#/{key}/" for key in _REFUSED_AT_THE_TOP), *(f"#/properties/{name}/" for name in renamed.values()))
    return _without_references(offered, lambda target: f"{unquote(target)}/".startswith(gone)), renamed


def _without_references(node: Any, unwanted: Callable[[str], bool]) -> Any:
    if isinstance(node, list):
        return [_without_references(item, unwanted) for item in node]
    if not isinstance(node, dict):
        return node
    drop = isinstance(target := node.get("$ref"), str) and unwanted(target)
    return {key: _without_references(value, unwanted) for key, value in node.items() if not (drop and key == "$ref")}


def _flat(schema: Schema) -> Schema:
    """One object with the properties of all the alternatives at the top. It allows more than the original does."""
    forms: dict[str, list[Any]] = {}
    for branch in _branches(schema, schema, _MAX_DEPTH):
        for name, form in branch.get("properties", {}).items():
            if name not in schema["properties"] and form not in forms.setdefault(name, []):
                forms[name].append(form)
    merged = {name: found[0] if len(found) == 1 else {"anyOf": found} for name, found in forms.items()}
    kept = {key: value for key, value in schema.items() if key not in _REFUSED_AT_THE_TOP}
    return kept | {"properties": schema["properties"] | merged}


def _with_legal_names(schema: Schema) -> tuple[Schema, dict[str, str]]:
    """Rename arguments such as `$top` and `filter[id]`."""
    legal = {name: _legal(name) for name in schema["properties"]}
    schema = schema | {"properties": {legal[name]: form for name, form in schema["properties"].items()}}
    if "required" in schema:
        schema["required"] = [legal.get(name, name) for name in schema["required"]]
    return schema, {new: name for name, new in legal.items() if new != name}


def _branches(node: Schema, root: Schema, depth: int) -> list[Schema]:
    found = [branch for keyword in _COMBINATIONS for branch in node.get(keyword, [])]
    if node is not root:
        found.append(_definition(node, root))
    branches = [branch for branch in found if isinstance(branch, dict)] if depth else []
    return [each for branch in branches for each in (branch, *_branches(branch, root, depth - 1))]


def _definition(node: Schema, root: Schema) -> Any:
    """The definition that the node refers to, if any."""
    target = re.fullmatch(r"#/(\$defs|definitions)/([^/]+)", node.get("$ref", ""))
    return target and root.get(target[1], {}).get(target[2])


def _legal(name: str) -> str:
    if _LEGAL_NAME.fullmatch(name):
        return name
    stem = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)[:55]
    return f"{stem}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"
