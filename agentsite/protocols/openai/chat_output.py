"""An answer as a chat completion, whole or in chunks."""

import json
from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing

from agentsite.protocols.openai import errors
from agentsite.protocols.openai.answers import Answer, Kind, Part, Step
from agentsite.protocols.openai.matching import RESTART
from agentsite.protocols.openai.outcomes import Outcome
from agentsite.protocols.openai.parameters import Json

_FIELDS: dict[Kind, str] = {"text": "content", "thinking": "reasoning_content"}
_FINISHES = {"max_output_tokens": "length", "content_filter": "content_filter"}


def completion(answer: Answer, model: str) -> Json:
    """Raises Failure if the run failed or was cancelled."""
    outcome = _require_outcome(answer)
    texts = {
        name: "\n\n".join(part.text for part in answer.parts if part.kind == kind) for kind, name in _FIELDS.items()
    }
    message: Json = {"role": "assistant", "content": "", "refusal": None}
    if calls := [_call(part) for part in answer.parts if part.kind == "call"]:
        message |= {"content": None, "tool_calls": calls}
    message |= {name: text for name, text in texts.items() if text}
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": _finish_reason(answer, outcome)}
    return _head(answer, model, "chat.completion") | {"choices": [choice], "usage": _usage(outcome)}


async def chunks(answer: Answer, model: str, with_usage: bool) -> AsyncGenerator[str]:
    head = _head(answer, model, "chat.completion.chunk") | ({"usage": None} if with_usage else {})

    def chunk(delta: Json, finish_reason: str | None = None) -> str:
        return _event(
            head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": finish_reason}]}
        )

    yield chunk({"role": "assistant", "content": ""})
    opened: list[Part] = []
    async with aclosing(answer.follow()) as batches:
        async for steps in batches:
            yield "".join(chunk(delta) for step in steps for delta in _deltas(step, opened))
    try:
        outcome = _require_outcome(answer)
    except errors.Failure as failure:
        yield _event(failure.body())
    else:
        yield chunk({}, _finish_reason(answer, outcome))
        if with_usage:
            yield _event(head | {"choices": [], "usage": _usage(outcome)})
    yield "data: [DONE]\n\n"


def _deltas(step: Step, opened: list[Part]) -> Iterator[Json]:
    part = step.part
    if step.action == "open":
        earlier = [each for each in opened if each.kind == part.kind]
        opened.append(part)
        if part.kind == "call":
            yield {"tool_calls": [{"index": len(earlier), **_call(part)}]}
        elif earlier:
            yield {_FIELDS[part.kind]: f"\n\n{RESTART}\n\n" if earlier[-1].abandoned else "\n\n"}
    elif step.action == "add" and part.kind != "call":
        yield {_FIELDS[part.kind]: step.text}


def _require_outcome(answer: Answer) -> Outcome:
    if answer.outcome is None:
        raise errors.gone()
    if answer.outcome.failure:
        raise answer.outcome.failure
    return answer.outcome


def _finish_reason(answer: Answer, outcome: Outcome) -> str:
    has_calls = any(part.kind == "call" for part in answer.parts)
    return "tool_calls" if has_calls else _FINISHES.get(outcome.incomplete, "stop")


def _head(answer: Answer, model: str, kind: str) -> Json:
    created = int(answer.exchange.created_at.timestamp())
    return {"id": f"chatcmpl-{answer.exchange.id}", "object": kind, "created": created, "model": model}


def _call(part: Part) -> Json:
    return {"id": part.source, "type": "function", "function": {"name": part.name, "arguments": part.text}}


def _usage(outcome: Outcome) -> Json:
    tokens = outcome.tokens
    counts = {"prompt_tokens": tokens.input, "completion_tokens": tokens.output}
    return counts | {
        "total_tokens": tokens.input + tokens.output,
        "prompt_tokens_details": {"cached_tokens": tokens.cached},
    }


def _event(data: Json) -> str:
    return f"data: {json.dumps(data, separators=(',', ':'))}\n\n"
