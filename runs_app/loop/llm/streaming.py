"""One attempt at one model call."""

import asyncio
import copy
import json
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager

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
    ToolCallPart,
    ToolCallPartDelta,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from runs_app.loop import pricing, tokens
from runs_app.loop.draft import Draft
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import idle_timeout
from runs_app.loop.types import ToolSpec
from runs_app.schemas import strictness


def parameters(instructions: str, tools: Sequence[ToolSpec], model: Model) -> ModelRequestParameters:
    """Left to choose, Pydantic AI is strict even with an argument of any type, for which OpenAI refuses the request."""
    lenient = model.system.startswith("google")
    return ModelRequestParameters(
        instruction_parts=[InstructionPart(instructions)] if instructions.strip() else None,
        function_tools=[
            ToolDefinition(
                name=tool.name,
                description=tool.description,
                parameters_json_schema=tool.schema,
                strict=None if lenient or strictness.can_be_closed(tool.schema) else False,
            )
            for tool in tools
        ],
    )


async def stream(
    model: Model,
    endpoint: ModelEndpoint,
    messages: list[ModelMessage],
    request: ModelRequestParameters,
    settings: ModelSettings,
    draft: Draft,
    idle_seconds: float,
    estimate: Callable[[], int],
) -> ModelResponse:
    """Stream a whole response into the draft. Raises TimeoutError after `idle_seconds` seconds of silence.

    A stream that is cut or cancelled is billed without ever reporting its usage, so that is then estimated.
    """
    clock = asyncio.get_running_loop().time
    started = clock()
    calls: dict[int, int] = {}
    draft.restart(endpoint)
    async with (
        _reporting_bad_frames(),
        idle_timeout.timeout(idle_seconds) as restart_timeout,
        model_request_stream(model, messages, model_settings=settings, model_request_parameters=request) as events,
    ):
        try:
            async for event in events:
                restart_timeout()  # For the models that are not reached through httpx.
                if draft.first_token_ms is None:
                    draft.first_token_ms = round((clock() - started) * 1000)
                _show(event, draft, calls)
        finally:
            draft.model_ms = round((clock() - started) * 1000)
            usage = copy.copy(events.usage)
            if draft.spoke and not usage.output_tokens:
                usage.output_tokens = tokens.in_text(draft.so_far("text", "thinking", "arguments"))
            usage.input_tokens = usage.input_tokens or estimate()
            draft.charges.append(pricing.charge(endpoint, usage))
        response = events.get()
    if response.state != "complete":
        raise provider.ModelConnectionError(endpoint.model_id, "The stream ended before its finish frame.")
    return response


@asynccontextmanager
async def _reporting_bad_frames() -> AsyncIterator[None]:
    """Report a frame of the wrong shape as the provider's fault. The SDKs do not validate frames."""
    try:
        yield
    except (AttributeError, TypeError, LookupError, pydantic.ValidationError) as error:
        shape = f"A frame has the wrong shape: {type(error).__name__}: {error}"
        raise provider.UnexpectedModelBehavior(shape) from error


def _show(event: ModelResponseStreamEvent, draft: Draft, calls: dict[int, int]) -> None:
    """`calls` maps the index of each part that is a call to its place among the calls."""
    if isinstance(event, PartDeltaEvent):
        if isinstance(event.delta, TextPartDelta):
            draft.add("text", event.delta.content_delta)
        elif isinstance(event.delta, ThinkingPartDelta):
            draft.add("thinking", event.delta.content_delta or "")
        elif isinstance(event.delta, ToolCallPartDelta) and event.index in calls:
            draft.add("arguments", _json_text(event.delta.args_delta), calls[event.index])
    elif isinstance(event, PartStartEvent):
        if isinstance(event.part, TextPart | ThinkingPart):
            draft.add(event.part.part_kind, event.part.content)
        elif isinstance(event.part, ToolCallPart) and event.index not in calls:
            calls[event.index] = len(calls)
            draft.add("arguments", _json_text(event.part.args), calls[event.index], event.part.tool_name)


def _json_text(arguments: object) -> str:
    if not arguments:
        return ""
    return arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False)
