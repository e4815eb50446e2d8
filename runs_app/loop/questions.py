"""A question, and the request in which one model gets it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model

from runs_app.loop import failures, finishes, gate, model_errors, streaming, tokens
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import Endpoint
from runs_app.loop.moves import Entry, ToolSpec


@dataclass(frozen=True)
class Question:
    instructions: str
    history: Sequence[Entry]
    tools: Sequence[ToolSpec]
    budget: Budget
    input_from: int = 0

    def estimate(self) -> int:
        return tokens.in_preamble(self.instructions, self.tools) + sum(map(tokens.in_entry, self.history))


class Request:
    """What the model turns down of the earlier history is left out."""

    def __init__(self, endpoint: Endpoint, question: Question) -> None:
        self._endpoint, self._question = endpoint, question
        self._parameters = streaming.parameters(question.instructions, question.tools)
        self._origin: str | None = endpoint.origin
        self._media_from = math.inf if endpoint.provider == "local" else 0

    async def send(self, model: Model, draft: Draft) -> ModelResponse:
        question, endpoint = self._question, self._endpoint
        messages = gate.build(question.history, self._origin, self._media_from)
        patience = question.budget.turn_timeout
        response = await streaming.stream(
            model, endpoint, messages, self._parameters, draft, patience, question.estimate
        )
        finishes.settle(response, endpoint)
        return response

    def simplify(self, error: model_errors.ProviderError) -> bool:
        """Whether there was something to leave out that may have caused the error."""
        history, input_from = self._question.history, self._question.input_from
        if self._origin and model_errors.doubts_signature(error) and gate.is_signed(history, self._origin):
            self._origin = None
            return True
        if model_errors.rejects_request(error) and any(
            self._media_from <= at < input_from for at, _ in gate.media(history)
        ):
            self._media_from = input_from
            return True
        return False

    def failure(self, error: model_errors.ProviderError) -> failures.RunFailure:
        failure = model_errors.as_failure(error, self._endpoint)
        attached = [path for at, path in gate.media(self._question.history) if at >= self._media_from]
        if attached and model_errors.rejects_request(error):
            return type(failure)(f"{failure} The model may not take the attachment {', '.join(attached)}.")
        return failure
