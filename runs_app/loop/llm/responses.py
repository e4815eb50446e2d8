"""Converts a provider's response to the stored format."""

import json
from typing import Any

from pydantic_ai.messages import ModelResponse, TextPart, ThinkingPart, ToolCallPart
from pydantic_core import to_jsonable_python

from runs_app.loop.types import Answer
from sessions_app.ids import new_id
from sessions_app.text import clean, clean_json

# What Pydantic AI reads back from an earlier response's details. This one tells it to go on dropping stale reasoning.
_REMEMBERED = ("input_transformations",)


def read(response: ModelResponse) -> Answer:
    columns = {"text": "", "thinking": ""}
    parts: list[dict[str, Any]] = []
    for given in response.parts:
        part: dict[str, Any]
        if isinstance(given, ToolCallPart):
            raw = given.args if isinstance(given.args, str) else json.dumps(given.args or {}, ensure_ascii=False)
            part = {"type": "call", "id": new_id(), "name": clean(given.tool_name)[:200], "arguments": clean(raw)}
        elif isinstance(given, TextPart | ThinkingPart):
            content = clean(given.content)
            columns[given.part_kind] += content
            part = {"type": given.part_kind, "length": len(content)}
        else:
            continue
        # A signature no longer fits a text that had to be cleaned.
        if (isinstance(given, ToolCallPart) or content == given.content) and (marks := _provider_marks(given)):
            part["provider"] = marks
        parts.append(part)
    details = response.provider_details or {}
    if parts and (remembered := {name: details[name] for name in _REMEMBERED if details.get(name)}):
        parts[0].setdefault("provider", {})["response"] = clean_json(remembered)
    plain = all(part["type"] == "text" and "provider" not in part for part in parts)
    return Answer(
        columns["text"], columns["thinking"], [] if plain else parts, min(max(response.usage.total_tokens, 0), 10**9)
    )


def _provider_marks(part: TextPart | ThinkingPart | ToolCallPart) -> dict[str, Any]:
    marks = {
        "id": part.id,
        "name": part.provider_name,
        "details": to_jsonable_python(part.provider_details, bytes_mode="base64", serialize_unknown=True),
        "signature": part.signature if isinstance(part, ThinkingPart) else None,
        "call_id": part.tool_call_id if isinstance(part, ToolCallPart) else None,
    }
    return dict(clean_json({name: value for name, value in marks.items() if value}))
