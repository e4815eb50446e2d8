"""An engine's frames as a pydantic-ai stream."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime

from pydantic_ai.exceptions import (
    ModelAPIError,
    ModelConnectionError,
    ModelContextWindowExceededError,
    ModelRequestRejectedError,
    ModelServerError,
)
from pydantic_ai.messages import FinishReason, ModelResponseStreamEvent
from pydantic_ai.models import StreamedResponse
from pydantic_ai.usage import RequestUsage

from runs_app.local.calls import CallReader, ParsedCall
from runs_app.local.subprocesses import Frame

_FINISH_REASONS: dict[str, FinishReason] = {"stop": "stop", "length": "length", "tool_calls": "tool_call"}


@dataclass
class LocalStream(StreamedResponse):
    _model_id: str
    _frames: asyncio.Queue[Frame]
    _stop: Callable[[], None]
    _calls: CallReader | None
    _called: bool = False
    _timestamp: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def model_name(self) -> str:
        return self._model_id

    @property
    def provider_name(self) -> str:
        return "local"

    @property
    def provider_url(self) -> None:
        return None

    @property
    def timestamp(self) -> datetime:
        return self._timestamp

    async def close_stream(self) -> None:
        self._stop()
        self._frames.put_nowait({"end": "cancelled"})

    async def _get_event_iterator(self) -> AsyncIterator[ModelResponseStreamEvent]:
        while self.finish_reason is None:
            frame = await self._frames.get()
            if self.cancelled:
                return
            if frame["end"] and frame["end"] not in _FINISH_REASONS:
                raise self._failure(frame)
            if frame["usage"]:
                self._usage = RequestUsage(**frame["usage"])
            self.finish_reason = _FINISH_REASONS.get(frame["end"])
            for event in self._events(frame):
                yield event
        if self._called and self.finish_reason == "stop":
            self.finish_reason = "tool_call"

    def _events(self, frame: Frame) -> Iterator[ModelResponseStreamEvent]:
        parts = self._parts_manager
        if frame["thinking"]:
            yield from parts.handle_thinking_delta(vendor_part_id="thinking", content=frame["thinking"])
        text = frame["text"] or ""
        pieces = self._calls.feed(text, last=bool(frame["end"])) if self._calls else [text]
        for piece in (*pieces, *(ParsedCall(*call) for call in frame["calls"])):
            if isinstance(piece, ParsedCall):
                self._called = True
                yield parts.handle_tool_call_part(vendor_part_id=None, tool_name=piece.name, args=piece.arguments)
            elif piece:
                yield from parts.handle_text_delta(vendor_part_id=None, content=piece, ignore_leading_whitespace=True)

    def _failure(self, frame: Frame) -> ModelAPIError:
        name, error = self._model_id, str(frame.get("error", frame["end"]))
        if frame["end"] == "died":
            return ModelConnectionError(name, f"The process that runs {name} {error}.")
        if "sequence length is greater than" in error:
            return ModelContextWindowExceededError(name, f"The conversation is too long for {name}.")
        if frame.get("invalid"):
            return ModelRequestRejectedError(name, f"{name} refused the request: {error}")
        return ModelServerError(name, f"{name} failed: {error}")
