"""OpenAI's Responses API, and chat completions for everything that imitates OpenAI."""

from typing import Any

import httpx2
import openai
from openai.resources.chat import AsyncCompletions
from openai.types.chat import ChatCompletion, ChatCompletionChunk
from pydantic_ai.models import Model
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.ollama import OllamaProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider
from pydantic_core import to_json

from runs_app.loop.endpoints import Endpoint
from runs_app.providers import joining
from runs_app.providers.presets import PRESETS

# Without this, a stream that is cut cleanly reads as a finished answer.
_CHAT = OpenAIModelProfile(openai_chat_streaming_requires_finish_reason=True)
_CHUNKS = openai.AsyncStream[ChatCompletionChunk]


def build(endpoint: Endpoint) -> Model:
    client, name = _client(endpoint), endpoint.model_id
    client.chat.completions = _Completions(client)  # type: ignore[misc]
    match endpoint.provider:
        case "openai":
            return OpenAIResponsesModel(name, provider=OpenAIProvider(openai_client=client))
        case "openrouter":
            return OpenRouterModel(name, provider=OpenRouterProvider(openai_client=client), profile=_CHAT)
        case "ollama":
            return OllamaModel(name, provider=OllamaProvider(openai_client=client), profile=_CHAT)
    return OpenAIChatModel(name, provider=OpenAICompatibleProvider("compatible", openai_client=client), profile=_CHAT)


async def list_models(endpoint: Endpoint) -> list[str]:
    try:
        async with _client(endpoint) as client:
            if endpoint.provider == "openrouter":  # Its list is public, and so proves nothing about the key.
                await client.get("/key", cast_to=object)
            return [model.id async for model in client.models.list()]
    except openai.OpenAIError as error:
        raise ValueError(str(error)) from None


class _Completions(AsyncCompletions):
    async def create(self, *, extra_headers: Any, extra_body: Any, **fields: Any) -> Any:  # type: ignore[override]
        """Spares the request the SDK's walk over it, which changes nothing in plain JSON, and its slow encoder."""
        body = {name: value for name, value in fields.items() if not isinstance(value, openai.Omit | openai.NotGiven)}
        return await self._client.post(
            "/chat/completions",
            content=to_json(body | (extra_body or {})),
            options={"headers": extra_headers, "security": {"bearer_auth": True}},
            cast_to=ChatCompletion,
            stream=body["stream"],
            stream_cls=_CHUNKS,
        )


def _client(endpoint: Endpoint) -> openai.AsyncOpenAI:
    client = openai.AsyncOpenAI(
        base_url=endpoint.base_url,
        api_key=endpoint.api_key or "none",  # Given nothing, the SDK would take OPENAI_API_KEY to any address.
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        http_client=openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=10_000), event_hooks={"response": [joining.attach]}
        ),
    )
    if endpoint.base_url != PRESETS["openai"].address:
        # The SDK has read OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, and has no option not to.
        client.organization, client.project, client._custom_headers = None, None, {}
    return client
