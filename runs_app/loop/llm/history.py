"""Builds the messages of every model request. Whatever is stored, they form a history that providers accept."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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
    UserContent,
    UserPromptPart,
)

from runs_app.loop.types import Entry
from sessions_app.text import clean, parse_arguments

_LEGAL_ID = re.compile(r"[\w-]{1,40}", re.ASCII)
_NINE_CHARACTERS = re.compile(r"[A-Za-z0-9]{9}")
_BRIDGE = "I have the results."
_NO_RESULT = Entry(0, "tool", "The call has no result.", outcome="failed")


def build(
    history: Sequence[Entry],
    origin: str | None,
    media_from: float = 0,
    *,
    alternate: bool = False,
    reasoning_for: str | None = None,
) -> list[ModelMessage]:
    """Turn stored messages into a request for the model with this origin; None trusts no signature at all.

    Images and PDFs before the position `media_from` are only mentioned. `alternate` follows the rules of Mistral's
    chat templates. `reasoning_for` names a provider that wants `reasoning_content` in every answer.
    A message's form depends only on those before it, so a request's prefix never changes and stays cacheable.
    """
    results = {entry.tool_call: entry for entry in history if entry.role == "tool"}
    messages: list[ModelMessage] = []
    said: list[ToolReturnPart | UserPromptPart] = []
    taken: set[str] = set()
    for entry in history:
        if entry.role == "user":
            said.append(UserPromptPart(_content(entry, "The attachment", media_from)))
        elif entry.role == "assistant":
            own = entry.origin == origin
            parts = list(_parts(entry, own, taken, _NINE_CHARACTERS if alternate else _LEGAL_ID))
            if all(isinstance(part, ThinkingPart) for part, _ in parts):
                continue
            messages += _requests(said, alternate)
            messages.append(_response([part for part, _ in parts], entry.parts if own else (), reasoning_for))
            calls = [(part, own_id) for part, own_id in parts if isinstance(part, ToolCallPart)]
            said = [_result(call, results.get(own_id, _NO_RESULT), media_from) for call, own_id in calls]
    return [*messages, *_requests(said, alternate)]


def calls_as_text(history: Sequence[Entry]) -> list[Entry]:
    """The history for a model without tools, whose chat template has no place for calls and results."""
    told = []
    for entry in history:
        if entry.role == "tool":
            told.append(replace(entry, role="user", text=f"[The tool's result, not the user's words]\n{entry.text}"))
        elif calls := [
            f"[Called {part['name']} with {part['arguments']}]" for part in entry.parts if "arguments" in part
        ]:
            told.append(Entry(entry.position, entry.role, "\n".join([entry.text, *calls]).strip()))
        else:
            told.append(entry)
    return told


def is_signed(history: Sequence[Entry], origin: str) -> bool:
    """Whether a request would carry anything that the provider has to recognise as its own."""
    return any("provider" in part for entry in history if entry.origin == origin for part in entry.parts)


def _requests(said: Sequence[ToolReturnPart | UserPromptPart], alternate: bool) -> list[ModelMessage]:
    """What lies between two answers. To `alternate`, the user speaks once, and never straight after a tool."""
    if not (alternate and said):
        return [ModelRequest(said or [UserPromptPart("Go on.")])]
    results: list[ModelRequestPart] = []
    content: list[UserContent] = []
    for part in said:
        if isinstance(part, UserPromptPart):
            content += [part.content] if isinstance(part.content, str) else part.content
        else:  # Chat completions carry a result's files in a user's message.
            text, shown = part.model_response_str_and_user_content(wrap_if_error=False)
            results.append(replace(part, content=text))
            content += shown
    if not content:
        return [ModelRequest(results)]
    bridge: list[ModelMessage] = [ModelRequest(results), ModelResponse([TextPart(_BRIDGE)])] if results else []
    return [*bridge, ModelRequest([UserPromptPart(_joined(content))])]


def _response(
    parts: list[TextPart | ThinkingPart | ToolCallPart], stored: Sequence[Mapping[str, Any]], reasoning_for: str | None
) -> ModelResponse:
    if reasoning_for and not any(isinstance(part, ThinkingPart) for part in parts):
        parts = [ThinkingPart("(none)", id="reasoning_content", provider_name=reasoning_for), *parts]
    provider = next((part.provider_name for part in parts if part.provider_name), None)
    details = stored[0].get("provider", {}).get("response") if stored else None
    return ModelResponse(parts, provider_name=provider, provider_details=details)


def _content(entry: Entry, label: str, media_from: float) -> str | list[UserContent]:
    content: list[UserContent] = [entry.text if entry.text.strip() else "(empty)"]
    for part in entry.parts:
        if part["media_type"] == "text/plain":
            content.append(f"{label} {part['path']}:\n{clean(part['data'].decode('utf-8-sig', 'replace'))}")
        elif entry.position >= media_from:
            content += [f"{label} {part['path']}:", BinaryContent(part["data"], media_type=part["media_type"])]
        else:
            content.append(f"{label} {part['path']} is left out: this model does not take it.")
    return _joined(content)


def _joined(content: list[UserContent]) -> str | list[UserContent]:
    texts = [item for item in content if isinstance(item, str)]
    return "\n\n".join(texts) if len(texts) == len(content) else content


def _parts(
    entry: Entry, own: bool, taken: set[str], legal_id: re.Pattern[str]
) -> Iterator[tuple[TextPart | ThinkingPart | ToolCallPart, str]]:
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
            call_id = _call_id(part["id"], extra.get("call_id", ""), taken, legal_id)
            yield ToolCallPart(_tool_name(part["name"]), _arguments(part), call_id, **marks), part["id"]
            continue
        content, rest[kind] = rest[kind][: part["length"]], rest[kind][part["length"] :]
        if kind == "text" and content.strip():
            yield TextPart(content, **marks), ""
        elif kind == "thinking" and extra.keys() - {"response"}:
            yield ThinkingPart(content, signature=extra.get("signature"), **marks), ""


def _call_id(own_id: str, given: str, taken: set[str], legal: re.Pattern[str]) -> str:
    """The model's own id where that is legal and new, or else nine letters and digits, which every provider takes."""
    choices = chain([given, own_id[-9:]], (f"c{number:08}" for number in count()))
    call_id = next(choice for choice in choices if legal.fullmatch(choice) and choice not in taken)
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


def _result(call: ToolCallPart, entry: Entry, media_from: float) -> ToolReturnPart:
    content = _content(entry, "The file", media_from)
    if not isinstance(content, str):  # Some protocols would send several texts as a JSON list.
        texts = [item for item in content if isinstance(item, str)]
        content = ["\n\n".join(texts), *(item for item in content if not isinstance(item, str))]
    return ToolReturnPart(
        call.tool_name, content, call.tool_call_id, outcome="success" if entry.outcome == "succeeded" else "failed"
    )
