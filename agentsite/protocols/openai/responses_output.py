"""An answer as a response, whole or as its stream of events."""

import itertools
import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from agentsite.protocols.openai import errors
from agentsite.protocols.openai.answers import Answer, Part, Step
from agentsite.protocols.openai.outcomes import Outcome
from agentsite.protocols.openai.parameters import Json
from runs_app import access
from runs_app.models import Run

PREFIX = "resp_"

_UNDER_WAY: dict[str, str] = {Run.Status.QUEUED: "queued", Run.Status.CANCELLING: "cancelled"}
# For each kind of part: the events of its content, those of its words, their field when done, and the content's index.
_NAMES = {
    "text": ("content_part", "output_text", "text", "content_index"),
    "thinking": ("reasoning_summary_part", "reasoning_summary_text", "text", "summary_index"),
    "call": ("", "function_call_arguments", "arguments", ""),
}


def response(answer: Answer, parameters: Json) -> Json:
    """Return the response as it stands. `parameters` are those of the request that it repeats."""
    exchange, outcome = answer.exchange, answer.outcome
    if isinstance(answer.viewer.caller, access.EndUser):  # The owner may have sent the request for them.
        parameters = parameters | {"instructions": None, "metadata": {}}
    whole: Json = parameters | {
        "id": PREFIX + exchange.id,
        "object": "response",
        "created_at": int(exchange.created_at.timestamp()),
        "status": _UNDER_WAY.get(exchange.run.status, "in_progress"),
        "output": [_item(part) for part in answer.parts],
        **dict.fromkeys(("completed_at", "error", "incomplete_details", "usage")),
    }
    return whole | _ending(outcome, whole["output"]) if outcome else whole


def finished(answer: Answer, parameters: Json) -> Json:
    """Return the response for a client that has waited for it. Raises Failure if its run failed."""
    if answer.outcome is None:
        raise errors.gone()
    if answer.outcome.failure and answer.outcome.status == "failed":
        raise answer.outcome.failure
    return response(answer, parameters)


async def events(answer: Answer, parameters: Json) -> AsyncGenerator[str]:
    numbers = itertools.count()

    def event(kind: str, fields: Json) -> str:
        data = json.dumps({"type": kind, "sequence_number": next(numbers), **fields}, separators=(",", ":"))
        return f"event: {kind}\ndata: {data}\n\n"

    begun = {"response": response(answer, parameters) | {"status": "in_progress"}}
    yield event("response.created", begun) + event("response.in_progress", begun)
    places: dict[Part, int] = {}
    async with aclosing(answer.follow()) as batches:
        async for steps in batches:
            told = (each for step in steps for each in _events(step, places.setdefault(step.part, len(places))))
            yield "".join(event(f"response.{kind}", fields) for kind, fields in told)
    if answer.outcome is None:
        body = errors.gone().body()  # OpenAI's types want these fields in the event, and the specification in `error`.
        yield event("error", body | {name: body["error"][name] for name in ("code", "message", "param")})
    else:
        status = answer.outcome.status  # The specification has no event for a cancelled response.
        kind = "response.incomplete" if status == "cancelled" else f"response.{status}"
        yield event(kind, {"response": response(answer, parameters)})
    yield "data: [DONE]\n\n"


def _ending(outcome: Outcome, output: list[Json]) -> Json:
    tokens = outcome.tokens
    usage = {
        "input_tokens": tokens.input,
        "output_tokens": tokens.output,
        "total_tokens": tokens.input + tokens.output,
        "input_tokens_details": {"cached_tokens": tokens.cached, "cache_write_tokens": 0},
        "output_tokens_details": {"reasoning_tokens": 0},
    }
    ending: Json = {"status": outcome.status, "usage": usage}
    if outcome.status == "completed":
        ending["completed_at"] = int(outcome.at.timestamp())
    elif outcome.status == "incomplete":
        ending["incomplete_details"] = {"reason": outcome.incomplete}
        ending["output"] = [*output[:-1], *(item | {"status": "incomplete"} for item in output[-1:])]
    elif outcome.status == "failed" and outcome.failure:
        ending["error"] = {"code": "server_error", "message": outcome.failure.message}
    return ending


def _item(part: Part, is_new: bool = False) -> Json:
    status = "in_progress" if is_new else "incomplete" if part.abandoned else "completed"
    item = {"id": part.id, "status": status}
    if part.kind == "call":
        called = {"call_id": part.source, "name": part.name, "arguments": "" if is_new else part.text}
        return {"type": "function_call", **item, **called}
    content = [] if is_new else [_content(part, part.text)]
    if part.kind == "thinking":
        return {"type": "reasoning", **item, "summary": content}
    return {"type": "message", **item, "role": "assistant", "content": content}


def _content(part: Part, text: str) -> Json:
    if part.kind == "thinking":
        return {"type": "summary_text", "text": text}
    return {"type": "output_text", "text": text, "annotations": [], "logprobs": []}


def _events(step: Step, index: int) -> Iterator[tuple[str, Json]]:
    part = step.part
    holder, words, whole, numbering = _NAMES[part.kind]
    place: Json = {"item_id": part.id, "output_index": index} | ({numbering: 0} if numbering else {})
    logprobs: Json = {"logprobs": []} if part.kind == "text" else {}
    if step.action == "open":
        yield "output_item.added", {"output_index": index, "item": _item(part, is_new=True)}
        if holder:
            yield f"{holder}.added", place | {"part": _content(part, "")}
    elif step.action == "add":
        yield f"{words}.delta", place | logprobs | {"delta": step.text}
    else:
        yield f"{words}.done", place | logprobs | {whole: part.text}
        if holder:
            yield f"{holder}.done", place | {"part": _content(part, part.text)}
        yield "output_item.done", {"output_index": index, "item": _item(part)}
