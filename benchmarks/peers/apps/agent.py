"""The agent's parts, for the two peers that stand on Pydantic AI."""

import json
from collections.abc import AsyncIterator

from pydantic_ai.messages import PartDeltaEvent, PartStartEvent, TextPart, TextPartDelta
from pydantic_ai.models import StreamedResponse
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider


async def add(a: int, b: int) -> int:
    """Return a + b."""
    return a + b


def scripted_model(url: str) -> OpenAIChatModel:
    return OpenAIChatModel("scripted", provider=OpenAIProvider(base_url=url, api_key="none"))


async def text_frames(stream: StreamedResponse) -> AsyncIterator[bytes]:
    """A server-sent event for each piece of the reply's text."""
    async for event in stream:
        text = ""
        if isinstance(event, PartDeltaEvent) and isinstance(event.delta, TextPartDelta):
            text = event.delta.content_delta
        elif isinstance(event, PartStartEvent) and isinstance(event.part, TextPart):
            text = event.part.content
        if text:
            yield f"data: {json.dumps(text)}\n\n".encode()
