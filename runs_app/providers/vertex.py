"""Gemini and Claude on Google's Vertex AI."""

import asyncio
import json
import os
import re
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, cast

import google.auth
import httpx2
from google.auth.credentials import Credentials
from google.auth.exceptions import GoogleAuthError, TransportError
from google.genai import Client
from google.genai.errors import APIError
from google.genai.types import HttpOptions, HttpRetryOptions
from google.oauth2 import service_account
from pydantic_ai.exceptions import ModelAuthenticationError, ModelConnectionError
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.google_cloud import GoogleCloudProvider
from pydantic_ai.settings import ModelSettings

from runs_app import presets
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.providers import addresses, anthropic
from runs_app.providers.google import http_client

_SCOPES = ["https://www.googleapis.com/auth/cloud-platform"]
_ADDRESS = re.compile(r"(.+?)(?:/v1(?:beta1)?)?(?:/projects/([^/]+)(?:/locations/([^/]+))?(?:/.*)?)?")
_REGIONAL_HOST = re.compile(r"//(?:([a-z0-9-]+)-aiplatform|aiplatform\.(\w+)\.rep)\.")


@dataclass(frozen=True)
class _Access:
    """With an API key there are no credentials, and the project is optional."""

    root: str
    project: str | None
    location: str | None
    credentials: Credentials | None


def build(endpoint: ModelEndpoint) -> Model:
    try:
        access = _access(endpoint)
        if endpoint.model_id.startswith("claude"):
            return _claude(endpoint, access)
        return _Gemini(endpoint.model_id, provider=GoogleCloudProvider(client=_client(endpoint, access, http_client())))
    except (GoogleAuthError, ValueError) as error:
        raise ModelAuthenticationError(endpoint.model_id, str(error)) from None


async def list_models(endpoint: ModelEndpoint) -> list[str]:
    try:
        access = await asyncio.to_thread(_access, endpoint)
        async with http_client() as http:
            models = _client(endpoint, access, http).aio.models
            if access.credentials is None:  # An API key may not list models. Counting tokens is free.
                usual = presets.PRESETS["vertex"].usual_model
                await models.count_tokens(model=usual, contents="Hello")
                return [usual]
            names = [(model.name or "").rpartition("/")[2] async for model in await models.list()]
    except (APIError, GoogleAuthError, httpx2.HTTPError) as error:
        raise ValueError(str(error) or "Connection error.") from None
    return [name for name in names if name.startswith("gemini")]


def _access(endpoint: ModelEndpoint) -> _Access:
    """Raises ValueError or GoogleAuthError. This machine's identity goes only to Vertex AI."""
    found = _ADDRESS.fullmatch(addresses.split(endpoint.base_url).url)
    assert found
    root, project, location = found.groups()
    regional = _REGIONAL_HOST.search(root)
    location = location or (regional and (regional[1] or regional[2])) or "global"
    if endpoint.api_key.startswith("{"):
        credentials = service_account.Credentials.from_service_account_info(  # type: ignore[no-untyped-call]
            json.loads(endpoint.api_key), scopes=_SCOPES
        )
        project = project or credentials.project_id
    elif not endpoint.api_key and presets.is_own_address("vertex", endpoint.base_url):
        credentials, usual = google.auth.default(_SCOPES)
        project = project or os.environ.get("GOOGLE_CLOUD_PROJECT") or usual
    else:
        return _Access(root, project, location if project else None, None)
    if not project:
        raise ValueError(f"Name the project in the address: {root}/v1/projects/PROJECT/locations/{location}")
    return _Access(root, project, location, credentials)


def _client(endpoint: ModelEndpoint, access: _Access, http: httpx2.AsyncClient) -> Client:
    return Client(
        vertexai=True,
        api_key=None if access.credentials else endpoint.api_key or "none",
        credentials=access.credentials,
        project=access.project,
        location=access.location,
        http_options=HttpOptions(
            base_url=access.root, httpx_async_client=http, retry_options=HttpRetryOptions(attempts=1)
        ),
    )


def _claude(endpoint: ModelEndpoint, access: _Access) -> Model:
    if not (access.credentials and access.project and access.location):
        raise ValueError("Claude on Vertex AI takes no API key. Enter a service account's JSON as the key.")
    client = anthropic.vertex_client(f"{access.root}/v1", access.project, access.location, access.credentials)
    return _Claude(endpoint.model_id, provider=AnthropicProvider(anthropic_client=client))


class _Authorized(Model):
    @asynccontextmanager
    async def request_stream(self, *args: Any, **options: Any) -> AsyncGenerator[StreamedResponse]:
        """Turns a failure to get an access token into the provider's error."""
        try:
            async with super().request_stream(*args, **options) as stream:
                yield stream
        except GoogleAuthError as error:
            passing = isinstance(error, TransportError) or error.retryable
            raise (ModelConnectionError if passing else ModelAuthenticationError)(self.model_name, str(error)) from None


class _Gemini(_Authorized, GoogleModel):
    pass


class _Claude(_Authorized, AnthropicModel):
    def prepare_request(
        self, model_settings: ModelSettings | None, model_request_parameters: ModelRequestParameters
    ) -> tuple[ModelSettings | None, ModelRequestParameters]:
        """Names the version that Vertex AI documents. The SDK would name that of Anthropic's own API."""
        settings = (model_settings or ModelSettings()).copy()
        extra = cast(dict[str, Any], settings.get("extra_body") or {})
        settings["extra_body"] = {"anthropic_version": "vertex-2023-10-16"} | extra
        return super().prepare_request(settings, model_request_parameters)
