"""Which database errors are waited out, and how many tries the others get."""

import asyncio
from contextlib import suppress

from django.db import Error

from sessions_app.db import threads

TRIES = 3
TRIES_IF_CUT_OFF = 8  # A statement can itself be what ends its connection, each time.


class Retries:
    """Counts the failures of one piece of work."""

    def __init__(self) -> None:
        self._failures = self._cut_offs = 0
        self._pause = 0.05

    def allow(self, error: Error) -> bool:
        """Whether the work is worth another try after this error."""
        if threads.is_cut_off(error):
            self._cut_offs += 1
            return self._cut_offs < TRIES_IF_CUT_OFF
        if not threads.is_outage(error):
            self._failures += 1
            return self._failures < TRIES
        return True

    async def pause(self, unless: asyncio.Event | None = None) -> None:
        self._pause = min(self._pause * 2, 1)
        with suppress(TimeoutError):
            await asyncio.wait_for((unless or asyncio.Event()).wait(), self._pause)
