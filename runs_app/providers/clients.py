"""One SDK client for each endpoint. An SDK takes seconds to import, so it loads on first use, off the loop."""

import asyncio
import importlib
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol, cast

from pydantic_ai.exceptions import ModelRequestRejectedError
from pydantic_ai.models import Model

from runs_app.local import model as local
from runs_app.loop.endpoints import ModelEndpoint
from runs_app.presets import PRESETS
from runs_app.providers import breaker, ollama
from runs_app.providers.reports import Reports
from sessions_app.db import threads


class Sdk(Protocol):
    def build(self, endpoint: ModelEndpoint) -> Model:
        """The model, on a client that never retries and never times out by itself."""

    async def list_models(self, endpoint: ModelEndpoint) -> list[str]:
        """Raises ValueError with the provider's reason."""


@dataclass(frozen=True)
class _Missing:
    """Stands for an SDK that is not installed."""

    advice: str

    def build(self, endpoint: ModelEndpoint) -> Model:
        raise ModelRequestRejectedError(endpoint.model_id, self.advice)

    async def list_models(self, endpoint: ModelEndpoint) -> list[str]:
        raise ValueError(self.advice)


def sdk(provider: str) -> Sdk:
    if advice := PRESETS[provider].missing_extra:
        return _Missing(advice)
    return cast(Sdk, importlib.import_module(f"runs_app.providers.{PRESETS[provider].protocol}"))


class Clients:
    def __init__(self) -> None:
        self._models: dict[tuple[object, ...], Model] = {}
        self._building = asyncio.Lock()
        self._reports = Reports()

    async def prepare(self, endpoint: ModelEndpoint, waiting: Callable[[str], Awaitable[None]]) -> ModelEndpoint:
        """The endpoint with the window and abilities that its server reports. `waiting` is told of a slow start."""
        if endpoint.provider == "local":
            if delay := await local.delay(endpoint.model_id):
                await waiting(delay)
            return await self._reports.apply(endpoint, partial(asyncio.to_thread, local.inspect, endpoint.model_id))
        if endpoint.is_ollama:
            return await self._reports.apply(endpoint, partial(ollama.inspect, endpoint, waiting))
        return endpoint

    async def connect(self, endpoint: ModelEndpoint) -> Model:
        if endpoint.provider == "local":
            return await local.connect(endpoint.model_id)
        key = (endpoint.origin, endpoint.supports_thinking, endpoint.api_key, *endpoint.settings)
        if key not in self._models:
            async with self._building:
                if key not in self._models:
                    self._models[key] = await asyncio.to_thread(lambda: sdk(endpoint.provider).build(endpoint))
        return self._models[key]

    async def admits(self, endpoint: ModelEndpoint) -> bool:
        return endpoint.failures < breaker.OPENS_AT or await threads.write(breaker.claim_probe, endpoint.name)

    async def failed(self, endpoint: ModelEndpoint) -> None:
        await threads.write(breaker.count_failure, endpoint.name)
