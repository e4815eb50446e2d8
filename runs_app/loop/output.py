"""Holding a run's answer to a JSON Schema: how it is asked for, and how it is read."""

import json
import re
from typing import Any, NoReturn

from runs_app.loop.types import Checked
from runs_app.schemas import checks
from sessions_app.text import MAX_DEPTH, clean_json

MAX_MISSES = 3

_OPENING = re.compile(r"(```+|~~~+)(?:json\w?)?", re.IGNORECASE)


def instructions(schema: dict[str, Any], *, has_done: bool) -> str:
    """Every model is told the whole schema, since a provider's own support covers only a part of JSON Schema."""
    where = " If you finish by calling `done`, its `reason` must be that JSON text." if has_done else ""
    return (
        f"Your final answer must be one JSON value that fits the JSON Schema below, with no other text and no Markdown "
        f"around it.{where}\n\n{json.dumps(schema, ensure_ascii=False)}"
    )


def unfenced(text: str) -> str:
    """Return the text without the Markdown fence around it, if it has one."""
    text = text.strip()
    if (opening := _OPENING.match(text)) and (rest := text[opening.end() :]).endswith(opening[1]):
        return rest.removesuffix(opening[1]).strip()
    return text


async def check(text: str, schema: dict[str, Any]) -> Checked:
    """Read an answer as JSON, and check it against the schema."""
    bare = unfenced(text)
    try:
        value = json.loads(bare, parse_constant=_refuse)
        storable = clean_json(value) == value
    except RecursionError:
        return Checked(faults=f"it is nested deeper than {MAX_DEPTH} levels")
    except ValueError as error:
        return Checked(faults=f"it is not JSON ({error})", is_prose=not bare.startswith(("{", "[")))
    if not storable:
        return Checked(faults="a string in it holds NUL or half a surrogate pair")
    if value is None and bare != text.strip():  # A run's `output` loses its fence only where `output_json` is set.
        return Checked(faults="null must stand without a fence")
    faults = await checks.value_faults(schema, value)
    return Checked(faults=faults) if faults else Checked(value)


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON number")
