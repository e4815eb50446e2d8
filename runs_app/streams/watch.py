"""A session's events and deltas, in order, for one connection. It holds no thread and no database connection."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import dataclass

from django.db import InterfaceError, OperationalError
from django.db.models import Exists, OuterRef

from runs_app.streams import frames, poller
from runs_app.streams.deltas import Deltas
from sessions_app.db import threads
from sessions_app.models import Event, Message, Session
from sessions_app.payloads import Frame
from sessions_app.pubsub import hub

PAGE = 200
BACKLOG = 2000
BACKLOG_CHARACTERS = 4_000_000
UNMEASURED = 8  # So many hints often queue for a watcher that keeps up.
RESEND_PAUSE = 0.25


@dataclass(frozen=True)
class StartPosition:
    """Where a session stood when a client connected."""

    seq: int = 0
    draft_id: str | None = None

    @classmethod
    def of(cls, session: Session) -> "StartPosition":
        return cls(session.last_seq, session.draft_id)


@dataclass(frozen=True)
class _Reading:
    """`working` is the run that a worker has a turn open for, and `streaming` that turn, until it has its answer."""

    frames: list[Frame]
    last_seq: int
    working: str
    streaming: str


async def watch(
    session_id: str, after: int = 0, *, since: StartPosition | None = None, allowed: Callable[[], bool] = lambda: True
) -> AsyncGenerator[list[Frame]]:
    """Yield the frames after event `after` in batches, and an empty batch every few quiet seconds.

    The answers of turns that had not ended at `since` (by default, at the first read) come with their deltas. It ends
    when the session is deleted, or when `allowed` says no. That may query the database, and is asked every few seconds.
    """
    watcher = _Watcher(session_id, after, since)
    async with hub.listening(hub.session_group(session_id), watcher.on_hint):
        with poller.subscribed(poller.Subscription(session_id, allowed, watcher.on_poll)):
            while (batch := await watcher.next()) is not None:
                yield batch


class _Watcher:
    def __init__(self, session_id: str, after: int, since: StartPosition | None) -> None:
        self._session_id = session_id
        self._seq = after
        self._since = since
        self._deltas = Deltas(session_id)
        self._hints: deque[hub.Hint] = deque()
        self._characters = 0  # Of the hints that have come since it began to lag.
        self._heard = asyncio.Event()
        self._clock = asyncio.get_running_loop().time
        self._resend_at = 0.0
        self._working = ""
        self._stale, self._pulsed, self._quiet, self._over = True, False, True, False

    def on_hint(self, hint: hub.Hint) -> None:
        lagging = len(self._hints) >= UNMEASURED
        self._characters = self._characters + _characters(hint) if lagging else 0
        if len(self._hints) >= BACKLOG or self._characters > BACKLOG_CHARACTERS:
            self._hints.clear()
            self._stale = True  # A reader this slow catches up from the database.
        self._hints.append(hint)
        self._heard.set()

    def on_poll(self, last_seq: int | None) -> None:
        """It takes its place behind the hints, which usually hold all that it could report."""
        self._over |= last_seq is None
        self.on_hint({"type": "polled", "seq": last_seq or 0})

    async def next(self) -> list[Frame] | None:
        while not self._over:
            if self._pulsed:
                self._pulsed = False
                return []
            try:
                if self._stale:
                    return await self._catch_up()
            except (OperationalError, InterfaceError):
                await asyncio.sleep(1)
                return []
            if batch := self._take_hints():
                return batch
            if not (self._stale or self._pulsed):
                await self._wait()
        return None

    async def _wait(self) -> None:
        if self._deltas.behind and (now := self._clock()) >= self._resend_at:
            self._deltas.behind, self._resend_at = False, now + RESEND_PAUSE
            if self._working:
                hub.publish(hub.WORKERS, {"type": "resend", "run": self._working})
        self._heard.clear()
        if not self._deltas.behind:
            await self._heard.wait()
            return
        with suppress(TimeoutError):
            async with asyncio.timeout_at(self._resend_at):
                await self._heard.wait()

    def _take_hints(self) -> list[Frame]:
        batch: list[Frame] = []
        while self._hints and not self._stale:
            match (hint := self._hints.popleft())["type"]:
                case "delta":
                    batch += self._deltas.on_hint(hint)
                    self._quiet = False
                case "output":
                    batch += self._deltas.hear_output(hint)
                case "events" if hint["frames"][0]["seq"] <= self._seq + 1:
                    batch += self._pass_on(hint["frames"])
                case "polled":
                    self._pulsed, self._stale = True, hint["seq"] > self._seq
                    # The last words before a silence may have been lost, and no later delta would show the gap.
                    self._deltas.behind |= self._quiet
                    self._quiet = True
                case _:  # A gap, or the session's deletion.
                    self._stale = True
        return batch

    async def _catch_up(self) -> list[Frame] | None:
        if (reading := await threads.read(self._read)) is None:
            return None
        self._since = self._since or StartPosition(reading.last_seq)
        self._seq = min(self._seq, reading.last_seq)
        batch = self._pass_on(reading.frames)
        if self._seq == reading.last_seq:
            if reading.streaming != self._deltas.turn:
                self._deltas.follow(reading.working, reading.streaming)
            self._stale, self._working, self._deltas.behind = False, reading.working, True
        return batch

    def _read(self) -> _Reading | None:
        answer = Exists(Message.objects.filter(snapshot=OuterRef("draft"), role=Message.Role.ASSISTANT))
        session = Session.objects.filter(id=self._session_id)
        if (row := session.values_list("last_seq", "status", "draft__run_id", "draft__turn", answer).first()) is None:
            return None
        last_seq, status, run_id, turn_id, answered = row
        found = []
        if last_seq > self._seq:
            events = Event.objects.filter(session=self._session_id, seq__gt=self._seq, seq__lte=last_seq)
            found = frames.of(list(events.order_by("seq")[:PAGE]))
        working = (run_id or "") if status != Session.Status.WAITING else ""
        return _Reading(found, last_seq, working, turn_id if working and not answered else "")

    def _pass_on(self, stored: list[Frame]) -> list[Frame]:
        batch = []
        for frame in stored:
            if frame["seq"] <= self._seq:
                continue
            self._seq, data = frame["seq"], frame["data"]
            answer = frame["type"] == "message.created" and data["role"] == "assistant"
            if answer and self._since and (self._seq > self._since.seq or data["snapshot"] == self._since.draft_id):
                self._deltas.run = frame["run"] or ""
                batch += self._deltas.complete(data)
            if answer or frame["type"] == "turn.ended":
                self._deltas.follow("", "")
            elif frame["type"] == "turn.started":
                self._deltas.follow(frame["run"] or "", data["id"])
            elif frame["type"] == "tool.ended":
                self._deltas.outputs.pop(data["id"], None)
            if frame["type"] in ("turn.started", "run.resumed", "turn.ended", "run.waiting"):
                self._working = (frame["run"] or "") if frame["type"] in ("turn.started", "run.resumed") else ""
            batch.append(frame)
        return batch


def _characters(value: object) -> int:
    """The length of all texts in a hint, which is about the memory that it holds."""
    if isinstance(value, dict | list):
        return sum(map(_characters, value.values() if isinstance(value, dict) else value))
    return len(value) if isinstance(value, str) else 0
