"""Replies as each provider puts them on the wire."""

import json
from dataclasses import dataclass, field

import pytest


@dataclass
class Reply:
    status: int
    body: str
    headers: dict = field(default_factory=dict)


def cases(table):
    return pytest.mark.parametrize(("provider", "reply"), table.values(), ids=table)


def error(status, message="No.", /, headers=None, **fields):
    """The envelope that all of them share."""
    body = json.dumps({"error": {"message": message, **fields}})
    return Reply(status, body, {"Content-Type": "application/json", **(headers or {})})


def stream(*frames):
    names = [f"event: {frame['type']}\n" if "type" in frame else "" for frame in frames]
    events = (f"{name}data: {json.dumps(frame)}\n\n" for name, frame in zip(names, frames, strict=True))
    return Reply(200, "".join(events), {"Content-Type": "text/event-stream"})


def chunk(delta, finish_reason=None, **fields):
    choices = [{"index": 0, "delta": delta, "finish_reason": finish_reason}]
    return {"id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, **fields}


def chat(finish="stop", text="Hi", *, failure=None, usage=None, **first):
    last = {"error": failure} if failure else chunk({}, finish, usage=usage)
    return stream(chunk({"role": "assistant", "content": text, **first}), last)


def responses(status="completed", text="Hi", **ending):
    response = {"id": "resp_1", "object": "response", "created_at": 1, "model": "m", "output": []}
    place = {"item_id": "msg_1", "output_index": 0, "content_index": 0}
    return stream(
        {"type": "response.created", "sequence_number": 0, "response": response | {"status": "in_progress"}},
        {"type": "response.output_text.delta", "sequence_number": 1, "delta": text, "logprobs": [], **place},
        {"type": f"response.{status}", "sequence_number": 2, "response": response | {"status": status, **ending}},
    )


def claude(finish="end_turn", text="Hi", *, failure=None, usage=None):
    usage = usage or {"input_tokens": 1, "output_tokens": 1}
    message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
    ending = [
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": finish}, "usage": usage},
        {"type": "message_stop"},
    ]
    return stream(
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": text}},
        *([{"type": "error", "error": failure}] if failure else ending),
    )


def gemini(finish="STOP", text="Hi", *, failure=None, usage=None):
    first = {"candidates": [{"content": {"role": "model", "parts": [{"text": text}]}}], "modelVersion": "m"}
    last = {"error": failure} if failure else {"candidates": [{"finishReason": finish}], "usageMetadata": usage}
    return stream(first, last)


def answer(provider, text="Hi"):
    return {"openai": responses, "azure": responses, "anthropic": claude, "google": gemini}.get(provider, chat)(
        text=text
    )
