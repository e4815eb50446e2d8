from typing import Any

import anthropic
import httpx2
from pydantic_ai.models import Model
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.providers.anthropic import AnthropicProvider

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import idle_timeout
from runs_app.presets import PRESETS
from runs_app.providers import addresses

# The last version of the API that takes sampling settings. Under later ones they would be dropped.
_SAMPLING_VERSION = {"anthropic-version": "2023-06-01"}


def build(endpoint: ModelEndpoint) -> Model:
    return AnthropicModel(endpoint.model_id, provider=AnthropicProvider(anthropic_client=_client(endpoint)))


async def list_models(endpoint: ModelEndpoint) -> list[str]:
    try:
        async with _client(endpoint) as client:
            return [model.id async for model in client.models.list(limit=1000)]
    except anthropic.AnthropicError as error:
        raise ValueError(str(error)) from None


def vertex_client(url: str, project: str, region: str, credentials: Any) -> anthropic.AsyncAnthropicVertex:
    client = anthropic.AsyncAnthropicVertex(
        base_url=url, project_id=project, region=region, credentials=credentials, **_transport()
    )
    client._custom_headers = {}  # As below.
    return client


def _client(endpoint: ModelEndpoint) -> anthropic.AsyncAnthropic:
    headers = _SAMPLING_VERSION if endpoint.settings.keys() & {"temperature", "top_p", "top_k"} else {}
    address = addresses.split(endpoint.base_url)
    client = anthropic.AsyncAnthropic(
        base_url=address.url,
        default_query=address.query,
        api_key=endpoint.api_key or "none",  # Given nothing, the SDK would take ANTHROPIC_API_KEY to any address.
        default_headers=headers,
        **_transport(),
    )
    if endpoint.base_url != PRESETS["anthropic"].address:
        client._custom_headers = headers  # The SDK has added ANTHROPIC_CUSTOM_HEADERS, and has no option not to.
    return client


def _transport() -> dict[str, Any]:
    return {
        "max_retries": 0,
        "timeout": httpx2.Timeout(None, connect=10),
        "http_client": anthropic.DefaultAioHttpClient(
            limits=httpx2.Limits(max_connections=10_000), event_hooks={"response": [idle_timeout.watch]}
        ),
    }
