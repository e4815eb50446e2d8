"""A session's events and deltas, in order, for one connection. It holds no thread and no database connection."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError

from runs_app.watching import frames
from runs_app.watching.deltas import Deltas
from sessions_app import live, threads
from sessions_app.models import Event, Message, Session
from sessions_app.shapes import Frame

logger = logging.getLogger(__name__)

PAGE = 200
BACKLOG = 2000
POLL_BUSY = 2.0
POLL_IDLE = 5.0
RESEND_PAUSE = 0.25


@dataclass(frozen=True)
class _Reading:
    frames: list[Frame]
    last_seq: int
    busy: bool
    run_id: str
    streaming: tuple[str, str] | None


async def watch(
    session_id: str, after: int = 0, *, live_from: int | None = None, allowed: Callable[[], bool] = lambda: True
) -> AsyncGenerator[list[Frame]]:
    """Yield the frames after event `after` in batches, and an empty batch every few quiet seconds.

    Answers stored after event `live_from` (by default, after the watch began) come with their deltas. It ends when
    the session is deleted or when `allowed`, which may query the database and is asked every few seconds, says no.
    """
    watcher = _Watcher(session_id, after, live_from, allowed)
    async with live.listening(live.session_group(session_id), watcher.hear):
        while (batch := await watcher.next()) is not None:
            yield batch


class _Watcher:
    def __init__(self, session_id: str, after: int, live_from: int | None, allowed: Callable[[], bool]) -> None:
        self._session_id = session_id
        self._seq = after
        self._live_from = live_from
        self._allowed = allowed
        self._deltas = Deltas(session_id)
        self._hints: deque[live.Hint] = deque()
        self._heard = asyncio.Event()
        self._clock = asyncio.get_running_loop().time
        self._read_at = self._resend_at = 0.0
        self._check_at = self._clock() + POLL_BUSY
        self._quiet = True

    def hear(self, hint: live.Hint) -> None:
        if len(self._hints) >= BACKLOG:  # A reader this slow catches up from the database.
            self._hints.clear()
            self._read_at = 0
        self._hints.append(hint)
        self._heard.set()

    async def next(self) -> list[Frame] | None:
        while (now := self._clock()) < self._read_at:
            if batch := self._take_hints():
                return batch
            if self._deltas.behind and now >= self._resend_at:
                self._deltas.behind, self._resend_at = False, now + RESEND_PAUSE
                live.publish(live.WORKERS, {"type": "resend", "run": self._deltas.run})
            self._heard.clear()
            wake_at = min(self._read_at, self._resend_at) if self._deltas.behind else self._read_at
            with suppress(TimeoutError):
                async with asyncio.timeout_at(wake_at):
                    await self._heard.wait()
        return await self._catch_up()

    def _take_hints(self) -> list[Frame]:
        batch: list[Frame] = []
        while self._hints:
            hint = self._hints[0]
            if hint["type"] == "delta":
                batch += self._deltas.hear(hint)
                self._quiet = False
            elif hint["type"] == "output":
                batch += self._deltas.hear_output(hint)
            elif hint["type"] == "events" and hint["frames"][0]["seq"] <= self._seq + 1:
                batch += self._pass_on(hint["frames"])
            else:  # A gap, or the session's deletion.
                self._hints.popleft()
                self._read_at = 0
                break
            self._hints.popleft()
        return batch

    async def _catch_up(self) -> list[Frame] | None:
        check = self._clock() >= self._check_at
        try:
            reading = await threads.read(self._read, check)
        except (OperationalError, InterfaceError) as error:
            logger.warning("A watcher waits for the database: %s", error)
            self._read_at = self._clock() + 1
            return []
        if reading is None:
            return None
        if check:
            self._check_at = self._clock() + POLL_BUSY
        if self._live_from is None:
            self._live_from = reading.last_seq
        self._seq = min(self._seq, reading.last_seq)
        batch = self._pass_on(reading.frames)
        if self._seq >= reading.last_seq:
            self._read_at = self._clock() + (POLL_BUSY if reading.busy else POLL_IDLE)
            if reading.streaming and self._seq == reading.last_seq:
                if reading.streaming[1] != self._deltas.turn:
                    self._deltas.follow(*reading.streaming)
                # Its last words may have been lost, and no later delta would show the gap.
                self._deltas.behind |= self._quiet
            elif reading.busy and self._quiet:  # Tools are running, and may have shown output before we came.
                self._deltas.run, self._deltas.behind = reading.run_id, bool(reading.run_id)
            self._quiet = True
        return batch

    def _read(self, check: bool) -> _Reading | None:
        sessions = Session.objects.filter(id=self._session_id)
        row = sessions.values_list("last_seq", "status", "draft", "draft__run_id", "draft__turn").first()
        if row is None or (check and not self._allowed()):
            return None
        last_seq, status, draft, run_id, turn_id = row
        events = Event.objects.filter(session=self._session_id, seq__gt=self._seq, seq__lte=last_seq).order_by("seq")
        found = frames.of(list(events[:PAGE])) if last_seq > self._seq else []
        answered = Message.objects.filter(snapshot=draft, role=Message.Role.ASSISTANT)
        busy = status == Session.Status.RUNNING
        streaming = (run_id, turn_id) if busy and draft and not answered.exists() else None
        return _Reading(found, last_seq, busy, run_id or "", streaming)

    def _pass_on(self, stored: list[Frame]) -> list[Frame]:
        batch = []
        for frame in stored:
            if frame["seq"] <= self._seq:
                continue
            self._seq, data = frame["seq"], frame["data"]
            answer = frame["type"] == "message.created" and data["role"] == "assistant"
            if answer and self._live_from is not None and self._seq > self._live_from:
                self._deltas.run = frame["run"] or ""
                batch += self._deltas.complete(data)
            if answer or frame["type"] == "turn.ended":
                self._deltas.follow("", "")
            elif frame["type"] == "turn.started":
                self._deltas.follow(frame["run"] or "", data["id"])
            elif frame["type"] == "tool.ended":
                self._deltas.outputs.pop(data["id"], None)
            batch.append(frame)
        return batch
