"""Asks an Ollama server for a model's context window and abilities, which its OpenAI routes do not tell."""

import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel, Field, ValidationError

from runs_app.loop.endpoints import ModelEndpoint, ServerReport

USUAL_WINDOW = 4096
LOAD_SECONDS = 600
_UNANSWERED = (httpx2.HTTPError, httpx2.InvalidURL, ValidationError)


class _Shown(BaseModel):
    """The answer of /api/show."""

    capabilities: list[str] | None = None
    parameters: str = ""
    info: dict[str, object] = Field({}, alias="model_info")
    remote_host: str = ""


class _Loaded(BaseModel):
    name: str
    context_length: int = Field(0, ge=0, le=10**9)


class _Running(BaseModel):
    """The answer of /api/ps."""

    models: list[_Loaded]


async def inspect(endpoint: ModelEndpoint, waiting: Callable[[str], Awaitable[None]]) -> ServerReport | None:
    """Loads the model and reports on it. None if the server does not say, as behind a proxy of /v1 alone."""
    address = urlsplit(endpoint.base_url)
    root = address._replace(path=address.path.rstrip("/").removesuffix("/v1"), query="").geturl()
    headers = {"Authorization": f"Bearer {endpoint.api_key}"} if endpoint.api_key else {}
    async with httpx2.AsyncClient(base_url=root, params=address.query, headers=headers, timeout=10) as http:
        try:
            reply = await http.post("/api/show", json={"model": endpoint.model_id})
            shown = _Shown.model_validate_json(reply.raise_for_status().content)
        except _UNANSWERED:
            return None
        if shown.capabilities is None and not shown.info:
            return None
        hosted = bool(shown.remote_host) or address.hostname == "ollama.com"
        window = _trained_window(shown) if hosted else await _load(http, endpoint, waiting) or _likely_window(shown)
    return ServerReport(context_window=window, capabilities=shown.capabilities)


async def _load(
    http: httpx2.AsyncClient, endpoint: ModelEndpoint, waiting: Callable[[str], Awaitable[None]]
) -> int | None:
    """The window is chosen at loading, by the model, the server's settings and the memory that is free."""
    with suppress(*_UNANSWERED):
        if not await _loaded(http, endpoint.model_id):
            await waiting(f"Ollama is loading {endpoint.model_id}.")
        # Also if it is loaded: another client may have asked for a window that our requests will not get.
        await http.post("/api/generate", json={"model": endpoint.model_id, "stream": False}, timeout=LOAD_SECONDS)
        if loaded := await _loaded(http, endpoint.model_id):
            return loaded.context_length
    return None


async def _loaded(http: httpx2.AsyncClient, model_id: str) -> _Loaded | None:
    running = _Running.model_validate_json((await http.get("/api/ps")).raise_for_status().content)
    names = (model_id.lower(), f"{model_id.lower()}:latest")
    return next((model for model in running.models if model.name.lower() in names), None)


def _likely_window(shown: _Shown) -> int:
    """For a server that does not list the window in use."""
    given = re.search(r"^num_ctx\s+([1-9]\d{0,8})\s*$", shown.parameters, re.MULTILINE)
    window = int(given[1]) if given else USUAL_WINDOW
    return min(window, _trained_window(shown) or window)


def _trained_window(shown: _Shown) -> int | None:
    length = shown.info.get(f"{shown.info.get('general.architecture')}.context_length")
    return length if isinstance(length, int) and length > 0 else None
