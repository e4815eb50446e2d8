"""OpenAI's chat completions."""

import time

from tests.support.model_server import LISTED_MODELS
from tests.support.model_server.director import BEFORE_FINISH, halves
from tests.support.model_server.rules import Call, History, Message, parse_object, require, texts_of
from tests.support.probes import unique

NAME = "chat"
TOOL_NAME = r"[a-zA-Z0-9_-]{1,64}"
CALL_ID = r".{1,40}"
GARBAGE_EVENT = None
KEEP_ALIVE = b": OPENROUTER PROCESSING\n\n"
OVERFLOW = "This model's maximum context length is {window} tokens. However, your messages resulted in {tokens} tokens."
FINISH = {"calls": "tool_calls", "filter": "content_filter"}
MODELS = {
    "object": "list",
    "data": [{"id": name, "object": "model", "created": 0, "owned_by": "tests"} for name in LISTED_MODELS],
}


def read(body):
    require(body.get("tools") != [], "tools must not be an empty array.")
    tools = [tool["function"]["name"] for tool in body.get("tools", [])]
    return History([read_message(message) for message in body["messages"]], tools)


def read_message(message):
    if message["role"] == "tool":
        require(message["content"] is not None, "A tool message needs content.")
        return Message("user", results=[message["tool_call_id"]])
    require(message.get("tool_calls") != [], "tool_calls must not be an empty array.")
    calls = [
        Call(call["id"], call["function"]["name"], parse_object(call["function"]["arguments"], "A call's arguments"))
        for call in message.get("tool_calls") or []
    ]
    return Message(message["role"].replace("developer", "system"), texts_of(message.get("content")), calls)


def frames(reply):
    step = reply.step
    chunk = {"id": unique("chatcmpl-"), "object": "chat.completion.chunk", "created": int(time.time())}
    chunk["model"] = reply.model

    def delta(finish_reason=None, **fields):
        return {**chunk, "choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}

    yield delta(role="assistant")
    if step.think:
        yield from (delta(reasoning_content=half) for half in halves(step.think))
    yield 0
    for sent, piece in enumerate(step.pieces, 1):
        yield from (delta(content=piece), sent)
    for index, call in enumerate(reply.calls):
        yield delta(tool_calls=[{"index": index, "id": call.id, "type": "function", "function": {"name": call.name}}])
        for half in halves(call.arguments):
            yield delta(tool_calls=[{"index": index, "function": {"arguments": half}}])
    yield BEFORE_FINISH
    yield delta(reply.finish(FINISH))
    usage = {
        "prompt_tokens": reply.input_tokens,
        "prompt_tokens_details": {"cached_tokens": reply.cached, "cache_write_tokens": reply.written},
        "completion_tokens": reply.output_tokens,
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    yield {**chunk, "choices": [], "usage": usage}
    yield "[DONE]"


def error(refusal):
    kind = "server_error" if refusal.status >= 500 else "invalid_request_error"
    return {"error": {"message": str(refusal), "type": kind, "param": None, "code": refusal.code}}
