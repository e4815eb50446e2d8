"""Calls a model, with retries and fallbacks."""

import asyncio
import math
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Protocol

from pydantic_ai import exceptions as provider
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model

from runs_app.loop import failures
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import finish_reasons, idle_timeout, model_errors, responses
from runs_app.loop.llm.backoff import Backoff, is_long
from runs_app.loop.llm.request import Limits, PreparedRequest, Prompt
from runs_app.loop.types import Answer, CallModel, Entry, ToolSpec, Verdict

MAX_TIMEOUTS = 5
ATTEMPTS_BEFORE_FALLBACK = 3
CIRCUIT_OPENS_AT = 3


class Providers(Protocol):
    async def prepare(self, endpoint: ModelEndpoint, waiting: Callable[[str], Awaitable[None]]) -> ModelEndpoint:
        """The endpoint with the window and abilities that its server reports. `waiting` is told of a slow start."""

    async def connect(self, endpoint: ModelEndpoint) -> Model: ...

    async def admits(self, endpoint: ModelEndpoint) -> bool:
        """Whether its circuit is closed, or this call is the one to probe it."""

    async def failed(self, endpoint: ModelEndpoint) -> None: ...


class Completion(NamedTuple):
    """`stopped_by` is "length" or "content_filter" if the text is not whole, and otherwise empty."""

    text: str
    stopped_by: str


class _FallBack(Exception):
    """Raised when a model that has a fallback is unavailable."""


class ModelCaller:
    """Calls the models of one run. If it `parks`, it raises RetryLater in place of a long pause in a turn.

    `retried_seconds` are those for which the first turn was retried before the run was parked.
    """

    def __init__(
        self,
        providers: Providers,
        emit: Callable[[str, dict[str, Any]], Awaitable[None]],
        *,
        parks: bool = False,
        retried_seconds: float = 0,
    ) -> None:
        self._providers, self._emit = providers, emit
        self._parks, self._retried_seconds = parks, retried_seconds
        self._limits: defaultdict[str, Limits] = defaultdict(Limits)
        self._warned: set[str] = set()
        self._prepared: ModelEndpoint | None = None

    async def prepare(self, step: CallModel) -> CallModel:
        """The step with what the first model's server says of it, such as the window that the history must fit."""
        first, *fallbacks = step.endpoints
        if fallbacks and first.failures >= CIRCUIT_OPENS_AT:
            return step
        self._prepared = await self._providers.prepare(first, partial(self._waiting, first))
        return step if self._prepared is first else replace(step, endpoints=[self._prepared, *fallbacks])

    async def ask(self, step: CallModel, tools: Sequence[ToolSpec], draft: Draft) -> Answer:
        """Return an answer or raise a RunFailure. Either way the draft holds what was shown and spent.

        The calls of an answer that the length limit cut come with their verdicts: none of them runs.
        """
        schema = None if step.needs_prose else step.output_schema
        prompt = Prompt(step.instructions, step.shown(), tools, step.budget, step.input_from, output_schema=schema)
        response = await self._first_to_answer(step.endpoints, prompt, draft)
        self._retried_seconds, draft.finish_reason = 0, response.finish_reason or ""
        answer = responses.read(response)
        if answer.calls and response.finish_reason == "length":
            answer.verdicts = [Verdict("invalid", finish_reasons.CUT_CALL) for _ in answer.calls]
        else:
            finish_reasons.require_whole(response)
        return answer

    async def complete(
        self,
        endpoints: Sequence[ModelEndpoint],
        budget: Budget,
        instructions: str,
        text: str,
        bill: Draft,
        purpose: str,
    ) -> Completion:
        """A model's text for one prompt, which nobody watches. `bill` gets the model and the cost, even if it fails.

        Only a turn's answer closes a circuit, so this leaves the probe of an open one to the next turn.
        """
        draft = Draft(lambda delta: None)
        paid = any(charge.purpose == purpose for charge in bill.charges)
        prompt = Prompt(instructions, [Entry(0, "user", text)], [], budget, one_off=True, follows_unstored=paid)
        closed = [endpoint for endpoint in endpoints[:-1] if endpoint.failures < CIRCUIT_OPENS_AT]
        try:
            response = await self._first_to_answer([*closed, endpoints[-1]], prompt, draft)
        finally:
            bill.endpoint = draft.endpoint
            bill.charges += [replace(charge, purpose=purpose) for charge in draft.charges]
        self._retried_seconds = 0
        stopped_by = response.finish_reason if response.finish_reason in ("length", "content_filter") else ""
        return Completion(responses.read(response).text, stopped_by or "")

    async def _first_to_answer(self, endpoints: Sequence[ModelEndpoint], prompt: Prompt, draft: Draft) -> ModelResponse:
        began = time.monotonic()
        for endpoint, fallback in pairwise(endpoints):
            reason = "Its circuit is open after failing again and again."
            if await self._providers.admits(endpoint):
                try:
                    return await self._with_retries(endpoint, prompt, draft, began, ATTEMPTS_BEFORE_FALLBACK)
                except _FallBack as outage:
                    reason = str(outage)
                    await self._providers.failed(endpoint)
            await self._emit("model.fell_back", {"from": endpoint.name, "to": fallback.name, "reason": reason})
        return await self._with_retries(endpoints[-1], prompt, draft, began, None)

    async def _with_retries(
        self, endpoint: ModelEndpoint, prompt: Prompt, draft: Draft, began: float, attempts: int | None
    ) -> ModelResponse:
        """Try one model. With `attempts`, raise _FallBack once they are used up, or in place of a long pause."""
        if endpoint is not self._prepared:
            endpoint = await self._providers.prepare(endpoint, partial(self._waiting, endpoint))
        request = PreparedRequest(endpoint, prompt, self._limits[endpoint.origin])
        backoff = Backoff(prompt.budget.retry_seconds, 0 if attempts else self._retried_seconds)
        tries = timeouts = 0
        while True:
            draft.retry_ms = round((time.monotonic() - began) * 1000) if draft.endpoint else 0
            try:
                return await self._attempt(endpoint, request, draft)
            except TimeoutError:
                tries, timeouts = tries + 1, timeouts + 1
                reason = f"{endpoint.name} was silent for {idle_timeout.allowed(prompt.budget, endpoint):g} s."
                if tries == attempts:
                    raise _FallBack(reason) from None
                if timeouts == MAX_TIMEOUTS:
                    raise failures.BudgetExhausted("inference_latency") from None
                await self._waiting(endpoint, reason, 0)
            except (provider.ModelAPIError, provider.UnexpectedModelBehavior, provider.UserError) as error:
                if request.simplify(error):
                    continue
                tries, timeouts = tries + 1, 0
                failure = request.failure(error)  # Raised unchained: the provider's message may quote the key.
                pause = backoff.pause(tries, retry_after := getattr(error, "retry_after", None))
                long = is_long(pause or 0, retry_after)
                if pause is None or tries == attempts or (attempts and long) or not model_errors.is_transient(error):
                    raise _FallBack(failure) if attempts and model_errors.is_outage(error) else failure from None
                await self._waiting(endpoint, failure.detail, pause)
                if long and self._parks and not prompt.follows_unstored:
                    raise failures.RetryLater(pause, backoff.retried_seconds, tries) from None
                await asyncio.sleep(pause)

    async def _attempt(self, endpoint: ModelEndpoint, request: PreparedRequest, draft: Draft) -> ModelResponse:
        model = await self._providers.connect(endpoint)
        for warning in request.fit(model):
            await self._warn(warning)
        response = await request.send(model, draft)
        if paths := request.refused_images():
            await self._warn(f"{endpoint.name} refused the request, and answered without {', '.join(paths)}.")
        return response

    async def _warn(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            await self._emit("run.warning", {"message": message})

    async def _waiting(self, endpoint: ModelEndpoint, message: str, pause: float | None = None) -> None:
        """Say what the run waits for: the next attempt after `pause` seconds, or else a model that is starting."""
        retry_at = None
        if pause is not None:
            retry_at = (
                (datetime.now(UTC) + timedelta(seconds=pause)).isoformat(timespec="microseconds").replace("+00:00", "Z")
            )
            message = f"{message.rstrip('.')}. Trying again{f' in {math.ceil(pause)} s' if pause else ''}."
        await self._emit("model.waiting", {"model": endpoint.name, "message": message, "retry_at": retry_at})
