"""One attempt at one model call."""

import asyncio
import copy
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from typing import cast

import pydantic
from pydantic_ai import exceptions as provider
from pydantic_ai.direct import model_request_stream
from pydantic_ai.messages import (
    InstructionPart,
    ModelMessage,
    ModelResponse,
    ModelResponseStreamEvent,
    PartDeltaEvent,
    PartStartEvent,
    TextPart,
    TextPartDelta,
    ThinkingPart,
    ThinkingPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from runs_app.loop import pricing, tokens
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import Endpoint
from runs_app.loop.moves import ToolSpec


def parameters(instructions: str, tools: Sequence[ToolSpec]) -> ModelRequestParameters:
    return ModelRequestParameters(
        instruction_parts=[InstructionPart(instructions)] if instructions.strip() else None,
        function_tools=[
            ToolDefinition(name=tool.name, description=tool.description, parameters_json_schema=tool.schema)
            for tool in tools
        ],
    )


async def stream(
    model: Model,
    endpoint: Endpoint,
    messages: list[ModelMessage],
    request: ModelRequestParameters,
    draft: Draft,
    patience: float,
    estimate: Callable[[], int],
) -> ModelResponse:
    """Stream a whole response into the draft. Raises TimeoutError after `patience` seconds of silence.

    A stream that is cut or cancelled is billed without ever reporting its usage, so that is then estimated.
    """
    clock = asyncio.get_running_loop().time
    started = renewed = clock()
    slack = patience / 50  # Lets the timer move now and then, instead of with every word.
    settings = cast(ModelSettings, endpoint.settings)
    draft.restart(endpoint)
    async with (
        _blaming_the_reply(),
        asyncio.timeout(patience + slack) as silence,
        model_request_stream(model, messages, model_settings=settings, model_request_parameters=request) as events,
    ):
        try:
            async for event in events:
                now = clock()
                if now - renewed > slack:
                    silence.reschedule((renewed := now) + patience + slack)
                if draft.first_token_ms is None:
                    draft.first_token_ms = round((now - started) * 1000)
                _show(event, draft)
        finally:
            draft.model_ms = round((clock() - started) * 1000)
            usage = copy.copy(events.usage)
            if draft.spoke and not usage.output_tokens:
                usage.output_tokens = tokens.in_text(draft.so_far("text") + draft.so_far("thinking"))
            usage.input_tokens = usage.input_tokens or estimate()
            draft.spend.add(pricing.spend(endpoint, usage))
        response = events.get()
    if response.state != "complete":
        raise provider.ModelConnectionError(endpoint.model_id, "The stream ended before its finish frame.")
    return response


@asynccontextmanager
async def _blaming_the_reply() -> AsyncIterator[None]:
    """The SDKs do not validate frames, so JSON of the wrong shape fails wherever it is first touched."""
    try:
        yield
    except (AttributeError, TypeError, LookupError, pydantic.ValidationError) as error:
        shape = f"A frame has the wrong shape: {type(error).__name__}: {error}"
        raise provider.UnexpectedModelBehavior(shape) from error


def _show(event: ModelResponseStreamEvent, draft: Draft) -> None:
    if isinstance(event, PartDeltaEvent):
        if isinstance(event.delta, TextPartDelta):
            draft.add("text", event.delta.content_delta)
        elif isinstance(event.delta, ThinkingPartDelta):
            draft.add("thinking", event.delta.content_delta or "")
    elif isinstance(event, PartStartEvent) and isinstance(event.part, TextPart | ThinkingPart):
        draft.add(event.part.part_kind, event.part.content)
