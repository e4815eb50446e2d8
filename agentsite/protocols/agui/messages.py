"""Stored messages in AG-UI's form, and their ids.

Deltas name only a turn and the place of a call in it, so the ids of an answer and of its calls are made from those.
"""

import json
from collections.abc import Mapping
from typing import Any

from ag_ui import core as ag

PARTIAL = "partial"  # In an answer's metadata: true until its text is stored.
ATTACHMENTS = "attachments"  # In the metadata of a user's message that the server sends: its files' paths.

Json = Mapping[str, Any]


def call_id(turn_id: str, index: int) -> str:
    return f"{turn_id}-{index}"


def reasoning_id(turn_id: str) -> str:
    return f"{turn_id}-reasoning"


def result_id(tool_call_id: str) -> str:
    return f"{tool_call_id}-result"


def arguments(call: Json) -> str:
    """Spell a call's arguments. Those that the caller may not see are an empty object."""
    given = call.get("arguments", {})
    return given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)


def answer(message: Json) -> list[ag.Message]:
    """Translate the payload of an assistant's message: its reasoning, and then its text with its calls."""
    turn_id = message["turn"]
    found: list[ag.Message] = []
    if thinking := message.get("thinking"):
        found.append(ag.ReasoningMessage(id=reasoning_id(turn_id), content=thinking))
    calls = [
        ag.ToolCall(id=call_id(turn_id, index), function=ag.FunctionCall(name=call["name"], arguments=arguments(call)))
        for index, call in enumerate(message["tool_calls"])
    ]
    if message["text"] or calls:
        found.append(ag.AssistantMessage(id=turn_id, content=message["text"] or None, tool_calls=calls or None))
    return found


def text_of(message: ag.Message) -> str:
    """Return a message's text, without its media. A tool's error follows its result."""
    content = message.content
    if isinstance(content, list):
        content = "\n\n".join(part.text for part in content if isinstance(part, ag.TextPart))
    text = content if isinstance(content, str) else ""
    if isinstance(message, ag.ToolMessage) and message.error:
        return f"{text}\n\nError: {message.error}".lstrip()
    return text
