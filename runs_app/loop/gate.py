"""The one gate that every model request passes. Whatever is stored, what leaves here is a legal history."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, count
from typing import Any

from pydantic_ai.messages import (
    BinaryContent,
    ModelMessage,
    ModelRequest,
    ModelRequestPart,
    ModelResponse,
    TextPart,
    ThinkingPart,
    ToolCallPart,
    ToolReturnPart,
    UserPromptPart,
)

from runs_app.loop.moves import Entry
from sessions_app.text import clean, parse_arguments

_LEGAL_ID = re.compile(r"[\w-]{1,40}", re.ASCII)
_NO_RESULT = Entry(0, "tool", "The call has no result.", outcome="failed")


def build(history: Sequence[Entry], origin: str | None, media_from: float = 0) -> list[ModelMessage]:
    """Turn stored messages into a request for the model with this origin; None trusts no signature at all.

    Images and PDFs before the position `media_from` are only mentioned.
    A message's form depends only on those before it, so a request's prefix never changes and stays cacheable.
    """
    results = {entry.tool_call: entry for entry in history if entry.role == "tool"}
    messages: list[ModelMessage] = []
    said: list[ModelRequestPart] = []
    taken: set[str] = set()
    for entry in history:
        if entry.role == "user":
            said.append(_prompt(entry, entry.position >= media_from))
        elif entry.role == "assistant":
            parts = list(_parts(entry, entry.origin == origin, taken))
            if all(isinstance(part, ThinkingPart) for part, _ in parts):
                continue
            messages.append(ModelRequest(said or [UserPromptPart("Go on.")]))
            provider = next((part.provider_name for part, _ in parts if part.provider_name), None)
            messages.append(ModelResponse([part for part, _ in parts], provider_name=provider))
            calls = [(part, own_id) for part, own_id in parts if isinstance(part, ToolCallPart)]
            said = [_result(call, results.get(own_id, _NO_RESULT)) for call, own_id in calls]
    return [*messages, ModelRequest(said or [UserPromptPart("Go on.")])]


def is_signed(history: Sequence[Entry], origin: str) -> bool:
    """Whether a request would carry anything that the provider has to recognise as its own."""
    return any("provider" in part for entry in history if entry.origin == origin for part in entry.parts)


def media(history: Sequence[Entry]) -> list[tuple[int, str]]:
    """The position and the path of each image and PDF."""
    files = ((entry.position, part) for entry in history for part in entry.parts if part["type"] == "file")
    return [(position, part["path"]) for position, part in files if part["media_type"] != "text/plain"]


def _prompt(entry: Entry, with_media: bool) -> UserPromptPart:
    content: list[str | BinaryContent] = [entry.text if entry.text.strip() else "(empty)"]
    for part in entry.parts:
        if part["media_type"] == "text/plain":
            content.append(f"The attachment {part['path']}:\n{clean(part['data'].decode('utf-8-sig', 'replace'))}")
        elif with_media:
            content += [f"The attachment {part['path']}:", BinaryContent(part["data"], media_type=part["media_type"])]
        else:
            content.append(f"The attachment {part['path']} is left out: this model does not take it.")
    texts = [item for item in content if isinstance(item, str)]
    return UserPromptPart("\n\n".join(texts) if len(texts) == len(content) else content)


def _parts(entry: Entry, own: bool, taken: set[str]) -> Iterator[tuple[TextPart | ThinkingPart | ToolCallPart, str]]:
    """Yield the parts that may be sent, and with each call our id for it."""
    rest = {"text": entry.text, "thinking": entry.thinking}
    for part in entry.parts or [{"type": "text", "length": len(entry.text)}]:
        kind, extra = part["type"], part.get("provider", {}) if own else {}
        marks: dict[str, Any] = {
            "id": extra.get("id"),
            "provider_name": extra.get("name"),
            "provider_details": extra.get("details"),
        }
        if kind == "call":
            call_id = _call_id(part["id"], extra.get("call_id", ""), taken)
            yield ToolCallPart(_tool_name(part["name"]), _arguments(part), call_id, **marks), part["id"]
            continue
        content, rest[kind] = rest[kind][: part["length"]], rest[kind][part["length"] :]
        if kind == "text" and content.strip():
            yield TextPart(content, **marks), ""
        elif kind == "thinking" and extra:
            yield ThinkingPart(content, signature=extra.get("signature"), **marks), ""


def _call_id(own_id: str, given: str, taken: set[str]) -> str:
    """The model's own id where that is legal and new, or else nine letters and digits, which every provider takes."""
    choices = chain([given, own_id[-9:]], (f"c{number:08}" for number in count()))
    call_id = next(choice for choice in choices if _LEGAL_ID.fullmatch(choice) and choice not in taken)
    taken.add(call_id)
    return call_id


def _tool_name(name: str) -> str:
    legal = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)
    return (legal if re.match(r"[A-Za-z_]", legal) else f"_{legal}")[:64]


def _arguments(part: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return parse_arguments(part["arguments"])
    except ValueError:
        return {}  # Its result quotes what the model wrote.


def _result(call: ToolCallPart, entry: Entry) -> ToolReturnPart:
    text = entry.text if entry.text.strip() else "(empty)"
    return ToolReturnPart(
        call.tool_name, text, call.tool_call_id, outcome="success" if entry.outcome == "succeeded" else "failed"
    )
