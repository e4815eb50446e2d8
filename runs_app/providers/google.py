import httpx2
from google.genai.errors import APIError
from google.genai.types import HttpRetryOptions
from pydantic_ai.models import Model
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.google import GoogleProvider

from runs_app.loop.endpoints import ModelEndpoint
from runs_app.loop.llm import idle_timeout


def build(endpoint: ModelEndpoint) -> Model:
    return GoogleModel(endpoint.model_id, provider=_provider(endpoint, http_client()))


async def list_models(endpoint: ModelEndpoint) -> list[str]:
    try:
        async with http_client() as http:
            found = [model async for model in await _provider(endpoint, http).client.aio.models.list()]
    except (APIError, httpx2.HTTPError) as error:
        raise ValueError(str(error) or "Connection error.") from None
    chatting = (model for model in found if "generateContent" in (model.supported_actions or ["generateContent"]))
    return [model.name.removeprefix("models/") for model in chatting if model.name]


def _provider(endpoint: ModelEndpoint, http: httpx2.AsyncClient) -> GoogleProvider:
    return GoogleProvider(
        base_url=endpoint.base_url,
        api_key=endpoint.api_key or "none",  # Given nothing, the SDK would take GOOGLE_API_KEY to any address.
        http_client=http,
        retry_options=HttpRetryOptions(attempts=1),
    )


def http_client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(None, connect=10),
        limits=httpx2.Limits(max_connections=10_000),
        event_hooks={"response": [idle_timeout.watch]},
    )
