"""The answer to a tool call as server-sent events: progress, and then the result."""

import base64
import json
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import NamedTuple

from django.db import InterfaceError, OperationalError
from mcp import types
from mcp.types.version import is_version_at_least

from agentsite.auth.credentials import Viewer
from agentsite.protocols import waiting
from agentsite.protocols.mcp import calls, messages, tools
from runs_app.models import Run
from sessions_app.db import threads
from sessions_app.payloads import Frame

RETRY_MILLISECONDS = 3000  # The SDKs try twice, and a restart takes a few seconds.
QUIET_SECONDS = 10  # Clients give up on a call that shows no progress.
CHECK_SECONDS = 1


class Position(NamedTuple):
    """An event's id. It holds all that another process needs to go on with the stream."""

    run_id: str
    request_id: int | str | None
    progress_token: int | str | None
    progress: int

    def encode(self) -> str:
        return base64.urlsafe_b64encode(json.dumps(self, ensure_ascii=False).encode()).decode()

    @classmethod
    def decode(cls, event_id: str) -> "Position":
        with suppress(ValueError, TypeError, RecursionError):
            found = cls(*json.loads(base64.urlsafe_b64decode(event_id)))
            ids = [found.run_id, found.request_id, *([] if found.progress_token is None else [found.progress_token])]
            if all(map(messages.is_id, ids)) and type(found.progress) is int and 0 <= found.progress < 2**53:
                return found
        raise messages.RpcError(types.INVALID_REQUEST, "That Last-Event-ID is not one of this server's.", 400)


class CallStream:
    """Follows a run until it ends or waits for somebody. `run` is read together with its session."""

    def __init__(self, viewer: Viewer, request: messages.Message, run: Run, url: str, key: str, progress: int) -> None:
        self._viewer, self._request, self._run, self._url, self._key = viewer, request, run, url, key
        self._progress = progress
        self._after = run.end_seq - 1 if run.end_seq else run.session.last_seq
        self._working = run.status == Run.Status.RUNNING
        self._checked_at = self._reported_at = float("-inf")
        self._result: types.CallToolResult | None = None

    async def events(self) -> AsyncGenerator[str]:
        yield self._opening()
        async with aclosing(self._viewer.watch_run(self._run, self._after, None)) as batches:
            async for batch in batches:
                reports = "".join(map(self._hear, batch))
                if self._result is None and not self._working:
                    await self._check_waits()
                if not reports and time.monotonic() - self._reported_at >= QUIET_SECONDS:
                    reports = self._report("Still working")
                yield reports
                if self._result:
                    break
        lost = f"The session {self._run.session_id} was deleted, or the token no longer holds."
        yield self._event(messages.result(self._request, self._result or tools.refusal(lost)))

    def _opening(self) -> str:
        """Give the client an id to resume from at once. Older clients fail on an event without data."""
        primed = self._request.has_handshake and is_version_at_least(self._request.version, "2025-11-25")
        priming = f"{self._id_lines()}data: \n\n" if primed else ""
        return priming + self._report(f"Session {self._run.session_id}: {self._url}")

    def _hear(self, frame: Frame) -> str:
        """Note what a frame says of the run, and return the progress to send for it."""
        data = frame["data"]
        match frame["type"]:
            case "run.ended":
                self._result = tools.ended(data, self._url)
            case "run.started" | "run.resumed":
                self._working = True
            case "run.waiting":
                self._working, self._checked_at = False, float("-inf")
            case "turn.started":
                return self._report("Asking the model")
            case "tool.started":
                return self._report(f"Calling {data['name']}")
            case "tool.waiting" if data["waiting_for"] == "subagent":
                return self._report("Waiting for a subagent")
            case "tool.ended":
                return self._report(f"{data['name']}: {data['status']}")
        return ""

    async def _check_waits(self) -> None:
        """No frame of this run tells that a subagent waits, or a run ahead of it in the queue."""
        if time.monotonic() - self._checked_at < CHECK_SECONDS:
            return
        self._checked_at = time.monotonic()
        with suppress(OperationalError, InterfaceError):
            if not self._run.has_ended and (found := await threads.read(self._waits)):
                if self._key:
                    await threads.write(calls.forget, self._run, self._key)
                self._result = tools.waits(self._run, found, self._url)

    def _waits(self) -> list[waiting.Wait]:
        unended = Run.objects.filter(id=self._run.id, ended_at=None)
        if not unended.filter(session__status="waiting").exists():
            return []
        return waiting.in_session(self._run.session_id)

    def _report(self, text: str) -> str:
        if self._request.progress_token is None:
            return ""
        self._progress, self._reported_at = self._progress + 1, time.monotonic()
        return self._event(messages.progress(self._request, self._progress, text))

    def _event(self, message: messages.Json) -> str:
        return f"{self._id_lines()}event: message\ndata: {json.dumps(message, separators=(',', ':'))}\n\n"

    def _id_lines(self) -> str:
        if not self._request.has_handshake:
            return ""
        position = Position(self._run.id, self._request.id, self._request.progress_token, self._progress)
        return f"id: {position.encode()}\nretry: {RETRY_MILLISECONDS}\n"
