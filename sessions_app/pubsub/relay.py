"""Hints between processes, over the channel layer.

A process has one channel and joins each group once. Sending never waits for the layer, so a Redis that is down holds
up no request and no run.
"""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Set
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from asgiref.sync import async_to_sync

from sessions_app.conf import app_settings
from sessions_app.ids import new_id

logger = logging.getLogger(__name__)

Hint = dict[str, Any]

LAYER_TIMEOUT = 2
OUTBOX_SIZE = 50_000


@cache
def _channel_layer() -> Any:
    """Return the pub/sub layer on REDIS_URL. The core layer times out when idle, and does not outlive a restart."""
    from channels_redis.pubsub import RedisPubSubChannelLayer  # noqa: PLC0415 - a site without Redis never loads it

    host = {"address": app_settings.REDIS_URL, "socket_connect_timeout": 2, "health_check_interval": 10}
    prefix = f"agentsite{urlsplit(app_settings.REDIS_URL).path}".replace("/", ".")  # Pub/sub knows no database numbers.
    return RedisPubSubChannelLayer(hosts=[host], prefix=prefix)


def send_now(group: str, hint: Hint) -> None:
    layer: Any = _channel_layer()
    try:
        async_to_sync(layer.group_send)(group, hint | {"group": group, "sender": ""})
    except Exception as error:
        logger.warning("A hint was dropped: %r", error)


class Relay:
    """It stays in the groups that are `wanted` at the time, and calls `deliver` with what other processes send."""

    def __init__(self, wanted: Set[str], deliver: Callable[[str, Hint], None]) -> None:
        self._wanted, self._deliver = wanted, deliver
        self._id = new_id()
        self._layer: Any = _channel_layer()
        self._outbox: asyncio.Queue[Hint] = asyncio.Queue(OUTBOX_SIZE)
        self._channel = ""
        self._joined: set[str] = set()
        self._membership = asyncio.Lock()
        self._down = False
        self._tasks = [asyncio.create_task(job()) for job in (self._send, self._keep_groups)]

    def send(self, group: str, hint: Hint) -> None:
        with suppress(asyncio.QueueFull):
            self._outbox.put_nowait(hint | {"group": group, "sender": self._id})

    async def join(self, group: str) -> None:
        """Try once; `_keep_groups` tries again for as long as someone listens."""
        if group in self._joined:
            return
        async with self._tolerating_outage(), self._membership:
            if not self._channel:
                self._channel = await self._layer.new_channel()
                self._tasks.append(asyncio.create_task(self._receive()))
            await self._layer.group_add(group, self._channel)
            self._joined.add(group)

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
            if hint["sender"] != self._id:
                self._deliver(hint["group"], hint)

    async def _keep_groups(self) -> None:
        while True:
            await asyncio.sleep(1)
            for group in self._wanted - self._joined:
                await self.join(group)
            for group in self._joined - self._wanted:
                async with self._tolerating_outage(), self._membership:
                    if group not in self._wanted:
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
