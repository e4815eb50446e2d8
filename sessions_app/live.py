"""Hints between threads and processes, over the channel layer. Any of them may be lost.

A process has one channel, joins each group once, and hands what arrives to its own listeners. Publishing never
waits for the layer, so a Redis that is down holds up no request and no run.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from asgiref.sync import async_to_sync
from channels.layers import get_channel_layer

logger = logging.getLogger(__name__)

Hint = dict[str, Any]
Listener = Callable[[Hint], None]

WORKERS = "workers"
LAYER_TIMEOUT = 2
OUTBOX_SIZE = 50_000


def session_group(session_id: str) -> str:
    """Carries a session's stored events and its deltas."""
    return f"session.{session_id}"


def owner_group(user_id: int) -> str:
    """Names each session of the user that appears, goes, or changes its status or title."""
    return f"owner.{user_id}"


def publish(group: str, hint: Hint) -> None:
    """Send a hint, from any thread. One thread's hints keep their order."""
    if _hub and not _hub.loop.is_closed():
        _hub.post(group, hint)
        return
    try:  # A script or a management command, with no loop of its own.
        async_to_sync(_layer().group_send)(group, hint | {"group": group})
    except Exception as error:
        logger.warning("A hint was dropped: %r", error)


@asynccontextmanager
async def listening(group: str, listener: Listener) -> AsyncIterator[None]:
    """Call the listener, on this loop, with each hint for the group. It must not block."""
    hub = start()
    hub.listeners[group].add(listener)
    try:
        await hub.join(group)
        yield
    finally:
        hub.listeners[group].discard(listener)
        if not hub.listeners[group]:
            del hub.listeners[group]


def start() -> "_Hub":
    """Make the running loop the one that carries this process's hints."""
    global _hub
    if _hub is None or _hub.loop is not asyncio.get_running_loop():
        _hub = _Hub()
    return _hub


class _Hub:
    def __init__(self) -> None:
        self.loop = asyncio.get_running_loop()
        self.listeners: defaultdict[str, set[Listener]] = defaultdict(set)
        self._layer = _layer()
        self._outbox: asyncio.Queue[Hint] = asyncio.Queue(OUTBOX_SIZE)
        self._channel = ""
        self._joined: set[str] = set()
        self._membership = asyncio.Lock()
        self._down = False
        self._tasks = [self.loop.create_task(job()) for job in (self._send, self._keep_groups)]

    def post(self, group: str, hint: Hint) -> None:
        if asyncio._get_running_loop() is self.loop:
            self._enqueue(hint | {"group": group})
        else:
            self.loop.call_soon_threadsafe(self._enqueue, hint | {"group": group})

    async def join(self, group: str) -> None:
        """Try once; `_keep_groups` tries again for as long as someone listens."""
        if group in self._joined:
            return
        async with self._tolerating_outage(), self._membership:
            if not self._channel:
                self._channel = await self._layer.new_channel()
                self._tasks.append(self.loop.create_task(self._receive()))
            await self._layer.group_add(group, self._channel)
            self._joined.add(group)

    def _enqueue(self, hint: Hint) -> None:
        with suppress(asyncio.QueueFull):
            self._outbox.put_nowait(hint)

    async def _send(self) -> None:
        while True:
            hint = await self._outbox.get()
            try:
                await self._layer.group_send(hint["group"], hint)
                self._down = False
            except Exception as error:
                self._report(error)
                while not self._outbox.empty():  # Stale by the time the layer is back.
                    self._outbox.get_nowait()

    async def _receive(self) -> None:
        while True:
            hint = await self._layer.receive(self._channel)
            for listener in tuple(self.listeners.get(hint["group"], ())):
                try:
                    listener(hint)
                except Exception:
                    logger.exception("A listener failed")

    async def _keep_groups(self) -> None:
        while True:
            await asyncio.sleep(1)
            for group in self.listeners.keys() - self._joined:
                await self.join(group)
            for group in self._joined - self.listeners.keys():
                async with self._tolerating_outage(), self._membership:
                    if group not in self.listeners:
                        self._joined.discard(group)
                        await self._layer.group_discard(group, self._channel)

    @asynccontextmanager
    async def _tolerating_outage(self) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(LAYER_TIMEOUT):
                yield
        except Exception as error:
            self._report(error)

    def _report(self, error: Exception) -> None:
        if not self._down:
            logger.warning("The channel layer is unreachable; watchers read the database meanwhile: %r", error)
        self._down = True


def _layer() -> Any:
    return get_channel_layer()


_hub: _Hub | None = None
