"""The one place that makes outside text and JSON safe for every database and provider."""

import json
import math
import re
from itertools import islice
from typing import Any, NoReturn

from sessions_app.errors import TooLarge

MAX_DEPTH = 100
MAX_VALUES = 1_000_000

_VALUE = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[{]|[^\s"\[\]{},:]+')


def clean(text: str) -> str:
    """Join surrogate pairs, and put U+FFFD in the place of NUL and of half a pair."""
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text.replace("\0", "\ufffd")


def clean_json(value: Any, depth: int = 0) -> Any:
    """Clean every string in a JSON value. Raises ValueError for anything that JSON cannot hold."""
    if isinstance(value, dict | list | tuple) and depth >= MAX_DEPTH:
        raise ValueError(f"nested deeper than {MAX_DEPTH} levels")
    match value:
        case str():
            return clean(value)
        case dict():
            return {clean(str(key)): clean_json(item, depth + 1) for key, item in value.items()}
        case list() | tuple():
            return [clean_json(item, depth + 1) for item in value]
        case float() if not math.isfinite(value):
            _refuse_constant(str(value))
        case None | int() | float():
            return value
    raise ValueError(f"a {type(value).__name__} is not JSON")


def parse_json(text: str) -> Any:
    """Values are counted before they are built, since `{},` is three bytes of text and seventy of memory."""
    if len(text) > MAX_VALUES and any(islice(_VALUE.finditer(text), MAX_VALUES, None)):
        raise TooLarge("too_many_values", f"The JSON has more than {MAX_VALUES:,} keys and values.")
    return json.loads(text)


def parse_arguments(raw: str) -> dict[str, Any]:
    """Read a tool call's argument text. Raises ValueError unless it is blank or a JSON object."""
    try:
        arguments = clean_json(json.loads(raw.strip() or "{}", parse_constant=_refuse_constant))
    except RecursionError:
        raise ValueError(f"nested deeper than {MAX_DEPTH} levels") from None
    if not isinstance(arguments, dict):
        raise ValueError("not a JSON object")
    return arguments


def clip(text: str, limit: int) -> str:
    """Keep the start and the end of a text that is too long, with a note between them."""
    if len(text) <= limit:
        return text
    tail = limit // 4
    note = f"\n[truncated: {len(text) - limit:,} of {len(text):,} characters are left out here]\n"
    return text[: limit - tail] + note + text[len(text) - tail :]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")
