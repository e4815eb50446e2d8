"""Anthropic's Messages API."""

from tests.support.model_server import LISTED_MODELS
from tests.support.model_server.director import BEFORE_FINISH, halves
from tests.support.model_server.rules import Call, History, Message, require, sign, texts_of
from tests.support.probes import unique

NAME = "anthropic"
TOOL_NAME = r"[a-zA-Z0-9_-]{1,128}"
CALL_ID = r"[a-zA-Z0-9_-]+"
GARBAGE_EVENT = "content_block_delta"
KEEP_ALIVE = b'event: ping\ndata: {"type": "ping"}\n\n'
OVERFLOW = "prompt is too long: {tokens} tokens > {window} maximum"
FINISH = {"stop": "end_turn", "calls": "tool_use", "length": "max_tokens", "filter": "refusal"}
ERRORS = {
    400: "invalid_request_error",
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
MODELS = {
    "data": [
        {"type": "model", "id": name, "display_name": name, "created_at": "2026-01-01T00:00:00Z"}
        for name in LISTED_MODELS
    ],
    "has_more": False,
    "first_id": LISTED_MODELS[0],
    "last_id": LISTED_MODELS[-1],
}
bound = {}  # For each thought of a `-binding` model, the system prompt under which it was written.


def stale_thinking(body):
    """The paths of the thinking blocks that were written under another system prompt."""
    system = texts_of(body.get("system"))
    return [
        f"messages.{number}.content.{place}"
        for number, message in enumerate(body["messages"])
        for place, block in enumerate(message["content"])
        if isinstance(block, dict) and bound.get(block.get("thinking"), system) != system
    ]


def read(body):
    if body.get("thinking", {}).get("block_binding") != {"prefix_mismatch_behavior": "drop_block"}:
        stale = stale_thinking(body)
        require(not stale, f"{stale}: Invalid `signature`. The block is bound to a different conversation.")
    require(body["max_tokens"] > 0, "max_tokens must be positive.")
    messages = [Message("system", texts_of(body.get("system"))), *map(read_message, body["messages"])]
    return History(messages, [tool["name"] for tool in body.get("tools", [])])


def read_message(raw):
    message, content = Message(raw["role"]), raw["content"]
    require(content, "Messages must have non-empty content.")
    for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
        match block["type"]:
            case "text":
                require(block["text"].strip(), "Text content blocks must contain non-whitespace text.")
                message.texts.append(block["text"])
            case "thinking":
                require(block["signature"] == sign(NAME, block["thinking"]), "Invalid signature in thinking block.")
            case "tool_use":
                message.calls.append(Call(block["id"], block["name"], block["input"]))
            case "tool_result":
                require(not message.texts, "tool_result blocks must come before any text.")
                require(block.get("content") or not block.get("is_error"), "An error result must have content.")
                message.results.append(block["tool_use_id"])
    return message


def frames(reply):
    step, index = reply.step, -1

    def start(kind, **fields):
        nonlocal index
        index += 1
        return {"type": "content_block_start", "index": index, "content_block": {"type": kind, **fields}}

    def delta(kind, **fields):
        return {"type": "content_block_delta", "index": index, "delta": {"type": f"{kind}_delta", **fields}}

    def stop():
        return {"type": "content_block_stop", "index": index}

    usage = {"cache_read_input_tokens": reply.cached, "cache_creation_input_tokens": reply.written}
    usage["input_tokens"] = reply.input_tokens - reply.cached - reply.written
    message = {"id": unique("msg_"), "type": "message", "role": "assistant", "model": reply.model, "content": []}
    if stale := stale_thinking(reply.body):
        dropped = {"type": "thinking_dropped", "reason": "prefix_binding_mismatch"}
        message["input_transformations"] = [dropped | {"path": path} for path in stale]
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage | {"output_tokens": 0}}}
    yield {"type": "ping"}
    if step.think:
        if "-binding" in reply.model:
            bound[step.think] = texts_of(reply.body.get("system"))
        yield start("thinking", thinking="", signature="")
        yield from (delta("thinking", thinking=half) for half in halves(step.think))
        yield from (delta("signature", signature=sign(NAME, step.think)), stop())
    yield 0
    if step.pieces:
        yield start("text", text="")
        for sent, piece in enumerate(step.pieces, 1):
            yield from (delta("text", text=piece), sent)
        yield stop()
    for call in reply.calls:
        yield start("tool_use", id=call.id, name=call.name, input={})
        yield from (delta("input_json", partial_json=half) for half in halves(call.arguments))
        yield stop()
    yield BEFORE_FINISH
    ending = {"stop_reason": reply.finish(FINISH), "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": usage | {"output_tokens": reply.output_tokens}}
    yield {"type": "message_stop"}


def error(refusal):
    return {"type": "error", "error": {"type": ERRORS.get(refusal.status, "api_error"), "message": str(refusal)}}
