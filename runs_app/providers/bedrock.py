"""Amazon Bedrock's Converse API, through boto3."""

import asyncio
import os
import re
from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from typing import Any

import anyio.to_thread
import boto3
import botocore
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, ParamValidationError
from pydantic_ai.exceptions import ModelAuthenticationError, ModelConnectionError, ModelRequestRejectedError
from pydantic_ai.models import Model, StreamedResponse
from pydantic_ai.models.bedrock import BedrockConverseModel
from pydantic_ai.providers.bedrock import BedrockProvider

from runs_app import presets
from runs_app.loop.endpoints import ModelEndpoint

MAX_STREAMS = 1000
READ_SECONDS = 3600
_REGION = re.compile(r"\bbedrock-runtime(?:-fips)?\.([a-z0-9-]+)\.")
_ACCESS_KEY = re.compile(r"([A-Z0-9]{16,128}):([^:]+)(?::(.+))?")


def build(endpoint: ModelEndpoint) -> Model:
    try:
        client = _client(endpoint, "bedrock-runtime", endpoint.base_url)
    except (BotoCoreError, ValueError) as error:
        raise ModelRequestRejectedError(endpoint.model_id, str(error)) from None
    return _Converse(endpoint.model_id, provider=BedrockProvider(bedrock_client=client))


async def list_models(endpoint: ModelEndpoint) -> list[str]:
    """The inference profiles, by which newer models must be named, and the models that need none."""

    def fetch() -> list[str]:
        client = _client(endpoint, "bedrock", endpoint.base_url.replace("bedrock-runtime", "bedrock"), read_seconds=15)
        try:
            models = client.list_foundation_models(byOutputModality="TEXT", byInferenceType="ON_DEMAND")
            profiles = client.get_paginator("list_inference_profiles").paginate()
            ids = [model["modelId"] for model in models["modelSummaries"]]
            return [*ids, *profiles.search("inferenceProfileSummaries[].inferenceProfileId")]
        finally:
            client.close()

    try:
        return await asyncio.to_thread(fetch)
    except (BotoCoreError, ClientError, KeyError) as error:
        raise ValueError(str(error)) from None


class _Converse(BedrockConverseModel):
    @asynccontextmanager
    async def request_stream(self, *args: Any, **options: Any) -> AsyncGenerator[StreamedResponse]:
        """Turns boto3's own errors into the provider's, and refuses a stream that ends without `messageStop`."""
        # Each stream waits in a thread of anyio's, which allows 40.
        threads = anyio.to_thread.current_default_thread_limiter()
        threads.total_tokens = max(threads.total_tokens, MAX_STREAMS)
        try:
            async with super().request_stream(*args, **options) as stream:
                yield stream
        except ParamValidationError as error:
            raise ModelRequestRejectedError(self.model_name, str(error)) from None
        except BotoCoreError as error:  # Those of the connection are mapped already. The rest are about credentials.
            raise ModelAuthenticationError(self.model_name, str(error)) from None
        if "finish_reason" not in (stream.provider_details or {}):
            raise ModelConnectionError(self.model_name, "The stream ended before its finish frame.")


def _client(endpoint: ModelEndpoint, service: str, url: str, read_seconds: int = READ_SECONDS) -> Any:
    """Signs with the model's access key, or sends its API key. This machine's identity goes only to Bedrock."""
    access = _ACCESS_KEY.fullmatch(endpoint.api_key)
    signed = access or (not endpoint.api_key and presets.is_own_address("bedrock", endpoint.base_url))
    config = Config(
        signature_version="v4" if signed else botocore.UNSIGNED,
        retries={"total_max_attempts": 1},
        connect_timeout=10,
        read_timeout=read_seconds,
        max_pool_connections=MAX_STREAMS,
    )
    session = boto3.Session(*(access.groups() if access else ()))
    named = _REGION.search(endpoint.base_url)
    region = named[1] if named else os.environ.get("AWS_REGION") or session.region_name or "us-east-1"
    client = session.client(service, region_name=region, endpoint_url=url, config=config)

    def authorize(request: Any, **_: object) -> None:
        request.headers["Authorization"] = f"Bearer {endpoint.api_key or 'none'}"

    if not signed:
        client.meta.events.register("before-send", authorize)
    return client
