"""What an entry may hold: no secret, nothing that a database refuses, and nothing huge."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice
from typing import Any

from sessions_app.text import clean

HIDDEN = "[hidden]"
LONGEST_TEXT, MOST_ITEMS, DEEPEST, LARGEST_FIELD = 2000, 100, 8, 10_000

# Fields that are secrets, or where people put them. An entry shows only whether one is set, and the names in it.
SECRET_FIELDS = frozenset(
    {"api_key", "password", "secret", "secrets", "token", "env", "variables", "headers", "args", "setup"}
    | {"extra_headers", "extra_body", "extra_query"}
)

_CREDENTIALS = re.compile(r"(?<=://)[^\s/]*@")
_QUERY = re.compile(r"(://[^\s?#]*+[?#])\S+")


@dataclass(frozen=True)
class Hidden:
    """A secret that can be compared with another. An entry holds only `shown`."""

    value: object = field(repr=False)
    shown: str = HIDDEN


def changes(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return an entry's changes as they may be stored."""
    safe: dict[str, Any] = _safe(given, 0, secret=False)
    return {name: value if len(json.dumps(value)) <= LARGEST_FIELD else _cut(value) for name, value in safe.items()}


def text(value: str, limit: int = LONGEST_TEXT) -> str:
    """Return the start of a text, without the credentials and the queries of any URLs in it."""
    value = value[: 4 * LONGEST_TEXT]  # With room for the end of any URL that starts in what is kept.
    value = clean(_QUERY.sub(rf"\1{HIDDEN}", _CREDENTIALS.sub(f"{HIDDEN}@", value)))
    return value if len(value) <= limit else value[: limit - 1] + "…"


def _safe(value: Any, depth: int, secret: bool) -> Any:
    match value:
        case Hidden():
            return text(value.shown)
        case None | bool() | "" | []:
            return value
        case Mapping() | list() | tuple() if depth >= DEEPEST:
            return "…"
        case Mapping():
            kept = {
                text(str(name), 200): _safe(item, depth + 1, secret or name in SECRET_FIELDS)
                for name, item in islice(value.items(), MOST_ITEMS)
            }
            return kept if len(value) <= MOST_ITEMS else kept | {"…": f"{len(value) - MOST_ITEMS:,} more"}
        case _ if secret:
            return HIDDEN
        case list() | tuple():
            more = [f"… {len(value) - MOST_ITEMS:,} more"] if len(value) > MOST_ITEMS else []
            return [_safe(item, depth + 1, secret) for item in value[:MOST_ITEMS]] + more
        case int() | float() if abs(value) < 2**63:
            return value
        case datetime():
            return value.isoformat()
    return text(str(value))


def _cut(value: Any) -> Any:
    """Replace a large structure by the start of its JSON."""
    if isinstance(value, dict) and value.keys() == {"from", "to"}:
        return {side: _cut(inner) for side, inner in value.items()}
    return text(json.dumps(value, ensure_ascii=False)) if isinstance(value, dict | list) else value
