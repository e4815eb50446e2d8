"""Getting an answer from a model that may be slow, busy or broken."""

import asyncio
import random
import time
from collections.abc import Sequence
from typing import Protocol

from pydantic_ai import exceptions as provider
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model

from runs_app.loop import failures, gate, model_errors, replies, streaming
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import Endpoint
from runs_app.loop.moves import Answer, Ask, ToolSpec

MAX_TIMEOUTS = 5
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 15


class Providers(Protocol):
    async def connect(self, endpoint: Endpoint) -> Model: ...


async def ask(move: Ask, tools: Sequence[ToolSpec], providers: Providers, draft: Draft) -> Answer:
    """Return a whole answer or raise a RunFailure. Either way the draft holds what was shown and spent."""
    response = await _persist(move, move.endpoint, tools, providers, draft)
    draft.finish_reason = response.finish_reason or ""
    match response.finish_reason:
        case "length":
            raise failures.OutputTruncated("The answer was cut at the model's limit on output tokens.")
        case "content_filter":
            raise failures.Refused("The provider's filter stopped the answer.")
    return replies.read(response)


async def _persist(
    move: Ask, endpoint: Endpoint, tools: Sequence[ToolSpec], providers: Providers, draft: Draft
) -> ModelResponse:
    request = streaming.parameters(move.instructions, tools)
    origin: str | None = endpoint.origin
    began, give_up_at = time.monotonic(), None
    errors = timeouts = 0
    while True:
        draft.retry_ms = round((time.monotonic() - began) * 1000)
        try:
            model = await providers.connect(endpoint)
            messages = gate.build(move.history, origin)
            response = await streaming.stream(model, endpoint, messages, request, draft, move.budget.turn_timeout)
            if response.finish_reason == "error":
                raise provider.ModelServerError(endpoint.model_id, "The provider ended its answer with an error.")
            return response
        except TimeoutError:
            timeouts += 1
            if timeouts == MAX_TIMEOUTS:
                raise failures.BudgetExhausted("inference_latency") from None
        except (provider.ModelAPIError, provider.UnexpectedModelBehavior, provider.UserError) as error:
            if origin and model_errors.doubts_signature(error) and gate.is_signed(move.history, origin):
                origin = None
                continue
            errors, timeouts = errors + 1, 0
            give_up_at = give_up_at or time.monotonic() + move.budget.retry_seconds
            pause = _pause(errors, getattr(error, "retry_after", None), give_up_at - time.monotonic())
            if pause is None or not model_errors.is_passing(error):
                # Unchained: the provider's own message may quote the key.
                raise model_errors.as_failure(error, endpoint) from None
            await asyncio.sleep(pause)


def _pause(errors: int, retry_after: float | None, seconds_left: float) -> float | None:
    """How long to wait before the next attempt, or None if there is no time for one."""
    if seconds_left <= (retry_after or 0):
        return None
    backoff: float = min(FIRST_PAUSE * 2 ** min(errors - 1, 10), LONGEST_PAUSE) * random.uniform(0.75, 1.25)
    return max(retry_after or 0, min(backoff, seconds_left))
