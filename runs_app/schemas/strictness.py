"""Which schemas the providers' strict modes can take without ruling out the answer that was asked for."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import Any

from runs_app.schemas import dialects

Schema = dict[str, Any]

_UNSUPPORTED = frozenset(
    {"allOf", "oneOf", "not", "if", "prefixItems", "contains", "patternProperties", "propertyNames", "minProperties"}
    | {"dependentRequired", "dependentSchemas", "unevaluatedItems", "unevaluatedProperties", "$dynamicRef"}
)
_DEFINITION = re.compile(r"#|#/(\$defs|definitions)/[\w.-]+")


def can_be_closed(schema: Any) -> bool:
    """Whether every value in an upgraded schema has a type, and every object names its properties.

    Strict modes forbid the properties that an object does not name, which would leave `{}` of a map.
    """
    if not isinstance(schema, dict) or schema.keys() & _UNSUPPORTED:
        return False
    if len(schema.keys() & {"type", "anyOf", "$ref"}) != 1 or not _DEFINITION.fullmatch(str(schema.get("$ref", "#"))):
        return False
    if isinstance(kind := schema.get("type"), list) and ("object" in kind or "array" in kind):
        return False  # Pydantic AI does not look into these.
    if kind == "object":
        named, others = schema.get("properties", {}), schema.get("additionalProperties")
        if not (others is False or (others is None and named)) or set(schema.get("required", ())) - named.keys():
            return False
    return all(map(can_be_closed, dialects.parts({k: v for k, v in schema.items() if k != "additionalProperties"})))


def is_recursive(schema: Schema) -> bool:
    """Whether a schema that can be closed holds a definition that refers to itself, directly or not."""
    named = {f"#/{key}/{name}": part for key in ("$defs", "definitions") for name, part in schema.get(key, {}).items()}
    try:
        TopologicalSorter({link: _references(part) for link, part in (named | {"#": schema}).items()}).prepare()
    except CycleError:
        return True
    return False


def _references(node: Any) -> set[str]:
    if not isinstance(node, dict):
        return set()
    return ({node["$ref"]} if "$ref" in node else set()).union(*map(_references, dialects.parts(node)))
