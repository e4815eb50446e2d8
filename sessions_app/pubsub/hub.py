"""Hints between threads and processes. Any of them may be lost.

A process hands its hints straight to its own listeners. With Redis, a relay also takes them to the other processes.
"""

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from sessions_app.conf import app_settings
from sessions_app.pubsub import relay
from sessions_app.pubsub.relay import Hint as Hint

logger = logging.getLogger(__name__)

Listener = Callable[[Hint], None]

WORKERS = "workers"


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
    elif app_settings.REDIS_URL:  # A script or a management command, with no loop of its own.
        relay.send_now(group, hint)


@asynccontextmanager
async def listening(group: str, listener: Listener) -> AsyncIterator[None]:
    """Call the listener, on this loop, with each hint for the group. It must not block."""
    hub = start()
    hub.listeners[group].add(listener)
    try:
        if hub.relay:
            await hub.relay.join(group)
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
        self.relay = relay.Relay(self.listeners.keys(), self._deliver) if app_settings.REDIS_URL else None

    def post(self, group: str, hint: Hint) -> None:
        if asyncio._get_running_loop() is self.loop:
            self._spread(group, hint)
        else:
            self.loop.call_soon_threadsafe(self._spread, group, hint)

    def _spread(self, group: str, hint: Hint) -> None:
        self._deliver(group, hint)
        if self.relay:
            self.relay.send(group, hint)

    def _deliver(self, group: str, hint: Hint) -> None:
        for listener in tuple(self.listeners.get(group, ())):
            try:
                listener(hint)
            except Exception:
                logger.exception("A listener failed")


_hub: _Hub | None = None
