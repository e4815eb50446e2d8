"""OpenAI's Responses API."""

import time

from tests.support.model_server import chat
from tests.support.model_server.director import BEFORE_FINISH, halves
from tests.support.model_server.rules import Call, History, Message, parse_object, require, sign, texts_of
from tests.support.probes import unique

NAME = "responses"
TOOL_NAME = chat.TOOL_NAME
CALL_ID = r".{1,64}"
GARBAGE_EVENT = "response.output_text.delta"
KEEP_ALIVE = b": keep-alive\n\n"
OVERFLOW = "Your input exceeds the context window of this model."
INCOMPLETE = {"stop": None, "calls": None, "length": "max_output_tokens", "filter": "content_filter"}
ID_PREFIXES = {"message": "msg", "reasoning": "rs", "function_call": "fc"}
error = chat.error
issued = set()


def read(body):
    items = [{"role": "user", "content": body["input"]}] if isinstance(body["input"], str) else body["input"]
    messages = [Message("system", texts_of(body.get("instructions")))]
    for item in items:
        kind = item.get("type", "message")
        if item.get("id") and kind in ID_PREFIXES:
            require(item["id"].startswith(ID_PREFIXES[kind]), f"Item id {item['id']!r} is not that of a {kind}.")
        if kind == "function_call_output":
            messages.append(Message("user", results=[item["call_id"]]))
        elif kind == "message" and item["role"] != "assistant":
            messages.append(Message(item["role"].replace("developer", "system"), texts_of(item["content"])))
        else:
            if messages[-1].role != "assistant":  # One reply is spread over several items.
                messages.append(Message("assistant"))
            read_output(item, kind, messages[-1])
    if body.get("store") is False:
        for item in (item for item in items if item.get("type") == "reasoning"):
            require(item.get("encrypted_content"), "Items are not persisted when `store` is set to false.")
    return History(messages, [tool["name"] for tool in body.get("tools", []) if tool["type"] == "function"])


def read_output(item, kind, message):
    if kind == "reasoning":
        require(item["id"] in issued, f"Item {item['id']!r} was not found.")
        require(item.get("encrypted_content") in (None, sign(NAME, item["id"])), "The encrypted content is not valid.")
    elif kind == "function_call":
        message.calls.append(Call(item["call_id"], item["name"], parse_object(item["arguments"], "A call's arguments")))
    else:
        message.texts += texts_of(item["content"])


def frames(reply):
    number = 0
    for frame in events(reply):
        if isinstance(frame, dict):
            frame["sequence_number"], number = number, number + 1
        yield frame


def events(reply):
    step, output = reply.step, []
    response = {"id": unique("resp_"), "object": "response", "created_at": int(time.time()), "model": reply.model}
    response.update(status="in_progress", output=[], tools=[], tool_choice="auto", parallel_tool_calls=True)

    def begin(kind, **fields):
        output.append({"type": kind, "id": unique(f"{ID_PREFIXES[kind]}_"), **fields})
        return event("output_item.added", item=output[-1])

    def event(name, /, **fields):
        return {"type": f"response.{name}", "output_index": len(output) - 1, "item_id": output[-1]["id"], **fields}

    def end(**fields):
        output[-1] = output[-1] | fields
        return event("output_item.done", item=output[-1])

    yield {"type": "response.created", "response": response}
    if step.think:
        summary = {"type": "summary_text", "text": step.think}
        yield begin("reasoning", summary=[])
        issued.add(output[-1]["id"])
        yield event("reasoning_summary_part.added", summary_index=0, part=summary | {"text": ""})
        yield from (event("reasoning_summary_text.delta", summary_index=0, delta=half) for half in halves(step.think))
        yield event("reasoning_summary_text.done", summary_index=0, text=step.think)
        yield event("reasoning_summary_part.done", summary_index=0, part=summary)
        asked = "reasoning.encrypted_content" in reply.body.get("include", []) or reply.body.get("store") is False
        yield end(summary=[summary], encrypted_content=sign(NAME, output[-1]["id"]) if asked else None)
    yield 0
    if step.pieces:
        part = {"type": "output_text", "text": "".join(step.pieces), "annotations": []}
        yield begin("message", role="assistant", status="in_progress", content=[])
        yield event("content_part.added", content_index=0, part=part | {"text": ""})
        for sent, piece in enumerate(step.pieces, 1):
            yield from (event("output_text.delta", content_index=0, delta=piece, logprobs=[]), sent)
        yield event("output_text.done", content_index=0, text=part["text"], logprobs=[])
        yield event("content_part.done", content_index=0, part=part)
        yield end(status="completed", content=[part])
    for call in reply.calls:
        yield begin("function_call", call_id=call.id, name=call.name, arguments="", status="in_progress")
        yield from (event("function_call_arguments.delta", delta=half) for half in halves(call.arguments))
        yield event("function_call_arguments.done", name=call.name, arguments=call.arguments)
        yield end(status="completed", arguments=call.arguments)
    yield BEFORE_FINISH
    reason = reply.finish(INCOMPLETE)
    status = "incomplete" if reason else "completed"
    usage = {
        "input_tokens": reply.input_tokens,
        "input_tokens_details": {"cached_tokens": reply.cached},
        "output_tokens": reply.output_tokens,
        "output_tokens_details": {"reasoning_tokens": 0},
        "total_tokens": reply.input_tokens + reply.output_tokens,
    }
    ending = {"status": status, "incomplete_details": reason and {"reason": reason}, "output": output, "usage": usage}
    yield {"type": f"response.{status}", "response": response | ending}
