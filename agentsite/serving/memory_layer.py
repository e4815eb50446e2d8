import asyncio
from collections import defaultdict
from typing import Any

from channels.layers import BaseChannelLayer

from sessions_app.ids import new_id


class MemoryLayer(BaseChannelLayer):
    """The channel layer of a single process. Channels' own scans every channel and copies each message it sends."""

    extensions = ["groups"]

    def __init__(self) -> None:
        super().__init__()
        self._queues: defaultdict[str, asyncio.Queue[dict[str, Any]]] = defaultdict(asyncio.Queue)
        self._groups: dict[str, set[str]] = {}

    async def new_channel(self, prefix: str = "specific.") -> str:
        return prefix + new_id()

    async def send(self, channel: str, message: dict[str, Any]) -> None:
        self._queues[channel].put_nowait(message)

    async def receive(self, channel: str) -> dict[str, Any]:
        return await self._queues[channel].get()

    async def group_add(self, group: str, channel: str) -> None:
        self._groups.setdefault(group, set()).add(channel)

    async def group_discard(self, group: str, channel: str) -> None:
        if rest := self._groups.pop(group, set()) - {channel}:
            self._groups[group] = rest

    async def group_send(self, group: str, message: dict[str, Any]) -> None:
        for channel in self._groups.get(group, ()):
            self._queues[channel].put_nowait(message)
