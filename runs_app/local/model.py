"""A model on this machine, as a pydantic-ai `Model`."""

import asyncio
import json
import threading
from collections.abc import AsyncGenerator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic_ai import RunContext
from pydantic_ai.exceptions import ModelConnectionError, ModelRequestRejectedError
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters, StreamedResponse
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.settings import ModelSettings

from runs_app.local import catalog, downloads, folders, prompts
from runs_app.local.calls import CallReader
from runs_app.local.engine import Engine
from runs_app.local.streams import LocalStream
from runs_app.local.templates import Template
from runs_app.loop.endpoints import ServerReport

_POLL_SECONDS = 0.05

_lock = threading.Lock()
_models: dict[str, "LocalModel"] = {}


async def connect(model_id: str) -> "LocalModel":
    """Wait until the model is downloaded and loaded. Cancelling ends the wait only: others may share both."""
    while True:
        model = _models.get(model_id)
        if not model or not model.engine.alive:
            model = await asyncio.to_thread(_load, model_id, await _download(model_id))
        engine = model.engine
        while not engine.ready and not engine.ending:  # noqa: ASYNC110 (threads change these)
            await asyncio.sleep(_POLL_SECONDS)
        if engine.unloadable:
            raise ModelRequestRejectedError(model_id, f"{model_id} cannot be loaded: {engine.unloadable}")
        if engine.failed_to_load:
            raise ModelConnectionError(model_id, f"The process that loads {model_id} {engine.ending}.")
        if engine.alive:
            engine.keep()
            return model


async def delay(model_id: str) -> str:
    """What `connect` would have to wait for, in words. Empty if the model is loaded."""
    if (model := _models.get(model_id)) and model.engine.ready and model.engine.alive:
        return ""
    if await asyncio.to_thread(lambda: downloads.progress(model_id).state == "ready"):
        return f"{model_id} is loading on this machine."
    return f"{model_id} is being downloaded, and will then be loaded."


def inspect(model_id: str) -> ServerReport | None:
    """The window and abilities that the model's files state. None until they are on disk and can be read."""
    if not catalog.available() or not (folder := folders.locate(model_id)):
        return None
    try:
        template = Template.read(folder)
        window = json.loads((folder / "config.json").read_bytes()).get("max_position_embeddings")
    except (OSError, ValueError, AttributeError):
        return None
    able = {"tools": template.tools, "thinking": template.thinks}
    return ServerReport(
        context_window=window if isinstance(window, int) and window > 0 else None,
        capabilities=[name for name in able if able[name]],
    )


class LocalModel(Model):
    def __init__(self, model_id: str, folder: Path, template: Template) -> None:
        # A grammar holds from the first token, and would leave a model that thinks no room for it.
        profile = ModelProfile(supports_thinking=template.thinks, supports_json_schema_output=not template.thinks)
        super().__init__(profile=profile)
        self._model_id = model_id
        self._template = template
        self.engine = Engine(folder)

    @property
    def model_name(self) -> str:
        return self._model_id

    @property
    def system(self) -> str:
        return "local"

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        async with self.request_stream(messages, model_settings, model_request_parameters) as stream:
            async for _ in stream:
                pass
            return stream.get()

    @asynccontextmanager
    async def request_stream(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
        run_context: RunContext[Any] | None = None,
    ) -> AsyncGenerator[StreamedResponse]:
        settings, parameters = self.prepare_request(model_settings, model_request_parameters)
        request = prompts.build(messages, settings or {}, parameters, self._template)
        calls = CallReader() if request.get("tool_choice") == "NoTools" else None
        with ExitStack() as generating:
            frames = generating.enter_context(self.engine.generate(request))
            yield LocalStream(parameters, self._model_id, frames, generating.close, calls)


async def _download(model_id: str) -> Path:
    await asyncio.to_thread(downloads.start, model_id)
    while (progress := await asyncio.to_thread(downloads.progress, model_id)).state == "downloading":  # noqa: ASYNC110
        await asyncio.sleep(_POLL_SECONDS)
    if progress.state == "ready" and (folder := await asyncio.to_thread(folders.locate, model_id)):
        return folder
    raise ModelRequestRejectedError(model_id, progress.error or f"The download of {model_id} was cancelled.")


def _load(model_id: str, folder: Path) -> LocalModel:
    try:
        template = Template.read(folder)
    except (OSError, ValueError) as error:
        raise ModelRequestRejectedError(model_id, f"{model_id} cannot be loaded: {error}") from error
    with _lock:
        if model_id not in _models or not _models[model_id].engine.alive:
            _models[model_id] = LocalModel(model_id, folder, template)
        return _models[model_id]
