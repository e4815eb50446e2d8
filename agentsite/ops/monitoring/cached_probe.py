"""Asking a server that may be down, without taking a thread or a pooled connection from the site's real work."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

from django.db import Error, connection

from sessions_app.db import threads

T = TypeVar("T")

FRESH_SECONDS = 1


class CachedProbe(Generic[T]):
    """All who ask during a probe, or within a second of its end, share its answer. So a flood costs no more."""

    def __init__(self, job: Callable[[], T], timeout: float) -> None:
        self._job, self._timeout = job, timeout
        self._thread = ThreadPoolExecutor(1, "probe", initializer=threads.leave_pool)
        self._pending: asyncio.Future[T | None] | None = None
        self._stale_at = 0.0

    async def result(self) -> T | None:
        """None if the database failed, or the job is not done within the timeout."""
        if self._pending is None or (self._pending.done() and time.monotonic() >= self._stale_at):
            self._pending = asyncio.wrap_future(self._thread.submit(self._run))
        done, _ = await asyncio.wait([self._pending], timeout=self._timeout)
        return done.pop().result() if done else None

    def _run(self) -> T | None:
        try:
            return self._job()
        except Error:
            return None
        finally:
            connection.close()
            self._stale_at = time.monotonic() + FRESH_SECONDS
