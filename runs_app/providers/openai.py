"""OpenAI's two protocols, Responses and chat completions, for every server that speaks one."""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any

import httpx2
import openai
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai import OpenAIProvider

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import idle_timeout
from runs_app.presets import PRESETS
from runs_app.providers import addresses, compatible, joining
from runs_app.providers.chat_completions import Completions

_NO_SUCH_ROUTE = (404, 405, 501)


def build(endpoint: ModelEndpoint) -> Model:
    """The chosen protocol, or else the provider's usual one, unless the model calls tools only over Responses."""
    address = addresses.for_openai(endpoint)
    if (address.protocol or ("responses" if endpoint.provider == "openai" else "chat")) == "responses":
        return OpenAIResponsesModel(endpoint.model_id, provider=_responses_provider(endpoint))
    client = _client(endpoint)
    client.chat.completions = Completions(client, compatible.renamed_fields(endpoint))  # type: ignore[misc]
    chat = compatible.build(endpoint, client)
    if address.chosen or not compatible.needs_responses(endpoint):
        return chat
    return _ResponsesOrChat(replace(endpoint, protocol="responses"), chat)


async def list_models(endpoint: ModelEndpoint) -> list[str]:
    try:
        async with _client(endpoint) as client:
            if endpoint.provider == "openrouter":  # Its list is public, and so proves nothing about the key.
                await client.get("/key", cast_to=object)
            return [model.id async for model in client.models.list()]
    except openai.OpenAIError as error:
        raise ValueError(str(error)) from None


class _ResponsesOrChat(OpenAIResponsesModel):
    """Uses Responses until the server turns out to have only chat completions."""

    def __init__(self, endpoint: ModelEndpoint, chat: Model) -> None:
        super().__init__(endpoint.model_id, provider=_responses_provider(endpoint))
        self.chat, self._only_chat = chat, False

    @asynccontextmanager
    async def request_stream(self, *args: Any, **options: Any) -> AsyncGenerator[StreamedResponse]:
        async with AsyncExitStack() as streams:
            stream = None
            if not self._only_chat:
                try:
                    stream = await streams.enter_async_context(super().request_stream(*args, **options))
                except ModelHTTPError as error:
                    if error.status_code not in _NO_SUCH_ROUTE:
                        raise
            if stream is None:
                stream = await streams.enter_async_context(self.chat.request_stream(*args, **options))
                self._only_chat = True
            yield stream


def _responses_provider(endpoint: ModelEndpoint) -> AzureProvider | OpenAIProvider:
    client: Any = _client(endpoint)
    return (AzureProvider if addresses.for_openai(endpoint).azure else OpenAIProvider)(openai_client=client)


def _client(endpoint: ModelEndpoint) -> openai.AsyncOpenAI:
    address = addresses.for_openai(endpoint)
    headers = {"api-key": endpoint.api_key} if address.azure and endpoint.api_key else {}
    client = openai.AsyncOpenAI(
        base_url=address.url,
        default_query=address.query,
        default_headers=headers,
        api_key=endpoint.api_key or "none",  # Given nothing, the SDK would take OPENAI_API_KEY to any address.
        max_retries=0,
        timeout=httpx2.Timeout(None, connect=10),
        http_client=openai.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=10_000), event_hooks={"response": [idle_timeout.watch, joining.attach]}
        ),
    )
    if endpoint.base_url != PRESETS["openai"].address:
        # The SDK has read OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, and has no option not to.
        client.organization, client.project, client._custom_headers = None, None, headers
    return client
