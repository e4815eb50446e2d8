"""Getting an answer from models that may be slow, busy or broken."""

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

from runs_app.loop import failures, finishes, model_errors, replies, retries, silence
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import Endpoint
from runs_app.loop.moves import Answer, Ask, Entry, ToolSpec, Verdict
from runs_app.loop.questions import Limits, Question, Request

MAX_TIMEOUTS = 5
ATTEMPTS_BEFORE_FALLBACK = 3
CIRCUIT_OPENS_AT = 3


class Providers(Protocol):
    async def prepare(self, endpoint: Endpoint, waiting: Callable[[str], Awaitable[None]]) -> Endpoint:
        """The endpoint with the window and abilities that its server reports. `waiting` is told of a slow start."""

    async def connect(self, endpoint: Endpoint) -> Model: ...

    async def admits(self, endpoint: Endpoint) -> bool:
        """Whether its circuit is closed, or this call is the one to probe it."""

    async def failed(self, endpoint: Endpoint) -> None: ...


class Completion(NamedTuple):
    """`stopped_by` is "length" or "content_filter" if the text is not whole, and otherwise empty."""

    text: str
    stopped_by: str


class _HandOver(Exception):
    """The model is out, and has a fallback."""


class Asker:
    """Asks the models of one run. If it `parks`, it raises RetryLater in place of a long pause in a turn.

    `retried_seconds` are those for which the first turn was retried before the run was parked.
    """

    def __init__(
        self,
        providers: Providers,
        tell: Callable[[str, dict[str, Any]], Awaitable[None]],
        *,
        parks: bool = False,
        retried_seconds: float = 0,
    ) -> None:
        self._providers, self._tell = providers, tell
        self._parks, self._retried_seconds = parks, retried_seconds
        self._limits: defaultdict[str, Limits] = defaultdict(Limits)
        self._warned: set[str] = set()
        self._prepared: Endpoint | None = None

    async def prepare(self, move: Ask) -> Ask:
        """The move with what the first model's server says of it, such as the window that the history must fit."""
        first, *spares = move.endpoints
        if spares and first.failures >= CIRCUIT_OPENS_AT:
            return move
        self._prepared = await self._providers.prepare(first, partial(self._waiting, first))
        return move if self._prepared is first else replace(move, endpoints=[self._prepared, *spares])

    async def ask(self, move: Ask, tools: Sequence[ToolSpec], draft: Draft) -> Answer:
        """Return an answer or raise a RunFailure. Either way the draft holds what was shown and spent.

        The calls of an answer that the length limit cut come with their verdicts: none of them runs.
        """
        question = Question(move.instructions, move.shown(), tools, move.budget, move.input_from)
        response = await self._first_to_answer(move.endpoints, question, draft)
        self._retried_seconds, draft.finish_reason = 0, response.finish_reason or ""
        answer = replies.read(response)
        if answer.calls and response.finish_reason == "length":
            answer.verdicts = [Verdict("invalid", finishes.CUT_CALL) for _ in answer.calls]
        else:
            finishes.require_whole(response)
        return answer

    async def complete(
        self, endpoints: Sequence[Endpoint], budget: Budget, instructions: str, prompt: str, bill: Draft, purpose: str
    ) -> Completion:
        """A model's text for one prompt, which nobody watches. `bill` gets the model and the cost, even if it fails.

        Only a turn's answer closes a circuit, so this leaves the probe of an open one to the next turn.
        """
        draft = Draft(lambda delta: None)
        question = Question(instructions, [Entry(0, "user", prompt)], [], budget, one_off=True)
        closed = [endpoint for endpoint in endpoints[:-1] if endpoint.failures < CIRCUIT_OPENS_AT]
        try:
            response = await self._first_to_answer([*closed, endpoints[-1]], question, draft)
        finally:
            bill.endpoint = draft.endpoint
            bill.charges += [replace(charge, purpose=purpose) for charge in draft.charges]
        stopped_by = response.finish_reason if response.finish_reason in ("length", "content_filter") else ""
        return Completion(replies.read(response).text, stopped_by or "")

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
        """Try one model. With `attempts`, raise _HandOver once they are used up, or in place of a long pause."""
        if endpoint is not self._prepared:
            endpoint = await self._providers.prepare(endpoint, partial(self._waiting, endpoint))
        request = Request(endpoint, question, self._limits[endpoint.origin])
        backoff = retries.Backoff(question.budget.retry_seconds, 0 if attempts else self._retried_seconds)
        tries = timeouts = 0
        while True:
            draft.retry_ms = round((time.monotonic() - began) * 1000) if draft.endpoint else 0
            try:
                return await self._attempt(endpoint, request, draft)
            except TimeoutError:
                tries, timeouts = tries + 1, timeouts + 1
                reason = f"{endpoint.name} was silent for {silence.allowed(question.budget, endpoint):g} s."
                if tries == attempts:
                    raise _HandOver(reason) from None
                if timeouts == MAX_TIMEOUTS:
                    raise failures.BudgetExhausted("inference_latency") from None
                await self._waiting(endpoint, reason, 0)
            except (provider.ModelAPIError, provider.UnexpectedModelBehavior, provider.UserError) as error:
                if request.simplify(error):
                    continue
                tries, timeouts = tries + 1, 0
                failure = request.failure(error)  # Raised unchained: the provider's message may quote the key.
                pause = backoff.pause(tries, retry_after := getattr(error, "retry_after", None))
                long = retries.is_long(pause or 0, retry_after)
                if pause is None or tries == attempts or (attempts and long) or not model_errors.is_passing(error):
                    raise _HandOver(failure) if attempts and model_errors.is_outage(error) else failure from None
                await self._waiting(endpoint, failure.detail, pause)
                if long and self._parks and not question.one_off:
                    raise failures.RetryLater(pause, backoff.retried_seconds, tries) from None
                await asyncio.sleep(pause)

    async def _attempt(self, endpoint: Endpoint, request: Request, draft: Draft) -> ModelResponse:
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
            await self._tell("run.warning", {"message": message})

    async def _waiting(self, endpoint: Endpoint, message: str, pause: float | None = None) -> None:
        """Say what the run waits for: the next attempt after `pause` seconds, or else a model that is starting."""
        retry_at = None
        if pause is not None:
            retry_at = (
                (datetime.now(UTC) + timedelta(seconds=pause)).isoformat(timespec="microseconds").replace("+00:00", "Z")
            )
            message = f"{message.rstrip('.')}. Trying again{f' in {math.ceil(pause)} s' if pause else ''}."
        await self._tell("model.waiting", {"model": endpoint.name, "message": message, "retry_at": retry_at})
