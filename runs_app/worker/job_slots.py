"""Jobs beside the runs. They have slots of their own, so they never keep a run waiting."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

SLOTS = 16
PER_USER = 12


class JobSlots:
    def __init__(self) -> None:
        self.jobs: dict[str, asyncio.Task[None]] = {}

    async def run(self, key: str, job: Callable[[], Coroutine[Any, Any, None]]) -> None:
        """Without room the job is dropped: it is still due, so a sweep starts it again."""
        if key in self.jobs or len(self.jobs) >= SLOTS:
            return
        self.jobs[key] = task = asyncio.create_task(job())
        try:
            await asyncio.wait([task])
        finally:
            del self.jobs[key]
        if not task.cancelled():
            task.result()

    def cancel(self, key: str) -> None:
        if key in self.jobs:
            self.jobs[key].cancel()

    def room(self) -> int:
        return SLOTS - len(self.jobs)
