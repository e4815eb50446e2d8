"""Turns a prompt into the request for one model, and simplifies it when the model refuses."""

import asyncio
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic_ai.messages import ModelResponse
from pydantic_ai.models import Model

from runs_app.loop import failures, tokens
from runs_app.loop.budget import Budget
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import (
    finish_reasons,
    history_files,
    idle_timeout,
    model_errors,
    output_format,
    provider_options,
    streaming,
)
from runs_app.loop.llm import history as model_history
from runs_app.loop.types import Entry, ToolSpec

_ALTERNATING = re.compile(r"\b(mi[sx]|mini|magi|code|dev|pix)s?tral")


@dataclass(frozen=True)
class Prompt:
    instructions: str
    history: Sequence[Entry]
    tools: Sequence[ToolSpec]
    budget: Budget
    input_from: int = 0
    one_off: bool = False
    follows_unstored: bool = False  # It builds on answers that are only in memory, which parking the run would lose.
    output_schema: dict[str, Any] | None = None

    def estimate(self) -> int:
        return tokens.in_preamble(self.instructions, self.tools) + sum(map(tokens.in_entry, self.history))


@dataclass
class Limits:
    """What a model has refused so far in this run, so that later turns do not send it again."""

    needs: set[model_errors.Need] = field(default_factory=set)
    options: set[str] = field(default_factory=set)
    omitted: set[history_files.MediaRef] = field(default_factory=set)
    why_no_tools: str = ""
    no_format: bool = False


def known_needs(endpoint: ModelEndpoint) -> set[model_errors.Need]:
    """What a model is known to need before it has refused anything."""
    needs: set[model_errors.Need] = set() if endpoint.supports_tools else {"no_tools"}
    if _ALTERNATING.search(endpoint.model_id.lower()):
        needs.add("alternating_roles")
    return needs


class PreparedRequest:
    """One prompt for one model. What the model refuses is left out, or sent in another form."""

    def __init__(self, endpoint: ModelEndpoint, prompt: Prompt, limits: Limits) -> None:
        self._endpoint, self._prompt, self._limits = endpoint, prompt, limits
        self._origin: str | None = endpoint.origin
        self._files = history_files.of(prompt.history)
        self._omitted: set[history_files.MediaRef] = set()
        self._suspects: Iterator[list[history_files.MediaRef]] | None = None
        self._suspected: list[history_files.MediaRef] = []
        self._format: dict[str, Any] | None = None
        limits.needs |= known_needs(endpoint)

    def fit(self, model: Model) -> Iterator[str]:
        """Choose the files that the model does not get, and yield a warning for each thing that it goes without."""
        endpoint, limits = self._endpoint, self._limits
        if "no_tools" in limits.needs and self._prompt.tools:
            yield f"{endpoint.name} cannot call tools, so it goes on without them. {limits.why_no_tools}".strip()
        if self._files:
            images = history_files.takes_images(model, endpoint) and "no_images" not in limits.needs
            pdfs = history_files.takes_pdfs(model, endpoint) and "no_pdfs" not in limits.needs
            self._omitted = limits.omitted | {file for file in self._files if not (pdfs if file.is_pdf else images)}
            if not images and not all(file.is_pdf for file in self._files):
                yield f"{endpoint.name} takes no images, so it is told only their names."

    async def send(self, model: Model, draft: Draft) -> ModelResponse:
        prompt, endpoint, needs = self._prompt, self._endpoint, self._limits.needs
        history = await history_files.without(
            prompt.history, {*self._omitted, *self._suspected}, endpoint.context_window
        )
        messages = model_history.build(
            model_history.calls_as_text(history) if "no_tools" in needs else history,
            self._origin,
            alternate="alternating_roles" in needs,
            reasoning_for=model.system if "reasoning_content" in needs else None,
        )
        request = streaming.parameters(prompt.instructions, [] if "no_tools" in needs else prompt.tools, model)
        self._format = None
        if prompt.output_schema is not None and not self._limits.no_format:
            request, self._format = await asyncio.to_thread(
                output_format.add, request, prompt.output_schema, model, endpoint
            )
        if prompt.output_schema is not None:
            draft.preamble["response_format"] = self._format
        response = await streaming.stream(
            model,
            endpoint,
            messages,
            request,
            provider_options.settings(model, endpoint, self._limits.options, one_off=prompt.one_off),
            draft,
            idle_timeout.allowed(prompt.budget, endpoint),
            prompt.estimate,
        )
        finish_reasons.settle(response, endpoint)
        self._limits.omitted.update(self._suspected)
        return response

    def refused_images(self) -> list[str]:
        """The images without which the model has now answered."""
        return [file.path for file in self._suspected if not file.is_pdf]

    def simplify(self, error: model_errors.ProviderError) -> bool:
        """Whether there was something to change that may have caused the error."""
        history, limits = self._prompt.history, self._limits
        if (need := model_errors.need(error)) and need not in limits.needs:
            limits.needs.add(need)
            if need == "no_tools":
                limits.why_no_tools = model_errors.as_failure(error, self._endpoint).detail
            return True
        if refused := model_errors.refused_options(error) - limits.options:
            limits.options |= refused
            return True
        if self._origin and model_errors.doubts_signature(error) and model_history.is_signed(history, self._origin):
            self._origin = None
            return True
        if self._format is not None and model_errors.doubts_format(error):
            limits.no_format = True
            return True
        if model_errors.rejects_request(error):
            self._suspects = self._suspects or history_files.suspects(history, self._sent(), self._prompt.input_from)
            if suspected := next(self._suspects, None):
                self._suspected = suspected
                return True
        return False

    def failure(self, error: model_errors.ProviderError) -> failures.RunFailure:
        failure = model_errors.as_failure(error, self._endpoint)
        attached = [file.path for file in self._sent() if file not in self._suspected]
        if attached and model_errors.rejects_request(error):
            return type(failure)(f"{failure} The model may not take the attachment {', '.join(attached)}.")
        return failure

    def _sent(self) -> list[history_files.MediaRef]:
        return [file for file in self._files if file not in self._omitted]
