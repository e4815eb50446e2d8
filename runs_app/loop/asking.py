"""Getting an answer from models that may be slow, busy or broken."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from itertools import pairwise
from typing import Any, Protocol

from pydantic_ai import exceptions as provider
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model

from runs_app.loop import failures, finishes, model_errors, replies
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import Endpoint
from runs_app.loop.moves import Answer, Ask, Entry, ToolSpec
from runs_app.loop.questions import Question, Request

MAX_TIMEOUTS = 5
ATTEMPTS_BEFORE_FALLBACK = 3
CIRCUIT_OPENS_AT = 3
FIRST_PAUSE = 0.25
LONGEST_PAUSE = 15


class Providers(Protocol):
    async def connect(self, endpoint: Endpoint) -> Model: ...

    async def admits(self, endpoint: Endpoint) -> bool:
        """Whether its circuit is closed, or this call is the one to probe it."""

    async def failed(self, endpoint: Endpoint) -> None: ...


class _HandOver(Exception):
    """The model is out, and has a fallback."""


class Asker:
    def __init__(self, providers: Providers, tell: Callable[[str, dict[str, Any]], Awaitable[None]]) -> None:
        self._providers = providers
        self._tell = tell

    async def ask(self, move: Ask, tools: Sequence[ToolSpec], draft: Draft) -> Answer:
        """Return a whole answer or raise a RunFailure. Either way the draft holds what was shown and spent."""
        question = Question(move.instructions, move.shown(), tools, move.budget, move.input_from)
        response = await self._first_to_answer(move.endpoints, question, draft)
        draft.finish_reason = response.finish_reason or ""
        finishes.require_whole(response)
        return replies.read(response)

    async def complete(
        self, endpoints: Sequence[Endpoint], budget: Budget, instructions: str, prompt: str, bill: Draft
    ) -> str:
        """A model's text for one prompt, which nobody watches. `bill` gets the model and the cost, even if it fails.

        Only a turn's answer closes a circuit, so this leaves the probe of an open one to the next turn.
        """
        draft = Draft(lambda delta: None)
        draft.spend = bill.spend
        question = Question(instructions, [Entry(0, "user", prompt)], [], budget)
        closed = [endpoint for endpoint in endpoints[:-1] if endpoint.failures < CIRCUIT_OPENS_AT]
        try:
            return replies.read(await self._first_to_answer([*closed, endpoints[-1]], question, draft)).text
        finally:
            bill.endpoint = draft.endpoint

    async def _first_to_answer(self, endpoints: Sequence[Endpoint], question: Question, draft: Draft) -> ModelResponse:
        began = time.monotonic()
        for endpoint, spare in pairwise(endpoints):
            reason = "Its circuit is open after failing again and again."
            if await self._providers.admits(endpoint):
                try:
                    return await self._persist(endpoint, question, draft, began, ATTEMPTS_BEFORE_FALLBACK)
                except _HandOver as handing:
                    reason = str(handing)
                    await self._providers.failed(endpoint)
            await self._tell("model.fell_back", {"from": endpoint.name, "to": spare.name, "reason": reason})
        return await self._persist(endpoints[-1], question, draft, began, None)

    async def _persist(
        self, endpoint: Endpoint, question: Question, draft: Draft, began: float, attempts: int | None
    ) -> ModelResponse:
        """Try one model. With `attempts`, raise _HandOver once they are used up."""
        request = Request(endpoint, question)
        give_up_at = None
        tries = timeouts = 0
        while True:
            draft.retry_ms = round((time.monotonic() - began) * 1000) if draft.endpoint else 0
            try:
                return await request.send(await self._providers.connect(endpoint), draft)
            except TimeoutError:
                tries, timeouts = tries + 1, timeouts + 1
                if tries == attempts:
                    raise _HandOver(f"{endpoint.name} was silent for {question.budget.turn_timeout:g} s.") from None
                if timeouts == MAX_TIMEOUTS:
                    raise failures.BudgetExhausted("inference_latency") from None
            except (provider.ModelAPIError, provider.UnexpectedModelBehavior, provider.UserError) as error:
                if request.simplify(error):
                    continue
                tries, timeouts = tries + 1, 0
                give_up_at = give_up_at or time.monotonic() + question.budget.retry_seconds
                pause = _pause(tries, getattr(error, "retry_after", None), give_up_at - time.monotonic())
                if pause is None or tries == attempts or not model_errors.is_passing(error):
                    failure = request.failure(error)  # Raised unchained: the provider's message may quote the key.
                    raise _HandOver(failure) if attempts and model_errors.is_outage(error) else failure from None
                await asyncio.sleep(pause)


def _pause(tries: int, retry_after: float | None, seconds_left: float) -> float | None:
    """How long to wait before the next attempt, or None if there is no time for one."""
    if seconds_left <= (retry_after or 0):
        return None
    backoff: float = min(FIRST_PAUSE * 2 ** min(tries - 1, 10), LONGEST_PAUSE) * random.uniform(0.75, 1.25)
    return max(retry_after or 0, min(backoff, seconds_left))
